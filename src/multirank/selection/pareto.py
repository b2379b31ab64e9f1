"""The trade-off between labels that one ranker can reach."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from multirank.measures.auc import measure_and_warn
from multirank.objectives import tilted_objectives
from multirank.progress import progress_bar
from multirank.rankers.leaks import guard_against_leaks
from multirank.selection.comparison import default_objectives
from multirank.selection.trial import Trial, final_ranker, preparation_of, splittable, take_rows
from multirank.splits import hold_out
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
    *,
    times: ArrayLike | None = None,
    shuffle: bool = False,
) -> pd.DataFrame:
    """Fit copies of `ranker` over a range of label weights, and measure them on held-out rows.

    Parameters
    ----------
    ranker : an unfitted ranker, or a Pipeline that ends in one.
    X, Y, groups, sample_weight, clusters, times, shuffle : as in `compare_objectives`, with the same check for leaks.
    n_points : the number of weightings of LoA; that many for each label, if there are more than two.
    validation_fraction, random_state : the share of the rows that is held out, and the seed of that choice.

    Returns
    -------
    A row for each label alone, for `laa`, `loa` and `maxmin`, and for each weighting (`weighted`). The columns are
    `objective`, `auc_<label>`, `diff_auc`, `min_auc`, `weight_<label>`, `on_front` (no other row is as good on every
    label and better on one) and `ranker`, which is fitted on the rows that were not held out.

    Examples
    --------
    >>> from multirank import LinearRanker
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> front = pareto_front(LinearRanker(), X, X > 0)
    >>> bool(front["min_auc"].max() > 0.7)
    True
    """
    rows = check_rows(Y, groups, sample_weight, clusters, times, X=X)
    verbose = getattr(final_ranker(ranker), "verbose", False)
    X = splittable(ranker, X, rows)
    rows = guard_against_leaks(preparation_of(ranker), X, replace(rows, shuffle=shuffle))
    train, held = hold_out(rows, validation_fraction, random_state)
    if not len(held):
        raise ValueError("No rows can be held out: there are too few rows, groups or clusters")
    trial = Trial(ranker, take_rows(X, train), rows.take(train), take_rows(X, held), rows.take(held))
    points = list(default_objectives(rows.names).items())
    # Between the single labels and the rest, so that each linear fit starts near its solution.
    points[len(rows.names) : len(rows.names)] = [
        ("weighted", each) for each in tilted_objectives(len(rows.names), n_points)
    ]
    rankers = [trial.fitter(objective) for _, objective in progress_bar(points, "Rankers", verbose)]
    aucs = np.array([measure_and_warn(trial.test_rows, scores) for scores in trial.test_scores(rankers)])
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
            "ranker": pd.Series([trial.as_estimator(fitted) for fitted in rankers], dtype=object),
        }
    )
