TRIALS = rules.gather.output.trials
TABLE_PLANS = {name: asdict(table) for name, table in PLAN.tables.items()}
TABLES = [*PLAN.tables, *PLAN.synthetic]
FIGURES = [name for name, table in PLAN.tables.items() if table.kind in ("sweep", "pareto")] + PLAN.synthetic_figures
CLAIMED = [name for name in TABLES if name == "synthetic" or (name in PLAN.tables and PLAN.tables[name].claim)]
CLAIMS = ["claims"] if CLAIMED else []


rule claims:
    """A verdict on each of the paper's claims in each setting."""
    input:
        trials=available(TRIALS, CLAIMED),
        code=TABLE_CODE + source("study/claims.py"),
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
    script:
        "../scripts/claims.py"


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
        figures=available(rules.plot.output.png, FIGURES),
        records=records,
        code=TABLE_CODE + source("reporting/page.py", "reporting/templates/*", "study/report.py", "study/claims.py"),
    output:
        page=f"{RESULTS}/report.html",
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


rule reference:
    """Refresh the committed snapshot. Its files are no rule's output, so they never pass for fresh results."""
    input:
        tables=available(rules.gather.output.csv, TABLES + CLAIMS),
        figures=available(rules.plot.output.png, FIGURES),
        records=records,
    log:
        f"{LOGS}/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=REFERENCE,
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
