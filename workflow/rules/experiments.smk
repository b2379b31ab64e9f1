rule binarise:
    """An experiment's labels and splits."""
    input:
        table=of_dataset(rules.parse.output.table),
    output:
        labels=f"{CACHE}/labels/{{experiment}}.npz",
    log:
        f"{LOGS}/binarise/{{experiment}}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        job=binarise_job,
    shell:
        LOGGED


rule train:
    """One objective, or one family of ablations, on every trial and setting of an experiment."""
    input:
        table=of_dataset(rules.parse.output.table),
        matrix=of_dataset(rules.parse.output.matrix),
        labels=rules.binarise.output.labels,
    output:
        scores=f"{CACHE}/scores/{{experiment}}/{{methods}}.zip",
    log:
        f"{LOGS}/train/{{experiment}}/{{methods}}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: training_threads
    resources:
        mem_mb=training_memory,
        runtime=240,
    params:
        job=train_job,
    shell:
        LOGGED


rule evaluate:
    """Each model's AUC for each label."""
    input:
        unpack(evaluation_inputs),
    output:
        aucs=f"{CACHE}/aucs/{{table}}.parquet",
    log:
        f"{LOGS}/evaluate/{{table}}.log",
    conda:
        ENVIRONMENT
    params:
        job=evaluate_job,
    shell:
        LOGGED


rule gather:
    """Means and intervals over trials, as CSV and LaTeX."""
    input:
        aucs=rules.evaluate.output.aucs,
    output:
        **table_files("{table}"),
    log:
        f"{LOGS}/gather/{{table}}.log",
    conda:
        ENVIRONMENT
    params:
        job=gather_job,
    shell:
        LOGGED


rule plot:
    """A sweep or a trade-off."""
    input:
        numbers=rules.gather.output.numbers,
    output:
        **figure_files("{table}"),
    log:
        f"{LOGS}/plot/{{table}}.log",
    conda:
        ENVIRONMENT
    params:
        job=plot_job,
    shell:
        LOGGED
