"""The figures of the studies on generated data."""

from collections.abc import Mapping, Sequence
from itertools import cycle, groupby
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from multirank.reporting.style import Style, add_legend, draw_objectives, looks, metric_title, use_log_axis
from multirank.study.synthetic_tables import tabulate_synthetic

METRICS = ["auc_1", "auc_2", "diff_auc", "min_auc"]


def draw_skew(best: pd.DataFrame, trained: pd.DataFrame, style: Style) -> Figure:
    taus = best["tau"].unique()
    figure = Figure((style.page_width, 1.35 * len(taus) + 0.7))
    for tau, row in zip(taus, figure.subplots(len(taus), 4, sharex=True, squeeze=False), strict=True):
        for metric, axes in zip(METRICS, row, strict=True):
            draw_objectives(axes, best[best["tau"] == tau], "prior", metric, marker="")
            draw_objectives(axes, trained[trained["tau"] == tau], "prior", metric, linestyle="", label=None)
            axes.set_ylabel(metric_title(metric).replace(", ", ", label "))
            axes.set(title=f"τ = {tau}", xlabel="Prior of label 2" if tau == taus[-1] else None)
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
            axes.set_yticks(range(cells.shape[0]), cells.index)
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
                        linestyle="--",
                        linewidth=0.8,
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


def draw_partial_orders(edges: pd.DataFrame, style: Style) -> Figure:
    figure = Figure((style.page_width, 2.4))
    patterns = sorted({*edges["upper"], *edges["lower"]}, reverse=True)
    cases = edges.groupby("case", sort=False)
    for (case, own), axes in zip(cases, figure.subplots(1, len(cases)), strict=True):
        above = set(zip(own["upper"], own["lower"], strict=True))
        depths = pd.Series({lower: sum((upper, lower) in above for upper in patterns) for lower in patterns})
        tiers = depths.rank(method="dense") - 1
        across = tiers.groupby(tiers).cumcount() - (tiers.groupby(tiers).transform("size") - 1) / 2
        places = {pattern: (across[pattern], -tiers[pattern] / tiers.max()) for pattern in patterns}
        colour = looks()[str(case)[:3].lower()]["color"]
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour}
        nodes = {name: axes.text(*place, name, ha="center", va="center", bbox=box) for name, place in places.items()}
        for upper, lower in sorted(above):
            if not any({(upper, between), (between, lower)} <= above for between in patterns):
                ends = {"patchA": nodes[upper].get_bbox_patch(), "patchB": nodes[lower].get_bbox_patch()}
                axes.annotate(
                    "", places[lower], places[upper], arrowprops={"arrowstyle": "->", "color": colour, **ends}
                )
        axes.set(title=case, xlim=(-1.6, 1.6), ylim=(-1.12, 0.12))
        axes.set_axis_off()
    return figure


# By name: the drawing function and the tables that it reads.
FIGURES = {
    "synthetic_skew": (draw_skew, ["synthetic", "synthetic_trained"]),
    "synthetic_map": (draw_map, ["synthetic"]),
    "synthetic_size": (draw_size, ["synthetic_size", "synthetic"]),
    "synthetic_labels": (draw_labels, ["synthetic_labels"]),
    "dictatorship": (draw_dictatorship, ["dictatorship"]),
    "partial_orders": (draw_partial_orders, ["partial_orders"]),
}


def plot_synthetic(trials: Mapping[str, Path], style: Style, outputs: Sequence[Path]) -> None:
    """Each output's name says what to draw; `synthetic_skew_90` is the skew at 90 degrees."""
    numbers = {name: tabulate_synthetic(name, pd.read_parquet(path))[0] for name, path in trials.items()}
    for name, paths in groupby(outputs, lambda path: path.stem):
        kind, angle = (name, None) if name in FIGURES else name.rsplit("_", 1)
        draw, sources = FIGURES[kind]
        tables = [numbers[each] if angle is None else numbers[each].query(f"angle == {angle}") for each in sources]
        with style.applied():
            style.save(draw(*tables, style), name, list(paths))
