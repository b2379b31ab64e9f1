"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def atomic_path(target: str | Path) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that replaces `target` if the block succeeds."""
    target = Path(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".partial-{os.getpid()}-{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(target: str | Path, content: bytes) -> None:
    with atomic_path(target) as scratch:
        scratch.write_bytes(content)


def write_text(target: str | Path, text: str) -> None:
    write_bytes(target, text.encode())


def write_parquet(table: Any, target: str | Path) -> None:
    with atomic_path(target) as scratch:
        table.to_parquet(scratch, index=False)
