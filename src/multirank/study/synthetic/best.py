"""Step: the population AUCs of the best scorers over the whole grid."""

from itertools import product

import numpy as np
import pandas as pd

from multirank.atomic import atomic_path
from multirank.study.job import Job
from multirank.study.synthetic.world import FINE, REMARK, best_aucs, two_labels


def run(job: Job) -> None:
    records = [
        (angle, tau, prior, objective, *aucs, np.ptp(aucs), min(aucs), REMARK)
        for angle, tau, prior in product(*(job.settings[key] for key in ("angles", "taus", "priors")))
        for objective, aucs in best_aucs(two_labels(angle, tau, prior, FINE)).items()
    ]
    columns = ["angle", "tau", "prior", "objective", "auc_1", "auc_2", "diff_auc", "min_auc", "data"]
    with atomic_path(job.outputs[0]) as scratch:
        pd.DataFrame(records, columns=columns).to_parquet(scratch)
