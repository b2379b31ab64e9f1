"""What each figure shows, and which results it is drawn from."""

from pathlib import Path

from multirank.study.results import Results

_ORDERS = "The order that each objective's pair weights ask for. Only LoA orders (1, 0) against (0, 1): the thick edge."
# By name: the caption, and the tables that the figure is drawn from.
FIGURES = {
    "paper/helpsteer": (
        "Diff between coherence and a second label, against that label's prior: a point for each rating and threshold.",
        ["helpsteer_threshold"],
    ),
    "paper/skew": ("Diff of each objective's best scorer, against the skew of label 2.", ["synthetic"]),
    "paper/partial_orders": (_ORDERS, ["partial_orders"]),
    "partial_orders": (_ORDERS, ["partial_orders"]),
    "synthetic_skew": (
        "Labels at θ = {angle}°. Lines are the best scorers; markers and 95% bands are trained rankers.",
        ["synthetic", "synthetic_trained"],
    ),
    "label_pairs": (
        "LaA's Min minus LoA's, against the more skewed label's lead: a point for each pair.",
        ["label_pairs"],
    ),
    "suite": ("Our rankers minus a tuned blend of classifiers. Lines span the split seeds.", ["suite"]),
    "synthetic_map": ("Which objective's best scorer has the better Min, and what MaxMin adds.", ["synthetic"]),
    "synthetic_size": (
        "With more rows, trained rankers approach the best scorers (thin lines).",
        ["synthetic_size", "synthetic"],
    ),
    "synthetic_labels": ("Diff and Min of trained rankers, against the number of labels.", ["synthetic_labels"]),
    "dictatorship": (
        "The share of (1, 0)-against-(0, 1) pairs that trained rankers decide for label 1.",
        ["dictatorship"],
    ),
}


def figure_name(path: Path) -> str:
    return f"paper/{path.stem}" if path.parent.name == "paper" else path.stem


def figure_kind(name: str) -> tuple[str, int | None]:
    """`synthetic_skew_90` is the kind `synthetic_skew` at 90 degrees."""
    kind, _, angle = name.rpartition("_")
    return (kind, int(angle)) if kind == "synthetic_skew" else (name, None)


def figure_data(name: str, results: Results) -> str:
    """Which rows the figure rests on."""
    source = name if name in results.plans else FIGURES[figure_kind(name)[0]][1][0]
    return "; ".join(results.trials[source]["data"].unique())


def figure_caption(name: str, results: Results) -> str:
    if plan := results.plans.get(name):
        shown = "each label's test AUC, Diff and Min, with 95% bands" if plan.kind == "sweep" else "test AUCs"
        caption = f"{plan.caption}: {shown}."
    else:
        kind, angle = figure_kind(name)
        caption = FIGURES[kind][0].format(angle=angle)
    return caption if name.endswith("partial_orders") else f"{caption} Data: {figure_data(name, results)}."
