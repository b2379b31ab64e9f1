SUITE = config["suite"]
PAIRS = SUITE["label_pairs"]
SUITE_CODE = TRAINING_CODE + source("study/training.py", "study/suite/*.py")
SWEEPS = [name for name in PAIRS["sweeps"] if name in PLAN.experiments]


rule label_pairs:
    """LaA, LoA and MaxMin on every pair of one data set's labels, and which the rule predicts."""
    input:
        unpack(task_files),
        kernels=rules.compile_kernels.output.done,
        code=SUITE_CODE,
    output:
        found=f"{CACHE}/label_pairs/{{name}}/{{model}}.parquet",
    log:
        f"{LOGS}/label_pairs/{{name}}/{{model}}.log",
    conda:
        ENVIRONMENT
    resources:
        machine_share=ONE_CORE,
        mem_mb=training_memory,
        runtime=240,
    params:
        task=task,
        candidates=lambda wildcards: PAIRS["models"][wildcards.model],
        min_rows=PAIRS["min_rows"],
        test_share=PAIRS["test_share"],
        seed=config["seed"],
    script:
        "../scripts/label_pairs.py"


rule sweep_check:
    """The same rule on each setting of a sweep."""
    input:
        unpack(task_files),
        labels=rules.binarise.output.labels,
        kernels=rules.compile_kernels.output.done,
        code=SUITE_CODE,
    output:
        found=f"{CACHE}/sweep_checks/{{experiment}}.parquet",
    log:
        f"{LOGS}/sweep_checks/{{experiment}}.log",
    conda:
        ENVIRONMENT
    params:
        task=task,
        settings=lambda wildcards: [asdict(setting) for setting in experiment(wildcards).settings],
        seed=config["seed"],
    script:
        "../scripts/sweep_check.py"


rule contest:
    """Our rankers and the rival on one task, under one split seed."""
    input:
        unpack(task_files),
        kernels=rules.compile_kernels.output.done,
        code=SUITE_CODE,
    output:
        found=f"{CACHE}/suite/{{task}}/{{seed}}.parquet",
    log:
        f"{LOGS}/suite/{{task}}/{{seed}}.log",
    conda:
        ENVIRONMENT
    resources:
        machine_share=ONE_CORE,
        mem_mb=training_memory,
        runtime=240,
    params:
        task=task,
        trials=lambda wildcards: SUITE["tasks"][wildcards.task].get("trials", 5),
    script:
        "../scripts/contest.py"


rule gather_suite:
    """One file from the jobs of all data sets."""
    input:
        parts=suite_parts,
    output:
        trials=f"{CACHE}/trials/{{part}}.parquet",
    log:
        f"{LOGS}/gather/{{part}}_trials.log",
    wildcard_constraints:
        part="label_pairs|sweep_checks|suite",
    conda:
        ENVIRONMENT
    script:
        "../scripts/gather_suite.py"


use rule gather_synthetic as suite_table with:
    input:
        trials=suite_trials,
        code=TABLE_CODE,
    output:
        csv=f"{RESULTS}/tables/{{name}}.csv",
        tex=f"{RESULTS}/tables/{{name}}.tex",
    log:
        f"{LOGS}/gather/{{name}}.log",
    wildcard_constraints:
        name="label_pairs|label_rule|suite",


use rule plot_synthetic as suite_figure with:
    input:
        trials=suite_trials,
        code=FIGURE_CODE,
    output:
        png=f"{RESULTS}/figures/{{name}}.png",
        pdf=f"{RESULTS}/figures/{{name}}.pdf",
    log:
        f"{LOGS}/plot/{{name}}.log",
    wildcard_constraints:
        name="label_pairs|suite",


rule suite:
    """The paper's advice on every pair of labels, and our rankers against a tuned blend of classifiers."""
    input:
        tables=expand(rules.suite_table.output.csv, name=["label_pairs", "label_rule", "suite"]),
        figures=expand(rules.suite_figure.output.png, name=["label_pairs", "suite"]),


use rule reference as reference_suite with:
    input:
        tables=rules.suite.input.tables,
        figures=rules.suite.input.figures,
        trials=expand(rules.gather_suite.output.trials, part=["label_pairs", "sweep_checks", "suite"]),
        records=lambda _: [
            f"{CACHE}/data/{PAIRS['datasets'][name]['dataset']}.json" for name in have(PAIRS["datasets"])
        ],
    log:
        f"{LOGS}/reference_suite.log",
    params:
        folder=REFERENCE,
        part="suite",
        plans={},
