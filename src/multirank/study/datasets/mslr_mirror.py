"""A third party's Parquet copy of MSLR-WEB10K's Fold1: a row for each query, with lists of grades and features."""

from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from multirank.atomic import atomic_path
from multirank.study.datasets.files import checksums_of, reading
from multirank.study.datasets.hub import loaded_from_hub
from multirank.study.datasets.transfer import Network, Unavailable

EDITION = "MSLR-WEB10K, a third-party copy"
FOLDER = "MSLR-WEB10K-mirror"
SPLITS = ("train", "validation", "test")
QUERIES_PER_BATCH = 100


class Documents(NamedTuple):
    """Consecutive rows of MSLR: whole-number grades and query ids, and a float32 matrix of rows by features."""

    grades: np.ndarray
    queries: np.ndarray
    features: np.ndarray


def locate(folder: Path) -> list[Path]:
    files = [folder / FOLDER / f"{split}.parquet" for split in SPLITS]
    return files if all(file.is_file() for file in files) else []


def download(folder: Path, source: Mapping[str, Any], network: Network) -> None:
    """No checksum is known, so each split must have the official numbers of queries (`rows`) and `documents`."""
    with loaded_from_hub(source, network, folder) as splits:
        for split in SPLITS:
            if split not in splits or not {"query", "labels", "features"} <= set(splits[split].column_names):
                raise Unavailable(f"{source['repo']} has no {split} split with query, labels and features")
            found, expected = sum(map(len, splits[split]["labels"])), source["documents"][split]
            if found != expected:
                raise Unavailable(f"the {split} split of {source['repo']} has {found:,} documents, not {expected:,}")
        for split in SPLITS:
            with atomic_path(folder / FOLDER / f"{split}.parquet") as scratch:
                splits[split].to_parquet(scratch, batch_size=QUERIES_PER_BATCH)


def read(files: list[Path], width: int, checksums: dict[str, str]) -> Generator[Documents]:
    """The rows of the three files. Queries are numbered as they come, in case each file counts from its own start."""
    n_queries = 0
    for path in files:
        with reading(path):
            table = ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
            for batch in table.iter_batches(QUERIES_PER_BATCH, columns=["labels", "features"]):
                sizes, documents = pc.list_value_length(batch["labels"]), batch["features"].flatten()
                if sizes != pc.list_value_length(batch["features"]) or pc.unique(
                    pc.list_value_length(documents)
                ).to_pylist() != [width]:
                    raise ValueError(f"each document needs one grade and {width} features")
                features = documents.flatten().cast(pa.float32(), safe=False).to_numpy().reshape(-1, width)
                queries = np.repeat(np.arange(n_queries, n_queries + len(batch)), sizes.to_numpy())
                n_queries += len(batch)
                yield Documents(batch["labels"].flatten().to_numpy().astype(np.int64), queries, features)
        checksums |= checksums_of([path])
