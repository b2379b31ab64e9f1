"""Timing, and the table of ratios that every benchmark adds to."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any


def seconds(*calls: Callable[[], Any], repeats: int = 5) -> list[float]:
    """The median time of each call. They take turns, so that a noisy spell hits all alike."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(repeats):
        for call, own in zip(calls, times, strict=True):
            time.sleep(0.15)  # The last call's idle threads may still be spinning.
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [median(own) for own in times]


def report(work: str, ratio: float, at_most: float = 0, at_least: float = 0, detail: str = "") -> None:
    """Print one row of a Markdown table."""
    target = f"≤ {at_most:g}" if at_most else f"≥ {at_least:g}" if at_least else ""
    missed = " **missed**" if ratio > (at_most or ratio) or ratio < at_least else ""
    print(f"| {work} | {target} | {ratio:.2f}{missed} | {detail} |", flush=True)
