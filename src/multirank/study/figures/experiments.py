"""Step: an experiment's sweep, or its trade-off."""

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from multirank.plotting import COLUMN_WIDTH, PAGE_WIDTH, STYLE, plot_pareto_front
from multirank.study.figures.parts import add_legend, draw_methods, metric_title, save_figure, use_log_axis
from multirank.study.job import Job, Settings


def draw_trade_off(numbers: pd.DataFrame) -> Figure:
    return plot_pareto_front(
        numbers.assign(objective=numbers["objective"].str.replace(r"^weighted [\d.:]+$", "weighted", regex=True))
    )


@matplotlib.rc_context(STYLE)
def draw_sweep(numbers: pd.DataFrame, settings: list[Settings]) -> Figure:
    """Panels for each label's AUC, Diff and Min; a row of them for each set of labels."""
    by_labels: dict[tuple[str, ...], list[str]] = {}
    for setting in settings:
        by_labels.setdefault(tuple(setting["labels"]), []).append(setting["name"])
    n_panels = len(settings[0]["labels"]) + 2
    compact = len(by_labels) == 1 and n_panels == 4
    n_columns = 2 if compact else 4
    n_rows = -(-len(by_labels) * n_panels // n_columns)
    figure = Figure((COLUMN_WIDTH if compact else PAGE_WIDTH, 1.45 * n_rows + 0.6))
    varied = next((key for key in ("train_prior", "train_rows") if settings[0][key] != settings[-1][key]), None)
    for labels, names in by_labels.items():
        own = numbers[numbers["setting"].isin(names)]
        if varied == "train_prior":
            x, x_title = own["setting"].astype(float), f"Training prior, {labels[0]}"
        elif varied == "train_rows":
            x, x_title = own["train_rows"], "Training rows"
        else:
            x, x_title = own[f"prior_{labels[-1]}"], f"Prior, {labels[-1]}"
        for metric in [*(f"auc_{label}" for label in labels), "diff_auc", "min_auc"]:
            axes = figure.add_subplot(n_rows, n_columns, len(figure.axes) + 1)
            draw_methods(axes, own.assign(x=x), "x", metric)
            axes.set(xlabel=x_title, ylabel=metric_title(metric))
            if varied == "train_rows":
                use_log_axis(axes)
    add_legend(figure)
    return figure


def run(job: Job) -> None:
    numbers, settings = pd.read_parquet(job.inputs[0]), job.settings
    figure = draw_trade_off(numbers) if settings["kind"] == "pareto" else draw_sweep(numbers, settings["settings"])
    save_figure(figure, settings["title"], numbers["data"].iloc[0], job.outputs)
