"""Test scores on disk, written and read one model at a time."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np

from multirank.atomic import atomic_path


class Scored(NamedTuple):
    """One method's scores on one trial's test rows; None if it could not be trained, as `note` then says."""

    trial: int
    setting: str
    train_rows: int
    method: str
    scores: np.ndarray | None
    note: str


def save_scores(path: Path, outcomes: Iterable[Scored]) -> None:
    index = []
    with atomic_path(path) as scratch, ZipFile(scratch, "w") as archive:
        for position, outcome in enumerate(outcomes):
            index.append(outcome._replace(scores=None))
            if outcome.scores is not None:
                archive.writestr(str(position), outcome.scores.astype("<f8").tobytes())
            print(f"trial {outcome.trial}: {outcome.method} {outcome.setting} {outcome.note}", flush=True)
        archive.writestr("index.json", json.dumps(index))


def load_scores(path: Path) -> Iterator[Scored]:
    with ZipFile(path) as archive:
        stored = set(archive.namelist())
        for position, fields in enumerate(json.loads(archive.read("index.json"))):
            scores = np.frombuffer(archive.read(str(position)), "<f8").copy() if str(position) in stored else None
            yield Scored(*fields)._replace(scores=scores)
