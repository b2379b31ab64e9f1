rule simulate:
    """One study on generated data."""
    input:
        kernels=rules.compile_kernels.output.done,
        code=TRAINING_CODE + source("study/synthetic/*.py"),
    output:
        trials=f"{CACHE}/trials/{{study}}.parquet",
    log:
        f"{LOGS}/simulate/{{study}}.log",
    priority: 3
    conda:
        ENVIRONMENT
    resources:
        machine_share=ONE_CORE,
    params:
        settings=lambda wildcards: PLAN.synthetic[wildcards.study],
        ranker=config["synthetic"]["params"],
        seed=config["seed"],
    script:
        "../scripts/simulate.py"


rule gather_synthetic:
    """A generated study's table, as CSV and LaTeX."""
    input:
        trials=rules.simulate.output.trials,
        code=TABLE_CODE,
    output:
        csv=f"{RESULTS}/tables/{{study}}.csv",
        tex=f"{RESULTS}/tables/{{study}}.tex",
    log:
        f"{LOGS}/gather/{{study}}.log",
    conda:
        ENVIRONMENT
    params:
        plans={},
        width=config["style"]["width"],
    script:
        "../scripts/tabulate.py"


rule plot_synthetic:
    """The figures of the generated studies."""
    input:
        trials=expand(rules.simulate.output.trials, study=PLAN.synthetic),
        code=FIGURE_CODE,
    output:
        figures=expand(f"{RESULTS}/figures/{{name}}.{{suffix}}", name=PLAN.synthetic_figures, suffix=["png", "pdf"]),
    log:
        f"{LOGS}/plot/synthetic.log",
    conda:
        ENVIRONMENT
    params:
        plans={},
        style=config["style"],
    script:
        "../scripts/plot.py"
