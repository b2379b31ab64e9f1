rule claims:
    """A verdict on each of the paper's claims in each setting."""
    input:
        where_available(f"{CACHE}/aucs/{{name}}.parquet", CLAIMED),
        rules.best_scorers.output,
    output:
        **table_files("claims"),
    log:
        f"{LOGS}/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=claims_job,
    shell:
        LOGGED


rule tables:
    """Every table, as CSV and LaTeX."""
    input:
        every_table(f"{RESULTS}/tables/{{name}}.csv"),
        every_table(f"{RESULTS}/tables/{{name}}.tex"),
        rules.claims.output,


rule figures:
    """Every figure, as PNG and PDF."""
    input:
        every_figure(f"{RESULTS}/figures/{{name}}.png"),
        every_figure(f"{RESULTS}/figures/{{name}}.pdf"),


rule report:
    """One self-contained page."""
    input:
        rules.claims.output.numbers,
        every_table(f"{CACHE}/tables/{{name}}.html"),
        every_figure(f"{RESULTS}/figures/{{name}}.png"),
        every_record(),
    output:
        f"{RESULTS}/report.html",
    log:
        f"{LOGS}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=report_job,
    shell:
        LOGGED


rule reference:
    """Refresh the committed snapshot. Its files are no rule's output, so they never pass for fresh results."""
    input:
        rules.claims.output.csv,
        every_table(f"{RESULTS}/tables/{{name}}.csv"),
        every_figure(f"{RESULTS}/figures/{{name}}.png"),
        every_record(),
    log:
        f"{LOGS}/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=reference_job(refresh=True),
    shell:
        SHOWN


rule verify:
    """Compare the tables with the snapshot, wherever the data is the same."""
    input:
        rules.claims.output.csv,
        every_table(f"{RESULTS}/tables/{{name}}.csv"),
        every_record(),
    log:
        f"{LOGS}/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=reference_job(refresh=False),
    shell:
        SHOWN
