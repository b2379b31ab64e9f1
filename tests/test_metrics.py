import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import wins
from scipy import stats
from sklearn.metrics import ndcg_score, roc_auc_score

from multirank import UndefinedAUCWarning, compare_scores, evaluate, label_aucs
from multirank.engine import grouping


def sklearn_auc(label, scores, groups, weights):
    aucs = []
    for group in np.unique(groups):
        own = (groups == group) & ~np.isnan(label)
        if len(set(label[own])) == 2:
            aucs.append(roc_auc_score(label[own], scores[own], sample_weight=weights[own]))
    return np.mean(aucs)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**32 - 1), st.integers(1, 6), st.booleans(), st.booleans(), st.integers(0, 3))
def test_aucs_match_scikit_learn(seed, n_labels, grouped, weighted, digits):
    rng = np.random.default_rng(seed)
    n = 70
    Y = rng.choice([0, 1, np.nan], (n, n_labels), p=[0.6, 0.3, 0.1])
    scores = rng.normal(size=n).round(digits)
    groups = rng.integers(8, size=n) if grouped else np.zeros(n)
    weights = rng.exponential(size=n) if weighted else np.ones(n)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grouping, "SHARD_ROWS", 20)
        ours = label_aucs(Y, scores, groups if grouped else None, weights if weighted else None)
    np.testing.assert_allclose(ours, [sklearn_auc(label, scores, groups, weights) for label in Y.T])


def test_counts_do_not_overflow_on_many_rows():
    rng = np.random.default_rng(0)
    label = rng.random(200_000) < 0.5
    scores = label + rng.normal(size=len(label))
    expected = roc_auc_score(label, scores)
    assert label_aucs(label, scores)[0] == pytest.approx(expected, abs=1e-12)
    assert evaluate(label, scores)["auc"].item() == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("extra", [{}, {"groups": [0, 0, 1, 1]}, {"sample_weight": [1, 2, 3, 4]}])
def test_an_undefined_auc_is_nan_with_a_reason(extra):
    Y = pd.DataFrame({"fine": [0, 1, 0, 1], "never": [0, 0, 0, 0]})
    with pytest.warns(UndefinedAUCWarning, match="'never'.*no positive rows"):
        np.testing.assert_array_equal(label_aucs(Y, [0, 2, 1, 3], **extra), [1, np.nan])
    row = evaluate(Y, [0, 2, 1, 3], **extra).loc["never"]
    assert row[["auc", "se", "ci_low", "ci_high"]].isna().all()
    assert "no positive rows" in row["note"]


def delong_variance(table):
    return table.mean(axis=1).var(ddof=1) / table.shape[0] + table.mean(axis=0).var(ddof=1) / table.shape[1]


def test_delong_matches_its_definition_with_ties():
    rng = np.random.default_rng(1)
    label = rng.choice([0, 1, np.nan], 300)
    a, b = (np.nan_to_num(label) + rng.normal(size=(2, 300))).round(1)
    assert evaluate(label, a)["se"].item() ** 2 == pytest.approx(delong_variance(wins(label, a)), rel=1e-10)
    gains = wins(label, a) - wins(label, b)
    z = gains.mean() / np.sqrt(delong_variance(gains))
    paired = compare_scores(label, a, b).iloc[0]
    assert paired[["difference", "z", "p_value"]].tolist() == pytest.approx(
        [gains.mean(), z, 2 * stats.norm.sf(abs(z))]
    )


def test_weighted_variance_matches_its_definition():
    rng = np.random.default_rng(2)
    label, scores, weights = rng.integers(2, size=200), rng.integers(9, size=200), rng.exponential(size=200)
    table = wins(label, scores)
    up, down = (weights[label == value] / weights[label == value].sum() for value in (1, 0))
    auc = up @ table @ down
    variance = sum(
        ((shares * (placed - auc)) ** 2).sum() * len(shares) / (len(shares) - 1)
        for shares, placed in ((up, table @ down), (down, up @ table))
    )
    assert evaluate(label, scores, sample_weight=weights)["se"].item() ** 2 == pytest.approx(variance)


def test_with_groups_the_test_is_a_paired_t_test_over_groups():
    rng = np.random.default_rng(3)
    groups, label = np.repeat(np.arange(12), 20), rng.integers(2, size=240)
    label[:20] = 0
    a, b = label + rng.normal(size=(2, 240))
    by_group = [[wins(label[groups == g], s[groups == g]).mean() for g in range(1, 12)] for s in (a, b)]
    assert compare_scores(label, a, b, groups)["p_value"].item() == pytest.approx(stats.ttest_rel(*by_group).pvalue)
    assert evaluate(label, a, groups)[["groups_used", "groups_left_out"]].iloc[0].tolist() == [11, 1]


@pytest.mark.parametrize("design", ["pooled", "grouped", "weighted"])
def test_95_percent_intervals_cover_93_to_97_percent(design):
    rng = np.random.default_rng(4)
    n, runs = 600, 1200
    groups = np.repeat(np.arange(40), 15) if design == "grouped" else None
    # The signal varies by group, so treating rows as independent would cover too seldom.
    signal_spread = 0.7 if design == "grouped" else 0.0
    truth = stats.norm.cdf(1 / np.sqrt(2 + signal_spread**2))
    covered = np.zeros(2)
    for _ in range(runs):
        label = rng.random(n) < 0.3
        signal = 1 + signal_spread * rng.normal(size=40).repeat(15)
        a, b = label * signal + rng.normal(size=(2, n))
        weights = rng.exponential(size=n) if design == "weighted" else None
        single, paired = evaluate(label, a, groups, weights), compare_scores(label, a, b, groups, weights)
        covered += [
            table["ci_low"].item() <= value <= table["ci_high"].item()
            for table, value in ((single, truth), (paired, 0))
        ]
    print(design, covered / runs)
    assert ((covered >= 0.93 * runs) & (covered <= 0.97 * runs)).all()


@pytest.mark.parametrize("scores", [[0, 1, 2, 3, 4, 5], [5, 4, 3, 2, 1, 0], [0, 1, 3, 2, 4, 5]])
def test_intervals_keep_some_width_inside_the_unit_interval(scores):
    row = evaluate([0, 0, 0, 1, 1, 1], scores).iloc[0]
    assert 0 <= row["ci_low"] <= row["auc"] <= row["ci_high"] <= 1
    assert row["ci_high"] - row["ci_low"] > 0.3


def test_equal_scores_do_not_differ():
    assert compare_scores([0, 1, 0, 1], [1, 2, 3, 4], [2, 4, 6, 8])["p_value"].item() == 1


def test_whole_numbers_past_floats_precision_do_not_tie():
    scores = np.array([2**60, 2**60 + 1])
    assert label_aucs([0, 1], scores) == 1 and evaluate([0, 1], scores.tolist())["auc"].item() == 1


@pytest.mark.parametrize("grouped", [False, True])
def test_intervals_with_clusters_cover_the_truth(grouped):
    """Each cluster is one draw, copied five times; with groups, into five groups."""
    rng, covered = np.random.default_rng(0), {True: 0, False: 0}
    copies = np.tile(np.arange(320), 5)
    groups, clusters = (np.arange(1600) // 8, copies // 8) if grouped else (None, copies)
    for _ in range(200):
        y = np.arange(320) % 2
        scores = (y + rng.normal(size=320))[copies]
        for told in covered:
            found = evaluate(y[copies], scores, groups, clusters=clusters if told else None).iloc[0]
            covered[told] += found.ci_low <= stats.norm.cdf(0.5**0.5) <= found.ci_high
    assert covered[False] < 150 < 180 < covered[True] < 199


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32), st.integers(1, 12), st.integers(1, 4))
def test_ndcg_agrees_with_scikit_learn_ties_included(seed, k, n_groups):
    rng = np.random.default_rng(seed)
    y, scores = rng.random((n_groups, 9)) < 0.3, rng.integers(4, size=(n_groups, 9))
    y[:, 0] = True
    order = rng.permutation(y.size)
    groups = (order // 9) if n_groups > 1 else None
    found = evaluate(y.ravel()[order], scores.ravel()[order], groups, metrics=[f"ndcg@{k}"])
    assert found[f"ndcg@{k}"].item() == pytest.approx(ndcg_score(y, scores, k=k))


def test_precision_gives_ties_their_expected_value_and_unrated_rows_no_place():
    found = evaluate([np.nan, 1, 1, 0, 0], [9, 5, 1, 1, 1], metrics=["precision@2", "precision@9"])
    assert found[["precision@2", "precision@9"]].to_numpy().tolist() == [[pytest.approx((1 + 1 / 3) / 2), 2 / 4]]


@pytest.mark.parametrize("groups", [None, np.arange(2000) // 20])
def test_top_k_intervals_cover_the_truth_and_pair_up(groups):
    rng, covered = np.random.default_rng(0), 0
    metric = "precision@100" if groups is None else "precision@5"
    for _ in range(40):
        y, scores = rng.random(2000) < 0.4, rng.normal(size=2000)
        found = evaluate(y, scores, groups, metrics=[metric]).iloc[0]
        covered += found[f"ci_low_{metric}"] <= 0.4 <= found[f"ci_high_{metric}"]
    assert covered >= 35
    assert compare_scores(y, scores, 2 * scores, groups, metrics=[metric])[f"se_{metric}"].item() == 0
    assert compare_scores(y, scores + y, scores, groups, metrics=[metric])[f"p_value_{metric}"].item() < 0.01
