"""Step: the figures of the studies on generated data."""

from itertools import cycle

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from multirank.plotting import COLUMN_WIDTH, METHODS, PAGE_WIDTH, STYLE
from multirank.study.figures.parts import add_legend, draw_methods, metric_title, save_figure, use_log_axis
from multirank.study.job import Job

METRICS = ["auc_1", "auc_2", "diff_auc", "min_auc"]


def draw_skew(best: pd.DataFrame, trained: pd.DataFrame) -> Figure:
    taus = best["tau"].unique()
    figure = Figure((PAGE_WIDTH, 1.35 * len(taus) + 0.7))
    for tau, row in zip(taus, figure.subplots(len(taus), 4, sharex=True, squeeze=False), strict=True):
        for metric, axes in zip(METRICS, row, strict=True):
            draw_methods(axes, best[best["tau"] == tau], "prior", metric, marker="")
            draw_methods(axes, trained[trained["tau"] == tau], "prior", metric, linestyle="", label=None)
            axes.set_ylabel(metric_title(metric).replace(", ", ", label "))
            axes.set(title=f"τ = {tau}", xlabel="Prior of label 2" if tau == taus[-1] else None)
    add_legend(figure)
    return figure


def draw_map(best: pd.DataFrame) -> Figure:
    mins = best.pivot(index=["angle", "tau", "prior"], columns="objective", values="min_auc")
    colour = {method: look["color"] for method, look in METHODS.items()}
    lead, gain = mins["laa"] - mins["loa"], mins["maxmin"] - mins[["laa", "loa"]].max(axis=1)
    rows = [
        ("Min of LaA − Min of LoA", lead, [colour["loa"], "white", colour["laa"]], -lead.abs().max()),
        ("MaxMin's gain over the better", gain, ["white", colour["maxmin"]], 0),
    ]
    angles = best["angle"].unique()
    figure = Figure((PAGE_WIDTH, 4.0))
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
                    size=5.5,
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


def draw_size(trained: pd.DataFrame, best: pd.DataFrame) -> Figure:
    points = trained.groupby(["angle", "tau", "prior"], sort=False)
    figure = Figure((PAGE_WIDTH, 3.6))
    limits = best.set_index(["angle", "tau", "prior", "objective"])
    for (point, own), column in zip(points, figure.subplots(2, len(points), sharex=True, squeeze=False).T, strict=True):
        for label, axes in enumerate(column, 1):
            draw_methods(axes, own, "train_rows", f"auc_{label}")
            for method, look in METHODS.items():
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


def draw_labels(trained: pd.DataFrame) -> Figure:
    figure = Figure((COLUMN_WIDTH, 2.2))
    for metric, axes in zip(METRICS[2:], figure.subplots(1, 2), strict=True):
        draw_methods(axes, trained, "labels", metric)
        axes.set(xlabel="Number of labels", ylabel=metric_title(metric), xticks=trained["labels"].unique())
    add_legend(figure)
    return figure


def draw_dictatorship(shares: pd.DataFrame) -> Figure:
    figure = Figure((COLUMN_WIDTH, 3.2))
    axes = figure.add_subplot()
    for (tau, own), style in zip(shares.groupby("tau", sort=False), cycle(["-", "--", ":"]), strict=False):
        sharpness = "certain" if tau == np.inf else f"τ = {tau:g}"
        loa, laa = (own[own["objective"] == method] for method in ("loa", "laa"))
        draw_methods(axes, loa, "alpha_ratio", "share", linestyle=style, label=f"LoA, {sharpness}")
        axes.axhline(laa["share"].item(), color=METHODS["laa"]["color"], linestyle=style, label=f"LaA, {sharpness}")
    axes.set(xlabel="α₁ / α₂ under LoA", ylabel="Share of disputed pairs won by label 1")
    use_log_axis(axes, base=2)
    add_legend(figure, 3)
    return figure


def draw_partial_orders(edges: pd.DataFrame) -> Figure:
    figure = Figure((PAGE_WIDTH, 2.4))
    patterns = sorted({*edges["upper"], *edges["lower"]}, reverse=True)
    cases = edges.groupby("case", sort=False)
    for (case, own), axes in zip(cases, figure.subplots(1, len(cases)), strict=True):
        above = set(zip(own["upper"], own["lower"], strict=True))
        depths = pd.Series({lower: sum((upper, lower) in above for upper in patterns) for lower in patterns})
        tiers = depths.rank(method="dense") - 1
        across = tiers.groupby(tiers).cumcount() - (tiers.groupby(tiers).transform("size") - 1) / 2
        places = {pattern: (across[pattern], -tiers[pattern] / tiers.max()) for pattern in patterns}
        colour = METHODS[str(case)[:3].lower()]["color"]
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


@matplotlib.rc_context(STYLE)
def run(job: Job) -> None:
    tables = [pd.read_parquet(path) for path in job.inputs]
    if angle := job.settings.get("angle"):
        tables = [table[table["angle"] == int(angle)] for table in tables]
    figure = globals()[f"draw_{job.settings['draw']}"](*tables)
    save_figure(figure, job.settings["title"], tables[0]["data"].iloc[0], job.outputs)
