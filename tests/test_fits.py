"""Fits that could go wrong without an error."""

import gzip
import json
import os
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import lightgbm
import numpy as np
import pandas as pd
import pytest
import threadpoolctl
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from test_rankers import RANKERS, make_data

from multirank import (
    BoostedRanker,
    LabelAggregation,
    LinearRanker,
    LossAggregation,
    MaxMin,
    PairwiseLoss,
    SingleLabel,
    evaluate,
    label_aucs,
    load,
)
from multirank.engine.compiled import thread_count
from multirank.rankers import model_file
from multirank.rankers.lightgbm_params import MAIN_NAMES


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_units_do_not_matter(wrap):
    X, Y = make_data()
    units = np.array([1e-6, 1, 1e5, 0.01])
    np.testing.assert_allclose(
        LinearRanker().fit(wrap(X * units), Y).coef_ * units, LinearRanker().fit(X, Y).coef_, atol=2e-3
    )


@pytest.mark.parametrize("surrogate", ["logistic", "hinge", "squared_hinge"])
@pytest.mark.parametrize("cell", [1e5, 1e9, -1e7, -1e12])
def test_with_huge_cells_the_fit_reaches_its_optimum_or_says_so(surrogate, cell):
    X, Y = make_data(2000)
    ranker = LinearRanker(surrogate=surrogate, l2=0)
    rivals = [ranker.fit(X, Y).coef_, np.append(0, ranker.fit(X[:, 1:], Y).coef_)]
    X[np.flatnonzero(Y.all(axis=1))[:3], 0] = cell
    with warnings.catch_warnings(record=True, action="always", category=ConvergenceWarning) as caught:
        found = ranker.fit(X, Y).coef_
    losses = [PairwiseLoss(LabelAggregation(), Y, surrogate)(X @ each)[0] for each in (found, *rivals)]
    assert losses[0] <= min(losses[1:]) + 1e-3 or (caught and cell < 0)


def test_a_fit_that_is_cut_short_says_so():
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        LinearRanker(max_iter=1).fit(*make_data())


def test_our_aliases_are_lightgbms():
    theirs = lightgbm.basic._ConfigAliases._get_all_param_aliases()
    for name in set(MAIN_NAMES.values()):
        assert {alias for alias, main in MAIN_NAMES.items() if main == name} == set(theirs[name])


@pytest.mark.parametrize(
    "params", [{"eta": 0.5}, {"subsample": 0.5}, {"reg_lambda": 999}, {"num_round": 3}, {"max_leaf": 2}], ids=str
)
def test_an_alias_acts(params):
    X, Y = make_data()
    assert not np.allclose(
        BoostedRanker(lightgbm_params=params).fit(X, Y).predict(X), BoostedRanker().fit(X, Y).predict(X)
    )


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"max_bni": 9}, "'max_bni'.*Did you mean 'max_bin'"),
        ({"metric": "auc"}, "'metric'"),
        ({"eta": 0.1, "learning_rate": 0.2}, "both 'eta' and 'learning_rate'"),
        ({"drop_rate": 0.5}, "only with boosting=dart"),
        ({"boost": "dart"}, "dart"),
        ({"max_bin": -4}, "max_bin"),
    ],
)
def test_a_parameter_that_would_not_act_is_refused(params, cause):
    with pytest.raises(ValueError, match=cause):
        BoostedRanker(MaxMin(), lightgbm_params=params).fit(*make_data())


@pytest.mark.parametrize("ranker", RANKERS)
def test_categories_count_in_a_small_table(ranker):
    X = pd.DataFrame({"kind": list("abcdefgh") * 10})
    assert ranker().fit(X, X["kind"].isin(list("adeh"))).score(X, X["kind"].isin(list("adeh"))) == 1


def test_a_number_names_a_label_that_is_named_by_one():
    X, Y = make_data()
    labels = pd.DataFrame(Y, columns=[1, 2])
    assert LinearRanker(SingleLabel(1)).fit(X, labels).label_weights_.tolist() == [1, 0]
    with pytest.raises(ValueError, match="not a position"):
        LinearRanker(SingleLabel(0)).fit(X, labels)


def test_an_index_in_another_order_is_refused():
    X, Y = map(pd.DataFrame, make_data())
    for call in (
        lambda: LinearRanker().fit(X, Y[::-1]),
        lambda: evaluate(Y, X[0][::-1]),
        lambda: label_aucs(Y, X[0], X[1][::-1]),
    ):
        with pytest.raises(ValueError, match="same index in another order"):
            call()
    assert LinearRanker().fit(X.set_axis(range(1000, 1600)), Y).score(X, Y) > 0.7


@dataclass(frozen=True)
class FirstTwo(MaxMin):
    def label_weights(self, names):
        return np.array([0.5, 0.5, 0])


@pytest.mark.parametrize("ranker", RANKERS)
def test_a_subclass_of_maxmin_keeps_its_weights(ranker):
    X, Y = make_data()
    Y = np.column_stack([Y, 1 - Y[:, 0]])
    fitted = ranker(FirstTwo()).fit(X, Y)
    assert fitted.label_weights_[2] == 0 and fitted.score(X, Y) > 0.75


@pytest.mark.parametrize("ranker", RANKERS)
@pytest.mark.parametrize("silent", [0, np.nan])
def test_a_rater_with_no_positives_does_not_stop_label_aggregation(ranker, silent):
    X, Y = make_data()
    Y = np.column_stack([Y, np.full(600, silent)])
    assert ranker().fit(X, Y).score(X, Y) > 0.75


@pytest.mark.parametrize("ranker", RANKERS)
def test_scikit_learns_spellings_work(ranker):
    X, Y = make_data()
    assert ranker().fit(X, y=Y).score(X, y=Y) == ranker().fit(X, Y=Y).score(X, Y=Y)
    for labels in (Y, Y[:, 0]):
        theirs = cross_val_score(ranker(), X, labels, scoring="roc_auc", cv=2, error_score="raise")
        np.testing.assert_allclose(theirs, cross_val_score(ranker(), X, labels, cv=2))


@pytest.mark.parametrize("ranker", RANKERS[1:])
@pytest.mark.parametrize("objective", [LossAggregation(), MaxMin()], ids=str)
def test_an_eval_set_decides_when_to_stop(ranker, objective):
    (X, Y), (X_new, Y_new) = make_data(), make_data(seed=1)

    def trees(labels):
        fitted = ranker(objective).fit(X, Y, eval_set=(X_new, labels))
        return getattr(fitted, "boosters_", [getattr(fitted, "booster_", None)])[0].num_trees()

    assert trees(1 - Y_new) < 3 < trees(Y_new)
    with pytest.raises(ValueError, match="no use for eval_set"):
        LinearRanker().fit(X, Y, eval_set=(X_new, Y_new))


@pytest.mark.parametrize("ranker", RANKERS)
def test_with_times_the_latest_rows_decide_maxmins_weights(ranker):
    X, Y = make_data(3000)
    Y[1500:, 0] = X[1500:, 0] + 4 * np.random.default_rng(1).normal(size=1500) > 0  # The first label becomes hard.
    early, late = (
        ranker(MaxMin()).fit(X, Y, times=times).label_weights_[0] for times in (-np.arange(3000), np.arange(3000))
    )
    assert late > early + 0.1


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"(?s)Tree=2.*", ""),
        (r"left_child=\d", "left_child=0"),
        (r"split_feature=\d", "split_feature=9"),
        (r"num_leaves=\d", "num_leaves=9"),
        (r"decision_type=\d", "decision_type=1"),
        (r"threshold=..", "threshold=ab"),
        (r"leaf_value=\S+ ", "leaf_value="),
        ("num_tree_per_iteration=1", "num_tree_per_iteration=0"),
    ],
)
def test_cut_or_edited_trees_are_refused(tmp_path, pattern, replacement):
    BoostedRanker(n_estimators=4).fit(*make_data()).save(path := tmp_path / "m")
    document = json.loads(gzip.decompress(path.read_bytes()))
    document["ranker"]["trees"] = re.sub(pattern, replacement, document["ranker"]["trees"], count=1)
    path.write_bytes(gzip.compress(json.dumps(document).encode()))
    with pytest.raises(ValueError, match="damaged"):
        load(path)


def test_a_model_past_the_limits_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 200_000)
    for content, cause in [(b" " * 200_001, "limit"), (b"[" * 200_000, "nested too deeply")]:
        (tmp_path / "m").write_bytes(gzip.compress(content))
        with pytest.raises(ValueError, match=cause):
            load(tmp_path / "m")


def test_concurrent_fits_leave_blas_as_they_found_it():
    LinearRanker().fit(*make_data())
    with threadpoolctl.threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        before = threadpoolctl.threadpool_info()
        list(pool.map(lambda seed: LinearRanker().fit(*make_data(2000 + 900 * seed)), range(12)))
        assert threadpoolctl.threadpool_info() == before


def test_threads_follow_the_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (thread_count(None), thread_count(3)) == (1, 3)


def test_it_runs_without_the_compiler():
    script = "from multirank import LinearRanker as R; print(R().fit([[0], [1]], [0, 1]).score([[0], [1]], [0, 1]))"
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}).strip()
        == b"1.0"
    )
