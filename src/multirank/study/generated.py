"""Small made-up data sets in the real file formats, for the smoke run and the tests."""

import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path, write_text
from multirank.study.fetch.mslr import FOLD_FILES
from multirank.study.job import Job

_CATEGORIES = {
    "job": ["management", "technician", "blue-collar", "admin.", "retired", None],
    "marital": ["married", "single", "divorced"],
    "education": ["primary", "secondary", "tertiary", None],
    "contact": ["cellular", "telephone", None],
    "month": ["feb", "may", "jun", "jul", "aug", "nov"],
    "poutcome": ["failure", "success", "other", None],
}
# The shares of rows rated below 1, 2, 3 and 4.
_GRADE_QUANTILES = [0.52, 0.84, 0.96, 0.985]
_RATING_QUANTILES = {
    "helpfulness": [0.04, 0.12, 0.33, 0.75],
    "correctness": [0.04, 0.12, 0.32, 0.72],
    "coherence": [0.02, 0.05, 0.15, 0.52],
    "complexity": [0.12, 0.53, 0.88, 0.96],
    "verbosity": [0.10, 0.50, 0.85, 0.95],
}


def generate(name: str, folder: Path, rows: int, seed: int = 0) -> None:
    """Write `rows` rows of the data set `name` into `folder`; the same arguments give the same bytes."""
    writers = {"banking": _write_banking, "mslr": _write_mslr, "helpsteer": _write_helpsteer}
    if name not in writers:
        raise ValueError(f"cannot generate {name!r}: choose from {', '.join(writers)}")
    writers[name](folder, rows, np.random.default_rng(seed))


def run(job: Job) -> None:
    generate(job.settings["dataset"], job.outputs[0], job.settings["rows"])


def write_json_lines(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    text = "".join(json.dumps(row) + "\n" for row in rows)
    with atomic_path(path) as scratch:
        scratch.write_bytes(gzip.compress(text.encode(), compresslevel=1, mtime=0))


def _levels(signal: np.ndarray, quantiles: list[float], rng: np.random.Generator) -> np.ndarray:
    """Noisy ratings that rise with `signal`. Cutting by rank gives each level its share at any size."""
    noisy = signal / signal.std() + rng.normal(size=len(signal))
    return np.digitize(noisy, np.quantile(noisy, quantiles))


def _write_banking(folder: Path, rows: int, rng: np.random.Generator) -> None:
    youth, debt, interest = rng.normal(size=(3, rows))
    text = {name: rng.choice(np.array(values), rows) for name, values in _CATEGORIES.items()}

    def yes_no(signal: np.ndarray, prior: float) -> np.ndarray:
        return np.where(_levels(signal, [1 - prior], rng), "yes", "no")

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


def _write_mslr(folder: Path, rows: int, rng: np.random.Generator) -> None:
    count = max(5, rows // 40)
    queries = np.arange(rows) * count // rows
    features = rng.normal(size=(rows, 136)).round(3)
    grades = _levels(features[:, :4].sum(axis=1), _GRADE_QUANTILES, rng)
    clicked = _levels(features[:, 2:6].sum(axis=1), [0.92], rng)
    features[:, 133:] = clicked[:, None] * rng.integers(1, 50, (rows, 3))
    template = "%d qid:%d " + "".join(f"{index}:%g " for index in range(1, 137)) + "\r\n"
    lines = np.array([template % (*row,) for row in np.column_stack([grades, queries + 1, features])])
    parts = np.array_split(np.arange(count), 5)
    files = np.split(lines, np.searchsorted(queries, [parts[3][0], parts[4][0]]))
    with atomic_path(folder / "MSLR-generated.zip") as scratch, ZipFile(scratch, "w") as archive:
        for name, file in zip(FOLD_FILES, files, strict=True):
            archive.writestr(ZipInfo(f"Fold1/{name}"), "".join(file), ZIP_DEFLATED, compresslevel=1)


def _write_helpsteer(folder: Path, rows: int, rng: np.random.Generator) -> None:
    vocabulary = [f"word{number}" for number in range(300)]
    # Each rating follows how often the response uses a word of its own; all but verbosity share a quality.
    uses = rng.poisson(2, (rows, len(_RATING_QUANTILES))) + rng.poisson(1, (rows, 1)) * [1, 1, 1, 1, 0]
    ratings = {
        name: _levels(column, quantiles, rng).tolist()
        for column, (name, quantiles) in zip(uses.T, _RATING_QUANTILES.items(), strict=True)
    }
    prompts = [" ".join(rng.choice(vocabulary, rng.integers(10, 40))) for _ in range(0, rows, 4)]
    records = []
    for row in range(rows):
        filler = rng.choice(vocabulary, 10 + 5 * uses[row, -1])
        response = " ".join(rng.permutation([*filler, *np.repeat(list(ratings), uses[row])]))
        scores = {name: values[row] for name, values in ratings.items()}
        records.append({"prompt": prompts[row // 4], "response": response, **scores})
    cut = 4 * (len(prompts) * 19 // 20)
    write_json_lines(folder / "validation.jsonl.gz", records[cut:])
    write_json_lines(folder / "train.jsonl.gz", records[:cut])
