"""Test one rule on every pair of labels: LoA has the better Min when the more skewed label lags, LaA when it leads.

Each pair has one split. The regularisation, the skew and the lead all come from its training rows.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from multirank.measures.diagnosis import favoured_objective
from multirank.objectives import LabelAggregation, LossAggregation, MaxMin
from multirank.selection.comparison import compare_objectives
from multirank.splits import Partition, Split
from multirank.validation import LabelledRows

OBJECTIVES = {"laa": LabelAggregation(), "loa": LossAggregation(), "maxmin": MaxMin()}
INNER_FOLDS = 5


def frequent_pairs(rows: LabelledRows, min_rows: int) -> dict[str, tuple[str, str]]:
    """The pairs of labels that have `min_rows` or more in each class."""
    frequent = [name for label, name in enumerate(rows.names) if min(rows.class_counts(label)) >= min_rows]
    return {f"{first}, {second}": (first, second) for first, second in combinations(frequent, 2)}


def judge_pairs(
    candidates: Sequence[Any],
    X: pd.DataFrame,
    rows: LabelledRows,
    pairs: Mapping[str, tuple[str, str]],
    partition: Partition,
    seed: int,
) -> pd.DataFrame:
    """A row for each pair. `candidates` are rankers that differ in their regularisation."""
    train = rows.take(partition[0])
    folds = Split(trials=INNER_FOLDS, seed=seed).partitions(train)
    inner = pd.concat(
        [_aucs(ranker, X.take(partition[0]), train, pairs, folds) for ranker in candidates], keys=range(len(candidates))
    )
    # For every objective alike: the candidate with the best mean of the two labels' cross-validated AUCs.
    chosen = inner.groupby(level=[0, 1, 2]).mean().unstack(0).fillna(0).idxmax(axis=1)
    tested = {
        candidate: _aucs(
            candidates[candidate], X, rows, {name: pairs[name] for name in own.index.unique(0)}, [partition]
        )
        for candidate, own in chosen.groupby(chosen)
    }
    priors = train.arguments()["Y"].mean()
    records = []
    for name, labels in pairs.items():
        skewed, other = sorted(labels, key=lambda label: -abs(priors[label] - 0.5))
        held_out = (inner.loc[chosen[name, "laa"], name, "laa"] + inner.loc[chosen[name, "loa"], name, "loa"]) / 2
        lead = held_out[skewed] - held_out[other]
        record = {
            "pair": name,
            "skewed": skewed,
            "other": other,
            "prior_skewed": priors[skewed],
            "prior_other": priors[other],
        }
        record |= {"lead": lead, "predicted": favoured_objective(lead)}
        for objective in OBJECTIVES:
            aucs = tested[chosen[name, objective]].loc[name, objective]
            record[f"min_auc_{objective}"] = np.min(aucs.to_numpy())
            record |= {f"auc_skewed_{objective}": aucs[skewed], f"auc_other_{objective}": aucs[other]}
            record[f"candidate_{objective}"] = chosen[name, objective]
        records.append(record)
    return pd.DataFrame(records)


def _aucs(ranker: Any, X: pd.DataFrame, rows: LabelledRows, pairs: Mapping[str, Any], cv: list[Partition]) -> pd.Series:
    """By pair, objective and label, as the mean over the splits."""
    found = compare_objectives(
        ranker, X, **rows.arguments(), objectives=OBJECTIVES, cv=cv, label_sets=pairs, by_trial=True
    )
    return found.groupby(["setting", "objective", "label"])["auc"].mean()
