"""A ranker together with the encoding of the table that it was fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from multirank.model_file import write_model
from multirank.rankers import ranker_from_dict
from multirank.tabular.cells import as_numbers, category_codes, type_columns
from multirank.tabular.encoder import TableEncoder
from multirank.tabular.features import Number
from multirank.tabular.names import find_columns, fold


@dataclass
class TableModel:
    """What `multirank fit` saves. `conventions` records how the fitted file spelled numbers and dates."""

    encoder: TableEncoder
    ranker: Any
    conventions: Sequence[str] = ()

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """One score a row, from typed columns or from a file's cells as text."""
        names = find_columns([column.name for column in self.encoder.columns], frame.columns)
        pairs = zip(names, self.encoder.columns, strict=True)
        values = [name for name, column in pairs if isinstance(column.coding, Number)]
        return self.ranker.predict(self.encoder.transform(_with_typed(frame, values, self.conventions)))

    def save(self, path: str | Path) -> None:
        """Write one file that `multirank.load` opens."""
        write_model(path, self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        return {
            "encoder": self.encoder.to_dict(),
            "ranker": self.ranker.to_dict(),
            "conventions": list(self.conventions),
        }

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        encoder = TableEncoder.from_dict(document["encoder"])
        return cls(encoder, ranker_from_dict(document["ranker"]), document.get("conventions", ()))


def score_cells(model: Any, cells: pd.DataFrame) -> np.ndarray:
    """Score a file's cells with a TableModel, or with a bare ranker that knows its columns' names."""
    if isinstance(model, TableModel):
        return model.predict(cells)
    if not hasattr(model, "feature_names_in_"):
        raise ValueError(
            "This ranker was fitted on an array, so it has no column names to look for in a file. "
            "Fit it on a DataFrame or with `multirank fit`, or call its predict method from Python"
        )
    names = find_columns(list(model.feature_names_in_), cells.columns)
    categories = {names[position]: levels for position, levels in getattr(model, "categories_", {}).items()}
    frame = _with_typed(cells, [name for name in names if name not in categories], ())
    features = [_as_levels(frame[n], categories[n]) if n in categories else as_numbers(frame[n]) for n in names]
    return model.predict(pd.DataFrame(dict(zip(model.feature_names_in_, features, strict=True))))


def _with_typed(cells: pd.DataFrame, names: list[str], conventions: Sequence[str]) -> pd.DataFrame:
    """Type only these columns, so that a category stays text however numeric its cells here may look."""
    typed = type_columns(cells[names], conventions)[0]
    return pd.DataFrame(dict(cells.items()) | dict(typed.items()), copy=False)


def _as_levels(column: pd.Series, levels: list[str]) -> np.ndarray:
    """The ranker's own level for each cell, by its exact text or else its folded one; None if unseen."""
    exact, folded = ({key(level): level for level in levels} for key in (str, fold))
    codes, texts = category_codes(column, key=str)
    return np.array([*(exact.get(text, folded.get(fold(text))) for text in texts), None], object)[codes]
