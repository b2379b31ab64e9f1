"""Turn the configuration into experiments and tables. The Snakefile imports this, so it stays light."""

from collections.abc import Mapping
from dataclasses import dataclass

from multirank.study.job import Settings

OBJECTIVES: Settings = {
    "single": {"kind": "single"},
    "laa": {"kind": "laa", "title": "LaA"},
    "loa": {"kind": "loa", "title": "LoA"},
    "maxmin": {"kind": "maxmin", "title": "MaxMin"},
}
WEIGHTED: Settings = {"weighted": {"kind": "weighted", "points": 11}}
MODEL_TITLES = {"linear": "linear", "lightgbm": "LightGBM"}
DEFAULT_SPLIT = {"scheme": "folds", "trials": 5, "test_share": 0.3}


@dataclass(frozen=True)
class TablePlan:
    """`kind` is plain, sweep, ablation or pareto. Each of `jobs` trains some methods of the experiment."""

    experiment: str
    kind: str
    jobs: list[str]


class Plan:
    def __init__(self, config: Settings) -> None:
        self.datasets = {name: _dataset(name, given) for name, given in config["datasets"].items()}
        given = dict(config["experiments"])
        for name, dataset in self.datasets.items():
            if all(experiment["dataset"] != name for experiment in config["experiments"].values()):
                for default, experiment in _default_experiments(name, dataset).items():
                    if given.setdefault(default, experiment) is not experiment:
                        raise ValueError(f"Data set {name!r} needs the name {default!r}, which an experiment has")
        if only := config["only"]:
            if unknown := set(only) - set(given):
                raise ValueError(f"`only` names {unknown.pop()!r}, but the experiments are {', '.join(given)}")
            own = {name for name in only if "file" in self.datasets.get(name, {})}
            given = {name: each for name, each in given.items() if name in only or each["dataset"] in own}
        self.experiments = {name: self._experiment(name, experiment) for name, experiment in given.items()}
        used = {experiment["dataset"] for experiment in given.values()}
        self.datasets = {name: dataset for name, dataset in self.datasets.items() if name in used}
        objectives = OBJECTIVES | config["objectives"]
        self.jobs: dict[str, Settings] = {name: {name: method} for name, method in objectives.items()}
        self.jobs |= config["ablations"] | {"weighted": WEIGHTED}
        self.tables: dict[str, TablePlan] = {}
        for name, experiment in self.experiments.items():
            kind = "sweep" if experiment.get("sweep") else "plain"
            jobs = [job for job in objectives if kind == "plain" or job != "single"]
            self.tables[name] = TablePlan(name, kind, jobs)
            if experiment.get("ablation"):
                self.tables[f"{name}_ablation"] = TablePlan(name, "ablation", [*jobs, *config["ablations"]])
            if experiment.get("pareto"):
                self.tables[f"{name}_pareto"] = TablePlan(name, "pareto", [*jobs, "weighted"])

    def dataset_of(self, table: str) -> str:
        return self.experiments[self.tables[table].experiment]["dataset"]

    def _experiment(self, name: str, given: Settings) -> Settings:
        if given["dataset"] not in self.datasets:
            raise ValueError(f"Experiment {name!r} uses the unknown data set {given['dataset']!r}")
        dataset = self.datasets[given["dataset"]]
        title = f"{dataset['title']}, {MODEL_TITLES[given['model']]}"
        return {"title": title, "params": {}, **given, "settings": expand_settings(dataset["labels"], given)}


def expand_settings(labels: Mapping[str, str], experiment: Settings) -> list[Settings]:
    """The variants that an experiment runs: each has a name, its labels' rules, and how to thin its training rows."""
    base = {"name": "", "labels": dict(labels)} | {key: experiment.get(key) for key in ("train_prior", "train_rows")}
    for key in ("train_prior", "train_rows"):
        if isinstance(base[key], list):
            return [base | {"name": str(value), key: value} for value in experiment[key]]
    if "second_label" in experiment:
        first = dict([next(iter(labels.items()))])
        return [
            base | {"name": rule, "labels": first | {name: rule}}
            for name, rules in experiment["second_label"].items()
            for rule in rules
        ]
    return [base]


def check_label_names(names: list[str]) -> None:
    if taken := set(names) & {"laa", "loa", "maxmin", "weighted"}:
        raise ValueError(f"A label cannot be named {taken.pop()!r}, which names an objective; rename it")


def _dataset(name: str, given: Settings) -> Settings:
    labels = given["labels"] if isinstance(given["labels"], Mapping) else {rule: rule for rule in given["labels"]}
    check_label_names(list(labels))
    return {"title": name, **given, "labels": labels, "split": DEFAULT_SPLIT | given.get("split", {})}


def _default_experiments(name: str, dataset: Settings) -> dict[str, Settings]:
    linear = {"dataset": name, "model": "linear"}
    return {
        name: linear | {"pareto": len(dataset["labels"]) > 1},
        f"{name}_lightgbm": linear | {"model": "lightgbm"},
        f"{name}_prior": linear | {"sweep": True, "train_prior": [0.1, 0.3, 0.5, 0.7, 0.9]},
        f"{name}_size": linear | {"sweep": True, "train_rows": [0.125, 0.25, 0.5, "all"]},
    }
