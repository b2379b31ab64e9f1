"""Draw whichever figures some file names ask for."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure

from multirank.reporting.style import Style
from multirank.reporting.trade_off import draw_trade_off
from multirank.study.captions import FIGURES, figure_caption, figure_data, figure_kind, figure_name
from multirank.study.figures import paper, suite, synthetic
from multirank.study.figures.sweeps import draw_sweep
from multirank.study.results import Results

DRAW: dict[str, Callable[..., Figure]] = {
    "paper/skew": paper.draw_skew,
    "paper/partial_orders": paper.draw_partial_orders,
    "partial_orders": paper.draw_partial_orders,
    "synthetic_skew": synthetic.draw_skew,
    "label_pairs": suite.draw_label_pairs,
    "suite": suite.draw_suite,
    "synthetic_map": synthetic.draw_map,
    "synthetic_size": synthetic.draw_size,
    "synthetic_labels": synthetic.draw_labels,
    "dictatorship": synthetic.draw_dictatorship,
}


def write_figures(results: Results, paths: Sequence[Path], style: Style) -> None:
    for name, files in groupby(paths, figure_name):
        data = "" if name.endswith("partial_orders") else figure_data(name, results)
        with style.applied():
            style.save(_draw(name, results, style), figure_caption(name, results), list(files), data)


def _draw(name: str, results: Results, style: Style) -> Figure:
    if plan := results.plans.get(name):
        if plan.kind == "pareto":
            return draw_trade_off(results.table(name)[0], style, plan.titles)
        return draw_sweep(results.trials[name], style, plan.titles)
    if name == "paper/helpsteer":
        return paper.draw_helpsteer(results.trials["helpsteer_threshold"], style)
    kind, angle = figure_kind(name)
    tables = [results.table(source)[0] for source in FIGURES[kind][1]]
    return DRAW[kind](*(table if angle is None else table[table["angle"] == angle] for table in tables), style)
