"""Turn a DataFrame's categorical and text columns into the codes that LightGBM reads."""

import numpy as np
import pandas as pd


def find_categories(frame: pd.DataFrame) -> dict[int, list[str]]:
    """The categories of each column that is not numeric, by the column's position."""
    categories = {}
    for position, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "mM":
            raise ValueError(f"Column {name!r} holds dates or durations; turn them into numbers first")
        if not pd.api.types.is_numeric_dtype(column.infer_objects()):
            categories[position] = sorted(set(_spell(column.dropna().unique())))
    return categories


def encode_categories(frame: pd.DataFrame, categories: dict[int, list[str]]) -> np.ndarray:
    """A float matrix in which a missing value or an unseen category is NaN."""
    single = all(dtype == np.float32 for at, dtype in enumerate(frame.dtypes) if at not in categories)
    matrix = np.empty(frame.shape, np.float32 if single else float, order="F")
    for position, (name, column) in enumerate(frame.items()):
        if position in categories:
            own_codes, values = pd.factorize(column)
            codes = np.append(pd.Index(categories[position]).get_indexer(_spell(values)), -1)
            matrix[:, position] = np.where(codes < 0, np.nan, codes)[own_codes]
            continue
        try:
            matrix[:, position] = column.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(f"Column {name!r} held numbers in training, but does not now: {error}") from None
    return matrix


def _spell(values: pd.Index) -> list[str]:
    """One missing value turns a column's integers into floats, which must not change its categories."""
    return [str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values]
