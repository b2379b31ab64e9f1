"""From a file and the options that describe it to what a ranker takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from multirank.rankers import make_ranker
from multirank.tabular.encoder import TableEncoder
from multirank.tabular.names import listing
from multirank.tabular.read import read_table
from multirank.tabular.roles import Roles
from multirank.validation import LabelledRows


@dataclass(frozen=True)
class TableInput:
    table: pd.DataFrame
    X: pd.DataFrame
    rows: LabelledRows
    encoder: TableEncoder

    @classmethod
    def read(cls, file: Path, roles: Roles) -> Self:
        table, conventions = read_table(file, keep=roles.spelling_matters())
        features = roles.feature_columns(table.columns)
        return cls(table, table[features], roles.rows(table), roles.encoder(features, conventions))

    def read_alike(self, file: Path, roles: Roles) -> pd.DataFrame:
        """Another file with the same columns. Its features stay as they are spelt, for the encoder to read."""
        keep = [*roles.spelling_matters(), *(name for name in self.X if name != roles.time)]
        return read_table(file, keep, self.encoder.conventions)[0]

    def ranker(self, model: str, seed: int, **params: Any) -> Any:
        ranker = make_ranker(model, encoder=self.encoder, **params)
        shared = {"random_state": seed, "verbose": True}
        return ranker.set_params(
            **{name: shared[name] for name in shared.keys() & ranker.get_params().keys() - params.keys()}
        )

    def describe(self, fitted: TableEncoder) -> str:
        lines = [f"Read {len(self.rows):,} rows"]
        for name, label in zip(self.rows.names, self.rows.labels, strict=True):
            lines.append(f"  label {name!r}: {(label == 1).sum():,} positive of {(label >= 0).sum():,} rated")
        return "\n".join(lines + [f"  {kind}: {listing(names)}" for kind, names in fitted.columns_by_kind().items()])
