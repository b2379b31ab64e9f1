"""Turn the configuration into data sets, experiments and tables."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from multirank.objectives import check_label_names, objective_from_dict, objective_titles
from multirank.rankers import SCORERS, make_ranker
from multirank.splits import Split
from multirank.study.config import as_values
from multirank.study.datasets import DATASETS, dataset_module
from multirank.study.settings import Setting, expand_settings
from multirank.study.table_plan import TablePlan
from multirank.tabular.roles import Roles

type Methods = dict[str, dict[str, Any]]  # By name: an objective's `kind` and arguments, and perhaps a `surrogate`.
SYNTHETIC = "synthetic"
# Each generated study's table, and the key of its settings.
_SYNTHETIC_KEYS = {
    "synthetic": "best",
    "synthetic_trained": "trained",
    "synthetic_size": "size",
    "synthetic_labels": "labels",
    "dictatorship": "dictatorship",
    "propositions": "propositions",
    "partial_orders": "",
}
_SYNTHETIC_FIGURES = ["synthetic_map", "synthetic_size", "synthetic_labels", "dictatorship", "partial_orders"]
_KIND_TITLES = {"ablation": ": ablations", "pareto": ": the trade-off"}


@dataclass(frozen=True)
class DataSet:
    """An entry under `datasets`; the schema describes each field."""

    title: str
    labels: dict[str, str]
    roles: Roles
    split: Split
    split_by: str | None = None
    file: str | None = None
    test: str | None = None
    header: bool | None = None
    shuffle: bool = False
    caveat: str = ""
    scaling: str | None = None
    max_rows: int | None = None
    source: dict[str, Any] = field(default_factory=dict)
    official_sha256: list[str] = field(default_factory=list)
    published: dict[str, list[float]] = field(default_factory=dict)

    def text_columns(self) -> list[str]:
        return [*self.roles.spelling_matters(), *filter(None, [self.split_by])]


@dataclass(frozen=True)
class Experiment:
    dataset: str
    settings: list[Setting]
    roles: Roles  # With the rules of all its settings.


class Plan:
    def __init__(self, config: Mapping[str, Any]) -> None:
        entries = {name: {} for name in DATASETS} | config["datasets"]
        self.datasets = {name: _dataset(name, entry, config["seed"]) for name, entry in entries.items()}
        suite_entries = [*config["suite"]["tasks"].values(), *config["suite"]["label_pairs"]["datasets"].values()]
        in_suite = {entry["dataset"] for entry in suite_entries if entry["dataset"] in DATASETS}
        given = self._chosen(self._with_defaults(config["experiments"], in_suite), config["only"])
        self.synthetic: dict[str, dict[str, Any]] = {}
        self.synthetic_figures: list[str] = []
        if not config["only"] or SYNTHETIC in config["only"]:
            studies = config[SYNTHETIC]
            self.synthetic = {table: studies.get(key, {}) for table, key in _SYNTHETIC_KEYS.items()}
            self.synthetic_figures = [
                *(f"synthetic_skew_{angle}" for angle in studies["best"]["angles"]),
                *_SYNTHETIC_FIGURES,
            ]

        objectives = {name: {"kind": name, "title": title} for name, title in objective_titles().items()}
        objectives = {"single": {"kind": "single"}} | objectives | config["objectives"]
        families = {name: {name: method} for name, method in objectives.items()} | config["ablations"]
        self._titles = {name: each.get("title", name) for family in families.values() for name, each in family.items()}
        self.jobs: dict[str, Methods] = {job: _methods(family) for job, family in families.items()}
        self.jobs["weighted"] = {"weighted": {"kind": "weighted"}}

        self.experiments: dict[str, Experiment] = {}
        self.tables: dict[str, TablePlan] = {}
        for name, entry in given.items():
            try:
                self._add(name, entry, list(objectives), list(config["ablations"]))
            except ValueError as error:
                raise ValueError(f"at experiments.{name}: {error}") from None
        self.needed = list(dict.fromkeys(experiment.dataset for experiment in self.experiments.values()))
        for entry in suite_entries:
            self.task(entry)

    def task(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        """An entry of the suite: its data set, some of its `labels`, the columns' roles, and a `sample`."""
        if entry["dataset"] not in self.datasets:
            raise ValueError(f"at suite: there is no data set {entry['dataset']!r}")
        dataset = self.datasets[entry["dataset"]]
        if unknown := set(entry.get("labels", ())) - set(dataset.labels):
            raise ValueError(f"at suite: {entry['dataset']} has no label {unknown.pop()!r}")
        labels = {name: dataset.labels[name] for name in entry.get("labels", dataset.labels)}
        return {
            "dataset": entry["dataset"],
            "labels": labels,
            "roles": asdict(dataset.roles),
            "sample": entry.get("sample"),
        }

    def _with_defaults(self, experiments: Mapping[str, Any], in_suite: set[str]) -> dict[str, Any]:
        """A data set that nothing else uses gets a table for each scorer, a trade-off and two sweeps."""
        found = dict(experiments)
        for name, dataset in self.datasets.items():
            if name in in_suite or any(entry["dataset"] == name for entry in experiments.values()):
                continue
            linear = {"dataset": name, "model": "linear"}
            defaults = {
                name: linear | {"pareto": len(dataset.labels) > 1},
                **{f"{name}_{model}": linear | {"model": model} for model in SCORERS if model != "linear"},
                f"{name}_prior": linear | {"sweep": True, "train_prior": [0.1, 0.3, 0.5, 0.7, 0.9]},
                f"{name}_size": linear | {"sweep": True, "train_rows": [0.125, 0.25, 0.5, "all"]},
            }
            if taken := defaults.keys() & found.keys():
                raise ValueError(f"at datasets.{name}: it needs the name {taken.pop()!r}, which an experiment has")
            found |= defaults
        return found

    def _chosen(self, experiments: dict[str, Any], only: list[str] | None) -> dict[str, Any]:
        if not only:
            return experiments
        own = {name for name, dataset in self.datasets.items() if name in only and dataset.file}
        if unknown := set(only) - {*experiments, *own, SYNTHETIC}:
            raise ValueError(f"at only: {unknown.pop()!r} is none of {', '.join([*experiments, SYNTHETIC])}")
        return {name: entry for name, entry in experiments.items() if name in only or entry["dataset"] in own}

    def _add(self, name: str, entry: Mapping[str, Any], objectives: list[str], ablations: list[str]) -> None:
        if entry["dataset"] not in self.datasets:
            raise ValueError(f"there is no data set {entry['dataset']!r}")
        dataset = self.datasets[entry["dataset"]]
        settings = expand_settings(
            dataset.labels,
            {
                "scaling": dataset.scaling if entry["model"] == "linear" else None,
                **entry,
                "params": as_values(entry.get("params", {})),
            },
        )
        for setting in settings:
            check_label_names(list(setting.labels))
            make_ranker(setting.model, **setting.params)
        if entry.get("sweep") and not settings[0].swept:
            raise ValueError("sweep is true, but no setting is a list")
        if entry.get("pareto") and (len(settings) > 1 or len(settings[0].labels) < 2):
            raise ValueError("pareto needs one setting, with two labels or more")
        if "claim" in entry and any(len(setting.labels) != 2 for setting in settings):
            raise ValueError("the paper's claims are about two labels")
        rules = [rule for setting in settings for rule in setting.labels.values()]
        rules += [setting.prior_of for setting in settings if setting.train_prior and setting.prior_of]
        # The columns of the data set's other labels stay no features.
        roles = replace(dataset.roles, labels=list(dict.fromkeys(rules)), other_labels=dataset.roles.labels)
        self.experiments[name] = Experiment(entry["dataset"], settings, roles)

        models = dict.fromkeys(setting.model for setting in settings)
        title = entry.get("title", f"{dataset.title}, {' and '.join(SCORERS[model].title for model in models)}")
        main_kind = "sweep" if entry.get("sweep") else "plain"
        jobs = [job for job in objectives if main_kind == "plain" or job != "single"]
        for kind, further in {main_kind: [], "ablation": ablations, "pareto": ["weighted"]}.items():
            if kind == main_kind or entry.get(kind):
                claim = entry.get("claim") if kind == main_kind else None
                self.tables[name if kind == main_kind else f"{name}_{kind}"] = TablePlan(
                    name,
                    entry["dataset"],
                    kind,
                    [*jobs, *further],
                    title + _KIND_TITLES.get(kind, ""),
                    {
                        method: self._titles[method]
                        for job in [*jobs, *further]
                        for method in self.jobs[job]
                        if job not in ("single", "weighted")
                    },
                    claim,
                    dataset.published if claim else {},
                    from_trees=set(models) != {"linear"},
                    caveat=entry.get("caveat", dataset.caveat),
                )


def _methods(family: Mapping[str, Any]) -> Methods:
    """Without their titles, so that a new title retrains nothing."""
    methods = {name: as_values({k: v for k, v in each.items() if k != "title"}) for name, each in family.items()}
    for name, method in methods.items():
        if method["kind"] not in ("single", "pointwise"):
            try:
                objective_from_dict({key: value for key, value in method.items() if key != "surrogate"})
            except (ValueError, TypeError) as error:
                raise ValueError(f"at the objective {name}: {error}") from None
    return methods


def _dataset(name: str, entry: Mapping[str, Any], seed: int) -> DataSet:
    given = dict(entry)
    try:
        if "file" not in given and name not in DATASETS:
            raise ValueError(f"it needs a file, since it is none of {', '.join(DATASETS)}")
        if "file" not in given and (idle := given.keys() & {"test", "header", "shuffle"}):
            raise ValueError(f"{idle.pop()} needs a file of your own")
        if name not in DATASETS and (idle := given.keys() & {"source", "official_sha256"}):
            raise ValueError(f"{idle.pop()} cannot apply to a file of your own")
        if not (labels := given.pop("labels", None) or (name in DATASETS and dataset_module(name).LABELS)):
            raise ValueError("it needs labels")
        labels = dict(labels) if isinstance(labels, Mapping) else {rule: rule for rule in labels}
        columns = {key: given.pop(key) for key in Roles.__dataclass_fields__ if key in given}
        split = dict(given.pop("split", {}))
        _check_split(split, columns, given)
        by = split.pop("by", None)
        return DataSet(
            given.pop("title", name),
            labels,
            Roles(list(labels.values()), **columns),
            Split(**split, seed=seed),
            by,
            **given,
        )
    except ValueError as error:
        raise ValueError(f"at datasets.{name}: {error}") from None


def _check_split(split: Mapping[str, Any], columns: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    if "test_share" in split and split.get("scheme") != "random":
        raise ValueError("split.test_share acts only with scheme: random")
    if "by" in split and "cluster" in columns:
        raise ValueError("give either cluster or split.by")
    if "test" in given and split:
        raise ValueError("test holds the test rows, so split cannot apply")
    if "time" in columns and ("scheme" in split or given.get("shuffle")):
        raise ValueError("time splits the rows by time, so neither split.scheme nor shuffle can apply")
