import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oracle import pair_loss, pair_weights

from multirank import LabelAggregation, LossAggregation, PairwiseLoss, SingleLabel
from multirank.engine import classes, grouping, sorting

SURROGATES = ["logistic", "hinge", "squared_hinge"]
OBJECTIVES = [
    SingleLabel(1),
    LossAggregation(),
    LossAggregation([3, 0, 1]),
    LabelAggregation(),
    LabelAggregation(cost="uniform"),
    LabelAggregation(how="product"),
    LabelAggregation(weights=[0.1, 0.2, 0.3]),
    LabelAggregation(cost="uniform", weights=[0.1, 0.2, 0.3]),
]
SCORES = {
    "normal": lambda rng, Y: rng.normal(size=len(Y)),
    "narrow": lambda rng, Y: 0.05 * rng.normal(size=len(Y)),
    "broad": lambda rng, Y: rng.uniform(-60, 60, len(Y)),
    "past the grid": lambda rng, Y: rng.uniform(-200, 200, len(Y)),
    "tied": lambda rng, Y: rng.integers(-2, 3, len(Y)).astype(float),
    "tied between nodes": lambda rng, Y: rng.integers(0, 2, len(Y)) / 16 + 1 / 32,
    "constant": lambda rng, Y: np.full(len(Y), 0.3),
    "separated": lambda rng, Y: 12.3 * np.nansum(Y, axis=1) + 0.1 * rng.random(len(Y)),
    "far separated": lambda rng, Y: 1e6 * (np.nan_to_num(Y[:, 1]) * 2 - 1) + rng.normal(size=len(Y)),
    "spread": lambda rng, Y: rng.uniform(-1e6, 1e6, len(Y)),
    "offset": lambda rng, Y: 1e6 + rng.normal(size=len(Y)),
}


def assert_matches(loss, pairs, scores, surrogate):
    for ours, exact in zip(loss(scores), pair_loss(pairs, scores, surrogate), strict=True):
        np.testing.assert_allclose(ours, exact, rtol=0, atol=max(1e-5 * np.abs(exact).max(), 1e-12))
    assert loss(scores)[2].min() >= 0


@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("unrated", [False, True])
def test_every_case_matches_the_definition(objective, grouped, weighted, unrated):
    rng = np.random.default_rng(0)
    n = 240
    Y = (rng.random((n, 3)) < [0.5, 0.3, 0.7]).astype(float)
    Y[rng.random(Y.shape) < 0.2 * unrated] = np.nan
    groups = rng.choice(list("abcdef"), n, p=[0.8, 0.1, 0.06, 0.02, 0.01, 0.01]) if grouped else None
    weights = rng.exponential(size=n) * (rng.random(n) > 0.1) if weighted else None
    pairs = pair_weights(objective, Y, groups, weights)
    for surrogate in SURROGATES:
        loss = PairwiseLoss(objective, Y, surrogate, groups, weights)
        for make_scores in SCORES.values():
            assert_matches(loss, pairs, make_scores(rng, Y), surrogate)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 2**32 - 1),
    n=st.integers(4, 120),
    n_labels=st.integers(1, 14),
    n_groups=st.integers(1, 5),
    scale=st.sampled_from([1e-3, 1, 30, 1e3]),
    kind=st.sampled_from(["loa", "linear", "uniform"]),
    surrogate=st.sampled_from(SURROGATES),
)
def test_random_problems_match_the_definition(seed, n, n_labels, n_groups, scale, kind, surrogate):
    rng = np.random.default_rng(seed)
    Y = rng.choice([0, 1, np.nan], (n, n_labels), p=[0.5, 0.4, 0.1])
    Y[0], Y[1] = 0, 1
    shares = rng.uniform(0.1, 1, n_labels)
    objective = LossAggregation(shares) if kind == "loa" else LabelAggregation(cost=kind, weights=shares)
    groups, weights = rng.integers(n_groups, size=n), rng.exponential(size=n)
    pairs = pair_weights(objective, Y, groups, weights)
    assume(pairs is not None)
    loss = PairwiseLoss(objective, Y, surrogate, groups, weights)
    assert_matches(loss, pairs, scale * rng.normal(size=n), surrogate)


@pytest.mark.parametrize("n_groups", [1, 30])
def test_shards_and_threads_change_nothing(monkeypatch, n_groups):
    monkeypatch.setattr(grouping, "SHARD_ROWS", 50)
    monkeypatch.setattr(classes, "CHUNK_ROWS", 50)
    rng = np.random.default_rng(1)
    Y, scores = 1.0 * (rng.random((400, 2)) < 0.4), rng.normal(size=400)
    for groups in (rng.integers(n_groups, size=400), np.arange(400) * n_groups // 400):
        one, many = (PairwiseLoss(LossAggregation(), Y, groups=groups, n_jobs=jobs) for jobs in (1, 4))
        assert_matches(many, pair_weights(LossAggregation(), Y, groups), scores, "logistic")
        for serial, threaded in zip(one(scores), many(scores), strict=True):
            np.testing.assert_array_equal(serial, threaded)


@pytest.mark.parametrize("kind", ["normal", "tied", "constant", "spread", "offset", "far separated"])
def test_sorting_by_buckets_equals_a_plain_sort(monkeypatch, kind):
    monkeypatch.setattr(sorting, "BUCKET_ROWS", 16)
    rng = np.random.default_rng(4)
    values = SCORES[kind](rng, rng.integers(2, size=(900, 2)))
    for bounds in ([0, 900], [0, 1, 400, 900]):
        permutation = sorting.Sorting(values, np.array(bounds))
        expected = np.concatenate([np.sort(segment) for segment in np.split(values, bounds[1:-1])])
        np.testing.assert_array_equal(permutation.apply(values), expected)
        np.testing.assert_array_equal(permutation.undo(permutation.apply(np.arange(900.0))), np.arange(900))


@pytest.mark.parametrize("digits", [0, 9], ids=["tied", "distinct"])
def test_dense_clusters_far_apart_match_the_definition(digits):
    rng = np.random.default_rng(2)
    Y = 1.0 * (rng.random((1500, 1)) < 0.5)
    scores = rng.choice([-1e6, 0, 45, 90], 1500) + rng.normal(size=1500).round(digits)
    assert_matches(PairwiseLoss(SingleLabel(0), Y), pair_weights(SingleLabel(0), Y), scores, "logistic")


def test_the_hinge_hessian_bounds_each_newton_step_by_the_margin():
    rng = np.random.default_rng(3)
    _, gradient, hessian = PairwiseLoss(LossAggregation(), rng.random((99, 2)) < 0.3, "hinge")(rng.normal(size=99))
    assert np.abs(gradient / hessian).max() <= 1 + 1e-12


GOOD = [[0, 1], [1, 0], [1, 1], [0, 0]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Y": [[0, 2], [1, 0]]}, "must be binary.*label 1 is 2.0 in row 0"),
        ({"Y": [["yes"], ["no"]]}, "Binary labels"),
        ({"Y": [[0, 1], [1, 1]]}, "Label 1 has only one class: no negative rows"),
        ({"Y": np.zeros((2, 2, 2))}, "rows by labels"),
        ({"Y": np.eye(65)}, "at most 64 labels"),
        ({"groups": [2, 2]}, "Y has 4 rows, but groups"),
        ({"groups": [0, 1, None, 1]}, "no id in row 2"),
        ({"groups": [0, 1, 0, 1]}, "Label 1 has no group with both"),
        ({"sample_weight": [1, -1, 1, 1]}, "must not be negative"),
        ({"sample_weight": [0, 1, 1, 0]}, "no negative rows with any weight"),
        ({"surrogate": "square"}, "surrogate must be one of"),
        ({"objective": "laa"}, "such as LabelAggregation"),
        ({"objective": SingleLabel("loan")}, "no label 'loan'"),
        ({"objective": LossAggregation([1, 2, 3])}, "3 label weights for 2 labels"),
        ({"objective": LabelAggregation(), "Y": [[0, 1], [1, 0]]}, "no pair to rank"),
    ],
)
def test_bad_input_names_its_cause(changes, message):
    with pytest.raises(ValueError, match=message):
        PairwiseLoss(**{"objective": LossAggregation(), "Y": GOOD, **changes})


@pytest.mark.parametrize("scores", [[0, 1, np.nan, 2], [0, 1, np.inf, 2], [0, 1]])
def test_bad_scores_are_refused(scores):
    with pytest.raises(ValueError, match=r"must be finite|Mismatched lengths"):
        PairwiseLoss(LossAggregation(), GOOD)(scores)


@pytest.mark.parametrize("weights", [[1, -1], [0, 0], [1, np.nan]])
def test_bad_label_weights_are_refused(weights):
    with pytest.raises(ValueError, match="Label weights"):
        LossAggregation(weights)
