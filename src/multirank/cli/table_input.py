"""From a file and the options that describe it to what a ranker takes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from multirank.cli.objective_options import ObjectiveOptions, ranker_params
from multirank.objectives import Objective
from multirank.rankers import make_ranker
from multirank.tabular.encoder import TableEncoder
from multirank.tabular.names import find_column, listing
from multirank.tabular.read import Header, read_table, with_absent_features
from multirank.tabular.roles import Roles
from multirank.validation import LabelledRows


@dataclass(frozen=True)
class Request:
    """The options that `fit` and `compare` share. They are checked before the file is read."""

    file: Path
    header: bool | None
    roles: Roles
    model: str
    params: dict[str, Any]
    seed: int
    shuffle: bool
    objective: tuple[str, Objective] | None

    @classmethod
    def from_options(
        cls, file: Path, header: bool | None, model: str, param: Sequence[str], seed: int, shuffle: bool, **rest: Any
    ) -> Self:
        chosen = ObjectiveOptions(**{field.name: rest.pop(field.name) for field in fields(ObjectiveOptions)})
        roles = Roles(**rest)
        if shuffle and roles.time:
            raise ValueError("With --time no rows are shuffled, so --shuffle cannot apply")
        params = ranker_params(param, list(make_ranker(model).get_params()))
        make_ranker(model, **params)
        return cls(file, header, roles, model, params, seed, shuffle, chosen.build(roles.labels, roles.baseline))

    def ranker(self, encoder: TableEncoder, model: str | None = None) -> Any:
        """The ranker that was asked for or, at its defaults, another `model`."""
        ranker = make_ranker(model or self.model, encoder=encoder)
        shared = {"random_state": self.seed, "verbose": True}
        taken = {name: value for name, value in shared.items() if name in ranker.get_params()}
        return ranker.set_params(**taken | ({} if model else self.params))


@dataclass(frozen=True)
class TableInput:
    """`others` has the columns that are no features, but may tell which rows belong together."""

    X: pd.DataFrame
    others: pd.DataFrame
    rows: LabelledRows
    encoder: TableEncoder

    @classmethod
    def read(cls, request: Request) -> Self:
        roles = request.roles
        table, conventions = read_table(request.file, roles.spelling_matters(), header=request.header)
        is_remark = table.attrs.get("svmlight") and not (roles.features or roles.text or roles.categorical)
        table.attrs = {}
        features = [name for name in roles.feature_columns(table.columns) if not (is_remark and name == "comment")]
        others = [
            *roles.other_columns(table.columns),
            *([find_column(roles.cluster, table.columns)] if roles.cluster else []),
        ]
        rows = replace(roles.rows(table), shuffle=request.shuffle)
        return cls(table[features], table[list(dict.fromkeys(others))], rows, roles.encoder(features, conventions))

    def guarded_rows(self) -> LabelledRows:
        from multirank.rankers.leaks import guard_against_leaks  # It loads LightGBM.

        return guard_against_leaks(self.encoder, self.X, self.rows, self.others)


def read_for_model(
    file: Path, header: Header, roles: Roles, features: Sequence[str], known: Sequence[str]
) -> pd.DataFrame:
    """Another file. Its `features` stay as they are spelt, for the model's encoder to read."""
    keep = [*roles.spelling_matters(), *features]
    return with_absent_features(read_table(file, keep, known, header)[0], features)


def describe(rows: LabelledRows, fitted: TableEncoder) -> str:
    lines = [f"Read {len(rows):,} rows"]
    for name, label in zip(rows.names, rows.labels, strict=True):
        lines.append(f"  label {name!r}: {(label == 1).sum():,} positive of {(label >= 0).sum():,} rated")
    return "\n".join(lines + [f"  {kind}: {listing(names)}" for kind, names in fitted.columns_by_kind().items()])
