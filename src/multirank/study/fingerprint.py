"""A digest of the code behind a step, so that an edit reruns the steps that it can affect and no others."""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
LIBRARIES = {name: name for name in ("lightgbm", "matplotlib", "numba", "numpy", "pandas", "scipy")} | {
    "sklearn": "scikit-learn"
}
_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
_TEMPLATE = re.compile(r'"(\w+\.jinja)"')


@cache
def fingerprint(*modules: str) -> str:
    """Covers the modules, all of this package that they import anywhere, and the numerical libraries' versions."""
    seen: dict[str, str] = {}
    pending = [f"multirank.{module}" for module in modules]
    while pending:
        name = pending.pop()
        if name not in seen:
            seen[name], imported = _read(name)
            pending += imported
    return hashlib.sha256(repr(sorted(item for item in seen.items() if item[1])).encode()).hexdigest()[:16]


@cache
def _read(name: str) -> tuple[str, tuple[str, ...]]:
    """What identifies a module's behaviour, and the names that it imports."""
    top, *parts = name.split(".")
    if top != "multirank":
        return (version(LIBRARIES[top]) if name in LIBRARIES else "", (top,))
    stem = PACKAGE.joinpath(*parts)
    path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    if not path.is_file():  # A function or a class.
        return "", ()
    source = path.read_text(encoding="utf-8")
    imported = []
    for origin, members, plain in _IMPORT.findall(source):
        imported += [origin or plain, *(f"{origin}.{member}" for member in re.findall(r"\w+", members))]
    templates = [(PACKAGE / "study/templates" / file).read_text("utf-8") for file in _TEMPLATE.findall(source)]
    return "".join([source, *templates]), tuple(imported)
