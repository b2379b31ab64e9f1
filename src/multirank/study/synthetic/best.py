"""The population AUCs of the best scorers over the whole grid."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from multirank.study.synthetic.world import FINE, best_aucs, two_labels


def best_scorers(angles: Sequence[int], taus: Sequence[float | str], priors: Sequence[float]) -> pd.DataFrame:
    records = [
        (angle, tau, prior, objective, *aucs, np.ptp(aucs), min(aucs))
        for angle, tau, prior in product(angles, map(float, taus), priors)
        for objective, aucs in best_aucs(two_labels(angle, tau, prior, FINE)).items()
    ]
    return pd.DataFrame(
        records, columns=["angle", "tau", "prior", "objective", "auc_1", "auc_2", "diff_auc", "min_auc"]
    )
