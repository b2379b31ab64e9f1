"""Means and intervals over trials."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    se: float
    low: float
    high: float
    trials: int


def estimate(values: pd.Series, overlap: float) -> Estimate:
    """The mean of the defined values, with Nadeau and Bengio's corrected t interval.

    `overlap` is test rows over training rows, or 0 for independent trials. For a paired comparison, pass each
    trial's difference.
    """
    defined = values.to_numpy()[~np.isnan(values.to_numpy())]
    n = len(defined)
    mean = defined.mean() if n else np.nan
    se = np.sqrt(defined.var(ddof=1) * (1 / n + overlap)) if n > 1 else np.nan
    reach = se * stdtrit(n - 1, (1 + CONFIDENCE) / 2)
    return Estimate(mean, se, mean - reach, mean + reach, n)


def metrics_by_trial(aucs: pd.DataFrame) -> pd.DataFrame:
    """One setting's `auc_<label>`, `diff_auc` and `min_auc`, by objective and trial.

    Diff and Min are undefined in a trial where any label is.
    """
    wide = aucs.pivot(index=["objective", "trial"], columns="label", values="auc")[aucs["label"].unique()]
    values = wide.to_numpy()
    return wide.add_prefix("auc_").assign(diff_auc=np.ptp(values, axis=1), min_auc=values.min(axis=1))
