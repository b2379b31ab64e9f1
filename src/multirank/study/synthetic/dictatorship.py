"""Step: how often a trained ranker puts a (1, 0) row above a (0, 1) row, as α₁/α₂ crosses 1."""

from itertools import product

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path
from multirank.diagnosis import diagnose
from multirank.metrics import label_aucs
from multirank.objectives import LabelAggregation, LossAggregation
from multirank.rankers.boosted import BoostedRanker
from multirank.study.job import Job
from multirank.study.synthetic.world import COARSE, REMARK, two_labels
from multirank.study.trials import estimate


def run(job: Job) -> None:
    study, shares = job.settings, []
    for tau, trial in product(map(float, study["taus"]), range(study["trials"])):
        world = two_labels(study["angle"], tau, study["prior"], COARSE)
        rng = np.random.default_rng([study["seed"], trial])
        (X, Y), (X_test, Y_test) = (world.sample(study["train_rows"], rng) for _ in range(2))
        disputed = Y_test[:, 0] != Y_test[:, 1]
        balancing = diagnose(Y).table["balancing_weight"].to_numpy()
        fit = BoostedRanker(n_jobs=job.threads, random_state=study["seed"], **study["params"]).fitter(X, Y)
        rivals = [("loa", ratio, LossAggregation(balancing * [ratio, 1])) for ratio in study["ratios"]]
        for name, ratio, objective in [*rivals, ("laa", np.nan, LabelAggregation())]:
            scores = fit(objective).predict(X_test[disputed])
            shares.append((tau, name, ratio, label_aucs(Y_test[disputed, 0], scores)[0]))
    keys = ["tau", "objective", "alpha_ratio"]
    records = []
    for key, own in pd.DataFrame(shares, columns=[*keys, "share"]).groupby(keys, sort=False, dropna=False):
        found = estimate(own["share"], 0)
        records.append((*key, found.mean, *np.clip([found.low, found.high], 0, 1), found.trials, REMARK))
    with atomic_path(job.outputs[0]) as scratch:
        columns = [*keys, "share", "ci_low_share", "ci_high_share", "trials", "data"]
        pd.DataFrame(records, columns=columns).to_parquet(scratch)
