"""Bank Marketing: UCI's two CSV forms, zipped or not, as one table."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

from multirank.study.parse import Parsed
from multirank.study.parse.files import checksums_of, reading

OFFICIAL_ROWS = 45_211
_NUMBER, _YES_NO, _TEXT = r"-?\d{1,18}", "yes|no", ".+"
COLUMNS = {
    "age": _NUMBER,
    "job": _TEXT,
    "marital": _TEXT,
    "education": _TEXT,
    "default": _YES_NO,
    "balance": _NUMBER,
    "housing": _YES_NO,
    "loan": _YES_NO,
    "contact": _TEXT,
    "day": _NUMBER,
    "month": _TEXT,
    "duration": _NUMBER,
    "campaign": _NUMBER,
    "pdays": _NUMBER,
    "previous": _NUMBER,
    "poutcome": _TEXT,
    "y": _YES_NO,
}


def parse(files: list[Path], matrix_path: Path, max_rows: int | None) -> Parsed:
    (path,) = files
    with reading(path):
        content = path.read_bytes()
        table = _read_table(_unzip(content) if path.suffix == ".zip" else content)
    if max_rows is not None and max_rows < len(table):
        # The file is ordered by time, so its first rows are not typical.
        table = table.iloc[np.sort(np.random.default_rng(0).choice(len(table), max_rows, replace=False))]
    return Parsed(table.reset_index(drop=True), OFFICIAL_ROWS, "Bank Marketing", checksums_of(files))


def _unzip(content: bytes) -> bytes:
    with ZipFile(BytesIO(content)) as archive:
        if "bank-full.csv" in archive.namelist():
            return archive.read("bank-full.csv")
        if "bank.zip" in archive.namelist():
            return _unzip(archive.read("bank.zip"))
    raise ValueError("it holds neither bank-full.csv nor bank.zip")


def _read_table(content: bytes) -> pd.DataFrame:
    if not content.strip():
        raise ValueError("it is empty")
    table = pd.read_csv(BytesIO(content), sep=None, engine="python", dtype=str, encoding="utf-8-sig")
    table = table.rename(columns={"day_of_week": "day"})  # data.csv misnames the day of the month
    if missing := [name for name in COLUMNS if name not in table]:
        raise ValueError(f"it lacks the columns {', '.join(missing)}")
    table = table[list(COLUMNS)].dropna(how="all").fillna("unknown")
    if table.empty:
        raise ValueError("it holds no rows")
    for name, pattern in COLUMNS.items():
        wrong = table[name][~table[name].str.fullmatch(pattern)]
        if len(wrong):
            expected = "a whole number" if pattern == _NUMBER else "yes or no"
            raise ValueError(f"row {wrong.index[0] + 1}: {name} is {wrong.iloc[0]!r}, not {expected}")
    return table.astype({name: "int64" for name, pattern in COLUMNS.items() if pattern == _NUMBER})
