"""A self-contained HTML page, for the reproduction and for `multirank compare`."""

import base64
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from multirank.atomic import write_text

LIBRARIES = ["numpy", "scipy", "pandas", "numba", "scikit-learn", "lightgbm", "matplotlib"]
LAYOUT = "page.jinja"


def write_page(path: Path, template: str, **content: Any) -> None:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["embedded"] = lambda png: "data:image/png;base64," + base64.b64encode(png.read_bytes()).decode()
    versions = {"Python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    write_text(path, environment.get_template(template).render(layout=LAYOUT, versions=versions, **content))
