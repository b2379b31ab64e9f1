"""Say in advance which label each objective will neglect."""

from typing import Any

from numpy.typing import ArrayLike

from multirank.measures.diagnosis import Diagnosis, diagnose_rows
from multirank.objectives import LabelAggregation, LabelWeights, LossAggregation
from multirank.validation import check_rows


def diagnose(
    Y: ArrayLike,
    weights: LabelWeights = None,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    X: Any = None,
    aucs: Any = None,
    **splitting: Any,
) -> Diagnosis:
    """Show the weight that `LossAggregation(weights)` really gives each label, and what follows from it.

    Parameters
    ----------
    Y : (rows, labels) of 0, 1, or NaN for not rated.
    weights : the labels' weights, in column order or in a dict by name.
    groups, sample_weight : (rows,) each.
    X : (rows, features). A quick model is then cross-validated, to find which label lags.
    aucs : instead of X, each label's held-out AUC under one model, in column order or by name.
    splitting : `clusters`, `times` or `shuffle` for that cross-validation, as in `compare_objectives`.

    Returns
    -------
    `.summary` in words; `.dictator`, the label that wins its disputes under LoA; with X or `aucs`, `.favoured`, which
    is "laa" or "loa", whichever should have the better Min; and `.table`, with a row for each label:

    - `prior`: π, the share of positives among the rated rows.
    - `weight`: a, scaled to a mean of 1.
    - `alpha`: α = a / (π (1 − π)). With groups, π (1 − π) is the mean over the groups.
    - `dictates`: whether this α is the largest.
    - `balancing_weight`: the weights that make all α equal.
    - `disagreement`: the share of ratings by the other labels that differ from this label's.

    Examples
    --------
    >>> found = diagnose([[1, 1], [1, 0], [0, 0], [0, 0]], aucs=[0.8, 0.6])
    >>> found.dictator, found.favoured
    (1, 'loa')
    """
    if X is None and splitting:
        raise ValueError(f"{next(iter(splitting))} acts only with X")
    if X is not None:
        if aucs is not None:
            raise ValueError("Give either X or aucs, not both")
        from multirank.rankers.boosted import BoostedRanker  # These load scikit-learn and LightGBM.
        from multirank.selection.comparison import compare_objectives

        rivals = {"laa": LabelAggregation(), "loa": LossAggregation(weights)}
        table = compare_objectives(BoostedRanker(), X, Y, groups, sample_weight, objectives=rivals, cv=3, **splitting)
        aucs = table.filter(regex="^auc_").mean().to_numpy()
    return diagnose_rows(check_rows(Y, groups, sample_weight), weights, aucs)
