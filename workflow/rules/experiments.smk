rule binarise:
    """An experiment's labels and splits."""
    input:
        table=parsed(rules.parse.output.table),
        record=parsed(rules.parse.output.record),
        code=READING_CODE + source("splits.py", "rankers/leaks.py", "rankers/related_rows.py", "study/binarising.py"),
    output:
        labels=f"{CACHE}/labels/{{experiment}}.npz",
    log:
        f"{LOGS}/binarise/{{experiment}}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        roles=lambda wildcards: asdict(experiment(wildcards).roles),
        split=lambda wildcards: asdict(dataset(wildcards).split),
        by=lambda wildcards: dataset(wildcards).split_by,
        check_leaks=lambda wildcards: bool(dataset(wildcards).file) and not dataset(wildcards).shuffle,
    script:
        "../scripts/binarise.py"


rule compile_kernels:
    """Fill Numba's cache once, before the training jobs start together."""
    input:
        code=TRAINING_CODE,
    output:
        done=touch(f"{CACHE}/kernels.done"),
    log:
        f"{LOGS}/compile_kernels.log",
    priority: 4
    conda:
        ENVIRONMENT
    script:
        "../scripts/compile_kernels.py"


rule train:
    """The test AUCs of one objective, or of one family of ablations, in every trial and setting of an experiment."""
    input:
        table=parsed(rules.parse.output.table),
        matrix=parsed(rules.parse.output.matrix),
        labels=rules.binarise.output.labels,
        kernels=rules.compile_kernels.output.done,
        code=TRAINING_CODE + source("study/training.py", "study/pointwise.py"),
    output:
        aucs=f"{CACHE}/aucs/{{experiment}}/{{methods}}.parquet",
    log:
        f"{LOGS}/train/{{experiment}}/{{methods}}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: lambda wildcards, input: min(4, os.cpu_count()) if megabytes(input.matrix) > 300 else 1
    resources:
        mem_mb=training_memory,
        machine_share=ONE_CORE,
        runtime=240,
    params:
        roles=lambda wildcards: asdict(experiment(wildcards).roles),
        settings=lambda wildcards: [asdict(setting) for setting in experiment(wildcards).settings],
        methods=lambda wildcards: PLAN.jobs[wildcards.methods],
        shuffle=lambda wildcards: dataset(wildcards).shuffle,
        seed=config["seed"],
    script:
        "../scripts/train.py"


rule gather:
    """Means and intervals over trials, as CSV and LaTeX."""
    input:
        aucs=lambda wildcards: expand(
            rules.train.output.aucs,
            experiment=PLAN.tables[wildcards.table].experiment,
            methods=PLAN.tables[wildcards.table].jobs,
        ),
        record=parsed(rules.parse.output.record),
        code=TABLE_CODE + source("study/gathering.py"),
    output:
        trials=f"{CACHE}/trials/{{table}}.parquet",
        csv=f"{RESULTS}/tables/{{table}}.csv",
        tex=f"{RESULTS}/tables/{{table}}.tex",
    log:
        f"{LOGS}/gather/{{table}}.log",
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: [asdict(setting) for setting in experiment(wildcards).settings],
        plans=own_plan,
        width=config["style"]["width"],
    script:
        "../scripts/gather.py"


rule plot:
    """A sweep or a trade-off."""
    input:
        trials=rules.gather.output.trials,
        code=FIGURE_CODE,
    output:
        png=f"{RESULTS}/figures/{{table}}.png",
        pdf=f"{RESULTS}/figures/{{table}}.pdf",
    log:
        f"{LOGS}/plot/{{table}}.log",
    conda:
        ENVIRONMENT
    params:
        plans=own_plan,
        style=config["style"],
    script:
        "../scripts/plot.py"
