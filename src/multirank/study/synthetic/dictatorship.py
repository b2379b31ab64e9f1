"""How often a trained ranker puts a (1, 0) row above a (0, 1) row, as α₁/α₂ crosses 1."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from multirank.measures.auc import label_aucs
from multirank.measures.diagnosis import diagnose_rows
from multirank.objectives import LabelAggregation, LossAggregation
from multirank.rankers.boosted import BoostedRanker
from multirank.selection.summary import estimate
from multirank.study.synthetic.world import COARSE, two_labels


def disputes_won(
    ranker: BoostedRanker,
    angle: float,
    prior: float,
    taus: Sequence[float | str],
    ratios: Sequence[float],
    train_rows: int,
    trials: int,
) -> pd.DataFrame:
    shares = []
    for tau, trial in product(map(float, taus), range(trials)):
        world = two_labels(angle, tau, prior, COARSE)
        rng = np.random.default_rng([ranker.random_state, trial])
        (X, Y), (X_test, Y_test) = (world.sample(train_rows, rng) for _ in range(2))
        disputed = Y_test[:, 0] != Y_test[:, 1]
        fit = ranker.fitter(X, Y)
        balancing = diagnose_rows(fit.rows).table["balancing_weight"].to_numpy()
        rivals = [("loa", ratio, LossAggregation(balancing * [ratio, 1])) for ratio in ratios]
        for name, ratio, objective in [*rivals, ("laa", np.nan, LabelAggregation())]:
            scores = fit(objective).predict(X_test[disputed])
            shares.append((tau, name, ratio, label_aucs(Y_test[disputed, 0], scores)[0]))
    keys = ["tau", "objective", "alpha_ratio"]
    records = []
    for key, own in pd.DataFrame(shares, columns=[*keys, "share"]).groupby(keys, sort=False, dropna=False):
        found = estimate(own["share"], 0)
        records.append((*key, found.mean, *np.clip([found.low, found.high], 0, 1), found.trials))
    return pd.DataFrame(records, columns=[*keys, "share", "ci_low_share", "ci_high_share", "trials"])
