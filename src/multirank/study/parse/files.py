"""What all parsers share: errors that name the file, and checksums."""

import csv
import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path
from zipfile import BadZipFile

# zipfile raises RuntimeError for an encrypted member and for a compression method that it lacks.
_DAMAGE = (ValueError, BadZipFile, BadGzipFile, zlib.error, EOFError, csv.Error, RuntimeError)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report whatever is wrong with a file's content as a ValueError that names the file."""
    try:
        yield
    except _DAMAGE as error:
        raise ValueError(f"{path} cannot be read: {error}") from error


def checksums_of(files: list[Path]) -> dict[str, str]:
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
