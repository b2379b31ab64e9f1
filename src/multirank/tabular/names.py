"""Match names as people type them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches

COLUMNS_LISTED = 12


def fold(text: str) -> str:
    """One spelling for texts that differ only in letter case, surrounding blanks or Unicode form."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def matching_columns(name: str, columns: Iterable[str]) -> list[str]:
    """The column with exactly this name, or else all that fold to it."""
    columns = list(columns)
    if name in columns:
        return [name]
    folded = fold(name)
    return [column for column in columns if fold(str(column)) == folded]


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column that `name` means; a ValueError suggests the nearest one."""
    columns = list(columns)
    matches = matching_columns(name, columns)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ValueError(f"Column {name!r} could be {' or '.join(map(repr, matches))}")
    by_folded = {fold(str(column)): column for column in columns}
    if nearest := get_close_matches(fold(name), by_folded, n=1):
        raise ValueError(f"No column {name!r}. Did you mean {by_folded[nearest[0]]!r}?")
    raise ValueError(f"No column {name!r}. The columns are {listing(columns)}")


def find_columns(names: list[str], columns: Iterable[str]) -> list[str]:
    """The column for each of a model's `names`; a ValueError names all that are missing."""
    present, wanted = set(columns), set(names)
    spare = defaultdict(list)
    for column in present - wanted:
        spare[fold(str(column))].append(column)
    matches = [[name] if name in present else spare.pop(fold(name), []) for name in names]
    if missing := [name for name, match in zip(names, matches, strict=True) if len(match) != 1]:
        raise ValueError(f"The table lacks columns that the model needs: {listing(missing)}")
    return [match[0] for match in matches]


def listing(names: list[str]) -> str:
    shown = ", ".join(repr(str(name)[:60]) for name in names[:COLUMNS_LISTED])
    return shown + (f" and {len(names) - COLUMNS_LISTED:,} more" if len(names) > COLUMNS_LISTED else "")
