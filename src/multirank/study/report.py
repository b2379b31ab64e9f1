"""The page that opens with each claim, and has the other tables and figures in an appendix."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import yaml

from multirank.atomic import write_text
from multirank.reporting.page import write_page
from multirank.reporting.typesetting import to_html
from multirank.study.captions import figure_caption, figure_name
from multirank.study.results import Results
from multirank.study.verdicts import verdicts

WIDE_PIXELS = 1200


def write_report(
    results: Results,
    figures: Sequence[Path],
    records: Mapping[str, Any],
    missing: Mapping[str, str],
    config: Mapping[str, Any],
    page: Path,
    summary: Path | None = None,
) -> None:
    """`summary` gets the verdicts as plain text."""
    found = verdicts(results)
    tables = {name: results.table(name)[1] for name in results.names()}
    write_page(
        page,
        "report.jinja",
        claims=[vars(each) | {"beside": to_html(each.beside) if each.beside.blocks[0] else ""} for each in found],
        tables={name: {"caption": table.caption, "html": to_html(table)} for name, table in tables.items()},
        figures={figure_name(path): _figure(path, results) for path in figures},
        records=records,
        missing=missing,
        code=_describe_code(),
        config=config and yaml.safe_dump(dict(config), sort_keys=False, default_flow_style=None, allow_unicode=True),
    )
    if summary:
        write_text(summary, "\n".join([*(each.line() for each in found), f"The report: {page}\n"]))


def read_records(files: Mapping[str, Path]) -> dict[str, Any]:
    return {name: json.loads(path.read_text("utf-8")) for name, path in files.items()}


def _figure(path: Path, results: Results) -> dict[str, Any]:
    width = int.from_bytes(path.read_bytes()[16:20])  # In a PNG's header.
    return {"path": path, "caption": figure_caption(figure_name(path), results), "wide": width > WIDE_PIXELS}


def _describe_code() -> str:
    try:
        command = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
        commit = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True).stdout.strip()
        is_checkout = (Path(__file__).parents[3] / ".git").exists()
        return f"multirank {version('multirank')}" + f", commit {commit}" * is_checkout
    except OSError, PackageNotFoundError:  # No git, or a conda environment without this package.
        return "multirank"
