import numpy as np
import pandas as pd
import pytest
from test_rankers import RANKERS

from multirank import BlendedRanker, BoostedRanker, Constrained, LinearRanker, SingleLabel, label_aucs, load


def problem(seed, n_rows=1500, n_labels=2):
    """Training rows, and many new ones; with each, the best scores for the first label."""
    rng = np.random.default_rng(seed)
    directions = np.linalg.qr(rng.normal(size=(4, n_labels)))[0] * rng.uniform(1, 2.5, n_labels)
    X = rng.normal(size=(n_rows + 20_000, 4))
    Y = pd.DataFrame(X @ directions + rng.logistic(size=(len(X), n_labels)) > rng.uniform(0, 2, n_labels))
    Y = Y.set_axis(["click", "buy", "share"][:n_labels], axis=1)
    return [(X[rows], Y[rows], X[rows] @ directions[:, 0]) for rows in (slice(n_rows), slice(n_rows, None))]


@pytest.mark.parametrize(
    ("ranker", "n_problems"),
    [(LinearRanker(), 100), (BlendedRanker(), 100), (BoostedRanker(n_estimators=30), 20)],
    ids=str,
)
def test_floors_hold_on_new_rows_and_leave_little_unused(ranker, n_problems):
    slacks = []
    for seed in range(n_problems):
        (X, Y, live), (X_new, Y_new, live_new) = problem(seed)
        floor = label_aucs(Y_new["click"], live_new)[0] - 0.08
        if seed % 2:
            ranker.set_params(objective=Constrained("buy", floors={"click": floor})).fit(X, Y)
        else:
            ranker.set_params(objective=Constrained("buy", max_loss={"click": 0.08})).fit(X, Y, baseline=live)
        slacks.append(label_aucs(Y_new["click"], ranker.predict(X_new))[0] - floor)
    assert np.mean(np.array(slacks) >= 0) >= 0.85 and np.median(slacks) < 0.035


@pytest.mark.parametrize("ranker", RANKERS)
def test_several_floors_hold_together(ranker, tmp_path):
    (X, Y, _), (X_new, Y_new, _) = problem(1, 4000, 3)
    objective = Constrained("buy", floors={"click": 0.64, 2: 0.6})
    ranker(objective).fit(X, Y).save(tmp_path / "m")
    fitted = load(tmp_path / "m")
    click, buy, share = label_aucs(Y_new, fitted.predict(X_new))
    assert 0.64 < click < 0.7 and 0.6 < share < 0.66 and buy > 0.65
    assert fitted.objective == objective and fitted.score(X_new, Y_new) == buy


@pytest.mark.parametrize("ranker", RANKERS)
def test_a_floor_out_of_reach_gives_the_best_reachable_value(ranker):
    (X, Y, _), (X_new, Y_new, _) = problem(0)
    with pytest.raises(ValueError, match="'click' needs an AUC of 0.9900") as raised:
        ranker(Constrained("buy", floors={"click": 0.99})).fit(X, Y)
    promised = float(str(raised.value).split("promised is ")[1][:6])
    assert 0 < ranker(SingleLabel("click")).fit(X, Y).score(X_new, Y_new) - promised < 0.06


@pytest.mark.parametrize(
    ("objective", "with_baseline", "cause"),
    [
        (lambda: Constrained("buy"), False, "needs floors or max_loss"),
        (lambda: Constrained("buy", {"click": 70}), False, "from 0 to 1"),
        (lambda: Constrained("buy", {"buy": 0.7}), False, "cannot have a floor too"),
        (lambda: Constrained("buy", max_loss={"click": 0.01}), False, "needs fit"),
        (lambda: Constrained("buy", {"click": 0.7}), True, "baseline acts only"),
    ],
)
def test_bad_requests(objective, with_baseline, cause):
    X, Y, live = problem(0)[0]
    with pytest.raises(ValueError, match=cause):
        LinearRanker(objective()).fit(X, Y, baseline=live if with_baseline else None)
