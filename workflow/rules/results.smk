TRIALS = rules.gather.output.trials
TABLES = [*PLAN.tables, *PLAN.synthetic]
FIGURES = [name for name, table in PLAN.tables.items() if table.kind in ("sweep", "pareto")] + PLAN.synthetic_figures
CLAIMED = [name for name in TABLES if name == "synthetic" or (name in PLAN.tables and PLAN.tables[name].claim)]
CLAIMS = ["claims"] if CLAIMED else []


rule claims:
    """A verdict on each of the paper's claims in each setting."""
    input:
        trials=available(TRIALS, CLAIMED),
        code=TABLE_CODE,
    output:
        csv=f"{RESULTS}/tables/claims.csv",
        tex=f"{RESULTS}/tables/claims.tex",
    log:
        f"{LOGS}/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        plans=TABLE_PLANS,
        width=config["style"]["width"],
    script:
        "../scripts/tabulate.py"


rule tables:
    """Every table, as CSV and LaTeX."""
    input:
        each_available(rules.gather.output.csv, TABLES + CLAIMS),
        each_available(rules.gather.output.tex, TABLES + CLAIMS),


rule figures:
    """Every figure, as PNG and PDF."""
    input:
        each_available(rules.plot.output.png, FIGURES),
        each_available(rules.plot.output.pdf, FIGURES),


rule report:
    """One self-contained page."""
    input:
        trials=available(TRIALS, TABLES),
        figures=shown_figures,
        records=records,
        code=REPORT_CODE,
    output:
        page=f"{RESULTS}/report.html",
        summary=f"{CACHE}/verdicts.txt",
    log:
        f"{LOGS}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        plans=TABLE_PLANS,
        missing=not_run,
        config=config,
    script:
        "../scripts/report.py"


rule verdicts:
    """Print the verdicts and the report's path, once everything is made."""
    input:
        rules.tables.input,
        rules.figures.input,
        rules.paper.input,
        summary=rules.report.output.summary,
    log:
        f"{LOGS}/verdicts.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/verdicts.py"


rule reference:
    """Refresh the committed snapshot. Its files are no rule's output, so they never pass for fresh results."""
    input:
        tables=available(rules.gather.output.csv, TABLES + CLAIMS),
        figures=shown_figures,
        trials=available(TRIALS, TABLES),
        records=records,
    log:
        f"{LOGS}/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=REFERENCE,
        part="paper",
        plans=TABLE_PLANS,
    script:
        "../scripts/reference.py"


rule verify:
    """Compare the tables with the snapshot, wherever the data is the same."""
    input:
        tables=available(rules.gather.output.csv, TABLES + CLAIMS),
        records=records,
    log:
        f"{LOGS}/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=REFERENCE,
        plans=TABLE_PLANS,
    script:
        "../scripts/verify.py"
