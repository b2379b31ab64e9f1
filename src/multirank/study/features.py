"""A trial's training and test features. Whatever is fitted sees the training rows alone."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multirank.tabular.encoder import TableEncoder

CHUNK_ROWS = 4096


def encode_table(
    table: pd.DataFrame, model: str, text: list[str], train: np.ndarray, test: np.ndarray
) -> tuple[Any, Any]:
    encoder = TableEncoder(model, text)
    return encoder.fit_transform(table.take(train)), encoder.transform(table.take(test))


def encode_matrix(path: Path, model: str, train: np.ndarray, test: np.ndarray) -> tuple[Any, Any]:
    """Raw for trees; for a linear model sign(x)·log(1 + |x|), standardised. Jobs share the mapped file."""
    both = np.load(path, mmap_mode="r").take(np.concatenate([train, test]), axis=0).view(np.ndarray)
    training = both[: len(train)]
    if model == "linear":
        for chunk in _chunks(both):
            np.copysign(np.log1p(np.abs(chunk)), chunk, out=chunk)
        mean = training.mean(axis=0, dtype=float).astype(np.float32)
        squares = sum(np.square(chunk - mean).sum(axis=0, dtype=float) for chunk in _chunks(training))
        deviation = np.sqrt(squares / len(training)).astype(np.float32)
        both -= mean
        both /= np.where(deviation > 0, deviation, 1)
    return training, both[len(train) :]


def _chunks(matrix: np.ndarray) -> list[np.ndarray]:
    return np.array_split(matrix, len(matrix) // CHUNK_ROWS + 1)
