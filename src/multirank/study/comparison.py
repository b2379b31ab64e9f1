"""The pipeline's experiment, run in memory on one table, for `multirank compare`."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from multirank.diagnosis import diagnose
from multirank.engine.loss import check_objective
from multirank.objectives import LossAggregation
from multirank.progress import progress_bar
from multirank.study.binarising import label_table
from multirank.study.evaluation import measure
from multirank.study.gathering import gather
from multirank.study.job import Settings
from multirank.study.page import write_page
from multirank.study.plan import (
    DEFAULT_SPLIT,
    MODEL_TITLES,
    OBJECTIVES,
    check_label_names,
    expand_settings,
)
from multirank.study.table_files import write_table
from multirank.study.tables import tabulate
from multirank.study.training import list_methods, table_encoder, train_methods
from multirank.study.typesetting import Cell, Table, to_html
from multirank.validation import check_rows


@dataclass(frozen=True)
class Request:
    """`columns` has the label `rules`, and the `group`, `weight`, `ignore` and `text` columns."""

    name: str
    columns: Settings
    model: str
    trials: int
    seed: int


class Comparison:
    """Bad input fails on construction, and the diagnosis is ready before any training."""

    def __init__(self, table: pd.DataFrame, request: Request) -> None:
        self._request, self._labels = request, {rule: rule for rule in request.columns["rules"]}
        self._data = f"{request.name}, {len(table):,} rows"
        check_label_names(list(self._labels))
        self._encode = table_encoder(table, request.model, request.columns)
        split = DEFAULT_SPLIT | {"trials": request.trials}
        self._labelled = label_table(table, request.columns | {"split": split, "seed": request.seed})
        Y, groups, weights, _ = self._labelled.select(self._labels, table.index.to_numpy())
        check_objective(LossAggregation(), check_rows(Y, groups, weights))
        found = diagnose(Y, groups=groups, sample_weight=weights)
        numbers = found.table[["prior", "alpha", "balancing_weight", "disagreement"]]
        rows = [[Cell(str(label)), *(Cell(f"{value:.3f}") for value in row)] for label, row in numbers.iterrows()]
        header = ["Label", "Prior", "Weight under LoA", "Balancing weight", "Disagreement"]
        self.diagnosis = Table(f"The labels ({self._data}).", header, "lrrrr", [rows], [found.summary])

    def train(self, with_trade_off: bool) -> None:
        request, methods = self._request, dict(OBJECTIVES)
        if with_trade_off and len(self._labels) > 1:
            methods["weighted"] = {"kind": "weighted", "points": 11 if len(self._labels) == 2 else 3}
        settings = expand_settings(self._labels, {})
        experiment = {
            "model": request.model,
            "params": {},
            "settings": settings,
            "methods": methods,
            "seed": request.seed,
        }
        bar = progress_bar(train_methods(self._encode, self._labelled, experiment), "Rankers")
        bar.total = request.trials * len(list(list_methods(methods, list(self._labels))))
        self._aucs = measure(bar, self._labelled, settings, 1).assign(data=self._data)
        named = self._aucs[self._aucs["objective"].isin([*self._labels, *OBJECTIVES])]
        caption = f"Cross-validated AUCs of {MODEL_TITLES[request.model]} rankers"
        self.numbers, self.table = tabulate(named, {"caption": caption, "rivals": ["laa", "loa"]})
        if self.numbers.filter(regex="^auc_").isna().all(axis=None):
            raise ValueError(f"No ranker could be trained and tested: {self.numbers['note'].iloc[-1]}")

    def advice(self) -> str:
        mins = self.numbers.set_index("objective")["min_auc"].dropna()
        if mins.empty:
            return "No trial could measure every label, so no objective can be said to have the best Min."
        return f"The best worst-label AUC, {mins.max():.3f}, comes from --objective {mins.idxmax()}."

    def write(self, folder: Path) -> None:
        write_table([folder / "table.csv", folder / "table.tex"], self.numbers, self.table)
        figure = None
        if len(self._labels) > 1:
            from multirank.study.figures.experiments import draw_trade_off
            from multirank.study.figures.parts import save_figure

            figure = folder / "tradeoff.png"
            paths = [figure, figure.with_suffix(".pdf")]
            save_figure(draw_trade_off(gather(self._aucs)), "The trade-off between labels", self._data, paths)
        tables = {"diagnosis": to_html(self.diagnosis), "table": to_html(self.table)}
        write_page(
            folder / "report.html",
            "compare.jinja",
            name=self._request.name,
            advice=self.advice(),
            figure=figure,
            **tables,
        )
