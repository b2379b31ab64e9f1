"""What the figures share: lines with bands, a legend, and saving."""

import textwrap
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from multirank.atomic import atomic_path
from multirank.plotting import METHODS, STYLE

METRIC_TITLES = {"diff_auc": "Diff", "min_auc": "Min AUC"}


def metric_title(metric: str) -> str:
    return METRIC_TITLES.get(metric) or f"AUC, {metric.removeprefix('auc_')}"


def draw_methods(axes: Axes, numbers: pd.DataFrame, x: str, metric: str, **overrides: Any) -> None:
    """A line for each method, with its 95% band if the table has one."""
    for method, look in METHODS.items():
        own = numbers[numbers["objective"] == method].sort_values(x)
        if own.empty:
            continue
        axes.plot(own[x], own[metric], **look | overrides)
        if f"ci_low_{metric}" in own:
            axes.fill_between(
                own[x],
                own[f"ci_low_{metric}"],
                own[f"ci_high_{metric}"],
                color=look["color"],
                alpha=0.15,
                linewidth=0,
            )


def use_log_axis(axes: Axes, base: int = 10) -> None:
    """With plain numbers, as the default tick labels need the math text that our style turns off."""
    axes.set_xscale("log", base=base)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter("")


def add_legend(figure: Figure, columns: int = 6) -> None:
    entries = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)


@matplotlib.rc_context(STYLE)
def save_figure(figure: Figure, title: str, data: str, paths: list[Path]) -> None:
    """The title always says which rows the figure rests on."""
    width = int(figure.get_figwidth() * 16)
    figure.suptitle(f"{textwrap.fill(title, width)}\n{textwrap.fill(f'({data})', width)}")
    for path in paths:
        with atomic_path(path) as scratch:
            figure.savefig(scratch, metadata={"CreationDate": None} if path.suffix == ".pdf" else {"Software": None})
