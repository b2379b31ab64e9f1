"""The step that gives an experiment its labels and its splits. All objectives share a trial's split."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path
from multirank.splits import Partition, Split
from multirank.tabular.roles import Roles, row_ids
from multirank.validation import LabelledRows

TRAIN, TEST, UNUSED = 0, 1, 2
_BY_ROW = ("groups", "weights", "clusters", "times")


def binarise(
    table_path: Path, record: Path, roles: Roles, split: Split, by: str | None, check_leaks: bool, output: Path
) -> None:
    """Rows that share a value of the column `by` stay together."""
    table = pd.read_parquet(table_path)
    rows, together = roles.rows(table), row_ids(table, by, "value to split by")
    if rows.groups is None and together is not None:
        rows = replace(rows, clusters=together)
    if test_rows := json.loads(record.read_text("utf-8"))["test_rows"]:
        partitions = [_given_partition(table, roles, rows, test_rows)]
    else:
        rows = _without_leaks(table, roles, rows) if check_leaks else rows
        partitions = split.partitions(
            rows if rows.groups is None or together is None else replace(rows, clusters=together)
        )
    parts = np.full((len(partitions), len(rows)), UNUSED, np.int8)
    for part, (train, test) in zip(parts, partitions, strict=True):
        part[train], part[test] = TRAIN, TEST
    by_row = {name: values for name in _BY_ROW if (values := getattr(rows, name)) is not None}
    with atomic_path(output) as scratch:
        np.savez(scratch, labels=rows.labels, names=np.array(rows.names), parts=parts, **by_row)


def load_rows(path: Path) -> tuple[LabelledRows, list[Partition]]:
    """What `binarise` wrote. The labels are named by their rules."""
    with np.load(path) as arrays:
        rows = LabelledRows(arrays["labels"], tuple(arrays["names"].tolist()), *map(arrays.get, _BY_ROW))
        return rows, [(np.flatnonzero(part == TRAIN), np.flatnonzero(part == TEST)) for part in arrays["parts"]]


def _without_leaks(table: pd.DataFrame, roles: Roles, rows: LabelledRows) -> LabelledRows:
    from multirank.rankers.leaks import guard_against_leaks  # It loads LightGBM, which only a user's table needs.

    features = roles.feature_columns(table.columns)
    ignored = table[roles.other_columns(table.columns)]
    return guard_against_leaks(roles.encoder(features), table[features], rows, ignored)


def _given_partition(table: pd.DataFrame, roles: Roles, rows: LabelledRows, test_rows: int) -> Partition:
    from multirank.rankers.leaks import refuse_copied_test_rows

    train, test = np.split(np.arange(len(rows)), [len(rows) - test_rows])
    if rows.clusters is not None and np.isin(rows.clusters[test], rows.clusters[train]).any():
        raise ValueError(f"Both files have rows with the same {roles.cluster!r}; keep each on one side")
    columns = roles.feature_columns(table.columns)
    features = roles.encoder(columns).fit_transform(table[columns])
    refuse_copied_test_rows(features[train], features[test])
    return train, test
