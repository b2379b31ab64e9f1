"""An experiment's sweep."""

import pandas as pd
from matplotlib.figure import Figure

from multirank.reporting.style import Style, add_legend, draw_objectives, metric_title, use_log_axis
from multirank.selection.summary import summarise

LOG_AXIS_RATIO = 25  # A sweep that spans more than this gets a log axis, unless it is of priors.


def draw_sweep(trials: pd.DataFrame, style: Style, titles: dict[str, str]) -> Figure:
    """Panels for each label's AUC, Diff and Min; a row of them for each value of any further swept setting."""
    by_panel = trials.groupby("panel", sort=False)
    n_panels = int((by_panel["label"].nunique() + 2).sum())
    n_columns = 2 if n_panels == 4 else 4
    n_rows = -(-n_panels // n_columns)
    figure = Figure((style.width if n_columns == 2 else style.page_width, 1.45 * n_rows + 0.3))
    for panel, own in by_panel:
        numbers, x_title = summarise(own, ["x"]), own["x_title"].iloc[0]
        x = numbers["x"]
        is_wide = x.dtype.kind in "if" and x.min() > 0 and x.max() > LOG_AXIS_RATIO * x.min()
        for metric in [*numbers.filter(regex="^auc_"), "diff_auc", "min_auc"]:
            axes = figure.add_subplot(n_rows, n_columns, len(figure.axes) + 1)
            draw_objectives(axes, numbers, "x", metric, titles)
            axes.set(xlabel=x_title, ylabel=metric_title(metric), title=panel if "=" in str(panel) else "")
            if x_title == "Training rows" or (is_wide and "rior" not in x_title):
                use_log_axis(axes)
    add_legend(figure, 3 if n_columns == 2 else 6)
    return figure
