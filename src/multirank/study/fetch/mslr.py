"""MSLR-WEB30K or WEB10K, as a zip or an unpacked Fold1 folder."""

import zipfile
from functools import partial
from pathlib import Path
from typing import Any

from multirank.atomic import atomic_path
from multirank.study.fetch import Unavailable
from multirank.study.fetch.transfer import check_digest, exclusive, with_retries

FOLD_FILES = ("train.txt", "vali.txt", "test.txt")
_PLACES = ("MSLR-WEB30K.zip", "MSLR-WEB30K/Fold1", "Fold1", "MSLR-WEB10K.zip", "MSLR-WEB10K/Fold1")


def locate(folder: Path) -> list[Path]:
    """One zip, or Fold1's three files in the order of FOLD_FILES."""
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
    return zips


def download(folder: Path, source: dict[str, Any], network: dict[str, Any]) -> None:
    """Keep the first of `source["urls"]` that gives a zip with one of the accepted checksums."""
    causes = []
    with exclusive(folder):
        for url in source["urls"]:
            try:
                fetch = partial(_fetch_zip, url, folder / "MSLR.zip", source["sha256"], network["timeout"])
                return with_retries(fetch, url, network)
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
