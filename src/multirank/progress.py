"""Progress bars: on a terminal only, and only for work that takes a while."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress_bar(items: Iterable[Any] | None, title: str, wanted: bool = True) -> tqdm:
    return tqdm(items, title, leave=False, delay=1, disable=None if wanted else True)
