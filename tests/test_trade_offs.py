import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from multirank import (
    BlendedRanker,
    BoostedRanker,
    LabelAggregation,
    LinearRanker,
    LossAggregation,
    MaxMin,
    PairwiseLoss,
    diagnose,
    label_aucs,
    pareto_front,
    plot_pareto_front,
)
from multirank.rankers.leave_out import leave_out_shift
from multirank.splits import hold_out
from multirank.study.synthetic.world import COARSE, best_aucs, two_labels
from multirank.validation import check_rows


def easy_and_hard(n, seed, n_easy=1):
    """Some labels follow one feature closely, and the last follows another loosely."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 5))
    signals = np.column_stack([*[3 * X[:, 0]] * n_easy, X[:, 1]])
    return X, signals + rng.normal(size=signals.shape) > 0


@pytest.mark.parametrize(
    "ranker", [LinearRanker(), BoostedRanker(), BoostedRanker(early_stopping=True), BlendedRanker()], ids=str
)
@pytest.mark.parametrize(("n_easy", "grouped"), [(1, False), (1, True), (7, False)])
def test_maxmin_lifts_the_neglected_label(ranker, n_easy, grouped):
    (X, Y), (X_test, Y_test) = easy_and_hard(3000, 0, n_easy), easy_and_hard(20_000, 1, n_easy)
    fit = ranker.fitter(X, Y, groups=np.arange(3000) % 60 if grouped else None)
    *rivals, ours = (fit(objective) for objective in (LabelAggregation(), LossAggregation(), MaxMin()))
    worst = [label_aucs(Y_test, fitted.predict(X_test)).min() for fitted in (*rivals, ours)]
    assert worst[2] > max(worst[:2]) + 0.03
    assert ours.label_weights_.argmax() == n_easy and ours.label_weights_.sum() == pytest.approx(1)


def test_maxmin_balances_sharp_labels_that_small_changes_of_weight_turn_over():
    world = two_labels(135, 50, 0.7, COARSE)
    ranker = BoostedRanker(MaxMin()).fit(*world.sample(8000, np.random.default_rng(7)))
    assert world.aucs(ranker.predict(world.points)).min() > best_aucs(world)["maxmin"].min() - 0.02


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("cluster_size", [1, 3])
def test_the_shift_predicts_what_refitting_without_a_cluster_does(wrap, cluster_size):
    rng = np.random.default_rng(0)
    clusters = np.arange(90) // cluster_size
    X = (rng.normal(size=(90, 200)) * (rng.random((90, 200)) < 0.04))[clusters] + rng.normal(0, 0.3, (90, 1)) * (
        rng.random((90, 200)) < 0.02
    )
    Y = (rng.random((90, 1)) < 0.5)[clusters]
    ranker = LinearRanker(l2=0.1, standardize=False, tol=1e-6)
    scores = ranker.fit(X, Y).predict(X)
    _, gradient, hessian = PairwiseLoss(LabelAggregation(), Y)(scores)
    shift = leave_out_shift(wrap(X), check_rows(Y, clusters=clusters), hessian, np.full(200, ranker.l2))(gradient)
    refitted = np.concatenate(
        [ranker.fit(X[clusters != own], Y[clusters != own]).predict(X[clusters == own]) for own in np.unique(clusters)]
    )
    assert np.abs(scores + shift - refitted).mean() < 0.5 * np.abs(scores - refitted).mean()


@pytest.mark.parametrize("ranker", [LinearRanker(), BoostedRanker(n_estimators=20), BlendedRanker()], ids=str)
@pytest.mark.parametrize("n_easy", [1, 2])
def test_the_front_holds_usable_rankers_measured_on_held_out_rows(ranker, n_easy):
    X, Y = easy_and_hard(1500, 0, n_easy)
    names = ["$x", "_y", "z$"][: n_easy + 1]
    front = pareto_front(ranker, pd.DataFrame(X), pd.DataFrame(Y, columns=names), n_points=5)
    assert set(front["objective"]) == {*names, "weighted", "laa", "loa", "maxmin"}
    _, held = hold_out(check_rows(Y), 0.3, 0)
    aucs = front[[f"auc_{name}" for name in names]].to_numpy()
    for fitted, own, on_front in zip(front["ranker"], aucs, front["on_front"], strict=True):
        np.testing.assert_allclose(label_aucs(Y[held], fitted.predict(X[held])), own)
        assert on_front == (not any((other >= own).all() and (other > own).any() for other in aucs))
    figure = plot_pareto_front(front)
    figure.draw_without_rendering()
    assert figure.axes[0].get_xlabel() == "AUC, $x" and not figure.axes[0].xaxis.label.get_parse_math()


def test_the_diagnosis_names_the_dictator_and_the_cure():
    Y = pd.DataFrame({"even": [1, 1, 1, 1, 1, 0, 0, 0, 0, 0], "rare": [1, 0, 0, 0, 0, 0, 0, 0, 0, 0]})
    found = diagnose(Y)
    assert found.table["alpha"].tolist() == pytest.approx([1 / (0.5 * 0.5), 1 / (0.1 * 0.9)])
    assert found.table["disagreement"].tolist() == pytest.approx([0.4, 0.4])
    assert found.dictator == "rare" and "'rare' 2.78 times the weight of 'even'" in found.summary
    assert diagnose(Y, [3, 1]).dictator == "even"
    assert diagnose(Y, found.table["balancing_weight"]).dictator is None


def test_the_diagnosis_passes_over_unrated_rows_and_names_a_one_class_label():
    found = diagnose([[1, 0], [0, 0], [np.nan, 0]])
    assert found.table["prior"].tolist() == [0.5, 0]
    assert "Label 1 cannot be ranked: it has no positive rows" in found.summary


def test_with_groups_alpha_counts_the_groups_without_a_pair():
    """The rare label's whole weight falls on its one group, in which π (1 − π) is 1/4 as for the other label."""
    Y = np.array([[1, 1], [0, 0], *[[1, 0], [0, 0]] * 4])
    assert diagnose(Y, groups=np.arange(10) // 2).table["alpha"].tolist() == pytest.approx([4, 20])


@pytest.mark.parametrize(("rare_signal", "common_signal", "favoured"), [(0.6, 3, "loa"), (3, 0.6, "laa")])
def test_the_diagnosis_says_in_advance_which_objective_wins(rare_signal, common_signal, favoured):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(24_000, 2))
    signals = X * [common_signal, rare_signal] + rng.normal(size=X.shape)
    Y = pd.DataFrame(signals > np.quantile(signals, [0.5, 0.8], axis=0).diagonal(), columns=["common", "rare"])
    found = diagnose(Y[:4000], X=X[:4000])
    assert found.favoured == favoured and "LaA will neglect 'rare', and LoA 'common'" in found.summary
    assert diagnose(Y[:4000], aucs=found.table["auc"][::-1]).favoured == favoured
    fit = LinearRanker().fitter(X[:4000], Y[:4000])
    rivals = {"laa": fit(LabelAggregation()), "loa": fit(LossAggregation())}
    assert max(rivals, key=lambda name: label_aucs(Y[4000:], rivals[name].predict(X[4000:])).min()) == favoured


def test_a_front_of_a_pipeline_holds_pipelines():
    X, Y = easy_and_hard(600, 0)
    X[::7, 0] = np.nan
    front = pareto_front(
        make_pipeline(SimpleImputer(), LinearRanker()), X, Y, groups=[f"q{i % 30}" for i in range(600)]
    )
    assert np.isfinite(front["ranker"][0].predict(X)).all() and front["min_auc"].max() > 0.7
