"""One look for every figure, and the plot of a trade-off."""

from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

COLUMN_WIDTH, PAGE_WIDTH = 3.4, 7.0  # Inches, in a two-column paper.
STYLE: Any = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 7.5,
    "axes.axisbelow": True,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 8,
    "font.size": 7,
    "grid.color": "0.92",
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3,
    "pdf.fonttype": 42,
    "savefig.dpi": 220,
    "text.parse_math": False,  # A label named "$x$" stays text.
}
# Okabe and Ito's colours, which stay apart for colour-blind readers; the markers do so in grey.
METHODS: dict[str, dict[str, Any]] = {
    "laa": {"label": "LaA", "color": "#0072B2", "marker": "o"},
    "loa": {"label": "LoA", "color": "#D55E00", "marker": "s"},
    "maxmin": {"label": "MaxMin", "color": "#009E73", "marker": "^"},
}


@matplotlib.rc_context(STYLE)
def plot_pareto_front(front: pd.DataFrame) -> Figure:
    """Draw the result of `pareto_front`. With more than two labels, each faces the worst of the others."""
    aucs = front.filter(regex="^auc_").rename(columns=lambda column: column.removeprefix("auc_"))
    if aucs.shape[1] < 2:
        raise ValueError("A trade-off needs at least two labels")
    shown = aucs.columns[:1] if aucs.shape[1] == 2 else aucs.columns
    n_columns = min(len(shown), 3)
    n_rows = -(-len(shown) // n_columns)
    figure = Figure((COLUMN_WIDTH, 3.3) if len(shown) == 1 else (PAGE_WIDTH, 2.1 * n_rows + 0.6))
    objective = front["objective"]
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
            axes.annotate(name, point, (0, -9), textcoords="offset points", ha=side, color="0.3", size=6)
        for method, look in METHODS.items():
            axes.plot(*points[objective == method].T, linestyle="", markersize=6, **look)
        axes.margins(0.08)
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        axes.plot([0, 1], [0, 1], color="0.6", linewidth=0.6, linestyle=":", label="Equal AUCs", zorder=1)
        other = f"AUC, {others.columns[0]}" if len(shown) == 1 else "Worst other AUC"
        axes.set(xlabel=f"AUC, {label}", ylabel=other, **limits)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3 if len(shown) == 1 else 6)
    return figure
