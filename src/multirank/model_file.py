"""The saved-model format: one gzipped JSON document with a format version, and never a pickle."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from multirank.atomic import atomic_path

FORMAT = "multirank-model"
VERSION = 1


def write_model(path: str | Path, document: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, **document}, default=_plain)
    with atomic_path(path) as scratch:
        scratch.write_bytes(gzip.compress(text.encode(), compresslevel=6, mtime=0))


def read_model(path: str | Path) -> dict[str, Any]:
    packed = Path(path).read_bytes()
    try:
        document = json.loads(gzip.decompress(packed))
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
        raise ValueError(f"{path} is damaged, or is not a multirank model: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a multirank model")
    if document.get("version") != VERSION:
        raise ValueError(
            f"{path} has format version {document.get('version')}, but this multirank reads version {VERSION}. "
            "Upgrade multirank to open a newer file."
        )
    return document


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
