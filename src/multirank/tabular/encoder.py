"""The one way from a table's columns to a ranker's features, for Python, the command line and the workflow."""

import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from multirank.tabular.cells import refuse_spoilt_values, type_and_prove, type_columns
from multirank.tabular.features import Category, Date, Number
from multirank.tabular.names import find_column, find_columns, listing
from multirank.tabular.scaling import SCALINGS, Scaler
from multirank.tabular.words import Words
from multirank.validation import as_frame, check_choice

type Coding = Number | Date | Category | Words
_KINDS: dict[str, Any] = {kind.kind: kind for kind in (Number, Date, Category, Words)}
_SAVED_INDEX = re.compile(r"|unnamed_1|Unnamed: 0(?:\.\d+)?")
_ROW_NUMBER = re.compile(
    r"(?i:unnamed.*|idx|index|level_0|n[or]\.?|#|row[ _.]?(?:names?|id|index|n[or]|num|number)?|(?:.*[ _.-])?id)"
    r"|.*[a-z]I[Dd]"
)


class EmptyFeatureWarning(UserWarning):
    """Some `columns` tell a model nothing about the rows that it scores."""

    def __init__(self, columns: list[str]) -> None:
        super().__init__(columns)
        self.columns = columns

    def __str__(self) -> str:
        return f"In every row, {listing(self.columns)} is empty or has a value that the model has not seen"


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turns a table's numbers, dates, categories and text into a matrix. Rankers use one for every DataFrame.

    A column's cells decide its kind, whatever their dtype; only the `category` dtype always means categories.
    Columns that merely number the rows are left out.

    Parameters
    ----------
    scaling : None suits trees: numbers stay as they are, and a category is a code. The others suit a linear model,
        and give standardised numbers and one-hot categories: "standard"; "robust", which first clips outliers; and
        "log", which first takes sign(x)·log(1 + |x|).
    text : the columns of free text.
    categorical : the columns that are categories although they look like numbers or dates.
    tidy : ignore letter case and surrounding blanks in categories, and take words such as NA for missing.
    conventions : how the table's file spells numbers and dates, as `type_columns` found.

    Examples
    --------
    >>> table = pd.DataFrame({"id": [7, 8, 9], "price": ["$1,250.50", "$3", None], "size": ["S", "L", "S"]})
    >>> TableEncoder().fit_transform(table).tolist()
    [[1250.5, 1.0], [3.0, 0.0], [nan, 1.0]]
    """

    def __init__(
        self,
        scaling: str | None = None,
        *,
        text: Sequence[str] = (),
        categorical: Sequence[str] = (),
        tidy: bool = False,
        conventions: Sequence[str] = (),
    ) -> None:
        self.scaling = scaling
        self.text = text
        self.categorical = categorical
        self.tidy = tidy
        self.conventions = conventions

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Rows by features: an array or, for a scaled table with text or many categories, a CSR matrix."""
        if self.scaling is not None:
            check_choice(self.scaling, SCALINGS, "scaling")
        table = as_frame(X)
        frame = _with_names(X if table is None else table)
        if frame.empty:
            raise ValueError(f"There is nothing to fit in a table of shape {frame.shape}")
        if not frame.columns.is_unique:
            raise ValueError(f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
        self.names_in_, self.by_name_ = list(frame.columns), frame is table
        text, categorical = ({find_column(n, frame.columns) for n in names} for names in (self.text, self.categorical))
        if both := text & categorical:
            raise ValueError(f"Column {both.pop()!r} cannot be both text and categorical")
        typed, self.conventions_ = type_columns(frame, self.conventions, keep=text | categorical)
        self.codings_: dict[str, Coding] = {}
        blocks = []
        for name in self.names_in_:
            coding: Coding | None
            if name in text:
                coding, block = Words.fit(typed[name], reduce=self.scaling is None)
            else:
                coding = Category.fit(typed[name], self.tidy) if name in categorical else self._code(typed[name])
                block = None
            if coding is not None and not (isinstance(coding, Category) and not coding.levels):
                self.codings_[name] = coding
                blocks.append(block)
        if not self.codings_:
            raise ValueError("No column gives a feature: their values hardly repeat. List free text as text")
        matrix, words = self._encode(typed, list(self.codings_), blocks)
        self.scaler_: Scaler | None = None
        if self.scaling is not None:
            self.scaler_, matrix = Scaler.fit(matrix, self.category_sizes(), self.scaling)
        return _beside(matrix, words)

    def transform(self, X: Any) -> Any:
        """The features of other rows. Columns match by name, in any order, and spare ones are passed over."""
        typed = self.read(X)[0]
        matrix, words = self._encode(
            typed, find_columns(list(self.codings_), typed.columns), [None] * len(self.codings_)
        )
        if len(matrix) > 1 and (empty := self._empty_columns(matrix)):
            warnings.warn(EmptyFeatureWarning(empty), stacklevel=2)
        return _beside(matrix if self.scaler_ is None else self.scaler_.transform(matrix), words)

    def read(self, X: Any, proven: Collection[str] = ()) -> tuple[pd.DataFrame, set[str]]:
        """The table with its numbers and dates typed, and the conventions that it shows beside those `proven`."""
        frame = as_frame(X)
        if frame is None or not self.by_name_ or _with_names(frame) is not frame:
            frame = self._by_position(X if frame is None else frame)
        names = zip(find_columns(list(self.codings_), frame.columns), self.codings_.values(), strict=True)
        # A category stays text, however numeric its cells here may look.
        values = {name for name, coding in names if isinstance(coding, Number | Date)}
        return type_and_prove(frame, self.conventions_, set(frame.columns) - values, proven)

    def features(self) -> list[tuple[str, str]]:
        """For each feature, the column that it comes from and its own name."""
        dense = self._dense_features()
        words = [(name, f"{name}={word}") for name, coding in self._sparse_codings() for word in coding.vocabulary]
        if self.scaler_ is None:
            return dense
        found = []
        for position, part in self.scaler_.sources():
            column, name = dense[position]
            coding = self.codings_[column]
            if isinstance(coding, Category) and isinstance(part, int):
                found.append((column, f"{name}={coding.levels[part]}"))
            else:
                found.append((column, f"{name}_{part}" if part else name))
        return found + words

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([name for _, name in self.features()], object)

    def categories(self) -> dict[int, list[Any]]:
        """The levels of each categorical column, by its position in the unscaled matrix."""
        codings = (self.codings_[column] for column, _ in self._dense_features())
        return {position: coding.levels for position, coding in enumerate(codings) if isinstance(coding, Category)}

    def category_sizes(self) -> np.ndarray:
        """How many indicators each column of the unscaled matrix needs. Two values need none: they are a number."""
        codings = (self.codings_[column] for column, _ in self._dense_features())
        return np.array([len(c.levels) if isinstance(c, Category) and not c.two_valued else 0 for c in codings], int)

    def columns_by_kind(self) -> dict[str, list[str]]:
        """How each column was read, for a person to check."""
        kinds: dict[str, list[str]] = {}
        for name in self.names_in_:
            kind = self.codings_[name].kind if name in self.codings_ else "unused (row numbers, ids or empty)"
            kinds.setdefault(kind, []).append(name)
        return kinds

    def to_dict(self) -> dict[str, Any]:
        return {
            "params": self.get_params(),
            "names": self.names_in_,
            "by_name": self.by_name_,
            "conventions": self.conventions_,
            "columns": [{"name": name, "kind": c.kind, "coding": asdict(c)} for name, c in self.codings_.items()],
            "scaler": self.scaler_ and self.scaler_.to_dict(),
        }

    @classmethod
    def from_dict(cls, document: dict[str, Any]) -> Self:
        encoder = cls(**document["params"])
        encoder.names_in_, encoder.by_name_ = document["names"], document["by_name"]
        encoder.conventions_ = document["conventions"]
        encoder.codings_ = {each["name"]: _KINDS[each["kind"]](**each["coding"]) for each in document["columns"]}
        encoder.scaler_ = document["scaler"] and Scaler.from_dict(document["scaler"])
        return encoder

    def _code(self, column: pd.Series) -> Coding | None:
        """The coding that suits a typed column; None if it is no feature."""
        if column.dtype.kind == "M":
            return Date(circles=self.scaling is not None)
        if column.dtype.kind in "biuf":
            is_empty = self.tidy and column.isna().all()  # A later file may hold anything there.
            return None if is_empty or numbers_the_rows(column) else Number()
        if not isinstance(column.dtype, pd.CategoricalDtype):
            refuse_spoilt_values(column)
        return Category.fit(column, self.tidy)

    def _encode(self, typed: pd.DataFrame, names: list[str], known_blocks: list[Any]) -> tuple[np.ndarray, list[Any]]:
        """The dense features, and a sparse matrix for each text column that is not reduced."""
        codings = list(self.codings_.values())
        if all(isinstance(coding, Number) for coding in codings) and (typed.dtypes[names] == np.float32).all():
            return typed[names].to_numpy(), []  # No copy, which matters for the largest tables.
        # Column by column, so that only one is held twice.
        matrix, words, filled = np.empty((len(typed), len(self._dense_features())), order="F"), [], 0
        for name, coding, block in zip(names, codings, known_blocks, strict=True):
            block = coding.encode(typed[name]) if block is None else block
            if sparse.issparse(block):
                words.append(block)
                continue
            for values in block:
                matrix[:, filled] = values
                filled += 1
        return matrix, words

    def _dense_features(self) -> list[tuple[str, str]]:
        return [(column, name) for column, coding in self.codings_.items() for name in coding.feature_names(column)]

    def _sparse_codings(self) -> list[tuple[str, Words]]:
        return [(name, c) for name, c in self.codings_.items() if isinstance(c, Words) and not c.components]

    def _empty_columns(self, matrix: np.ndarray) -> list[str]:
        empty = [at for at in np.flatnonzero(np.isnan(matrix[0])) if np.isnan(matrix[:, at]).all()]
        features = self._dense_features() if empty else []
        return list(dict.fromkeys(features[at][0] for at in empty))

    def _by_position(self, X: Any) -> pd.DataFrame:
        frame = pd.DataFrame(X.toarray() if sparse.issparse(X) else X, copy=False)
        if frame.shape[1] != len(self.names_in_):
            raise ValueError(f"X has {frame.shape[1]} features, but the model is expecting {len(self.names_in_)}")
        return frame.set_axis(self.names_in_, axis=1)


def numbers_the_rows(column: pd.Series) -> bool:
    """Whether it is a saved index, or is named like an id and has another whole number in every row."""
    name = str(column.name)
    is_index = bool(_SAVED_INDEX.fullmatch(name))
    if column.dtype.kind not in "iuf" or not (is_index or _ROW_NUMBER.fullmatch(name)):
        return False
    numbers = column.dropna()
    return bool((numbers % 1 == 0).all() and (is_index or numbers.is_unique))


def _with_names(X: Any) -> pd.DataFrame:
    """The frame itself if its columns have names, or else one with the columns x0, x1 and so on."""
    if isinstance(X, pd.DataFrame) and X.columns.inferred_type == "string":
        return X
    frame = pd.DataFrame(X, copy=False)
    if any(isinstance(name, str) for name in frame.columns):
        raise ValueError("Some columns are named by text and some are not; use X.rename(columns=str)")
    return frame.set_axis([f"x{position}" for position in range(frame.shape[1])], axis=1)


def _beside(matrix: Any, words: list[Any]) -> Any:
    return sparse.hstack([sparse.csr_matrix(matrix), *words], format="csr") if words else matrix
