"""The plot of a trade-off."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from multirank.reporting.style import Style, find_fonts, looks


def plot_pareto_front(front: pd.DataFrame) -> Figure:
    """Draw a trade-off. With more than two labels, each faces the worst of the others.

    Parameters
    ----------
    front : the result of `pareto_front` or of `compare_objectives`.

    Examples
    --------
    >>> front = pd.DataFrame({"objective": ["laa", "loa"], "auc_click": [0.8, 0.7], "auc_buy": [0.6, 0.7]})
    >>> plot_pareto_front(front).axes[0].get_xlabel()
    'AUC, click'
    """
    with Style().applied():
        figure = draw_trade_off(front, Style())
        find_fonts(figure)
    return figure


def draw_trade_off(front: pd.DataFrame, style: Style, titles: dict[str, str] | None = None) -> Figure:
    aucs = front.filter(regex="^auc_").rename(columns=lambda column: column.removeprefix("auc_"))
    if aucs.shape[1] < 2:
        raise ValueError("A trade-off needs at least two labels")
    shown = aucs.columns[:1] if aucs.shape[1] == 2 else aucs.columns
    n_columns = min(len(shown), 3)
    n_rows = -(-len(shown) // n_columns)
    figure = Figure((style.width, 3.3) if len(shown) == 1 else (style.page_width, 2.1 * n_rows + 0.6))
    objective = front["objective"].str.replace(r"^weighted [\d.:]+$", "weighted", regex=True)
    for panel, label in enumerate(shown, 1):
        axes = figure.add_subplot(n_rows, n_columns, panel)
        others = aucs.drop(columns=label)
        points = np.column_stack([aucs[label], others.min(axis=1)])
        weighted = points[objective == "weighted"]
        line = "-" if len(shown) == 1 else ""
        axes.plot(*weighted.T, color="0.6", marker=".", linestyle=line, label="LoA, other weights")
        alone = objective.isin(aucs.columns if len(shown) == 1 else [label])
        axes.plot(*points[alone].T, color="black", marker="x", linestyle="", markersize=5, label="One label alone")
        for name, point in zip(objective[alone], points[alone], strict=True):
            side = "right" if point[0] > np.nanmean(points[:, 0]) else "left"
            axes.annotate(name, point, (0, -9), textcoords="offset points", ha=side, color="0.3", size="small")
        for method, look in looks(titles).items():
            look["linestyle"] = ""
            axes.plot(*points[objective == method].T, markersize=6, **look)
        axes.margins(0.08)
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        axes.plot([0, 1], [0, 1], color="0.6", linewidth=0.6, linestyle=":", label="Equal AUCs", zorder=1)
        other = f"AUC, {others.columns[0]}" if len(shown) == 1 else "Worst other AUC"
        axes.set(xlabel=f"AUC, {label}", ylabel=other, **limits)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3 if len(shown) == 1 else 6)
    return figure
