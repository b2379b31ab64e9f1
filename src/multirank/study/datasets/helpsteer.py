"""HelpSteer: responses with five ratings, and the features that need only their own row."""

import gzip
import hashlib
import json
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multirank.atomic import write_bytes
from multirank.study.datasets.files import Parsed, checksums_of, reading
from multirank.study.datasets.hub import loaded_from_hub
from multirank.study.datasets.standins import noisy_levels
from multirank.study.datasets.transfer import Network, check_digest, exclusive
from multirank.tabular.packed import open_unpacked

OFFICIAL_ROWS = 37_120
RATINGS = ("helpfulness", "correctness", "coherence", "complexity", "verbosity")
_WORD = re.compile(r"\w+")
SPLITS = ("train", "validation")
# The shares of rows rated below 1, 2, 3 and 4.
_RATING_QUANTILES = {
    "helpfulness": [0.04, 0.12, 0.33, 0.75],
    "correctness": [0.04, 0.12, 0.32, 0.72],
    "coherence": [0.02, 0.05, 0.15, 0.52],
    "complexity": [0.12, 0.53, 0.88, 0.96],
    "verbosity": [0.10, 0.50, 0.85, 0.95],
}


def locate(folder: Path) -> list[Path]:
    """The train file, then the validation file if there is one."""
    train, validation = (
        [path for path in (folder / f"{split}.jsonl.gz", folder / f"{split}.jsonl") if path.is_file()][:1]
        for split in SPLITS
    )
    return train + validation if train else []


def download(folder: Path, source: dict[str, Any], network: Network) -> None:
    with exclusive(folder), loaded_from_hub(source, network, folder) as splits:
        texts = {split: _json_lines(splits[split].to_list()) for split in SPLITS}
        for split, text in texts.items():
            check_digest(hashlib.sha256(text).hexdigest(), source.get("sha256", {}).get(split), f"the {split} split")
        for split in reversed(SPLITS):  # Train comes last, because a folder with train counts as complete.
            write_bytes(folder / f"{split}.jsonl.gz", gzip.compress(texts[split], compresslevel=1, mtime=0))


def manual_route(folder: Path) -> str:
    return (
        "Download train.jsonl.gz and validation.jsonl.gz from "
        f"https://huggingface.co/datasets/nvidia/HelpSteer/tree/main and put both in {folder}."
    )


def parse(files: list[Path], matrix_path: Path, max_rows: int | None) -> Parsed:
    table = pd.DataFrame([row for path in files for row in read_rows(path)])
    table.insert(0, "prompt_id", pd.factorize(table["prompt"])[0])
    if max_rows is not None:
        sizes = table["prompt_id"].value_counts(sort=False).sample(frac=1, random_state=0)
        table = table[np.isin(table["prompt_id"], sizes.index[sizes.cumsum() - sizes < max_rows])]
    table = table.reset_index(drop=True)
    features = pd.DataFrame(map(_word_features, table.pop("prompt"), table["response"], strict=True))
    return Parsed(table.join(features), OFFICIAL_ROWS, "HelpSteer", checksums_of(files))


def read_rows(path: Path) -> list[dict[str, Any]]:
    """The prompt, response and ratings of each line."""
    rows = []
    with reading(path), open_unpacked(path) as stream:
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


def generate(folder: Path, rows: int, rng: np.random.Generator) -> None:
    vocabulary = [f"word{number}" for number in range(300)]
    # Each rating follows how often the response uses a word of its own; all but verbosity share a quality.
    uses = rng.poisson(2, (rows, len(_RATING_QUANTILES))) + rng.poisson(1, (rows, 1)) * [1, 1, 1, 1, 0]
    ratings = {
        name: noisy_levels(column, quantiles, rng).tolist()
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


def write_json_lines(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    write_bytes(path, gzip.compress(_json_lines(rows), compresslevel=1, mtime=0))


def _json_lines(rows: Iterable[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()
