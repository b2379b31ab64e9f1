"""Step: an experiment's labels, groups, weights and splits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path
from multirank.study.job import Job, Settings
from multirank.study.splits import assign_roles
from multirank.tabular.labels import binarise
from multirank.tabular.roles import row_groups, row_weights


@dataclass(frozen=True)
class Labelled:
    """`values` is rules by rows, with NaN for not rated; `roles` is trials by rows."""

    rules: np.ndarray
    values: np.ndarray
    roles: np.ndarray
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None

    def label(self, rule: str) -> np.ndarray:
        return self.values[self.rules.tolist().index(rule)]

    def select(self, labels: dict[str, str], index: np.ndarray) -> tuple[Any, ...]:
        """Y, groups, sample weights and clusters of some rows."""
        Y = pd.DataFrame({name: self.label(rule)[index] for name, rule in labels.items()})
        return Y, *(None if by_row is None else by_row[index] for by_row in (self.groups, self.weights, self.clusters))

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)


def label_table(table: pd.DataFrame, settings: Settings) -> Labelled:
    """`settings` has `rules`, `split` and `seed`, and may name a `group` and a `weight` column."""
    rules, split = settings["rules"], settings["split"]
    groups = row_groups(table, settings.get("group"))
    units = row_groups(table, split.get("by") or settings.get("group"))
    return Labelled(
        np.array(rules),
        binarise(table, {rule: rule for rule in rules}).to_numpy(np.float32).T,
        assign_roles(split, np.arange(len(table)) if units is None else units, settings["seed"]),
        groups,
        row_weights(table, settings.get("weight")),
        units if groups is None else None,
    )


def run(job: Job) -> None:
    labelled = label_table(pd.read_parquet(job.inputs[0]), job.settings)
    with atomic_path(job.outputs[0]) as scratch:
        np.savez(scratch, **{name: values for name, values in vars(labelled).items() if values is not None})
    for rule, values in zip(labelled.rules, labelled.values, strict=True):
        print(f"{rule}: {np.nansum(values):,.0f} positive of {np.count_nonzero(values == values):,} rated")
