# The paper's own files, by the table that each is made from. They need only the paper's own objectives.
PAPER = {
    name: expand(f"{RESULTS}/paper/{stem}.{{suffix}}", suffix=suffixes)
    for name, stem, suffixes in [
        ("banking", "banking", ["tex", "csv"]),
        ("mslr", "mslr", ["tex", "csv"]),
        ("helpsteer_threshold", "helpsteer", ["pdf", "png"]),
        ("synthetic", "skew", ["pdf", "png"]),
        ("partial_orders", "partial_orders", ["pdf", "png"]),
    ]
    if name in PLAN.tables or name in PLAN.synthetic
}
REDRAW_JOBS = 2


rule paper:
    """Only what the paper has."""
    input:
        [lambda _, name=name: PAPER[name] if can_be_made(name) else [] for name in PAPER],


use rule gather as paper_table with:
    input:
        aucs=paper_aucs,
        record=parsed(rules.parse.output.record),
        code=rules.gather.input.code,
    output:
        trials=f"{CACHE}/paper/{{table}}.parquet",
        csv=f"{RESULTS}/paper/{{table}}.csv",
        tex=f"{RESULTS}/paper/{{table}}.tex",
    log:
        f"{LOGS}/paper/{{table}}.log",
    wildcard_constraints:
        table="banking|mslr",


use rule paper_table as paper_sweep with:
    output:
        trials=f"{CACHE}/paper/{{table}}.parquet",
    wildcard_constraints:
        table="helpsteer_threshold",


use rule plot as paper_figure with:
    input:
        trials=branch(
            lambda wildcards: wildcards.figure,
            cases={
                "helpsteer": f"{CACHE}/paper/helpsteer_threshold.parquet",
                "skew": f"{CACHE}/trials/synthetic.parquet",
                "partial_orders": f"{CACHE}/trials/partial_orders.parquet",
            },
        ),
        code=FIGURE_CODE,
    output:
        png=f"{RESULTS}/paper/{{figure}}.png",
        pdf=f"{RESULTS}/paper/{{figure}}.pdf",
    log:
        f"{LOGS}/paper/{{figure}}_figure.log",
    wildcard_constraints:
        figure="helpsteer|skew|partial_orders",
    params:
        plans={},
        style=config["style"],


rule redraw:
    """A share of the snapshot's figures."""
    input:
        trials=sorted(Path(REFERENCE).glob("trials/*.parquet")),
        records=f"{REFERENCE}/data.json",
        code=FIGURE_CODE,
    output:
        done=temp(touch(f"{CACHE}/redrawn/{{share}}")),
    log:
        f"{LOGS}/redraw/{{share}}.log",
    conda:
        ENVIRONMENT
    params:
        snapshot=lambda _, input: str(Path(input.records).parent),
        style=config["style"],
        shares=REDRAW_JOBS,
        folder=f"{RESULTS}/replot",
    script:
        "../scripts/redraw.py"


rule replot:
    """Every table and figure, and the report, from the snapshot alone. Each call draws them anew."""
    input:
        figures=expand(rules.redraw.output.done, share=range(REDRAW_JOBS)),
    log:
        f"{LOGS}/replot.log",
    conda:
        ENVIRONMENT
    params:
        snapshot=REFERENCE,
        style=config["style"],
        folder=f"{RESULTS}/replot",
    script:
        "../scripts/replot.py"
