import gzip
import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from oracle import pair_loss, pair_weights
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from multirank import (
    BlendedRanker,
    BoostedRanker,
    LabelAggregation,
    LinearRanker,
    LossAggregation,
    MaxMin,
    SingleLabel,
    label_aucs,
    load,
)
from multirank.splits import hold_out
from multirank.validation import check_rows

RANKERS = [LinearRanker, BoostedRanker, BlendedRanker]


def make_data(n=600, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4))
    return X, 1.0 * (X[:, :2] + X[:, 2:3] + rng.normal(size=(n, 2)) > [0, 1])


def does_not_apply(estimator):
    other_labels = ["fit2d_1feature", "estimators_dtypes"]
    other_labels += [f"sample_weights_{name}" for name in ("pandas_series", "not_an_array", "shape", "not_overwritten")]
    reasons = {
        "their labels are 1 and 2, which a ranker refuses rather than guess": other_labels,
        "they ask for 1e-7, but the grid is exact to 1e-6 and LightGBM bins by rows": [
            f"sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")
        ],
        "predict_proba has a column for each label, not for each class": [
            "estimator_sparse_array",
            "estimator_sparse_matrix",
        ]
        * isinstance(estimator, BlendedRanker),
    }
    return {f"check_{name}": reason for reason, names in reasons.items() for name in names}


@parametrize_with_checks(
    [LinearRanker(), BoostedRanker(n_estimators=5), BlendedRanker()], expected_failed_checks=does_not_apply
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_whole_weights_equal_repeated_rows():
    X, Y = make_data()
    counts = np.arange(600) % 4
    repeated = LinearRanker(tol=1e-7).fit(X.repeat(counts, axis=0), Y.repeat(counts, axis=0))
    np.testing.assert_allclose(LinearRanker(tol=1e-7).fit(X, Y, sample_weight=counts).coef_, repeated.coef_, atol=1e-4)


def test_linear_equals_logistic_regression_on_explicit_pairs():
    X, Y = make_data(120)
    pairs = pair_weights(LabelAggregation(), Y)
    upper, lower = np.nonzero(pairs)
    gaps, weights = X[upper] - X[lower], pairs[upper, lower] / 2
    oracle = LogisticRegression(alpha=0.01, fit_intercept=False, tol=1e-10)
    oracle.fit(np.vstack([gaps, -gaps]), np.repeat([1, 0], len(gaps)), sample_weight=np.tile(weights, 2))
    for features in (X, sparse.csr_array(X), X.astype(np.float32), X + 1e6):
        np.testing.assert_allclose(
            LinearRanker(l2=0.01, standardize=False).fit(features, Y).coef_, oracle.coef_[0], atol=2e-3
        )


@pytest.mark.parametrize("surrogate", ["logistic", "hinge", "squared_hinge"])
def test_linear_finds_the_minimum_with_groups_and_unscaled_features(surrogate):
    X, Y = make_data(200)
    X *= [1, 1e4, 1e-3, 1]
    groups = np.arange(200) % 7
    pairs = pair_weights(LossAggregation(), Y, groups)
    best = LinearRanker(LossAggregation(), surrogate=surrogate, l2=0).fit(X, Y, groups).coef_
    nearby = best + 0.05 * np.vstack([np.eye(4), -np.eye(4)]) / X.std(axis=0)
    losses = [pair_loss(pairs, X @ coefficients, surrogate)[0] for coefficients in (best, *nearby)]
    assert np.argmin(losses) == 0


@pytest.mark.parametrize("surrogate", ["logistic", "hinge", "squared_hinge"])
def test_trees_learn_what_a_line_cannot_in_a_group_above_lambdaranks_cap(surrogate):
    X = np.random.default_rng(0).normal(size=(12_000, 2))
    label = np.abs(X[:, 0]) > 1
    ranker = BoostedRanker(surrogate=surrogate, n_estimators=20).fit(X[:11_000], label[:11_000])
    assert ranker.score(X[11_000:], label[11_000:]) > 0.99


@pytest.mark.parametrize("ranker", RANKERS)
def test_works_in_a_pipeline_and_a_grid_search_with_groups(ranker):
    X, Y = make_data()
    frame, labels, groups = (
        pd.DataFrame(X, columns=list("abcd")),
        pd.DataFrame(Y, columns=["p", "q"]),
        np.arange(600) % 9,
    )
    step = ranker.__name__.lower()
    grid = {f"{step}__objective": [SingleLabel("q"), LossAggregation({"q": 1, "p": 2}), MaxMin()]}
    search = GridSearchCV(make_pipeline(StandardScaler(), ranker()), grid, cv=GroupKFold(2), error_score="raise")
    search.fit(frame, labels, groups=groups, **{f"{step}__groups": groups})
    assert (search.cv_results_["mean_test_score"] > 0.7).all()


def test_score_follows_the_objective_and_the_labels_names():
    X, Y = make_data()
    labels = pd.DataFrame(Y, columns=["p", "q"])
    for objective, summary in ((SingleLabel("q"), lambda aucs: aucs[1]), (MaxMin(), min), (None, np.mean)):
        ranker = LinearRanker(objective).fit(X, labels)
        assert ranker.score(X, labels[["q", "p"]]) == pytest.approx(summary(label_aucs(Y, ranker.predict(X))))


def test_categories_match_by_value_and_missing_or_unseen_ones_are_fine():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"shade: {x}": rng.choice(["b", "a", "c", None], 400), "size": rng.choice([1, 2, np.nan], 400)}
    )
    ranker = BoostedRanker().fit(frame, frame["shade: {x}"] == "b")
    new = pd.DataFrame({"shade: {x}": pd.Categorical(["c", "b", "z", None], ["z", "c", "b"]), "size": 1})
    other, liked, unseen, missing = ranker.predict(new)
    assert liked > max(other, unseen) and unseen == missing


def test_early_stopping_ends_an_overfit_and_improves_on_it():
    (X, Y), (X_test, Y_test) = make_data(1000), make_data(5000, seed=1)
    stopped, full = (
        BoostedRanker(preset="lightgbm", n_estimators=400, early_stopping=flag).fit(X, Y) for flag in (True, False)
    )
    assert stopped.n_estimators_ < 100
    assert stopped.score(X_test, Y_test) > full.score(X_test, Y_test)


@pytest.mark.parametrize("unit", ["groups", "clusters"])
def test_held_out_rows_are_whole_units_and_leave_training_its_pairs(unit):
    _, Y = make_data()
    Y[:, 1] = np.arange(600) == 17
    groups = np.arange(600) % 20
    for seed in range(10):
        train, held = hold_out(check_rows(Y, **{unit: groups}), 0.5, seed)
        assert not set(groups[train]) & set(groups[held])
        assert 17 in train and 270 <= len(held) <= 300


@pytest.mark.parametrize("ranker", RANKERS)
def test_bad_input_and_constant_models_are_errors(ranker):
    X, Y = make_data()
    with pytest.raises(ValueError, match="X has 599 rows, but Y has 600"):
        ranker().fit(X[1:], Y)
    with pytest.raises(ValueError, match="only one class"):
        ranker(LossAggregation()).fit(X, Y * [1, 0])
    with pytest.raises(ValueError, match=r"[Nn]o feature varies"):
        ranker().fit(np.ones_like(X), Y)


@pytest.mark.parametrize("ranker", [LinearRanker, BoostedRanker])
def test_pairs_that_teach_nothing_are_errors(ranker):
    X, Y = make_data()
    with pytest.raises(ValueError, match="labels cancel each other"):
        ranker(LossAggregation()).fit(X, np.column_stack([Y[:, 0], 1 - Y[:, 0]]))
    with pytest.raises(ValueError, match="constant"):
        ranker().fit((np.arange(600.0) // 10)[:, None], Y, groups=np.arange(600) // 10)


@pytest.mark.parametrize(
    ("ranker", "n_rows", "n_noise"),
    [(LinearRanker, 300_000, 0), (BoostedRanker, 70_000, 0), (BoostedRanker, 900, 60), (BlendedRanker, 9000, 30)],
)
def test_threads_do_not_change_a_model(ranker, n_rows, n_noise):
    X, Y = make_data(n_rows)
    X = np.hstack([X, np.random.default_rng(0).normal(size=(n_rows, n_noise))])
    extra = {"n_estimators": 8} if ranker is BoostedRanker else {}
    one, many = (ranker(MaxMin(), n_jobs=jobs, **extra).fit(X, Y).predict(X[:500]) for jobs in (1, 3))
    np.testing.assert_array_equal(one, many)


@pytest.mark.parametrize("ranker", RANKERS)
def test_a_saved_ranker_scores_alike_in_a_new_process(ranker, tmp_path):
    X, Y = make_data()
    fitted = ranker(LabelAggregation(weights=np.array([1, 2]))).fit(X, Y)
    fitted.save(tmp_path / "model")
    np.save(tmp_path / "X.npy", X)
    script = "import multirank, numpy as np; np.save('scores.npy', multirank.load('model').predict(np.load('X.npy')))"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "scores.npy"), fitted.predict(X))
    assert load(tmp_path / "model").get_params() == fitted.get_params()


def test_damaged_foreign_and_newer_files_are_refused(tmp_path):
    path = tmp_path / "model"
    LinearRanker().fit(*make_data()).save(path)
    whole = path.read_bytes()
    document = json.loads(gzip.decompress(whole))
    for content, message in [
        (whole[:-9], "damaged"),
        (whole[:60] + bytes([whole[60] ^ 1]) + whole[61:], "damaged"),
        (pickle.dumps({}), "not a multirank model"),
        (gzip.compress(json.dumps(document | {"version": 3}).encode()), "format version 3"),
        (gzip.compress(json.dumps(document | {"ranker": {"model": "linear"}}).encode()), "incomplete"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            load(path)
