"""Open a file that may be packed with gzip."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def open_unpacked(path: Path) -> Iterator[Any]:
    """A buffered stream of the content. Damaged packing is a ValueError with the file's name."""
    try:
        with gzip.open(path) if is_packed(path) else path.open("rb") as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: {error}") from None
