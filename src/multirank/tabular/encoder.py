"""Turn a table's columns into the features of a linear or a boosted ranker."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from multirank.tabular.features import Category, Date, Number, Scale
from multirank.tabular.names import find_column, find_columns, fold
from multirank.tabular.words import Words
from multirank.validation import check_choice

MAX_DENSE_INDICATORS = 100
_KINDS: dict[str, Any] = {kind.kind: kind for kind in (Number, Date, Category, Words)}


@dataclass
class EncodedColumn:
    """A column's fitted coding and, for a linear model, the scale of each dense feature that it gives."""

    name: str
    coding: Number | Category | Words
    scales: list[Scale]


class TableEncoder:
    """Learns a coding for every column of a frame; those named in `text` are free text.

    For "linear" the features are a float64 array, or a CSR matrix if there is text or many categories. For
    "lightgbm" they are a DataFrame of numbers and categories. Features follow the columns' names in
    alphabetical order, so that the order of a file's columns never changes a model.
    """

    def __init__(self, model: str, text: Sequence[str] = ()) -> None:
        check_choice(model, ("linear", "lightgbm"), "model")
        self.model = model
        self.text = list(text)
        self.columns: list[EncodedColumn] = []

    def fit(self, frame: pd.DataFrame) -> Self:
        self._fit(frame)
        return self

    def fit_transform(self, frame: pd.DataFrame) -> Any:
        return self._assemble(self._fit(frame))

    def transform(self, frame: pd.DataFrame) -> Any:
        if not self.columns:
            raise ValueError("The encoder is not fitted")
        names = find_columns([column.name for column in self.columns], frame.columns)
        pairs = zip(self.columns, names, strict=True)
        return self._assemble([column.coding.block(frame[name], self._linear) for column, name in pairs])

    def columns_by_kind(self) -> dict[str, list[str]]:
        """How each column was read, for a person to check."""
        kinds: dict[str, list[str]] = {}
        for column in self.columns:
            unused = isinstance(column.coding, Category) and not column.coding.levels
            kind = "unused, as values hardly repeat (ids, free text or empty)" if unused else column.coding.kind
            kinds.setdefault(kind, []).append(column.name)
        return kinds

    def to_dict(self) -> dict[str, Any]:
        columns = [
            {
                "name": column.name,
                "kind": column.coding.kind,
                "coding": dict(vars(column.coding)),
                "scales": [asdict(scale) for scale in column.scales],
            }
            for column in self.columns
        ]
        return {"model": self.model, "text": self.text, "columns": columns}

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        try:
            encoder = cls(document["model"], document["text"])
            for column in document["columns"]:
                coding = _KINDS[column["kind"]](**column["coding"])
                scales = [Scale(**scale) for scale in column["scales"]]
                encoder.columns.append(EncodedColumn(column["name"], coding, scales))
        except (KeyError, TypeError) as error:
            raise ValueError(f"The model's description of its columns is damaged ({error!r})") from None
        return encoder

    @property
    def _linear(self) -> bool:
        return self.model == "linear"

    def _fit(self, frame: pd.DataFrame) -> list[Any]:
        if frame.empty:
            raise ValueError(f"There is nothing to fit in a table of shape {frame.shape}")
        text = {find_column(name, frame.columns) for name in self.text}
        columns, blocks = [], []
        for name in sorted(frame.columns, key=lambda name: (fold(str(name)), str(name))):
            cells = frame[name]
            kind = Words if name in text else _kind_of(cells)
            coding, block = kind.fit(cells, self._linear)
            scales = [Scale.fit(values) for values in block] if self._linear and isinstance(block, list) else []
            columns.append(EncodedColumn(name, coding, scales))
            blocks.append(block)
        if all(isinstance(block, list) and not block for block in blocks):
            raise ValueError("No column gives a feature: their values hardly repeat. List free text as text")
        self.columns = columns
        return blocks

    def _assemble(self, blocks: list[Any]) -> Any:
        if not self._linear:
            # LightGBM refuses many characters in feature names.
            features = (values for block in blocks for values in block)
            return pd.DataFrame({f"x{position}": values for position, values in enumerate(features)})
        dense, sparse = [], []
        for column, block in zip(self.columns, blocks, strict=True):
            if isinstance(block, list):
                for scale, values in zip(column.scales, block, strict=True):
                    dense += scale.apply(values)
            else:
                sparse.append(block)
        parts = [np.stack(dense, axis=1, dtype=float)] if dense else []
        if not sparse:
            return parts[0]
        if not self.text and sum(block.shape[1] for block in sparse) <= MAX_DENSE_INDICATORS:
            return np.hstack([*parts, *(block.toarray() for block in sparse)])
        from scipy.sparse import csr_matrix, hstack

        return hstack([*map(csr_matrix, parts), *sparse], format="csr")


def _kind_of(column: pd.Series) -> Any:
    if column.dtype.kind == "f" and column.isna().all():
        return Category  # with no levels, so that it accepts whatever a later file holds
    return {"i": Number, "u": Number, "f": Number, "M": Date}.get(column.dtype.kind, Category)
