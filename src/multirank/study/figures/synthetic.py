"""The figures of the studies on generated data."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from multirank.reporting.style import Style, add_legend, draw_objectives, looks, metric_title, use_log_axis

METRICS = ["auc_1", "auc_2", "diff_auc", "min_auc"]


def draw_skew(best: pd.DataFrame, trained: pd.DataFrame, style: Style) -> Figure:
    taus = best["tau"].unique()
    figure = Figure((style.page_width, 1.35 * len(taus) + 0.7))
    for tau, row in zip(taus, figure.subplots(len(taus), 4, sharex=True, squeeze=False), strict=True):
        for metric, axes in zip(METRICS, row, strict=True):
            draw_objectives(axes, best[best["tau"] == tau], "prior", metric, marker="")
            draw_objectives(axes, trained[trained["tau"] == tau], "prior", metric, linestyle="", label=None)
            axes.set_ylabel(metric_title(metric).replace(", ", ", label "))
            axes.set(title=f"τ = {tau:g}".replace("inf", "∞"), xlabel="Prior of label 2" if tau == taus[-1] else None)
    add_legend(figure)
    return figure


def draw_map(best: pd.DataFrame, style: Style) -> Figure:
    mins = best.pivot(index=["angle", "tau", "prior"], columns="objective", values="min_auc")
    colour = {method: look["color"] for method, look in looks().items()}
    lead, gain = mins["laa"] - mins["loa"], mins["maxmin"] - mins[["laa", "loa"]].max(axis=1)
    rows = [
        ("Min of LaA − Min of LoA", lead, [colour["loa"], "white", colour["laa"]], -lead.abs().max()),
        ("MaxMin's gain over the better", gain, ["white", colour["maxmin"]], 0),
    ]
    angles = best["angle"].unique()
    figure = Figure((style.page_width, 4.0))
    for (title, values, colours, low), row in zip(rows, figure.subplots(2, len(angles), squeeze=False), strict=True):
        shades, high = LinearSegmentedColormap.from_list("", colours), values.abs().max()
        for angle, axes in zip(angles, row, strict=True):
            cells = values.loc[angle].unstack()
            image = axes.imshow(cells, cmap=shades, vmin=low, vmax=high, origin="lower", aspect="auto")
            for (y, x), value in np.ndenumerate(cells):
                ink = "white" if abs(value) > 0.75 * high else "black"
                axes.text(
                    x,
                    y,
                    f"{round(value, 2) + 0:.2f}".replace("-", "−"),
                    ha="center",
                    va="center",
                    size="small",
                    color=ink,
                )
            axes.set_xticks(range(cells.shape[1]), cells.columns)
            axes.set_yticks(range(cells.shape[0]), [f"{tau:g}".replace("inf", "∞") for tau in cells.index])
            axes.set(
                title=f"θ = {angle}°",
                xlabel="Prior of label 2",
                ylabel="Sharpness τ" if angle == angles[0] else None,
            )
            axes.grid(False)
        figure.colorbar(image, ax=row, label=title, pad=0.02)
    return figure


def draw_size(trained: pd.DataFrame, best: pd.DataFrame, style: Style) -> Figure:
    points = trained.groupby(["angle", "tau", "prior"], sort=False)
    figure = Figure((style.page_width, 3.6))
    limits = best.set_index(["angle", "tau", "prior", "objective"])
    for (point, own), column in zip(points, figure.subplots(2, len(points), sharex=True, squeeze=False).T, strict=True):
        for label, axes in enumerate(column, 1):
            draw_objectives(axes, own, "train_rows", f"auc_{label}")
            for method, look in looks().items():
                if (*point, method) in limits.index:
                    axes.axhline(
                        limits.loc[(*point, method), f"auc_{label}"],
                        color=look["color"],
                        linestyle=look["linestyle"],
                        linewidth=0.6,
                    )
            axes.set_ylabel(f"AUC, label {label}")
            use_log_axis(axes)
        column[0].set_title("θ = {}°, τ = {}, π₂ = {}".format(*point))
        column[1].set_xlabel("Training rows")
    add_legend(figure)
    return figure


def draw_labels(trained: pd.DataFrame, style: Style) -> Figure:
    figure = Figure((style.width, 2.2))
    for metric, axes in zip(METRICS[2:], figure.subplots(1, 2), strict=True):
        draw_objectives(axes, trained, "labels", metric)
        axes.set(xlabel="Number of labels", ylabel=metric_title(metric), xticks=trained["labels"].unique())
    add_legend(figure)
    return figure


def draw_dictatorship(shares: pd.DataFrame, style: Style) -> Figure:
    figure = Figure((style.width, 3.2))
    axes = figure.add_subplot()
    for (tau, own), line in zip(shares.groupby("tau", sort=False), cycle(["-", "--", ":"]), strict=False):
        sharpness = "certain" if tau == np.inf else f"τ = {tau:g}"
        loa, laa = (own[own["objective"] == method] for method in ("loa", "laa"))
        draw_objectives(axes, loa, "alpha_ratio", "share", linestyle=line, label=f"LoA, {sharpness}")
        axes.axhline(laa["share"].item(), color=looks()["laa"]["color"], linestyle=line, label=f"LaA, {sharpness}")
    axes.set(xlabel="α₁ / α₂ under LoA", ylabel="Share of disputed pairs won by label 1")
    use_log_axis(axes, base=2)
    add_legend(figure, 3)
    return figure
