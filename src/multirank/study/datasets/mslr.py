"""MSLR: Fold1 streamed into a feature matrix on disk and a table of everything else."""

import hashlib
import zipfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from functools import partial
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path
from multirank.study.datasets import mslr_mirror
from multirank.study.datasets.files import Parsed, reading
from multirank.study.datasets.mslr_mirror import Documents
from multirank.study.datasets.standins import noisy_levels
from multirank.study.datasets.transfer import Network, Unavailable, check_digest, exclusive, with_retries
from multirank.tabular.letor import iter_letor

OFFICIAL_ROWS = 3_771_125
FEATURES = 136
INPUTS = 133  # the last three features record clicks, from which a label is made
PARTS = 5
WEB10K_ROWS = 1_200_192
_WEB10K_ZIP_BYTES = 1_234_144_912
FOLD_FILES = ("train.txt", "vali.txt", "test.txt")
_PLACES = ("MSLR-WEB30K.zip", "MSLR-WEB30K/Fold1", "Fold1", "MSLR-WEB10K.zip", "MSLR-WEB10K/Fold1")
_GRADE_QUANTILES = [0.52, 0.84, 0.96, 0.985]  # The shares of rows graded below 1, 2, 3 and 4.


def locate(folder: Path) -> list[Path]:
    """One zip, or Fold1's three files in the order of FOLD_FILES, or else the mirror's."""
    for place in (folder / name for name in _PLACES):
        if place.is_file():
            return [place]
        if place.is_dir():
            files = [place / name for name in FOLD_FILES]
            if missing := [file.name for file in files if not file.is_file()]:
                raise ValueError(f"{place} is incomplete: it lacks {' and '.join(missing)}")
            return files
    zips = sorted(folder.glob("[!.]*.zip"))  # the scratch file of an unfinished download starts with a dot
    if len(zips) > 1:
        names = ", ".join(path.name for path in zips)
        raise ValueError(f"{folder} holds several zip files ({names}): keep one, or name it {_PLACES[0]}")
    return zips or mslr_mirror.locate(folder)


def download(folder: Path, source: dict[str, Any], network: Network) -> None:
    """Keep the first of `source["urls"]` that gives a zip with one of the accepted checksums, or else the mirror."""
    causes = []
    with exclusive(folder):
        for url in source["urls"]:
            try:
                fetch = partial(_fetch_zip, url, folder / "MSLR.zip", source["sha256"], network.timeout)
                return with_retries(fetch, url, network)
            except Unavailable as error:
                causes.append(str(error))
        if source.get("mirror"):
            try:
                return mslr_mirror.download(folder, source["mirror"], network)
            except Unavailable as error:
                causes.append(str(error))
    raise Unavailable("; ".join(causes) or "no address is configured")


def manual_route(folder: Path) -> str:
    return (
        "In a browser, download MSLR-WEB30K from https://www.microsoft.com/en-us/research/project/mslr/ "
        f"and save it, still zipped, as {folder / _PLACES[0]}."
    )


def _fetch_zip(url: str, target: Path, accepted: list[str], timeout: float) -> None:
    import pooch

    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=1 << 20, timeout=timeout)
    with atomic_path(target) as scratch:
        downloader(url, scratch, None)
        if not zipfile.is_zipfile(scratch):
            raise Unavailable(f"{url} did not give a whole zip file; it may be a sign-in page")
        check_digest(pooch.file_hash(scratch), accepted, f"the file from {url}")


class _HashedStream(RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.digest = stream, hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read(len(buffer))
        self.digest.update(data)
        buffer[: len(data)] = data
        return len(data)


def parse(files: list[Path], matrix_path: Path, max_rows: int | None) -> Parsed:
    """Write features 1 to 133 to `matrix_path`, one row for each row of the table."""
    checksums: dict[str, str] = {}
    with atomic_path(matrix_path) as scratch, scratch.open("wb") as matrix:
        _write_header(matrix, 0)
        is_mirror = files[0].suffix == ".parquet"
        with closing(
            mslr_mirror.read(files, FEATURES, checksums) if is_mirror else _read_fold(files, checksums)
        ) as chunks:
            pieces = []
            for chunk in chunks if max_rows is None else _first_queries(chunks, max_rows):
                matrix.write(np.ascontiguousarray(chunk.features[:, :INPUTS], dtype="<f4").data)
                clicks = {f"feature_{k + 1}": chunk.features[:, k] for k in range(INPUTS, FEATURES)}
                pieces.append(pd.DataFrame({"grade": chunk.grades, "qid": chunk.queries, **clicks}))
        table = pd.concat(pieces, ignore_index=True)
        with reading(files[0] if len(files) == 1 else files[0].parent):
            table["part"] = assign_parts(table["qid"].to_numpy())
        _write_header(matrix, len(table))
    if is_mirror:
        return Parsed(table, OFFICIAL_ROWS, mslr_mirror.EDITION, checksums)
    if len(checksums) == len(FOLD_FILES):
        is_10k = len(table) == WEB10K_ROWS
    else:  # reading stopped early, so the row count says nothing
        is_10k = files[0].stat().st_size == _WEB10K_ZIP_BYTES or "MSLR-WEB10K" in str(files[0].parts[-3:])
    return Parsed(table, OFFICIAL_ROWS, "MSLR-WEB10K" if is_10k else "MSLR-WEB30K", checksums)


def assign_parts(queries: np.ndarray) -> np.ndarray:
    """Each row's part when the queries, in file order, are cut into five runs of nearly equal length."""
    starts = np.flatnonzero(np.diff(queries, prepend=queries[0] - 1))
    repeated = starts[pd.Index(queries[starts]).duplicated()]
    if len(repeated):
        raise ValueError(f"query {queries[repeated[0]]} appears again after other queries")
    if len(starts) < PARTS:
        raise ValueError(f"it holds {len(starts)} queries, too few for {PARTS} parts")
    part_starts = [run[0] for run in np.array_split(starts, PARTS)]
    return np.repeat(np.arange(PARTS), np.diff([*part_starts, len(queries)]))


def _read_fold(files: list[Path], checksums: dict[str, str]) -> Generator[Documents]:
    """The rows of train, vali and test. Each file's sha256 enters `checksums` once it is read to its end."""
    with ExitStack() as stack:
        for path, name, stream in _open_fold(files, stack):
            hashed, rows = _HashedStream(stream), 0
            with reading(f"{path} ({name})"):
                for chunk in iter_letor(BufferedReader(hashed), width=FEATURES):
                    if len(wrong := np.flatnonzero(~np.isin(chunk.grades, range(5)))):
                        raise ValueError(f"row {rows + wrong[0] + 1}: grade {chunk.grades[wrong[0]]:g} is not 0 to 4")
                    if chunk.queries.null_count:
                        raise ValueError("a row has no qid")
                    rows += len(chunk.grades)
                    yield Documents(
                        chunk.grades.astype(np.int64), chunk.queries.cast("int64").to_numpy(), chunk.features
                    )
                if not rows:
                    raise ValueError("it holds no rows")
            checksums[name] = hashed.digest.hexdigest()


def _open_fold(files: list[Path], stack: ExitStack) -> list[tuple[Path, str, IO[bytes]]]:
    """Open all three files at once, so that a missing one is reported before minutes of reading."""
    if len(files) > 1:
        return [(path, f"Fold1/{path.name}", stack.enter_context(path.open("rb"))) for path in files]
    (path,) = files
    opened = []
    with reading(path):
        archive = stack.enter_context(ZipFile(path))
        for name in (f"Fold1/{file}" for file in FOLD_FILES):
            members = [member for member in archive.namelist() if f"/{member}".endswith(f"/{name}")]
            if len(members) != 1:
                raise ValueError(f"it should hold one {name}, but holds {len(members)}")
            opened.append((path, name, stack.enter_context(archive.open(members[0]))))
    return opened


def _first_queries(chunks: Iterator[Documents], max_rows: int) -> Iterator[Documents]:
    """Stop at the first end of a query that leaves at least `max_rows` rows and a query for each part."""
    rows, queries, previous = 0, 0, None
    for chunk in chunks:
        for row, query in enumerate(chunk.queries.tolist()):
            if query != previous:
                if rows + row >= max_rows and queries >= PARTS:
                    yield Documents(*(array[:row] for array in chunk))
                    return
                queries, previous = queries + 1, query
        rows += len(chunk.queries)
        yield chunk


def _write_header(matrix: IO[bytes], rows: int) -> None:
    """NumPy pads the header so that the row count can grow without moving the data."""
    matrix.seek(0)
    header = {"descr": "<f4", "fortran_order": False, "shape": (rows, INPUTS)}
    np.lib.format.write_array_header_1_0(matrix, header)


def generate(folder: Path, rows: int, rng: np.random.Generator) -> None:
    count = max(5, rows // 40)
    queries = np.arange(rows) * count // rows
    features = rng.normal(size=(rows, 136)).round(3)
    grades = noisy_levels(features[:, :4].sum(axis=1), _GRADE_QUANTILES, rng)
    clicked = noisy_levels(features[:, 2:6].sum(axis=1), [0.92], rng)
    features[:, 133:] = clicked[:, None] * rng.integers(1, 50, (rows, 3))
    template = "%d qid:%d " + "".join(f"{index}:%g " for index in range(1, 137)) + "\r\n"
    lines = np.array([template % (*row,) for row in np.column_stack([grades, queries + 1, features])])
    parts = np.array_split(np.arange(count), 5)
    files = np.split(lines, np.searchsorted(queries, [parts[3][0], parts[4][0]]))
    with atomic_path(folder / "MSLR-generated.zip") as scratch, ZipFile(scratch, "w") as archive:
        for name, file in zip(FOLD_FILES, files, strict=True):
            archive.writestr(ZipInfo(f"Fold1/{name}"), "".join(file), ZIP_DEFLATED, compresslevel=1)
