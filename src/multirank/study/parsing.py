"""Step: a data set's files become a table, a feature matrix if it has one, and a record of what was read."""

import hashlib
import json
from importlib import import_module

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path, write_text
from multirank.study.job import Job
from multirank.study.parse import Parsed


def run(job: Job) -> None:
    settings = job.settings
    table_path, matrix_path, record_path = job.outputs
    files = job.inputs
    if settings["generated"]:
        files = import_module(f"multirank.study.fetch.{settings['parser']}").locate(files[0])
    parser = import_module(f"multirank.study.parse.{settings['parser']}")
    parsed: Parsed = parser.parse(files, matrix_path, settings["max_rows"])
    if not matrix_path.exists():
        with atomic_path(matrix_path) as scratch:
            np.save(scratch, np.empty((len(parsed.table), 0), np.float32))
    with atomic_path(table_path) as scratch:
        parsed.table.to_parquet(scratch, index=False)
    record = {
        "edition": parsed.edition,
        "rows": len(parsed.table),
        "remark": describe_rows(parsed, settings["generated"], settings["official_sha256"]),
        "checksums": parsed.checksums,
        "digest": hashlib.sha256(pd.util.hash_pandas_object(parsed.table).to_numpy().tobytes()).hexdigest(),
    }
    write_text(record_path, json.dumps(record, indent=1))
    print(record["remark"])


def describe_rows(parsed: Parsed, generated: bool, official_sha256: list[str]) -> str:
    """The remark that every table, figure and verdict carries."""
    rows = len(parsed.table)
    count = f"all {rows:,} rows" if rows == parsed.official_rows else f"{rows:,} of {parsed.official_rows:,} rows"
    if generated:
        return f"generated data, not {parsed.edition}: {count}"
    if rows == parsed.official_rows and not set(official_sha256) <= set(parsed.checksums.values()):
        return f"{parsed.edition}, {rows:,} rows from files whose checksums are not the official ones"
    return f"{parsed.edition}, {count}"
