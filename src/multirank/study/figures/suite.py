"""The suite's two figures."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from multirank.reporting.style import Style, add_legend
from multirank.study.suite_tables import CONTESTANTS, MODELS

_POINTS = [("#555555", "D"), ("#CC79A7", "s"), ("#0072B2", "o"), ("#E69F00", "^")]


def draw_label_pairs(pairs: pd.DataFrame, style: Style) -> Figure:
    models = pairs.groupby("model", sort=False)
    figure = Figure((style.page_width, 0.43 * style.page_width))
    row = figure.subplots(1, len(models), sharex=True, sharey=True, squeeze=False)[0]
    gains = pairs["min_auc_laa"] - pairs["min_auc_loa"]
    width, height = 1.08 * pairs["lead"].abs().max(), 3 * gains.abs().max()
    looks = dict(zip(pairs["dataset"].unique(), cycle(_POINTS), strict=False))
    for (model, own), axes in zip(models, row, strict=True):
        axes.fill_between(
            [-width, 0, 0, width],
            [-height, -height, height, height],
            color="0.92",
            linewidth=0,
            label="Where the rule expects a pair",
        )
        for dataset, points in own.groupby("dataset", sort=False):
            colour, marker = looks[dataset]
            size, layer = (22, 3) if len(points) < 10 else (9, 2)
            axes.scatter(
                points["lead"],
                gains[points.index],
                size,
                colour,
                marker=marker,
                label=dataset,
                linewidths=0,
                alpha=0.8,
                zorder=layer,
            )
        axes.text(0.98, 0.97, "It leads:\nLaA should win", ha="right", va="top", transform=axes.transAxes)
        axes.text(0.49, 0.01, "It lags:\nLoA should win", ha="right", va="bottom", transform=axes.transAxes)
        axes.axhline(0, color="0.5", linewidth=0.6)
        axes.set_yscale("symlog", linthresh=0.01)  # A few large gaps would flatten all the others.
        ticks = [tick for tick in (-0.3, -0.1, -0.03, -0.01, 0, 0.01, 0.03, 0.1, 0.3) if abs(tick) < height]
        axes.set_yticks(ticks, [f"{tick:g}".replace("-", "−") for tick in ticks])
        axes.grid(False)
        axes.set(
            title=f"{MODELS.get(str(model), model)} ranker, {len(own)} pairs",
            xlim=(-width, width),
            ylim=(-height, height),
        )
        axes.set_xlabel("The more skewed label's lead in AUC, on training rows")
    row[0].set_ylabel("LaA's Min − LoA's, on test rows\n(logarithmic beyond ±0.01)")
    add_legend(figure)
    return figure


def draw_suite(numbers: pd.DataFrame, style: Style) -> Figure:
    figure = Figure((style.width, 0.75 * style.width))
    metrics = {"mean_auc_minus_rival": "Mean AUC − the rival's", "min_auc_minus_rival": "Min − the rival's"}
    row = figure.subplots(1, 2, sharey=True)
    for (metric, title), axes in zip(metrics.items(), row, strict=True):
        for contestant, (colour, marker), offset in [("blend", _POINTS[2], -0.15), ("lightgbm", _POINTS[3], 0.15)]:
            own = numbers[numbers["contestant"] == contestant]
            places = np.arange(len(own)) + offset
            axes.hlines(places, own[f"lowest_{metric}"], own[f"highest_{metric}"], color=colour)
            axes.plot(own[metric], places, marker, color=colour, label=CONTESTANTS[contestant])
        axes.axvline(0, color="0.4", linewidth=0.6)
        axes.set_yticks(range(len(own)), own["task"])
        axes.locator_params("x", nbins=3)
        axes.set_xlabel(title)
    row[0].invert_yaxis()
    add_legend(figure)
    return figure
