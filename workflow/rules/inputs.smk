# The functions that give rules their inputs, params and resources.


def data_files(dataset):
    """The files to parse, after one try at downloading them; none if the data set cannot be had."""
    if files := SOURCES.files(dataset):
        return files
    if SOURCES.may_generate(dataset):
        return [f"{CACHE}/generated/{dataset}"]
    failure = None
    if SOURCES.may_download(dataset):
        failure = Path(checkpoints.fetch.get(dataset=dataset).output.outcome).read_text("utf-8")
    NOT_RUN[dataset] = SOURCES.explain(dataset, failure)
    return []


def required_files(wildcards):
    if files := data_files(wildcards.dataset):
        return files
    raise WorkflowError(f"{wildcards.dataset} is needed. {NOT_RUN[wildcards.dataset]}")


def can_be_made(name):
    """Whether the data of a table or a figure can be had."""
    return name not in PLAN.tables or data_files(PLAN.tables[name].dataset) or config["require_data"]


def available(pattern, names):
    """An input function: the pattern's file for each of these tables or figures that can be made."""
    return lambda _: expand(pattern, table=list(filter(can_be_made, names)))


def each_available(pattern, names):
    """One such function a name, so that none waits for another data set's download."""
    return [available(pattern, [name]) for name in names]


def records(_):
    return [f"{CACHE}/data/{name}.json" for name in PLAN.needed if data_files(name)]


def not_run(_):
    return {name: NOT_RUN[name] for name in PLAN.needed if not data_files(name)}


def experiment(wildcards):
    return PLAN.experiments[wildcards.get("experiment") or PLAN.tables[wildcards.table].experiment]


def dataset(wildcards):
    return PLAN.datasets[wildcards.get("dataset") or experiment(wildcards).dataset]


def own_plan(wildcards):
    return {wildcards.table: TABLE_PLANS[wildcards.table]}


def parsed(path):
    return lambda wildcards: expand(path, dataset=experiment(wildcards).dataset)[0]


def megabytes(path):
    """0 until the file is made; Snakemake asks again before it starts a job."""
    return Path(path).stat().st_size / 1e6 if Path(path).exists() else 0


def training_memory(wildcards, input):
    """The mapped matrix, a trial's copy, and that scaled or binned. A compressed table grows far more, above all its text."""
    matrix = megabytes(input.matrix)
    return round(min(8000, 400 + (3 * matrix if matrix > 1 else 40 * megabytes(input.table))))


def paper_aucs(wildcards):
    jobs = [job for job in PLAN.tables[wildcards.table].jobs if job in ("single", "laa", "loa")]
    return expand(rules.train.output.aucs, experiment=wildcards.table, methods=jobs)


def shown_figures(wildcards):
    return available(rules.plot.output.png, FIGURES)(wildcards) + [
        path for name, files in PAPER.items() if can_be_made(name) for path in files if path.endswith(".png")
    ]


def task(wildcards):
    if "experiment" in wildcards.keys():
        return PLAN.task({"dataset": experiment(wildcards).dataset})
    return PLAN.task(
        SUITE["tasks"][wildcards.task] if "task" in wildcards.keys() else PAIRS["datasets"][wildcards.name]
    )


def task_files(wildcards):
    return {key: expand(path, dataset=task(wildcards)["dataset"])[0] for key, path in rules.parse.output.items()}


def have(entries):
    """The names of the entries whose data can be had."""
    return [name for name, entry in entries.items() if data_files(entry["dataset"]) or config["require_data"]]


def suite_parts(wildcards):
    if wildcards.part == "label_pairs":
        return expand(rules.label_pairs.output.found, name=have(PAIRS["datasets"]), model=PAIRS["models"])
    if wildcards.part == "sweep_checks":
        return expand(rules.sweep_check.output.found, experiment=SWEEPS)
    seeds = {name: SUITE["tasks"][name].get("seeds", SUITE["seeds"]) for name in have(SUITE["tasks"])}
    return [path for name in seeds for path in expand(rules.contest.output.found, task=name, seed=seeds[name])]


def suite_trials(wildcards):
    """The rule is also checked on the sweeps and on the generated grid, where this run has them."""
    names = [wildcards.name]
    if wildcards.name == "label_rule":
        sweeps = ["sweep_checks"] if SWEEPS and all(map(can_be_made, SWEEPS)) else []
        names = ["label_pairs", *sweeps, *(PLAN.synthetic.keys() & {"synthetic"})]
    return expand(f"{CACHE}/trials/{{name}}.parquet", name=names)
