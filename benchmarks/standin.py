"""Build a data_dir of full size from samples, to measure time and memory. Its AUCs mean nothing.

python benchmarks/standin.py SAMPLE_DIR OUT_DIR [--mslr-rows N] [--helpsteer-rows N]
"""

import shutil
from collections.abc import Iterator
from itertools import cycle, groupby, islice
from pathlib import Path
from types import ModuleType
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import click
import numpy as np

from multirank.atomic import atomic_path
from multirank.study.datasets import banking, helpsteer, mslr
from multirank.study.datasets.helpsteer import OFFICIAL_ROWS as HELPSTEER_ROWS
from multirank.study.datasets.helpsteer import RATINGS, read_rows, write_json_lines
from multirank.study.datasets.mslr import OFFICIAL_ROWS as MSLR_ROWS
from multirank.study.datasets.mslr import PARTS

MADE_UP_WORDS = 50_000
REPLACED_WORDS = 0.15
REDRAWN_RATINGS = 0.1
VALIDATION_SHARE = 1_789 / HELPSTEER_ROWS


def enlarged_letor(sample_zip: Path, rows: int) -> Iterator[bytes]:
    """Exactly `rows` lines, one query an item: the sample's queries over and over, under new ids."""
    for number, query in enumerate(_repeated_queries(sample_zip, rows), 1):
        yield b"".join([b"%b qid:%d %b" % (grade, number, rest) for grade, _, rest in query])


def _repeated_queries(sample_zip: Path, rows: int) -> Iterator[list[list[bytes]]]:
    with ZipFile(sample_zip) as archive:
        lines = [line for name in mslr.FOLD_FILES for line in archive.read(f"Fold1/{name}").splitlines(keepends=True)]
    fields = (line.split(b" ", 2) for line in lines)
    for query in cycle(list(query) for _, query in groupby(fields, key=lambda row: row[1])):
        if rows <= 0:
            return
        yield query[:rows]
        rows -= len(query)


def write_mslr(sample_zip: Path, folder: Path, rows: int) -> None:
    count = sum(1 for _ in _repeated_queries(sample_zip, rows))
    *train, vali, test = map(len, np.array_split(np.arange(count), PARTS))
    queries = enlarged_letor(sample_zip, rows)
    with (
        atomic_path(folder / "MSLR-standin.zip") as scratch,
        ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, size in zip(mslr.FOLD_FILES, (sum(train), vali, test), strict=True):
            with archive.open(f"Fold1/{name}", "w", force_zip64=True) as member:
                member.writelines(islice(queries, size))


def write_helpsteer(files: list[Path], folder: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    sample = [row for path in files for row in read_rows(path)]
    records: list[dict[str, Any]] = []
    for number in range(rows):
        lap, position = divmod(number, len(sample))
        row = sample[position]
        words = row["response"].split()
        for place in np.flatnonzero(rng.random(len(words)) < REPLACED_WORDS):
            words[place] = f"w{int(MADE_UP_WORDS ** rng.random())}"  # Zipf's law, as in real text
        redrawn = {name: int(rng.integers(5)) for name in RATINGS if rng.random() < REDRAWN_RATINGS}
        records.append(row | redrawn | {"prompt": f"{row['prompt']} ({lap})", "response": " ".join(words)})
    cut = rows - round(rows * VALIDATION_SHARE)
    write_json_lines(folder / "validation.jsonl.gz", records[cut:])
    write_json_lines(folder / "train.jsonl.gz", records[:cut])


def _sample_files(fetcher: ModuleType, folder: Path) -> list[Path]:
    if files := fetcher.locate(folder):
        return files
    raise click.UsageError(f"{folder} holds no sample")


@click.command(help=__doc__)
@click.argument("sample_dir", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out_dir", type=click.Path(file_okay=False, path_type=Path))
@click.option("--mslr-rows", default=MSLR_ROWS, type=click.IntRange(min=2_000), show_default=True)
@click.option("--helpsteer-rows", default=HELPSTEER_ROWS, type=click.IntRange(min=100), show_default=True)
def main(sample_dir: Path, out_dir: Path, mslr_rows: int, helpsteer_rows: int) -> None:
    if out_dir.resolve() == sample_dir.resolve():
        raise click.UsageError("OUT_DIR must differ from SAMPLE_DIR, whose files it would replace")
    (bank,) = _sample_files(banking, sample_dir / "banking")
    with atomic_path(out_dir / "banking" / bank.name) as scratch:
        shutil.copyfile(bank, scratch)
    write_helpsteer(_sample_files(helpsteer, sample_dir / "helpsteer"), out_dir / "helpsteer", helpsteer_rows)
    write_mslr(_sample_files(mslr, sample_dir / "mslr")[0], out_dir / "mslr", mslr_rows)


if __name__ == "__main__":
    main()
