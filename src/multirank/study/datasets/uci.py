"""What the data sets that UCI publishes as zipped tables without a header share."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import pandas as pd

from multirank.atomic import atomic_path
from multirank.study.datasets.transfer import Network, Unavailable, check_digest, exclusive, fetch_small_file
from multirank.tabular.packed import open_unpacked


def first_present(folder: Path, names: Sequence[str]) -> list[Path]:
    return [folder / name for name in names if (folder / name).is_file()][:1]


def download_zip(
    target: Path, source: Mapping[str, Any], network: Network, check: Callable[[Path], None] | None = None
) -> None:
    with exclusive(target.parent):
        content = fetch_small_file(source["url"], network)
        if not is_zipfile(BytesIO(content)):
            raise Unavailable(f"{source['url']} did not give a whole zip file")
        check_digest(hashlib.sha256(content).hexdigest(), source.get("sha256"), f"the file from {source['url']}")
        with atomic_path(target) as scratch:
            scratch.write_bytes(content)
            if check:
                check(scratch)


def route_by_hand(archive: str, number: int, folder: Path) -> str:
    url = f"https://archive.ics.uci.edu/static/public/{number}/{archive}"
    return f"Download {url} and save it, still zipped, as {folder / archive}."


def content_of(path: Path, member: str) -> bytes:
    """The file's bytes, unpacked, or those of its `member` if it is a zip."""
    if path.suffix != ".zip":
        with open_unpacked(path) as stream:
            return stream.read()
    with ZipFile(path) as archive:
        if not (found := [name for name in archive.namelist() if Path(name).name == member]):
            raise ValueError(f"it holds no {member}")
        return archive.read(found[0])


def read_rows(content: bytes, names: Sequence[str], text: Sequence[str] = ()) -> pd.DataFrame:
    """`?` is missing. All columns but `text` must be numbers."""
    table = pd.read_csv(BytesIO(content), header=None, skipinitialspace=True, na_values="?", keep_default_na=False)
    if table.shape[1] != len(names):
        raise ValueError(f"it has {table.shape[1]} columns instead of {len(names)}")
    table = table.set_axis(list(names), axis=1)
    if wrong := [name for name in table.select_dtypes(exclude="number") if name not in text]:
        raise ValueError(f"column {names.index(wrong[0]) + 1} holds something other than numbers")
    return table
