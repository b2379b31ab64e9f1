"""The saved-model format: one gzipped JSON document with a format version, and never a pickle."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from multirank.atomic import write_bytes

FORMAT = "multirank-model"
VERSION = 2
MAX_BYTES = 1 << 30


def write_model(path: str | Path, document: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, **document}, default=_plain).encode()
    if len(text) > MAX_BYTES:
        raise ValueError(f"The model takes {len(text):,} bytes, past the limit of {MAX_BYTES:,}; use fewer trees")
    write_bytes(path, gzip.compress(text, compresslevel=4, mtime=0))


def read_model(path: str | Path) -> dict[str, Any]:
    try:
        with gzip.open(path) as stream:
            if stream.seek(MAX_BYTES + 1) > MAX_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES:,} bytes")
            stream.seek(0)
            document = json.load(stream)
    except RecursionError:
        raise ValueError(f"{path} is not a multirank model: its JSON is nested too deeply") from None
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
        raise ValueError(f"{path} is damaged, or is not a multirank model: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a multirank model")
    if document.get("version") not in range(1, VERSION + 1):
        raise ValueError(
            f"{path} has format version {document.get('version')}, but this multirank reads up to {VERSION}. "
            "Upgrade multirank to open a newer file."
        )
    return document


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
