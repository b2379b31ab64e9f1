"""A table for people, and its HTML and plain text."""

from dataclasses import dataclass, field
from html import escape

import pandas as pd


@dataclass(frozen=True)
class Cell:
    text: str
    margin: str = ""
    bold: bool = False


@dataclass(frozen=True)
class Table:
    """Rules part the `blocks` of rows. `align` has l or r for each column; `span` titles the last columns."""

    caption: str
    header: list[str]
    align: str
    blocks: list[list[list[Cell]]]
    notes: list[str] = field(default_factory=list)
    span: tuple[str, int] | None = None


def signed(value: float) -> str:
    return "" if pd.isna(value) else f"{value:+z.3f}".replace("-", "−")


def to_html(table: Table) -> str:
    def row(cells: list[Cell], tag: str) -> str:
        texts = (f"<b>{escape(cell.text)}</b>" if cell.bold else escape(cell.text) for cell in cells)
        margins = (f" <small>±{cell.margin}</small>" if cell.margin else "" for cell in cells)
        columns = zip(table.align, texts, margins, strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} class="{side}">{text}{margin}</{tag}>' for side, text, margin in columns)
            + "</tr>"
        )

    head = row([Cell(title) for title in table.header], "th")
    if table.span:
        title, width = table.span
        gap = f'<th colspan="{len(table.header) - width}"></th>'
        head = f'<tr>{gap}<th colspan="{width}">{escape(title)}</th></tr>{head}'
    body = "".join(f"<tbody>{''.join(row(cells, 'td') for cells in block)}</tbody>\n" for block in table.blocks)
    notes = "".join(f'<p class="note">{escape(note)}</p>' for note in table.notes)
    return f'<div class="scroll"><table><thead>{head}</thead>\n{body}</table></div>{notes}'


def to_text(table: Table) -> str:
    """For a terminal, with a star for bold."""
    rows = [table.header]
    for block in table.blocks:
        rows += [
            [f"{'*' * cell.bold}{cell.text}{' ±' * bool(cell.margin)}{cell.margin}" for cell in cells]
            for cells in block
        ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(
            text.ljust(width) if side == "l" else text.rjust(width)
            for text, width, side in zip(row, widths, table.align, strict=True)
        )
        for row in rows
    )
    return "\n".join([table.caption, "", *lines, "", *(note.replace("Bold", "*") for note in table.notes)])
