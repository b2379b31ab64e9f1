"""Each label's chance, from boosted trees and a ridge regression, mixed on the logit scale."""

from dataclasses import dataclass
from typing import Any, Self

import lightgbm
import numpy as np
from scipy.special import expit

from multirank.rankers.trees import open_trees
from multirank.tabular.scaling import Scaler


@dataclass
class ChanceModel:
    """The logits are `intercepts` + the boosters' raw scores @ `tree_weights` + scaled features @ `coefficients`.

    `scaler` is None where there is no linear part.
    """

    boosters: list[lightgbm.Booster]
    tree_weights: np.ndarray
    intercepts: np.ndarray
    scaler: Scaler | None = None
    coefficients: np.ndarray | None = None

    def predict(self, features: Any, threads: int) -> np.ndarray:
        """Rows by labels."""
        raw = np.column_stack([each.predict(features, raw_score=True, num_threads=threads) for each in self.boosters])
        logits = self.intercepts + np.einsum("rb,bl->rl", raw, self.tree_weights)
        if self.scaler is not None and self.coefficients is not None:
            logits += self.scaler.linear_scores(features, self.coefficients)
        return expit(logits)

    def importances(self) -> np.ndarray:
        """Features by labels: the shares of the trees' gain plus those of the linear part's squared weights."""
        parts = [np.column_stack([booster.feature_importance("gain") for booster in self.boosters])]
        if self.scaler is not None and self.coefficients is not None:
            parts.append(np.zeros(parts[0].shape))
            np.add.at(parts[1], [column for column, _ in self.scaler.sources()], self.coefficients**2)
        return np.sum([part / np.maximum(part.sum(axis=0), 1e-300) for part in parts], axis=0)

    def to_dict(self) -> dict[str, Any]:
        boosters = [booster.model_to_string() for booster in self.boosters]
        return vars(self) | {"boosters": boosters, "scaler": self.scaler and self.scaler.to_dict()}

    @classmethod
    def from_dict(cls, document: dict[str, Any], ranker: Any) -> Self:
        boosters, n_labels = [open_trees(ranker, text) for text in document["boosters"]], len(ranker.label_names_)
        scaler = document["scaler"] and Scaler.from_dict(document["scaler"])
        return cls(
            boosters,
            np.reshape(document["tree_weights"], (len(boosters), n_labels)),
            np.reshape(document["intercepts"], n_labels),
            scaler,
            np.reshape(document["coefficients"], (len(scaler.sources()), n_labels)) if scaler else None,
        )
