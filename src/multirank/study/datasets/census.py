"""Census-Income (KDD), UCI 117: 299,285 people from the US Current Population Surveys of 1994 and 1995."""

import tarfile
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multirank.atomic import write_text
from multirank.study.datasets import uci
from multirank.study.datasets.files import Parsed, checksums_of, reading, subsample
from multirank.study.datasets.standins import noisy_levels
from multirank.study.datasets.transfer import Network

OFFICIAL_ROWS = 299_285
ARCHIVE, TABLES = "census+income+kdd.zip", ("census-income.data", "census-income.test")
COLUMNS = [f"column_{number}" for number in range(42)]
EDUCATION, MARITAL_STATUS, SAMPLING_WEIGHT, INCOME = (COLUMNS[number] for number in (4, 7, 24, 41))
NUMBERS = [COLUMNS[number] for number in (0, 2, 3, 5, 16, 17, 18, 24, 30, 36, 38, 39, 40)]
DEGREES = ("Bachelors", "Masters", "Prof school", "Doctorate")
LABELS = {name: name for name in ("high_income", "never_married", "degree")}


def locate(folder: Path) -> list[Path]:
    """The first table and, if it is there, the second; or else the archive."""
    first, second = (uci.first_present(folder, [name, f"{name}.gz"]) for name in TABLES)
    return first + second if first else uci.first_present(folder, [ARCHIVE])


def download(folder: Path, source: dict[str, Any], network: Network) -> None:
    uci.download_zip(folder / ARCHIVE, source, network)


def manual_route(folder: Path) -> str:
    return uci.route_by_hand(ARCHIVE, 117, folder)


def parse(files: list[Path], matrix_path: Path, max_rows: int | None) -> Parsed:
    parts = []
    for path in files:
        with reading(path):
            text = [name for name in COLUMNS if name not in NUMBERS]
            parts += [uci.read_rows(content, COLUMNS, text) for content in _tables(path)]
    table = pd.concat(parts, ignore_index=True)
    labels = {
        "high_income": table.pop(INCOME).str.startswith("50000+"),
        "never_married": table.pop(MARITAL_STATUS) == "Never married",
        "degree": table.pop(EDUCATION).str.startswith(DEGREES),
    }
    table = table.drop(columns=SAMPLING_WEIGHT).assign(
        **{name: values.astype("int8") for name, values in labels.items()}
    )
    return Parsed(subsample(table, max_rows), OFFICIAL_ROWS, "Census-Income", checksums_of(files))


def _tables(path: Path) -> list[bytes]:
    content = uci.content_of(path, "census.tar.gz")
    if path.suffix != ".zip":
        return [content]
    with tarfile.open(fileobj=BytesIO(content)) as archive:
        streams = {Path(member.name).name: archive.extractfile(member) for member in archive}
        if missing := [name for name in TABLES if not streams.get(name)]:
            raise ValueError(f"it holds no {missing[0]}")
        return [stream.read() for name in TABLES if (stream := streams[name])]


def generate(folder: Path, rows: int, rng: np.random.Generator) -> None:
    table = pd.DataFrame(
        {
            name: rng.poisson(9, rows) if name in NUMBERS else rng.choice(["Yes", "No", "Other", "?"], rows)
            for name in COLUMNS
        }
    )
    age, wage = (table[name].to_numpy() for name in NUMBERS[:2])
    table[EDUCATION] = np.where(noisy_levels(wage, [0.85], rng), "Bachelors degree(BA AB BS)", "High school graduate")
    table[MARITAL_STATUS] = np.where(noisy_levels(-age, [0.57], rng), "Never married", "Divorced")
    table[INCOME] = np.where(noisy_levels(age + wage, [0.9], rng), "50000+.", "- 50000.")
    write_text(folder / TABLES[0], table.to_csv(header=False, index=False, lineterminator="\n").replace(",", ", "))
