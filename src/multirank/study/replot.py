"""Lay out every table and figure, and the report, again from the snapshot: no data, no training."""

from pathlib import Path

from multirank.reporting.style import Style
from multirank.study.figures.drawing import write_figures
from multirank.study.reference import open_snapshot
from multirank.study.report import write_report


def redraw(snapshot: Path, style: Style, share: int, shares: int, folder: Path) -> None:
    """Draw every `shares`-th figure, so that several jobs can divide them."""
    results, _, figures = open_snapshot(snapshot)
    for figure in figures[share::shares]:
        write_figures(results, [folder / figure, (folder / figure).with_suffix(".pdf")], style)


def rewrite(snapshot: Path, style: Style, folder: Path) -> None:
    """The tables and, from the figures that `redraw` made, the report."""
    results, records, figures = open_snapshot(snapshot)
    names = [f"tables/{name}" for name in results.names()]
    names += [f"paper/{name}" for name in ("banking", "mslr") if name in results.trials]
    results.write_tables([folder / f"{name}.{suffix}" for name in names for suffix in ("csv", "tex")], style.width)
    write_report(results, [folder / figure for figure in figures], records, {}, {}, folder / "report.html")
