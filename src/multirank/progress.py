"""Progress bars: on a terminal only, and only for work that takes a while."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress_bar(items: Iterable[Any] | None, title: str, wanted: bool = True, unit: str = "it") -> tqdm:
    return tqdm(items, title, unit=unit, leave=False, delay=1, disable=None if wanted else True)
