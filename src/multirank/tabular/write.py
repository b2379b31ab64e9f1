"""CSV that is safe to open in a spreadsheet."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multirank.tabular.cells import arrow_text

_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = r"^\s*[+-](?:[$€£¥₹]?[\d.,' \xa0]*(?:[eE][+-]?\d+)?[%$€£¥₹]?|inf)\s*$"
_NEEDS_QUOTES = r'[",\r\n]'
_SUSPECT = rf"{_NEEDS_QUOTES}|^\s*(?:[=+@]|-.*[^\d.])"  # One quick look, which most columns pass.


def csv_bytes(frame: pd.DataFrame, float_format: str | None = None, header: bool = True) -> bytes:
    """UTF-8 with no index, LF line ends, and an apostrophe before text that would run as a formula."""
    names = _escaped(pa.array(map(str, frame.columns), pa.large_string())).to_pylist()
    columns = [_cells(column, float_format) for _, column in frame.items()]
    lines = _joined(_joined(*columns, separator=","), "", separator="\n")
    body = pc.binary_join(
        pa.LargeListArray.from_arrays([0, len(frame)], pa.chunked_array([lines]).combine_chunks()), _scalar("")
    )
    return (",".join(names) + "\n").encode() * header + body[0].as_buffer().to_pybytes()


def _cells(column: pd.Series, float_format: str | None) -> Any:
    if float_format and column.dtype.kind in "fO" and column.dtype != "str":
        column = column.map(lambda cell: float_format % cell if isinstance(cell, float) else cell, "ignore")
    if column.dtype.kind in "iuf":
        return pa.array(column, from_pandas=True).cast(pa.large_string())
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind not in "bmM":
        return _escaped(arrow_text(pa.array(column)))
    return _escaped(pa.array(column.astype("str")))


def _escaped(texts: Any) -> Any:
    if not pc.any(pc.match_substring_regex(texts, _SUSPECT)).as_py():
        return texts
    is_formula = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _SIGNED_NUMBER))
    texts = pc.if_else(is_formula, _joined("'", texts), texts)
    quoted = _joined('"', pc.replace_substring(texts, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(texts, _NEEDS_QUOTES), quoted, texts)


def _joined(*parts: Any, separator: str = "") -> Any:
    arrays = [_scalar(part) if isinstance(part, str) else part for part in (*parts, separator)]
    return pc.binary_join_element_wise(*arrays, null_handling="replace")


def _scalar(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
