"""Which columns are features, and which hold groups and weights."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from multirank.tabular.cells import as_numbers, category_codes, refuse_cells
from multirank.tabular.labels import label_column
from multirank.tabular.names import find_column

__all__ = ["feature_columns", "find_column", "row_groups", "row_weights"]


def feature_columns(
    columns: Iterable[str],
    *,
    rules: Iterable[str],
    group: str | None = None,
    weight: str | None = None,
    ignore: Sequence[str] = (),
    text: Sequence[str] = (),
) -> list[str]:
    """The columns that serve no label and are not the group, the weight or ignored, in their order."""
    columns = list(columns)
    taken = {label_column(rule, columns) for rule in rules}
    taken |= {find_column(name, columns) for name in (group, weight, *ignore) if name is not None}
    for name in text:
        if find_column(name, columns) in taken:
            raise ValueError(f"Text column {name!r} is also a label, the group, the weight or ignored")
    features = [column for column in columns if column not in taken]
    if not features:
        raise ValueError("No feature is left: every column is a label, the group, the weight or ignored")
    return features


def row_groups(frame: pd.DataFrame, column: str | None) -> np.ndarray | None:
    """Number each row's group from 0. Ids keep their letter case, since `aB` and `Ab` can be two hashes."""
    if column is None:
        return None
    ids = frame[find_column(column, frame.columns)]
    codes = category_codes(ids, key=str.strip)[0]
    refuse_cells(ids, codes < 0, "but every row needs a group")
    return pd.factorize(codes)[0]


def row_weights(frame: pd.DataFrame, column: str | None) -> np.ndarray | None:
    if column is None:
        return None
    cells = frame[find_column(column, frame.columns)]
    weights = as_numbers(cells)
    refuse_cells(cells, ~np.isfinite(weights) | (weights < 0), "but a weight is a number of 0 or more")
    return weights
