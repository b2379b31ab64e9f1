import gzip

import lightgbm
import numpy as np
import pytest
from scipy.special import expit
from test_rankers import make_data

from multirank import BlendedRanker, Constrained, LabelAggregation, LossAggregation, MaxMin, SingleLabel, load
from multirank.rankers import blended_trainer, trainer
from multirank.study.synthetic.world import COARSE, best_aucs, two_labels

OBJECTIVES = {"laa": LabelAggregation(), "loa": LossAggregation(), "maxmin": MaxMin()}


@pytest.mark.parametrize("point", [(45, 5, 0.7), (90, 1, 0.9), (90, 20, 0.6), (135, 5, 0.9)])
def test_it_approaches_the_best_scorers(point):
    world = two_labels(*point, COARSE)
    ranker = BlendedRanker().fit(*world.sample(40_000, np.random.default_rng(0)))
    for name, best in best_aucs(world).items():
        found = world.aucs(ranker.with_objective(OBJECTIVES[name]).predict(world.points))
        np.testing.assert_allclose(found, best, atol=0.015, err_msg=name)


@pytest.mark.parametrize("is_large", [False, True])
def test_chances_are_calibrated_under_weights_and_unrated_rows(is_large, monkeypatch):
    for module in (trainer, blended_trainer) if is_large else ():
        monkeypatch.setattr(module, "LARGE_ROWS", 1000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 3))
    chances = expit(np.column_stack([X[:, 0], X[:, 1] ** 2 - 3]))
    Y = 1.0 * (rng.random(chances.shape) < chances)
    Y[:3000] = 1  # These weigh nothing.
    Y[rng.random(20_000) < 0.3, 1] = np.nan
    found = BlendedRanker().fit(X, Y, sample_weight=np.arange(20_000) >= 3000).predict_proba(X)
    assert np.abs(found - chances).mean() < 0.025 and np.abs((found - chances).mean(axis=0)).max() < 0.015


def test_the_blend_is_the_papers_formula_and_needs_no_training(monkeypatch):
    X, Y = make_data()
    ranker, priors = BlendedRanker().fit(X, Y), Y.mean(axis=0)
    monkeypatch.delattr(lightgbm.Booster, "update")
    for objective, weights in [
        (LossAggregation([3, 1]), [3, 1] / (priors * (1 - priors))),
        (LabelAggregation(weights=[3, 1]), np.array([3, 1])),
        (SingleLabel(1), np.array([0, 1])),
    ]:
        np.testing.assert_allclose(
            ranker.with_objective(objective).predict(X), ranker.predict_proba(X) @ weights / weights.sum()
        )
    assert ranker.objective is None and ranker.with_objective(Constrained(0, {1: 0.6})).label_weights_[0] > 0.5


@pytest.mark.parametrize("objective", [LabelAggregation(how="product"), LabelAggregation(cost="uniform")], ids=str)
def test_what_is_no_blend_is_refused(objective):
    with pytest.raises(ValueError, match="no blend.*BoostedRanker"):
        BlendedRanker(objective).fit(*make_data())


def test_clusters_keep_the_held_out_chances_honest():
    rng = np.random.default_rng(0)
    clusters = np.repeat(np.arange(200), 6)
    X, Y = rng.normal(size=(200, 4))[clusters], (rng.random((200, 1)) < 0.5)[clusters]
    fooled, told, untold = (
        BlendedRanker().fit(X, Y, **options).predict_proba(X).std()
        for options in ({"shuffle": True}, {"clusters": clusters}, {})
    )
    assert max(told, untold) < 0.15 < 0.3 < fooled


def test_a_saved_blend_holds_no_rows_and_can_still_change_its_objective(tmp_path):
    X, Y = make_data()
    ranker = BlendedRanker().fit(X, Y)
    ranker.save(tmp_path / "m")
    assert b"held_out" not in gzip.decompress((tmp_path / "m").read_bytes())
    for objective in OBJECTIVES.values():
        np.testing.assert_array_equal(
            *(each.with_objective(objective).predict(X) for each in (ranker, load(tmp_path / "m")))
        )
    with pytest.raises(ValueError, match="does not keep"):
        load(tmp_path / "m").with_objective(Constrained(0, {1: 0.6}))
