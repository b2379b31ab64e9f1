"""A user's own table."""

from pathlib import Path

from multirank.study.parse import Parsed
from multirank.study.parse.files import checksums_of
from multirank.tabular.read import read_table


def parse(files: list[Path], matrix_path: Path, max_rows: int | None) -> Parsed:
    (path,) = files
    table = read_table(path)
    kept = table.sample(max_rows, random_state=0).sort_index() if max_rows and max_rows < len(table) else table
    return Parsed(kept.reset_index(drop=True), len(table), path.name, checksums_of(files))
