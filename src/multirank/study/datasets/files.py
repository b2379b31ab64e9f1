"""What all parsers share: their result, errors that name the file, and checksums."""

import csv
import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from gzip import BadGzipFile
from pathlib import Path
from tarfile import TarError
from zipfile import BadZipFile

import numpy as np
import pandas as pd

# zipfile raises RuntimeError for an encrypted member and for a compression method that it lacks.
_DAMAGE = (ValueError, BadZipFile, BadGzipFile, zlib.error, EOFError, csv.Error, TarError, RuntimeError)


@dataclass(frozen=True)
class Parsed:
    """The rows read, the rows of the whole data set, and the sha256 of each file read to its end.

    If the test rows are given, they are the last `test_rows` of the table.
    """

    table: pd.DataFrame
    official_rows: int
    edition: str
    checksums: dict[str, str]
    test_rows: int = 0


def subsample(table: pd.DataFrame, max_rows: int | None) -> pd.DataFrame:
    """At random, because a file's first rows are seldom typical."""
    if max_rows is not None and max_rows < len(table):
        table = table.iloc[np.sort(np.random.default_rng(0).choice(len(table), max_rows, replace=False))]
    return table.reset_index(drop=True)


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Report whatever is wrong with a file's content as a ValueError that names the file."""
    try:
        yield
    except _DAMAGE as error:
        raise ValueError(f"{path} cannot be read: {error}") from error


def checksums_of(files: list[Path]) -> dict[str, str]:
    checksums = {}
    for path in files:
        with path.open("rb") as stream:
            checksums[path.name] = hashlib.file_digest(stream, "sha256").hexdigest()
    return checksums
