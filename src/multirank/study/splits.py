"""Which rows train and which test in each trial. All objectives share a trial's split."""

import numpy as np

from multirank.study.job import Settings

TRAIN, TEST, UNUSED = 0, 1, 2
FOLDS = 5


def assign_roles(split: Settings, units: np.ndarray, seed: int) -> np.ndarray:
    """Roles, trials by rows. Rows with the same number in `units` stay together.

    - `random`: an independent split in each trial.
    - `folds`: five-fold cross-validation, shuffled anew after every five trials.
    - `rotate`: the units are five parts, which take turns: three train, one is unused, one tests.
    """
    n_units = units.max() + 1
    if n_units < FOLDS:
        raise ValueError(f"A split needs at least {FOLDS} rows or groups, but there are {n_units}")
    roles = np.full((split["trials"], n_units), TRAIN, np.int8)
    for trial, role in enumerate(roles):
        if split["scheme"] == "rotate":
            role[(trial + 3) % FOLDS], role[(trial + 4) % FOLDS] = UNUSED, TEST
        elif split["scheme"] == "folds":
            role[np.random.default_rng([seed, trial // FOLDS]).permutation(n_units)[trial % FOLDS :: FOLDS]] = TEST
        else:
            role[np.random.default_rng([seed, trial]).permutation(n_units)[: round(split["test_share"] * n_units)]] = (
                TEST
            )
    return roles[:, units]


def thin(train: np.ndarray, first_label: np.ndarray, setting: Settings, seed: list[int]) -> np.ndarray:
    """Subsample training rows: to a count or share, then to the first label's prior, keeping as many as possible."""
    size, prior = setting["train_rows"], setting["train_prior"]
    if size in (None, "all") and prior is None:
        return train
    kept = np.random.default_rng([*seed, 1]).permutation(train)
    if size not in (None, "all"):
        kept = kept[: round(size * len(train)) if size < 1 else size]
    if prior is not None:
        positives, negatives = kept[first_label[kept] == 1], kept[first_label[kept] == 0]
        total = min(len(positives) / prior, len(negatives) / (1 - prior))
        kept = np.concatenate([positives[: round(total * prior)], negatives[: round(total * (1 - prior))]])
    return np.sort(kept)
