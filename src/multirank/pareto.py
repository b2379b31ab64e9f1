"""The trade-off between labels that one ranker can reach."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import _safe_indexing, check_consistent_length, indexable

from multirank.metrics import label_aucs
from multirank.objectives import LabelAggregation, LossAggregation, MaxMin, SingleLabel, tilted_objectives
from multirank.progress import progress_bar
from multirank.rankers.holdout import hold_out
from multirank.validation import check_rows


def pareto_front(
    ranker: Any,
    X: Any,
    Y: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    n_points: int = 11,
    validation_fraction: float = 0.3,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Fit copies of `ranker` over a range of label weights, and measure them on held-out rows or groups.

    There is a row for each label alone, for `laa`, `loa` and `maxmin`, and for `n_points` weightings of LoA
    (`weighted`; that many for each label, if there are more than two). The columns are `objective`,
    `auc_<label>`, `diff_auc`, `min_auc`, `weight_<label>`, `on_front` (no other row is as good on every label
    and better on one) and `ranker`, which is fitted on the rows that were not held out.
    """
    rows = check_rows(Y, groups, sample_weight, clusters)
    check_consistent_length(X, rows.labels[0])
    arrays = indexable(X, Y, groups, sample_weight, clusters)
    train: list[Any]
    held: list[Any]
    train, held = (
        [None if values is None else _safe_indexing(values, index) for values in arrays]
        for index in hold_out(rows, validation_fraction, random_state)
    )
    points = [
        *((str(name), SingleLabel(label)) for label, name in enumerate(rows.names)),
        *(("weighted", objective) for objective in tilted_objectives(len(rows.names), n_points)),
        ("laa", LabelAggregation()),
        ("loa", LossAggregation()),
        ("maxmin", MaxMin()),
    ]
    fit = ranker.fitter(*train)
    rankers = [fit(objective) for _, objective in progress_bar(points, "Rankers", ranker.verbose)]
    aucs = np.array([label_aucs(held[1], fitted.predict(held[0]), *held[2:4]) for fitted in rankers])
    weights = np.array([fitted.label_weights_ for fitted in rankers])
    gains = np.nan_to_num(aucs[:, None] - aucs)
    return pd.DataFrame(
        {
            "objective": [name for name, _ in points],
            **{f"auc_{name}": column for name, column in zip(rows.names, aucs.T, strict=True)},
            "diff_auc": np.ptp(aucs, axis=1),
            "min_auc": aucs.min(axis=1),
            **{f"weight_{name}": column for name, column in zip(rows.names, weights.T, strict=True)},
            "on_front": ~((gains >= 0).all(axis=2) & (gains > 0).any(axis=2)).any(axis=0),
            "ranker": rankers,
        }
    )
