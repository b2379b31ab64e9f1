"""CSV that is safe to open in a spreadsheet."""

import pandas as pd

_FORMULA = r"\s*[=+\-@]"
_SIGNED_NUMBER = r"\s*[+-](?:[$€£¥₹]?[\d.,' \xa0]*(?:[eE][+-]?\d+)?[%$€£¥₹]?|inf)\s*"


def csv_text(frame: pd.DataFrame, float_format: str | None = None) -> str:
    """CSV with no index, LF line ends, and an apostrophe before text that would run as a formula."""
    columns = [
        column if column.dtype.kind in "biufmM" else _defused(column, float_format) for _, column in frame.items()
    ]
    header = _defused(pd.Series(frame.columns), None).tolist()
    safe = pd.DataFrame({position: column.array for position, column in enumerate(columns)}, copy=False)
    # The writer quotes a lone CR only if lines end in CRLF. The even parts lie outside quotes.
    parts = safe.to_csv(index=False, header=header, float_format=float_format, lineterminator="\r\n").split('"')
    parts[::2] = [part.replace("\r\n", "\n") for part in parts[::2]]
    return '"'.join(parts)


def _defused(column: pd.Series, float_format: str | None) -> pd.Series:
    if float_format and column.dtype == object:
        column = column.map(lambda cell: float_format % cell if isinstance(cell, float) else cell, "ignore")
    text = column.astype("str")
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_SIGNED_NUMBER), "'" + text)
