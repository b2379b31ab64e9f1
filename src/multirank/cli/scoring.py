"""What `multirank score` does: stream a file through a model, a block of rows at a time."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from multirank.rankers.saved import load
from multirank.tabular.cells import AmbiguousCell
from multirank.tabular.encoder import EmptyFeatureWarning
from multirank.tabular.read import Header, iter_cells, overlapped, with_absent_features
from multirank.tabular.write import csv_bytes


class _LateProof(Exception):
    """A later block shows how the file spells numbers or dates, so earlier ones may have been misread."""


def open_model(path: Path, header: bool | None) -> tuple[Any, Header]:
    """A model that can score a file, and whether to expect a header: as in the fitted file, unless that is given."""
    model = load(path)
    if not hasattr(model, "feature_names_in_"):
        raise ValueError(
            "This ranker was fitted on an array, so it has no column names to look for in a file. "
            "Fit it on a DataFrame or with `multirank fit`, or call its predict method from Python"
        )
    return model, "none in a grid" if header is None and not getattr(model, "had_header", True) else header


def score_file(ranker: Any, file: Path, header: Header, target: Path) -> None:
    """Write the file's rows with their scores, as Parquet if `target` is named so, and else as CSV."""
    try:
        _write(_scored(ranker, file, header, None), target)
    except _LateProof, AmbiguousCell:
        proofs = (ranker.encoder_.read(_for_model(ranker, cells))[1] for cells in iter_cells(file, header))
        _write(_scored(ranker, file, header, set().union(*proofs)), target)


def _for_model(ranker: Any, cells: pd.DataFrame) -> pd.DataFrame:
    return with_absent_features(cells, ranker.feature_names_in_)


def _scored(ranker: Any, file: Path, header: Header, proven: set[str] | None) -> Iterator[pd.DataFrame]:
    """`proven` is what the whole file shows of its conventions or, if that is not known yet, None."""
    empty: list[str] | None = None
    assumed = proven
    for cells in iter_cells(file, header, "Scoring"):
        typed, shown = ranker.encoder_.read(_for_model(ranker, cells), assumed or ())
        if assumed is not None and not shown <= assumed:
            raise _LateProof
        assumed, typed.attrs = shown, cells.attrs
        with warnings.catch_warnings(record=True, action="always", category=EmptyFeatureWarning) as caught:
            scores = ranker.predict(typed)
        here = [name for each in caught for name in getattr(each.message, "columns", [])]
        empty = here if empty is None else [name for name in empty if name in here or len(cells) == 1]
        yield _with_scores(cells, scores)
    if empty:
        warnings.warn(EmptyFeatureWarning(empty), stacklevel=1)


def _with_scores(cells: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
    kept_as = "score"
    while kept_as in cells.columns:
        kept_as = f"input_{kept_as}"
    if kept_as != "score" and cells.index[0] == 0:
        warnings.warn(f"The file's own column 'score' is kept as {kept_as!r}", stacklevel=1)
    cells.attrs = {}
    return pd.concat([cells.rename(columns={"score": kept_as}), pd.Series(scores, cells.index, name="score")], axis=1)


def _write(blocks: Iterator[pd.DataFrame], target: Path) -> None:
    """A second thread writes one block while the next is scored."""
    with ExitStack() as stack:
        file, writer = stack.enter_context(target.open("wb")), None

        def write(block: pd.DataFrame) -> None:
            nonlocal writer
            if target.suffix.lower() not in (".parquet", ".pq"):
                file.write(csv_bytes(block, header=block.index[0] == 0))
                return
            from pyarrow.parquet import ParquetWriter

            table = pa.Table.from_pandas(block, preserve_index=False, nthreads=1).replace_schema_metadata()
            writer = writer or stack.enter_context(ParquetWriter(file, table.schema))
            writer.write_table(table)

        with overlapped(write) as submit:
            for block in blocks:
                submit(block)
