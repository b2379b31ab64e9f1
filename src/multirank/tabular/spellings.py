"""The ways in which people write numbers and dates.

Each reader takes distinct, trimmed texts and returns their values under every convention, with NaN or NaT
where a text does not fit that convention.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

type Readings = dict[str, np.ndarray]

POINT, COMMA = "decimal point", "decimal comma"
DAY_FIRST, MONTH_FIRST = "day first", "month first"

OPPOSITE = {POINT: COMMA, COMMA: POINT, DAY_FIRST: MONTH_FIRST, MONTH_FIRST: DAY_FIRST}

TRUTH = dict.fromkeys(("yes", "y", "true", "t"), 1) | dict.fromkeys(("no", "n", "false", "f"), 0)
# A time of day, or a duration as Python, pandas and spreadsheets write one.
CLOCK = (
    r"^(?:(?P<days>-?\d+) days?,? ?)?"
    r"(?:(?P<sign>[+-]?)(?P<hours>\d+):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?)?$"
)

_ENOUGH_NUMBERS = 10
_CURRENCIES = "$€£¥₹"
_ACCOUNTING = {
    "−": "-",
    r"^\((.+)\)$": r"-\1",
    r"^(.*\d)-$": r"-\1",
}
_NUMERIC_DAYS = r"\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d|\d{4}[-/.]\d\d?[-/.]\d\d?"
_NAMED_DAYS = r"\d\d?[- ][a-z]{3,9}[- ,]+\d\d(?:\d\d)?|[a-z]{3,9}\.? \d\d?,? \d{4}"
_MONTH_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_MONTHS = (
    rf"{_MONTH_NAME}[a-z]{{0,6}}[-/ ,]+[12]\d{{3}}|{_MONTH_NAME}-\d\d"
    r"|[12]\d{3}[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])[-/][12]\d{3}"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_ZONE = r"z|utc|[+-]\d\d(?::?\d\d)?"
DATE = rf"^(?P<day>{_NUMERIC_DAYS}|{_NAMED_DAYS}|{_MONTHS})(?:(?:t|,? +)(?P<time>{_TIME}) ?(?P<zone>{_ZONE})?)?$"
_PLAIN_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")
_PLAIN_MONTHS = ("%b %Y", "%B %Y", "%b %y", "%Y %m", "%m %Y")
_DAY_FORMATS = {
    DAY_FIRST: (*_PLAIN_DAYS, "%d %m %Y", "%d %m %y", *_PLAIN_MONTHS),
    MONTH_FIRST: (*_PLAIN_DAYS, "%m %d %Y", "%m %d %y", *_PLAIN_MONTHS),
}
_TIME_FORMATS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S%p", "%I:%M%p")


def _number_pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}]\d\d)*[{thousands}]\d{{3}}|(?:[{thousands} ']\d{{3}})+)"
    if thousands == ".":  # groups of two digits are Indian, and with points they would swallow version numbers
        grouped = r"[1-9]\d{0,2}(?:[. ']\d{3})+"
    return rf"[+-]?(?:(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?|inf|infinity)"


_NUMBER_MARKS = {POINT: (".", ","), COMMA: (",", ".")}
NUMBER = "|".join(_number_pattern(*marks) for marks in _NUMBER_MARKS.values())


def read_numbers(texts: pa.Array) -> Readings:
    for pattern, plain in _ACCOUNTING.items():
        texts = pc.replace_substring_regex(texts, pattern, plain)
    # Amounts in two currencies are not one quantity, so only a column's first symbol is taken off.
    symbols = pc.extract_regex(texts, f"(?P<symbol>[{_CURRENCIES}])").drop_null()
    if len(symbols):
        texts = pc.replace_substring_regex(texts, f" ?[{symbols[0]['symbol']}] ?", "", max_replacements=1)
    divisors = np.where(pc.ends_with(texts, "%"), 100, 1)
    texts = pc.replace_substring_regex(texts, " ?%$", "")
    readings = {}
    for convention, (decimal, thousands) in _NUMBER_MARKS.items():
        fits = pc.match_substring_regex(texts, f"^{_number_pattern(decimal, thousands)}$")
        digits = pc.replace_substring_regex(pc.if_else(fits, texts, "nan"), f"[{thousands} ']", "")
        readings[convention] = pc.replace_substring(digits, decimal, ".").cast("float64").to_numpy() / divisors
    return readings


def read_seconds(texts: pa.Array) -> Readings:
    """Times of day since midnight, and durations. Two parts are hours and minutes."""
    parts = pc.extract_regex(texts, CLOCK).flatten()
    days, sign, hours, minutes, seconds, half = (part.to_numpy(zero_copy_only=False) for part in parts)
    days, hours, minutes, seconds = (np.where(p == "", 0, p).astype(float) for p in (days, hours, minutes, seconds))
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "pm"))
    return {"clock": 86_400 * days + np.where(sign == "-", -1, 1) * (3600 * hours + 60 * minutes + seconds)}


def read_truths(texts: pa.Array) -> Readings:
    return {"yes or no": np.array([(TRUTH | {"0": 0, "1": 1}).get(text, np.nan) for text in texts.to_pylist()], float)}


def narrow_to_thousands(readings: Readings) -> Readings:
    """Many numbers like `734` beside many like `1,250` have a thousands mark.

    A writer of decimals would have either padded the first or trimmed the second.
    """
    if readings.keys() != _NUMBER_MARKS.keys():
        return readings
    marked = readings[POINT] != readings[COMMA]
    for convention, values in readings.items():
        bare, grouped = np.abs(values[~marked]), np.abs(values[marked])
        plenty = min(len(bare[bare >= 100]), len(grouped)) >= _ENOUGH_NUMBERS
        if plenty and bare.max() < 1000 <= grouped.min() and (grouped % 10 == 0).any():
            return {convention: values}
    return readings


def read_dates(texts: pa.Array) -> Readings:
    """Times with a zone become UTC; others are taken as they stand."""
    days, times, zones = (part.fill_null("") for part in pc.extract_regex(texts, DATE).flatten())
    days = pc.replace_substring_regex(days, "[-/., ]+", " ")
    times = pc.replace_substring_regex(pc.replace_substring(times, " ", ""), "^$", "0:00")
    zones = pc.replace_substring_regex(zones, "^(z|utc|)$", "+00")
    zones = pc.replace_substring_regex(zones, r"^(.\d\d)$", r"\1:00")
    midnight = np.datetime64("1900-01-01")
    clock = (_parse(times, _TIME_FORMATS) - midnight) + (_parse(zones, ("%z",)) - midnight)
    return {convention: _parse(days, formats) + clock for convention, formats in _DAY_FORMATS.items()}


def _parse(texts: pa.Array, formats: tuple[str, ...]) -> np.ndarray:
    """Each text by the first format that fits it."""
    codes, distinct = pd.factorize(texts.to_pandas())
    moments = np.full(len(distinct), "NaT", dtype="datetime64[us]")
    for pattern in formats:
        left = np.isnat(moments)
        moments[left] = pd.to_datetime(distinct[left], format=pattern, errors="coerce", utc=True).tz_localize(None)
    return moments[codes]
