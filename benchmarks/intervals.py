"""How often the tables' 95% intervals cover the truth, on generated data, for each split scheme.

The truth is the mean over all the simulated data sets. Two quick learners stand in for the rankers: least squares,
which is stable, and one deep tree, which is not.
"""

from pathlib import Path

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from multirank import Split, label_aucs
from multirank.selection.summary import estimate
from multirank.validation import check_rows

DATA_SETS, ROWS = 400, 600
SCHEMES = {
    "five folds": (Split(), 1),
    "five folds, five times": (Split(trials=25), 1),
    "rotation": (Split("rotate"), 1),
    "25 random splits": (Split("random", 25), 1),
    "the same, training on a fifth": (Split("random", 25), 0.2),
    "five periods": (Split(), 1),
}


def least_squares(X: np.ndarray, y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    return X_test @ np.linalg.lstsq(X, y - y.mean())[0]


def deep_tree(X: np.ndarray, y: np.ndarray, X_test: np.ndarray) -> np.ndarray:
    return DecisionTreeRegressor(min_samples_leaf=3, random_state=0).fit(X, y).predict(X_test)


def _trials(seed: int, scheme: str, learner: object) -> tuple[np.ndarray, np.ndarray]:
    """By trial: one label's AUC, and its paired difference between two objectives. Also the rows that were used."""
    rng, (split, share) = np.random.default_rng(seed), SCHEMES[scheme]
    X = rng.normal(size=(ROWS, 4))
    Y = 1.0 * (X[:, :2] + 0.5 * X[:, 2:3] + rng.normal(size=(ROWS, 2)) > [0, 1])
    aucs, sizes = [], []
    for train, test in split.partitions(check_rows(Y, times=np.arange(ROWS) if "periods" in scheme else None)):
        used = rng.permutation(train)[: round(share * len(train))]
        laa, loa = (
            label_aucs(Y[test, 0], learner(X[used], Y[used] @ weights, X[test]))[0] for weights in ([1, 1], [1, 1.6])
        )
        aucs.append((laa, laa - loa))
        sizes.append((len(test), len(train), len(used)))
    return np.array(aucs), np.mean(sizes, axis=0)


def coverage(_: Path) -> None:
    print("\n| Split | Learner | Correction | AUC | Paired difference |\n|---|---|---|---|---|")
    for scheme in SCHEMES:
        for learner in (least_squares, deep_tree):
            found, sizes = zip(*(_trials(seed, scheme, learner) for seed in range(DATA_SETS)), strict=True)
            test, train, used = sizes[0]
            corrections = {"none": 0, "test / training rows": test / train} | (
                {"test / rows used": test / used} if used < train else {}
            )
            for name, overlap in corrections.items():
                shares = []
                for values in np.moveaxis(found, 2, 0):
                    intervals = [estimate(own, overlap) for own in values]
                    shares.append(np.mean([each.low <= values.mean() <= each.high for each in intervals]))
                print(f"| {scheme} | {learner.__name__} | {name} | {shares[0]:.0%} | {shares[1]:.0%} |", flush=True)
