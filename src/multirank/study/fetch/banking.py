"""UCI Bank Marketing, downloaded by `ucimlrepo`."""

import hashlib
import socket
from pathlib import Path
from typing import Any

from multirank.atomic import write_text
from multirank.study.fetch.transfer import check_digest, exclusive, with_retries

FILE_NAMES = ("data.csv", "bank-full.csv", "bank.zip", "bank+marketing.zip")


def locate(folder: Path) -> list[Path]:
    """The first of the four forms that is there; all hold the same rows."""
    return [folder / name for name in FILE_NAMES if (folder / name).is_file()][:1]


def download(folder: Path, source: dict[str, Any], network: dict[str, Any]) -> None:
    with exclusive(folder):
        text = with_retries(lambda: _fetch_csv(source, network["timeout"]), source["api_url"], network)
        digest = hashlib.sha256(text.encode()).hexdigest()
        check_digest(digest, source.get("sha256"), f"the table from {source['api_url']}")
        write_text(folder / "data.csv", text)


def manual_route(folder: Path) -> str:
    return (
        "Download https://archive.ics.uci.edu/static/public/222/bank+marketing.zip "
        f"and save it, still zipped, as {folder / 'bank+marketing.zip'}."
    )


def _fetch_csv(source: dict[str, Any], timeout: float) -> str:
    """The rows written back as UCI's data.csv, byte for byte, so that its checksum applies."""
    from ucimlrepo import fetch

    # ucimlrepo takes neither an address nor a timeout as an argument.
    before = fetch.API_BASE_URL, socket.getdefaulttimeout()
    fetch.API_BASE_URL = source["api_url"]
    socket.setdefaulttimeout(timeout)
    try:
        table = fetch.fetch_ucirepo(id=source["id"]).data.original
    finally:
        fetch.API_BASE_URL = before[0]
        socket.setdefaulttimeout(before[1])
    return table.to_csv(index=False, na_rep="NaN", lineterminator="\r\n").removesuffix("\r\n")
