"""The paper's own three figures, each one column wide."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from multirank.reporting.style import Style, add_legend, draw_objectives, looks
from multirank.selection.summary import summarise

RIVALS = ["laa", "loa"]
DISPUTED = {"(1, 0)", "(0, 1)"}


def draw_helpsteer(trials: pd.DataFrame, style: Style) -> Figure:
    figure = Figure((style.width, 0.68 * style.width))
    axes = figure.add_subplot()
    numbers = summarise(trials, ["setting", "x"]).dropna(subset="diff_auc")
    diffs = numbers.pivot(index=["setting", "x"], columns="objective", values="diff_auc").reindex(columns=RIVALS)
    axes.vlines(diffs.index.get_level_values("x"), diffs["laa"], diffs["loa"], color="0.7", linewidth=0.8)
    for name in RIVALS:
        look: dict[str, Any] = looks()[name] | {
            "linestyle": "",
            "markersize": 6 if name == "loa" else 3.5,
            "markerfacecolor": "none" if name == "loa" else None,
        }
        axes.plot(diffs.index.get_level_values("x"), diffs[name], **look)
    axes.set(xlabel="Prior of the second label (0.5 is no skew)", ylabel="Diff", xlim=(-0.02, 1.02), ylim=(0, None))
    add_legend(figure)
    return figure


def draw_skew(best: pd.DataFrame, style: Style) -> Figure:
    """At the middle angle, for the noisiest, the middle and the sharpest labels."""
    angles, taus = sorted(set(best["angle"])), sorted(set(best["tau"]))
    angle, shown = angles[len(angles) // 2], sorted({taus[0], taus[len(taus) // 2], taus[-1]}, reverse=True)
    figure = Figure((style.width, 0.62 * style.width))
    row = figure.subplots(1, len(shown), sharex=True, sharey=True, squeeze=False)[0]
    for tau, axes in zip(shown, row, strict=True):
        own = best[(best["angle"] == angle) & (best["tau"] == tau) & best["objective"].isin(RIVALS)]
        draw_objectives(axes, own, "prior", "diff_auc")
        axes.set(title="Certain labels" if tau == float("inf") else f"τ = {tau:g}", xticks=[0.5, 0.7, 0.9])
    row[0].set_ylabel("Diff")
    row[len(row) // 2].set_xlabel(f"Prior of label 2 (θ = {angle}°)")
    add_legend(figure)
    return figure


def draw_partial_orders(edges: pd.DataFrame, style: Style) -> Figure:
    figure = Figure((style.width, 0.9 * style.width))
    patterns = sorted({*edges["upper"], *edges["lower"]}, reverse=True)
    for (case, own), axes in zip(edges.groupby("case", sort=False), figure.subplots(2, 2).flat, strict=True):
        _draw_order(axes, patterns, set(zip(own["upper"], own["lower"], strict=True)))
        axes.set(title=case, xlim=(-1.6, 1.6), ylim=(-1.12, 0.12))
        axes.set_axis_off()
    return figure


def _draw_order(axes: Axes, patterns: list[str], above: set[tuple[str, str]]) -> None:
    """A Hasse diagram: an edge that follows from two others is left out."""
    depths = pd.Series({lower: sum((upper, lower) in above for upper in patterns) for lower in patterns})
    tiers = depths.rank(method="dense") - 1
    across = tiers.groupby(tiers).cumcount() - (tiers.groupby(tiers).transform("size") - 1) / 2
    places = {pattern: (1.05 * across[pattern], -tiers[pattern] / tiers.max()) for pattern in patterns}
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": "0.4", "linewidth": 0.6}
    nodes = {name: axes.text(*place, name, ha="center", va="center", bbox=box) for name, place in places.items()}
    for upper, lower in sorted(above):
        if any({(upper, between), (between, lower)} <= above for between in patterns):
            continue
        ends = {"patchA": nodes[upper].get_bbox_patch(), "patchB": nodes[lower].get_bbox_patch()}
        arrow: dict[str, Any] = {"arrowstyle": "-|>", "color": "0.4", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 0}
        if {upper, lower} == DISPUTED:
            arrow |= {"color": looks()["loa"]["color"], "linewidth": 2.2}
            axes.text(0.2, -0.5, "dictatorial", va="center", weight="bold")
        axes.annotate("", places[lower], places[upper], arrowprops=arrow | ends)
