"""The first steps: fetch or generate a data set's files, and parse them."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path, write_parquet, write_text
from multirank.study.datasets import dataset_module
from multirank.study.datasets.files import Parsed
from multirank.study.datasets.transfer import Network, Unavailable


def fetch(name: str, folder: Path, source: dict[str, Any], network: Network, outcome: Path) -> None:
    """Download a data set. `outcome` records the cause if it cannot be had, which is no error."""
    try:
        dataset_module(name).download(folder, source, network)
        write_text(outcome, "downloaded")
    except Unavailable as reason:
        write_text(outcome, str(reason))


def generate(name: str, folder: Path, rows: int, seed: int = 0) -> None:
    """Write made-up rows in a data set's real format; the same arguments give the same bytes."""
    dataset_module(name).generate(folder, rows, np.random.default_rng(seed))


def parse(
    name: str | None,
    files: list[Path],
    max_rows: int | None,
    keep: Sequence[str],
    header: bool | None,
    official_sha256: Sequence[str],
    *,
    table: Path,
    matrix: Path,
    record: Path,
) -> None:
    """Write a table, a feature matrix that jobs can share by memory-mapping, and a record of what was read.

    `name` is None for a user's own table, whose columns to `keep` stay text. A folder in `files` is a generated one.
    """
    generated = files[0].is_dir()
    if name is None:
        from multirank.study.datasets import own

        parsed = own.parse(files, keep, max_rows, header)
    else:
        module = dataset_module(name)
        parsed = module.parse(module.locate(files[0]) if generated else files, matrix, max_rows)
    if not matrix.exists():
        with atomic_path(matrix) as scratch:
            np.save(scratch, np.empty((len(parsed.table), 0), np.float32))
    write_parquet(parsed.table, table)
    facts = {
        "edition": parsed.edition,
        "rows": len(parsed.table),
        "test_rows": parsed.test_rows,
        "complete": not generated and len(parsed.table) == parsed.official_rows,
        "remark": describe_rows(parsed, generated, official_sha256),
        "checksums": parsed.checksums,
        "digest": hashlib.sha256(pd.util.hash_pandas_object(parsed.table).to_numpy().tobytes()).hexdigest(),
    }
    write_text(record, json.dumps(facts, indent=1))


def describe_rows(parsed: Parsed, generated: bool, official_sha256: Sequence[str]) -> str:
    """The remark that every table, figure and verdict carries."""
    rows = len(parsed.table)
    count = f"all {rows:,} rows" if rows == parsed.official_rows else f"{rows:,} of {parsed.official_rows:,} rows"
    if generated:
        return f"generated data, not {parsed.edition}: {count}"
    if rows == parsed.official_rows and not set(official_sha256) <= set(parsed.checksums.values()):
        return f"{parsed.edition}, {rows:,} rows from files whose checksums are not the official ones"
    return f"{parsed.edition}, {count}"
