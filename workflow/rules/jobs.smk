# What each job is told. A job gets only the settings that can change its result.

RANKER_CODE = {"linear": "rankers.linear", "lightgbm": "rankers.boosted"}
LARGE_MB = 300
KIND_TITLES = {"ablation": ": ablations", "pareto": ": the trade-off"}
SYNTHETIC_STUDIES = ["synthetic_trained", "synthetic_size", "synthetic_labels"]
SYNTHETIC_TABLES = [
    "synthetic",
    *SYNTHETIC_STUDIES,
    "dictatorship",
    "propositions",
    "partial_orders",
]
# Name: the drawing function, the title, and the tables that it reads.
SYNTHETIC_FIGURES = {
    f"synthetic_skew_{angle}": (
        "skew",
        f"Labels at θ = {angle}°. Lines: the best scorers. Markers and bands: trained rankers",
        ["synthetic", "synthetic_trained"],
    )
    for angle in config["synthetic"]["best"]["angles"]
} | {
    "synthetic_map": ("map", "Which best scorer has the better Min", ["synthetic"]),
    "synthetic_size": (
        "size",
        "Trained rankers approach the best scorers (dashed)",
        ["synthetic_size", "synthetic"],
    ),
    "synthetic_labels": ("labels", "More labels", ["synthetic_labels"]),
    "dictatorship": ("dictatorship", "(1, 0) rows against (0, 1)", ["dictatorship"]),
    "partial_orders": (
        "partial_orders",
        "The order that each objective's pair weights ask for",
        ["partial_orders"],
    ),
}
PLOTTED = [n for n, table in PLAN.tables.items() if table.kind in ("sweep", "pareto")]
CLAIMED = [name for name, given in PLAN.experiments.items() if "claim" in given]


def fetch_job(wildcards):
    settings = {
        "dataset": wildcards.dataset,
        "folder": str(SOURCES.download_folder(wildcards.dataset)),
        "source": PLAN.datasets[wildcards.dataset]["source"],
        "network": config["network"],
    }
    return job("fetching", settings)


def generate_job(wildcards):
    rows = PLAN.datasets[wildcards.dataset].get("max_rows", 2000)
    return job("generated", {"dataset": wildcards.dataset, "rows": rows})


def parse_job(wildcards):
    dataset = PLAN.datasets[wildcards.dataset]
    parser = "own" if "file" in dataset else wildcards.dataset
    required_files(wildcards)
    files = SOURCES.files(wildcards.dataset)
    settings = {
        "parser": parser,
        "generated": not files,
        "max_rows": dataset.get("max_rows"),
        "official_sha256": dataset.get("official_sha256", []),
        # Snakemake alone would miss a file that is replaced by an older one.
        "files": [(file.stat().st_size, file.stat().st_mtime_ns) for file in files],
    }
    return job("parsing", settings, f"study.parse.{parser}")


def of_dataset(pattern):
    return lambda wildcards: expand(pattern, dataset=PLAN.dataset_of(wildcards.experiment))


def columns_of(name):
    experiment = PLAN.experiments[name]
    dataset = PLAN.datasets[experiment["dataset"]]
    rules = [rule for each in experiment["settings"] for rule in each["labels"].values()]
    return dataset | pick(experiment, "features") | {"rules": list(dict.fromkeys(rules))}


def binarise_job(wildcards):
    columns = pick(columns_of(wildcards.experiment), "rules", "group", "weight", "split")
    return job("binarising", columns | pick(config, "seed"))


def train_job(wildcards):
    experiment = PLAN.experiments[wildcards.experiment]
    roles = ("rules", "group", "weight", "ignore", "text", "features")
    methods = {
        name: {key: value for key, value in method.items() if key != "title"}
        for name, method in PLAN.jobs[wildcards.methods].items()
    }
    settings = pick(experiment, "model", "params", "settings") | {
        "columns": pick(columns_of(wildcards.experiment), *roles),
        "methods": methods,
        "seed": config["seed"],
    }
    return job("training", settings, RANKER_CODE[experiment["model"]])


def megabytes(paths):
    return sum(Path(path).stat().st_size for path in paths) / 1e6


def training_threads(wildcards, input):
    return min(4, os.cpu_count()) if megabytes(input.matrix) > LARGE_MB else 1


def training_memory(wildcards, input):
    """A trial copies the mapped matrix's rows. A compressed table grows far more, above all its text."""
    matrix = megabytes(input.matrix)
    return round(min(8000, 400 + (2 * matrix if matrix > 1 else 40 * megabytes(input.table))))


def evaluation_inputs(wildcards):
    table = PLAN.tables[wildcards.table]
    return {
        "record": expand(rules.parse.output.record, dataset=PLAN.dataset_of(wildcards.table)),
        "labels": expand(rules.binarise.output.labels, experiment=table.experiment),
        "scores": expand(rules.train.output.scores, experiment=table.experiment, methods=table.jobs),
    }


def evaluate_job(wildcards):
    experiment = PLAN.experiments[PLAN.tables[wildcards.table].experiment]
    return job("evaluation", pick(experiment, "settings"))


def title_of(table):
    return PLAN.experiments[table.experiment]["title"] + KIND_TITLES.get(table.kind, "")


def published_for(name):
    dataset = PLAN.datasets[PLAN.dataset_of(name)]
    return dataset.get("published", {}) if name in CLAIMED else {}


def gather_job(wildcards):
    table = PLAN.tables[wildcards.table]
    settings = {
        "caption": title_of(table),
        "titles": {
            name: method.get("title", name) for methods in table.jobs for name, method in PLAN.jobs[methods].items()
        },
        "published": published_for(wildcards.table),
        "rivals": ["laa", "loa"] if table.kind == "ablation" else [],
    }
    return job("tables", settings)


def plot_job(wildcards):
    table = PLAN.tables[wildcards.table]
    settings = pick(PLAN.experiments[table.experiment], "settings")
    return job("figures.experiments", settings | {"kind": table.kind, "title": title_of(table)})


def synthetic_job(step, key):
    shared = pick(config, "seed") | pick(config["synthetic"], "params")
    return job(f"synthetic.{step}", shared | config["synthetic"][key])


def synthetic_plot_job(wildcards):
    draw, title, _ = SYNTHETIC_FIGURES[wildcards.figure]
    angle = wildcards.figure.partition("skew_")[2]
    return job("figures.synthetic", {"draw": draw, "title": title, "angle": angle})


def claims_job(_):
    experiments = {
        name: pick(PLAN.experiments[name], "claim", "dataset") | {"published": published_for(name)} for name in CLAIMED
    }
    missing = dict.fromkeys(not_run(), "the data could not be had; the report says why")
    return job("claims", {"experiments": experiments, "missing": missing})


def report_job(_):
    return job("report", {"missing": not_run(), "code": describe_code(), "config": config})


def reference_job(refresh):
    boosted = [n for n, table in PLAN.tables.items() if PLAN.experiments[table.experiment]["model"] == "lightgbm"]
    settings = {
        "folder": str(config["reference_dir"] or HOME / "results/reference"),
        "refresh": refresh,
        "datasets": {name: PLAN.dataset_of(name) for name in PLAN.tables},
        "boosted": [*boosted, *SYNTHETIC_STUDIES, "dictatorship"],
    }
    return lambda _: job("reference", settings)


def every_table(pattern):
    return [*where_available(pattern, PLAN.tables), *expand(pattern, name=SYNTHETIC_TABLES)]


def every_figure(pattern):
    return [*where_available(pattern, PLOTTED), *expand(pattern, name=SYNTHETIC_FIGURES)]


def every_record():
    return where_available(f"{CACHE}/data/{{name}}.json", PLAN.datasets, dataset_of=str)
