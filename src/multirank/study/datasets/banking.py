"""UCI Bank Marketing, in either of its two CSV forms, zipped or not."""

import hashlib
import socket
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urljoin
from zipfile import ZipFile

import numpy as np
import pandas as pd

from multirank.atomic import write_bytes, write_text
from multirank.study.datasets import uci
from multirank.study.datasets.files import Parsed, checksums_of, reading, subsample
from multirank.study.datasets.standins import noisy_levels
from multirank.study.datasets.transfer import (
    Network,
    Unavailable,
    check_digest,
    exclusive,
    fetch_small_file,
    with_retries,
)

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
FILE_NAMES = ("data.csv", "bank-full.csv", "bank.zip", "bank+marketing.zip")
_CATEGORIES = {
    "job": ["management", "technician", "blue-collar", "admin.", "retired", None],
    "marital": ["married", "single", "divorced"],
    "education": ["primary", "secondary", "tertiary", None],
    "contact": ["cellular", "telephone", None],
    "month": ["feb", "may", "jun", "jul", "aug", "nov"],
    "poutcome": ["failure", "success", "other", None],
}


def locate(folder: Path) -> list[Path]:
    """The first of the four forms that is there; all hold the same rows."""
    return uci.first_present(folder, FILE_NAMES)


def download(folder: Path, source: dict[str, Any], network: Network) -> None:
    """By `ucimlrepo` or, if that fails, straight from where it gets the table."""
    api_url, causes = source["api_url"], []
    csv_url = urljoin(api_url, f"/static/public/{source['id']}/data.csv")
    routes = {
        api_url: lambda: with_retries(lambda: _fetch_csv(source, network.timeout).encode(), api_url, network),
        csv_url: lambda: fetch_small_file(csv_url, network),
    }
    with exclusive(folder):
        for url, route in routes.items():
            try:
                content = route()
                check_digest(hashlib.sha256(content).hexdigest(), source.get("sha256"), f"the table from {url}")
                return write_bytes(folder / "data.csv", content)
            except Unavailable as error:
                causes.append(str(error))
    raise Unavailable("; ".join(causes))


def manual_route(folder: Path) -> str:
    return uci.route_by_hand(FILE_NAMES[-1], 222, folder)


def _fetch_csv(source: dict[str, Any], timeout: float) -> str:
    """The rows written back as UCI's data.csv, byte for byte, so that its checksum applies."""
    from ucimlrepo import fetch

    # ucimlrepo takes neither an address nor a timeout as an argument.
    before = fetch.API_BASE_URL, socket.getdefaulttimeout()
    fetch.API_BASE_URL = source["api_url"]
    socket.setdefaulttimeout(timeout)
    try:
        table = fetch.fetch_ucirepo(id=source["id"]).data.original
    finally:
        fetch.API_BASE_URL = before[0]
        socket.setdefaulttimeout(before[1])
    return table.to_csv(index=False, na_rep="NaN", lineterminator="\r\n").removesuffix("\r\n")


def parse(files: list[Path], matrix_path: Path, max_rows: int | None) -> Parsed:
    (path,) = files
    with reading(path):
        content = path.read_bytes()
        table = _read_table(_unzip(content) if path.suffix == ".zip" else content)
    return Parsed(subsample(table, max_rows), OFFICIAL_ROWS, "Bank Marketing", checksums_of(files))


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


def generate(folder: Path, rows: int, rng: np.random.Generator) -> None:
    youth, debt, interest = rng.normal(size=(3, rows))
    text = {name: rng.choice(np.array(values), rows) for name, values in _CATEGORIES.items()}

    def yes_no(signal: np.ndarray, prior: float) -> np.ndarray:
        return np.where(noisy_levels(signal, [1 - prior], rng), "yes", "no")

    contacted = rng.random(rows) < 0.2
    columns = {
        "age": np.clip(41 - 10 * youth, 18, 95).astype(int),
        **{name: text[name] for name in ("job", "marital", "education")},
        "default": yes_no(debt, 0.02),
        "balance": (1400 - 1000 * debt).astype(int),
        "housing": yes_no(youth + 0.3 * debt, 0.556),
        "loan": yes_no(debt, 0.16),
        "contact": text["contact"],
        "day_of_week": rng.integers(1, 32, rows),
        "month": text["month"],
        "duration": np.exp(5.2 + 0.8 * interest).astype(int),
        "campaign": rng.geometric(0.4, rows),
        "pdays": np.where(contacted, rng.integers(1, 400, rows), -1),
        "previous": contacted * rng.geometric(0.4, rows),
        "poutcome": text["poutcome"],
        "y": yes_no(interest, 0.117),
    }
    content = pd.DataFrame(columns).to_csv(index=False, na_rep="NaN", lineterminator="\r\n")
    write_text(folder / "data.csv", content.removesuffix("\r\n"))
