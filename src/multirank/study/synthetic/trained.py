"""Rankers trained on samples of the generator, and measured on its population."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from multirank.objectives import standard_objectives
from multirank.rankers.boosted import BoostedRanker
from multirank.study.synthetic.world import COARSE, World, two_labels


def over_grid(
    ranker: BoostedRanker, angles: Sequence[int], taus: Sequence[float], priors: Sequence[float], **sizes: Any
) -> pd.DataFrame:
    return at_points(ranker, product(angles, taus, priors), **sizes)


def at_points(ranker: BoostedRanker, points: Iterable[Sequence[Any]], **sizes: Any) -> pd.DataFrame:
    keys = (dict(zip(("angle", "tau", "prior"), point, strict=True)) for point in points)
    return pd.concat([_train(ranker, key, two_labels(**key, lattice=COARSE), **sizes) for key in keys])


def by_label_count(
    ranker: BoostedRanker,
    label_counts: Sequence[int],
    angle_range: Sequence[float],
    prior_range: Sequence[float],
    tau: float,
    **sizes: Any,
) -> pd.DataFrame:
    first, last = zip(angle_range, prior_range, strict=True)
    spread = {count: np.linspace(first, last, count).T for count in label_counts}
    return pd.concat(
        _train(ranker, {"labels": count}, World(angles, priors, tau, COARSE), **sizes)
        for count, (angles, priors) in spread.items()
    )


def _train(
    ranker: BoostedRanker, key: dict[str, Any], world: World, train_rows: int | Sequence[int], trials: int
) -> pd.DataFrame:
    records = []
    for n_rows, trial in product(np.atleast_1d(train_rows), range(trials)):
        fit = ranker.fitter(*world.sample(n_rows, np.random.default_rng([ranker.random_state, trial])))
        for name, objective in standard_objectives().items():
            aucs = world.aucs(fit(objective).predict_encoded(world.points))
            model = key | {"train_rows": n_rows, "objective": name, "trial": trial}
            records += [model | {"label": str(label), "auc": auc} for label, auc in enumerate(aucs, 1)]
    return pd.DataFrame(records).assign(overlap=0.0, note="")
