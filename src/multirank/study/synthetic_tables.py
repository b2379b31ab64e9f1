"""The tables of the studies on generated data."""

import pandas as pd

from multirank.objectives import objective_titles
from multirank.reporting.tables import lay_out
from multirank.reporting.typesetting import Cell, Table
from multirank.selection.summary import summarise

GRID = {"angle": "θ", "tau": "τ", "prior": "π₂"}
AUC_TABLES = {
    "synthetic": ("Population AUCs of each objective's best scorer", GRID),
    "synthetic_trained": ("Population AUCs of trained LightGBM rankers", GRID),
    "synthetic_size": ("Trained LightGBM rankers by training size", GRID | {"train_rows": "Rows"}),
    "synthetic_labels": ("Trained LightGBM rankers by number of labels", {"labels": "Labels"}),
}
LISTS = {
    "dictatorship": (
        "The share of (1, 0)-against-(0, 1) pairs decided for label 1, with a 95% interval",
        {
            "tau": "τ",
            "objective": "Objective",
            "alpha_ratio": "α₁/α₂",
            "share": "Share",
            "ci_low_share": "From",
            "ci_high_share": "To",
        },
    ),
    "propositions": (
        "The paper's propositions, checked over all 720 orders of six points",
        {name: name.capitalize() for name in ("proposition", "statement", "problems", "confirmed", "verdict")},
    ),
    "partial_orders": (
        "Which label pattern each objective's pair weights put above which",
        {"case": "Objective", "upper": "Above", "lower": "Below", "net_weight": "Net weight"},
    ),
}


def _list(numbers: pd.DataFrame, caption: str, headings: dict[str, str]) -> Table:
    titles = objective_titles()

    def spell(value: object) -> Cell:
        if isinstance(value, float):
            return Cell("" if pd.isna(value) else f"{round(value, 3):g}".replace("inf", "∞"))
        return Cell(titles.get(str(value), str(value)))

    rows = [list(map(spell, row)) for row in numbers[list(headings)].itertuples(index=False)]
    align = "".join("r" if numbers[column].dtype.kind in "if" else "l" for column in headings)
    return Table(f"{caption} ({numbers['data'].iloc[0]}).", list(headings.values()), align, [rows])


def tabulate_synthetic(name: str, found: pd.DataFrame) -> tuple[pd.DataFrame, Table]:
    if name in LISTS:
        return found, _list(found, *LISTS[name])
    caption, keys = AUC_TABLES[name]
    numbers = summarise(found, list(keys)).assign(data=found["data"].iloc[0]) if "trial" in found else found
    return numbers, lay_out(numbers, caption, keys, per_label="labels" not in keys)
