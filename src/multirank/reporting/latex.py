"""A table as LaTeX floats that fit a two-column paper and need only booktabs. All text is escaped here."""

import re
import unicodedata
import warnings
from dataclasses import replace

from multirank.reporting.typesetting import Cell, Table

ROWS_PER_FLOAT = 44
POINTS_PER_INCH, GUTTER_INCHES, COLUMN_GAP = 72.27, 0.25, 6
WIDEST_TEXT = 130  # In points. Longer text wraps.
_COMMANDS = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater"}
_MATH = {"±": r"\pm", "−": "-", "θ": r"\theta", "τ": r"\tau", "π": r"\pi", "α": r"\alpha", "∞": r"\infty"}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # After a row's end these would be options.
    | {character: f"\\{command}{{}}" for character, command in (_COMMANDS | {"|": "textbar"}).items()}
    | {
        character: f"${math}$"
        for character, math in (_MATH | {"°": r"^\circ", "₁": "_1", "₂": "_2", "≤": r"\le"}).items()
    }
    | {"\n": " ", "\r": " "}
)


def to_latex(table: Table, label: str, column_inches: float = 3.25) -> str:
    """A table wider than a column is a `table*`. One that exceeds a page continues in further floats."""
    page = (2 * column_inches + GUTTER_INCHES) * POINTS_PER_INCH
    parts = [part for columns in _by_width(table, page) for part in _by_length(columns)]
    floats = []
    for part in parts:
        fits = sum(_widths(part)) <= column_inches * POINTS_PER_INCH
        caption = f"{{{_escape(table.caption)}}}\\label{{tab:{label}}}" if part is parts[0] else "{Continued.}"
        notes = [f"\\par\\smallskip{{\\raggedright {_escape(note)}\\par}}" for note in table.notes if part is parts[-1]]
        lines = [
            f"\\begin{{{'table' if fits else 'table*'}}}[tbp]",
            f"\\centering\n\\caption{caption}",
            f"\\smallskip\\scriptsize\\setlength{{\\tabcolsep}}{{{COLUMN_GAP // 2}pt}}",
            _tabular(part),
            *notes,
            f"\\end{{{'table' if fits else 'table*'}}}\n",
        ]
        floats.append("\n".join(lines))
    return _with_font_advice("\n".join(floats), label)


def _tabular(table: Table) -> str:
    head = _row([Cell(title) for title in table.header])
    if table.span:
        (title, width), last = table.span, len(table.header)
        rule = f"\\cmidrule(l){{{last - width + 1}-{last}}}"
        head = f"{'& ' * (last - width)}\\multicolumn{{{width}}}{{c}}{{{_escape(title)}}} \\\\ {rule}\n{head}"
    wraps = (width >= WIDEST_TEXT + COLUMN_GAP for width in _widths(table))
    columns = "".join(f"p{{{WIDEST_TEXT}pt}}" if wrap else side for side, wrap in zip(table.align, wraps, strict=True))
    body = "\\midrule\n".join("".join(map(_row, block)) for block in table.blocks)
    return f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n{head}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}"


def _row(cells: list[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + " \\\\\n"


def _cell(cell: Cell) -> str:
    text = f"\\textbf{{{_escape(cell.text)}}}" if cell.bold else _escape(cell.text)
    margin = f"{{\\tiny$\\pm${cell.margin}}}" if cell.margin else ""
    return text + margin


def _escape(text: str) -> str:
    return re.sub(r"([-`'!?,])(?=[-`',])", r"\1{}", text.translate(_ESCAPES))  # No ligatures.


def _widths(table: Table) -> list[float]:
    """Each column's width in points, a little more than Computer Modern needs at the table's size."""

    def width(cell: Cell) -> float:
        glyphs = (2.8 if c in " .,:;'ijlft()[]" else 4.3 if c.islower() or c.isdigit() else 6.5 for c in cell.text)
        text = sum(glyphs) + 2.3 * sum(c in "mw" for c in cell.text)
        return text * (1.15 if cell.bold else 1) + (6.5 + 3.2 * len(cell.margin) if cell.margin else 0)

    rows = [[Cell(title) for title in table.header], *(row for block in table.blocks for row in block)]
    return [min(max(map(width, column)), WIDEST_TEXT) + COLUMN_GAP for column in zip(*rows, strict=True)]


def _by_width(table: Table, page: float) -> list[Table]:
    """Each part repeats the text columns on the left."""
    widths = _widths(table)
    if sum(widths) <= page or "r" not in table.align:
        return [table]
    stub = list(range(table.align.index("r")))
    spans = [list(stub)]
    for column in range(len(stub), len(widths)):
        if spans[-1] != stub and sum(widths[each] for each in [*spans[-1], column]) > page:
            spans.append(list(stub))
        spans[-1].append(column)
    header = list(table.header)
    if table.span:
        header[-table.span[1] :] = [f"{table.span[0]} {title}" for title in header[-table.span[1] :]]
    return [
        Table(
            table.caption,
            [header[each] for each in span],
            "".join(table.align[each] for each in span),
            [[[row[each] for each in span] for row in block] for block in table.blocks],
        )
        for span in spans
    ]


def _by_length(table: Table) -> list[Table]:
    parts: list[list[list[list[Cell]]]] = [[]]
    for block in (
        whole[at : at + ROWS_PER_FLOAT] for whole in table.blocks for at in range(0, len(whole), ROWS_PER_FLOAT)
    ):
        if parts[-1] and sum(map(len, parts[-1])) + len(parts[-1]) / 2 + len(block) > ROWS_PER_FLOAT:
            parts.append([])
        parts[-1].append(block)
    return [replace(table, blocks=blocks) for blocks in parts]


def _with_font_advice(latex: str, label: str) -> str:
    foreign = [each for each in latex if each.isalpha() and not unicodedata.name(each, "").startswith("LATIN")]
    if not foreign:
        return latex
    advice = (
        f"pdflatex cannot set {foreign[0]!r}. Install xelatex (Debian: texlive-xetex) and a font with that script "
        "(fonts-noto), and choose it with \\usepackage{fontspec}\\setmainfont{...}"
    )
    warnings.warn(f"{label}.tex: {advice}", stacklevel=3)
    return f"% {advice}\n{latex}"
