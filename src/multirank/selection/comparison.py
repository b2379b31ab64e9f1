"""Cross-validate several objectives on shared splits."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from multirank.measures.auc import AucMeter, mean_of_defined
from multirank.measures.inference import evaluate_rows
from multirank.objectives import Objective, SingleLabel, check_label_names, standard_objectives
from multirank.progress import progress_bar
from multirank.rankers.base import Fitter, align_labels
from multirank.selection.summary import summarise
from multirank.selection.trial import Trial, final_ranker, preparation_of, splittable, take_rows
from multirank.splits import Partition, Split
from multirank.validation import LabelledRows, NothingToRank, check_rows


def compare_objectives(
    ranker: Any,
    X: Any,
    Y: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    *,
    times: ArrayLike | None = None,
    baseline: ArrayLike | None = None,
    objectives: Mapping[str, Objective] | Callable[[list[Any]], Mapping[str, Objective]] | None = None,
    cv: Any = 5,
    test: tuple[Any, ...] | None = None,
    shuffle: bool = False,
    label_sets: Mapping[str, Sequence[Any] | Mapping[Any, Any]] | None = None,
    by_trial: bool = False,
    random_state: int = 0,
) -> pd.DataFrame:
    """Train each objective on the same splits, and measure each label's AUC on the test rows.

    Unless the splits are given, they are first checked for leaks: repeated rows are then kept together, and related
    rows or labels that drift with time raise a ValueError that names the argument to give.

    Parameters
    ----------
    ranker : an unfitted ranker, or a Pipeline that ends in one. Its own objective plays no part.
    X, Y, groups, sample_weight, clusters, times, baseline : as in a ranker's `fit`. Groups and clusters are never
        divided, and with `times` the test rows come after the training rows.
    objectives : by name, or a function that gives them for the labels' names. The default is each label alone,
        `laa`, `loa` and `maxmin`.
    cv : the number of trials of five-fold cross-validation, a `Split`, a scikit-learn splitter, or (train, test)
        pairs of row positions.
    test : (X, Y), or those with groups, sample_weight and clusters: test rows to use instead of `cv`.
    shuffle : skip the check for leaks, because new rows will be mixed in with these.
    label_sets : by name, several choices among Y's labels. Each is compared on its own, as one `setting`. A dict
        gives the labels new names.
    by_trial : return each trial's AUCs, a row for each label, instead of their means.
    random_state : seeds the splits.

    Returns
    -------
    A row for each objective: `auc_<label>`, `diff_auc` and `min_auc`, each with `se_`, `ci_low_` and `ci_high_`;
    `min_vs_laa` and `min_vs_loa`, the paired differences in Min; and a `note`. `.attrs["split"]` says how the rows
    were split.

    Examples
    --------
    >>> from multirank import LinearRanker
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> table = compare_objectives(LinearRanker(), X, pd.DataFrame(X > [0, 1], columns=["click", "buy"]))
    >>> table["objective"].tolist()
    ['click', 'buy', 'laa', 'loa', 'maxmin']
    """
    rows = replace(check_rows(Y, groups, sample_weight, clusters, times, baseline, X=X), shuffle=shuffle)
    verbose = getattr(final_ranker(ranker), "verbose", False)
    X = splittable(ranker, X, rows)
    if objectives is None:
        check_label_names(rows.names)
    if test is None:
        rows, partitions, how = _partitions(ranker, X, rows, cv, random_state)
        trials = (
            Trial(ranker, take_rows(X, train), rows.take(train), take_rows(X, held), rows.take(held))
            for train, held in partitions
        )
        n_trials = len(partitions)
        # Trials share training rows; intervals allow for that by this ratio.
        overlap = sum(len(held) for _, held in partitions) / sum(len(train) for train, _ in partitions)
    else:
        trials, n_trials, overlap = (each for each in [_given_trial(ranker, X, rows, test, cv)]), 1, 0.0
        how = "the test rows were given"
    priors = {name: pd.Series(label[label >= 0]).mean() for name, label in zip(rows.names, rows.labels, strict=True)}
    records = []
    for number in progress_bar(range(n_trials), "Trials", verbose):
        trial = next(trials)
        for setting, labels in (label_sets or {"": rows.names}).items():
            columns = dict(labels) if isinstance(labels, Mapping) else {label: label for label in labels}
            chosen = objectives or default_objectives
            found = _measure(trial, columns, chosen(list(columns)) if callable(chosen) else chosen, n_trials == 1)
            records += [
                {"setting": setting, "trial": number, **record, "prior": priors[columns[record["label"]]]}
                for record in found
            ]
        del trial  # Or two large matrices would be held at once.
    aucs = pd.DataFrame(records)
    aucs = aucs.assign(label=aucs["label"].map(str), overlap=overlap)
    table = aucs if by_trial else summarise(aucs, rivals=("laa", "loa"))
    table.attrs["split"] = how
    return table


def default_objectives(labels: Sequence[Any]) -> dict[str, Objective]:
    return {str(label): SingleLabel(label) for label in labels} | standard_objectives()


def _partitions(
    ranker: Any, X: Any, rows: LabelledRows, cv: Any, seed: int
) -> tuple[LabelledRows, list[Partition], str]:
    if not isinstance(cv, Integral | Split):
        drawn = cv.split(X, rows.labels.T.squeeze(), rows.units()) if hasattr(cv, "split") else cv
        partitions = [(np.asarray(train), np.asarray(held)) for train, held in drawn]
        return rows, partitions, f"{len(partitions)} given splits"
    split = cv if isinstance(cv, Split) else Split(trials=int(cv), seed=seed)
    checked = rows
    if not rows.shuffle:
        from multirank.rankers.leaks import guard_against_leaks  # It loads LightGBM.

        checked = guard_against_leaks(preparation_of(ranker), X, rows)
    return (
        checked,
        split.partitions(checked),
        split.describe(rows) + ", with repeated rows kept together" * (checked is not rows),
    )


def _given_trial(ranker: Any, X: Any, rows: LabelledRows, test: tuple[Any, ...], cv: Any) -> Trial:
    from multirank.rankers.leaks import refuse_copied_test_rows

    if not (isinstance(cv, int) and cv == Split.trials):
        raise ValueError("Give either cv or test, not both")
    test_rows = align_labels(check_rows(*test[1:], X=test[0]), rows.names)
    if rows.groups is not None and test_rows.groups is None:
        raise ValueError("The training rows have groups, so test must be (X, Y, groups)")
    trial = Trial(ranker, X, rows, test[0], test_rows)
    if trial.test_features.shape[0] != len(test_rows):
        raise ValueError(
            f"Mismatched lengths: the test X has {trial.test_features.shape[0]} rows, not {len(test_rows)}"
        )
    refuse_copied_test_rows(trial.fitter.features, trial.test_features)
    return trial


def _measure(
    trial: Trial, label_set: dict[Any, Any], objectives: Mapping[str, Objective], with_intervals: bool
) -> Iterator[dict[str, Any]]:
    """A record for each objective and label. A label with no pair to train on is left out of the fits, and noted."""
    labels, test_rows = list(label_set), trial.test_rows.with_labels(label_set)
    meter, pooled_meter = AucMeter(test_rows), AucMeter(replace(test_rows, groups=None))
    usable = AucMeter(trial.rows.with_labels(label_set)).has_pairs()
    fitter = trial.fitter.with_labels({label: label_set[label] for label in compress(labels, usable)})
    fits = {name: _fit(fitter, objective, labels, usable) for name, objective in objectives.items()}
    all_scores = iter(trial.test_scores([ranker for ranker, _ in fits.values() if ranker is not None]))
    for name, (ranker, note) in fits.items():
        columns: dict[str, Any] = {"auc": np.full(len(labels), np.nan)}
        if ranker is not None:
            scores = next(all_scores)
            columns["auc"] = pooled_meter(scores)
            if test_rows.groups is not None:
                by_group = meter.by_group(scores)
                left_out = np.isnan(by_group).sum(axis=1)
                columns = {"auc": mean_of_defined(by_group), "pooled_auc": columns["auc"], "groups_left_out": left_out}
            if with_intervals:  # One trial has no spread, but its test rows do.
                columns |= evaluate_rows(test_rows, scores)[["se", "ci_low", "ci_high"]].to_dict("list")
        for position, label in enumerate(labels):
            undefined = ranker is not None and np.isnan(columns["auc"][position])
            reason = undefined and f"{label} is undefined where the test rows have {test_rows.why_undefined(position)}"
            yield {
                "objective": name,
                "label": label,
                **{column: values[position] for column, values in columns.items()},
                "train_rows": len(trial.rows),
                "note": "; ".join(filter(None, [reason or "", note])),
            }


def _fit(fitter: Fitter, objective: Any, labels: list[Any], usable: np.ndarray) -> tuple[Any, str]:
    """The ranker, or None, and a note."""
    weights = np.asarray(objective.label_weights(labels))
    if not weights[usable].any():
        return None, "not trained where the training rows had no pair"
    left_out = [str(label) for label, lost in zip(labels, ~usable & (weights > 0), strict=True) if lost]
    if isinstance(objective, SingleLabel):
        objective = SingleLabel(labels[weights.argmax()])
    elif getattr(objective, "weights", None) is not None:
        objective = replace(objective, weights=weights[usable])
    try:
        ranker = fitter(objective)
    except NothingToRank as reason:
        return None, f"not trained in some trials: {reason}"
    return ranker, f"trained without {', '.join(left_out)} where the training rows had no pair for it" * bool(left_out)
