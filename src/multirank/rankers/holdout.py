"""Set rows aside for early stopping, for steering `MaxMin`, and for measuring a trade-off."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from multirank.metrics import AucMeter
from multirank.validation import LabelledRows


def hold_out(rows: LabelledRows, fraction: float, random_state: Any) -> tuple[np.ndarray, np.ndarray]:
    """Training and held-out rows: whole groups or clusters if there are any, stratified by the rarest labels first.

    Every label that has a pair keeps one among the training rows.
    """
    check_scalar(fraction, "validation_fraction", Real, min_val=0, max_val=1, include_boundaries="neither")
    units = rows.units()
    if rows.has_groups():
        needed = AucMeter(rows).pairs_by_group()
    else:
        needed = np.vstack([rows.labels == 1, rows.labels == 0]) & (rows.row_weights() > 0)
        if units is not None:
            needed = np.array([np.bincount(units, own) > 0 for own in needed])
    shuffled = check_random_state(random_state).permutation(needed.shape[1])
    order = shuffled[np.lexsort(needed[np.argsort(-needed.sum(axis=1), kind="stable")][:, shuffled])]
    held = np.empty(len(order), bool)
    held[order] = np.diff(np.floor(np.arange(len(order) + 1) * fraction + 0.5)) > 0
    for holders in needed:
        if not (holders & ~held).any():
            held[holders.argmax()] = False
    if units is not None:
        held = held[units]
    return np.flatnonzero(~held), np.flatnonzero(held)
