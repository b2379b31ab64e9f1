"""From a data set's files to one checked table."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Parsed:
    """The rows read, the rows of the paper's data set, and the sha256 of each file read to its end."""

    table: pd.DataFrame
    official_rows: int
    edition: str
    checksums: dict[str, str]
