"""Open a file that may be packed with gzip, within limits on its unpacked size."""

import gzip
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

MAX_BYTES = 16 << 30
# Real tables pack 3 to 30 times. Past this size, a file that packs far better is refused.
ANY_RATIO_BYTES, MAX_RATIO = 256 << 20, 200


def check_unpacked_size(unpacked: int, packed: int) -> None:
    if unpacked > MAX_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES >> 30} GB")
    if unpacked > max(ANY_RATIO_BYTES, MAX_RATIO * packed):
        raise ValueError(
            f"it unpacks to more than {ANY_RATIO_BYTES >> 20} MB and {MAX_RATIO} times its size, which is the limit; "
            "if it is a real table, unpack it first"
        )


@contextmanager
def open_unpacked(path: Path) -> Iterator[Any]:
    """A seekable stream of the content. Damaged packing is a ValueError."""
    try:
        with path.open("rb") as file:
            if not (path.suffix.lower() == ".gz" or file.peek(2).startswith(b"\x1f\x8b")):
                yield file
                return
            with gzip.open(file) as stream:
                while stream.read(1 << 24):  # Far quicker than parsing, so a refusal comes early.
                    check_unpacked_size(stream.tell(), file.tell())
                stream.seek(0)
                yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(error) from None


@contextmanager
def rereadable(path: str | Path) -> Iterator[Path]:
    """The path or, for a pipe, that of a copy of its content."""
    if Path(path).is_file():
        yield Path(path)
        return
    with Path(path).open("rb") as pipe, TemporaryDirectory() as folder:
        with (copy := Path(folder, Path(path).name)).open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield copy
