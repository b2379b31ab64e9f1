"""A table for people, as LaTeX, HTML or plain text. All text is escaped here, and nowhere else."""

import re
from dataclasses import dataclass, field
from html import escape

ROWS_PER_FLOAT = 44
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # After a row's end these would be options.
    | {
        character: f"\\{command}{{}}"
        for character, command in zip(
            "\\~^<>|",
            ["textbackslash", "textasciitilde", "textasciicircum", "textless", "textgreater", "textbar"],
            strict=True,
        )
    }
    | {
        character: f"${math}$"
        for character, math in zip(
            "±−θτπα°₁₂",
            [r"\pm", "-", r"\theta", r"\tau", r"\pi", r"\alpha", r"^\circ", "_1", "_2"],
            strict=True,
        )
    }
    | {"\n": " ", "\r": " "}
)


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


def to_latex(table: Table, label: str) -> str:
    """`table` floats that need only booktabs; a long table continues in further floats."""
    parts: list[list[list[list[Cell]]]] = [[]]
    for block in table.blocks:
        if parts[-1] and sum(map(len, parts[-1])) + len(parts[-1]) / 2 + len(block) > ROWS_PER_FLOAT:
            parts.append([])
        parts[-1].append(block)
    head = _latex_row([Cell(title) for title in table.header])
    if table.span:
        (title, width), last = table.span, len(table.header)
        rule = f"\\cmidrule(l){{{last - width + 1}-{last}}}"
        head = f"{'& ' * (last - width)}\\multicolumn{{{width}}}{{c}}{{{_latex(title)}}} \\\\ {rule}\n{head}"
    notes = "".join(f"\\par\\smallskip{{\\raggedright {_latex(note)}\\par}}\n" for note in table.notes)
    floats = []
    for blocks in parts:
        caption = f"{{{_latex(table.caption)}}}\\label{{tab:{label}}}" if blocks is parts[0] else "{Continued.}"
        body = "\\midrule\n".join("".join(map(_latex_row, block)) for block in blocks)
        floats.append(
            f"\\begin{{table}}[htbp]\n\\centering\n\\caption{caption}\n\\smallskip\\scriptsize\\setlength{{\\tabcolsep}}{{3pt}}\n"
            f"\\centerline{{\\begin{{tabular}}{{{table.align}}}\n\\toprule\n{head}\\midrule\n{body}\\bottomrule\n"
            f"\\end{{tabular}}}}\n{notes if blocks is parts[-1] else ''}\\end{{table}}\n"
        )
    return "\n".join(floats)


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
    caption = f"<p>{escape(table.caption)}</p>" if table.caption else ""
    return f'{caption}<div class="scroll"><table><thead>{head}</thead>\n{body}</table></div>{notes}'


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


def _latex(text: str) -> str:
    return re.sub(r"([-`'!?,])(?=[-`',])", r"\1{}", text.translate(_LATEX))  # No ligatures.


def _latex_row(cells: list[Cell]) -> str:
    texts = (f"\\textbf{{{_latex(cell.text)}}}" if cell.bold else _latex(cell.text) for cell in cells)
    margins = (f"{{\\tiny$\\pm${cell.margin}}}" if cell.margin else "" for cell in cells)
    return " & ".join(map(str.__add__, texts, margins)) + " \\\\\n"
