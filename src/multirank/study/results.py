"""Every table of the study, laid out from per-trial results: a run's, or the snapshot's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from multirank.reporting.table_files import write_table
from multirank.reporting.tables import lay_out, lay_out_in_one_column
from multirank.reporting.typesetting import Table
from multirank.selection.summary import summarise
from multirank.study.claims import judge_claims, lay_out_claims
from multirank.study.suite_tables import SUITE_TABLES
from multirank.study.synthetic_tables import tabulate_synthetic
from multirank.study.table_plan import TablePlan


class Results:
    """`files` has each table's per-trial results, and `plans` describes those that come from experiments."""

    def __init__(self, files: Mapping[str, Path], plans: Mapping[str, TablePlan]) -> None:
        self.trials = {name: pd.read_parquet(path) for name, path in files.items()}
        self.plans = plans
        self._tables: dict[str, tuple[pd.DataFrame, Table]] = {}

    def names(self) -> list[str]:
        """Of the tables that can be laid out."""
        claims = ["claims"] if "synthetic" in self.trials or any(plan.claim for plan in self.plans.values()) else []
        rule = ["label_rule"] if "label_pairs" in self.trials else []
        return [*claims, *(name for name in self.trials if name != "sweep_checks"), *rule]

    def table(self, name: str) -> tuple[pd.DataFrame, Table]:
        """Its numbers, and its layout."""
        if name not in self._tables:
            if name == "claims":
                claims = judge_claims(self.trials, self.plans)
                self._tables[name] = pd.DataFrame([claim.record() for claim in claims]), lay_out_claims(claims)
            elif name in SUITE_TABLES:
                self._tables[name] = SUITE_TABLES[name](self.trials)
            elif name in self.plans:
                self._tables[name] = tabulate(self.trials[name], self.plans[name])
            else:
                self._tables[name] = tabulate_synthetic(name, self.trials[name])
        return self._tables[name]

    def write_tables(self, paths: Sequence[Path], column_inches: float) -> None:
        """Each file's name says which table it holds. Those in a folder named `paper` take the paper's shape."""
        for path in paths:
            name = path.stem
            in_paper = path.parent.name == "paper"
            table = (
                tabulate(self.trials[name], replace(self.plans[name], kind="paper")) if in_paper else self.table(name)
            )
            write_table([path], *table, column_inches)


def tabulate(trials: pd.DataFrame, plan: TablePlan) -> tuple[pd.DataFrame, Table]:
    if plan.kind == "paper":
        trials = trials[trials["objective"].isin([*trials["label"], "laa", "loa"])]
    rivals = ["laa", "loa"] if plan.kind == "ablation" else []
    numbers = summarise(trials, rivals=rivals).assign(data=trials["data"].iloc[0])
    if plan.published:
        metrics = [f"published_{metric}" for metric in [*numbers.filter(regex="^auc_"), "diff_auc", "min_auc"]]
        numbers = numbers.join(pd.DataFrame.from_dict(plan.published, "index", columns=metrics), on="objective")
    if plan.caveat:
        numbers = numbers.assign(caveat=plan.caveat)
    if plan.kind == "paper":
        return numbers, lay_out_in_one_column(numbers, plan.caption, plan.titles, plan.caveat)
    keys = {"setting": "Setting"} if "setting" in numbers else {}
    return numbers, lay_out(numbers, plan.caption, keys, plan.titles, rivals=rivals, caveat=plan.caveat)
