"""Step: boosted rankers trained on samples of the generator, and measured on its population."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path
from multirank.objectives import OBJECTIVES
from multirank.rankers.boosted import BoostedRanker
from multirank.study.job import Job, Settings
from multirank.study.synthetic.world import COARSE, REMARK, World, two_labels


def _worlds(study: Settings) -> Iterator[tuple[Settings, World]]:
    if "label_counts" in study:
        for count in study["label_counts"]:
            first, last = zip(study["angle_range"], study["prior_range"], strict=True)
            angles, priors = np.linspace(first, last, count).T
            yield {"labels": count}, World(angles, priors, study["tau"], COARSE)
    else:
        for angle, tau, prior in study.get("points") or product(study["angles"], study["taus"], study["priors"]):
            yield {"angle": angle, "tau": tau, "prior": prior}, two_labels(angle, tau, prior, COARSE)


def run(job: Job) -> None:
    study, records = job.settings, []
    for keys, world in _worlds(study):
        for n_rows, trial in product(np.atleast_1d(study["train_rows"]), range(study["trials"])):
            X, Y = world.sample(n_rows, np.random.default_rng([study["seed"], trial]))
            fit = BoostedRanker(n_jobs=job.threads, random_state=study["seed"], **study["params"]).fitter(X, Y)
            for objective in ("laa", "loa", "maxmin"):
                aucs = world.aucs(fit(OBJECTIVES[objective]()).predict(world.points))
                model = keys | {"train_rows": n_rows, "objective": objective, "trial": trial}
                records += [model | {"label": str(label), "auc": auc} for label, auc in enumerate(aucs, 1)]
    with atomic_path(job.outputs[0]) as scratch:
        pd.DataFrame(records).assign(overlap=0.0, note="", data=REMARK).to_parquet(scratch)
