"""HelpSteer: responses with five ratings, and the features that need only their own row."""

import gzip
import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multirank.study.parse import Parsed
from multirank.study.parse.files import checksums_of, reading

OFFICIAL_ROWS = 37_120
RATINGS = ("helpfulness", "correctness", "coherence", "complexity", "verbosity")
_WORD = re.compile(r"\w+")


def parse(files: list[Path], matrix_path: Path, max_rows: int | None) -> Parsed:
    table = pd.DataFrame([row for path in files for row in read_rows(path)])
    table.insert(0, "prompt_id", pd.factorize(table["prompt"])[0])
    if max_rows is not None:
        sizes = table["prompt_id"].value_counts(sort=False).sample(frac=1, random_state=0)
        table = table[np.isin(table["prompt_id"], sizes.index[sizes.cumsum() - sizes < max_rows])]
    table = table.reset_index(drop=True)
    features = pd.DataFrame(map(_word_features, table.pop("prompt"), table["response"]))
    return Parsed(table.join(features), OFFICIAL_ROWS, "HelpSteer", checksums_of(files))


def read_rows(path: Path) -> list[dict[str, Any]]:
    """The prompt, response and ratings of each line."""
    rows = []
    with reading(path), (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
        for number, line in enumerate(stream, 1):
            try:
                if line.strip():
                    rows.append(_checked(json.loads(line)))
            except json.JSONDecodeError as error:
                raise ValueError(f"line {number}: not JSON ({error.msg})") from None
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
        if not rows:
            raise ValueError("it holds no rows")
    return rows


def _checked(row: object) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    for name in ("prompt", "response"):
        if not isinstance(row.get(name), str):
            raise ValueError(f"{name} is missing or not text")
    for name in RATINGS:
        if isinstance(row.get(name), bool) or row.get(name) not in range(5):
            raise ValueError(f"{name} is {row.get(name, 'missing')}, not a rating from 0 to 4")
    return {"prompt": row["prompt"], "response": row["response"]} | {name: int(row[name]) for name in RATINGS}


def _word_features(prompt: str, response: str) -> dict[str, float]:
    asked, answered = _WORD.findall(prompt.lower()), _WORD.findall(response.lower())
    distinct = set(answered)
    return {
        "prompt_overlap": len(distinct.intersection(asked)) / max(len(distinct), 1),
        "log_response_words": math.log1p(len(answered)),
        "log_prompt_words": math.log1p(len(asked)),
    }
