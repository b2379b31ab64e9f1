"""One split's training and test rows, each encoded once for any number of objectives."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from multirank.rankers.base import Ranker
from multirank.tabular.cells import type_columns
from multirank.tabular.encoder import EmptyFeatureWarning
from multirank.validation import LabelledRows, as_frame


class Trial:
    """`estimator` is a ranker, or a Pipeline that ends in one. All of it is fitted on the training rows alone."""

    def __init__(self, estimator: Any, X: Any, rows: LabelledRows, X_test: Any, test_rows: LabelledRows) -> None:
        self.rows, self.test_rows = rows, test_rows
        self._steps, self._last_name = [], ""
        if isinstance(estimator, Pipeline) and len(estimator) > 1:
            preparation = clone(estimator[:-1])
            labels = rows.arguments()["Y"].squeeze(axis=1)
            X, X_test = preparation.fit_transform(X, labels), preparation.transform(X_test)
            self._steps, self._last_name = preparation.steps, estimator.steps[-1][0]
        self.fitter = final_ranker(estimator).fitter_for_rows(X, rows)
        with warnings.catch_warnings(action="ignore", category=EmptyFeatureWarning):
            self.test_features = self.fitter.ranker.encode(X_test)

    def test_scores(self, rankers: list[Ranker]) -> list[np.ndarray]:
        return rankers[0].predict_each(rankers, self.test_features) if rankers else []

    def as_estimator(self, ranker: Ranker) -> Any:
        """A fitted ranker, in the form of the estimator that was given."""
        return Pipeline([*self._steps, (self._last_name, ranker)]) if self._steps else ranker


def final_ranker(estimator: Any) -> Ranker:
    ranker = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    if not isinstance(ranker, Ranker):
        raise ValueError(f"Give a ranker such as BoostedRanker(), or a Pipeline that ends in one, not {ranker!r}")
    return ranker


def preparation_of(estimator: Any) -> Any:
    """What reads X for a ranker: a Pipeline's earlier steps, its own encoder, or None."""
    return estimator[:-1] if isinstance(estimator, Pipeline) and len(estimator) > 1 else final_ranker(estimator).encoder


def splittable(estimator: Any, X: Any, rows: LabelledRows) -> Any:
    """X in a form for `take_rows`. A table is typed as a whole, so that no column changes its kind between splits."""
    frame = as_frame(X)
    if frame is None:
        X = sparse.csr_matrix(X) if sparse.issparse(X) else np.asarray(X)
    elif isinstance(estimator, Pipeline):
        X = frame
    else:
        encoder = estimator.encoder
        known, keep = (encoder.conventions, [*encoder.text, *encoder.categorical]) if encoder else ((), ())
        X = type_columns(frame, known, keep)[0]
    if X.shape[0] != len(rows):
        raise ValueError(f"Mismatched lengths: X has {X.shape[0]} rows, but Y has {len(rows)}")
    return X


def take_rows(X: Any, index: np.ndarray) -> Any:
    return X.take(index) if isinstance(X, pd.DataFrame) else X[index]
