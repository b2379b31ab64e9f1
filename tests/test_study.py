import numpy as np
import pandas as pd
import pytest
from oracle import pair_weights
from scipy import stats

from multirank import LabelAggregation, LossAggregation
from multirank.study import claims
from multirank.study.binarising import label_table
from multirank.study.evaluation import measure
from multirank.study.features import encode_matrix
from multirank.study.plan import OBJECTIVES, expand_settings
from multirank.study.reference import difference
from multirank.study.splits import TEST, TRAIN, UNUSED, assign_roles, thin
from multirank.study.synthetic import propositions
from multirank.study.synthetic.world import FINE, best_aucs, two_labels
from multirank.study.tables import tabulate
from multirank.study.training import table_encoder, train_methods
from multirank.study.trials import estimate
from multirank.study.typesetting import Cell, Table, to_html, to_latex


def test_folds_test_each_unit_once_and_keep_it_whole():
    units = np.arange(200) % 37
    roles = assign_roles({"scheme": "folds", "trials": 5}, units, 0)
    assert ((roles == TEST).sum(axis=0) == 1).all()
    assert all(not set(units[role == TEST]) & set(units[role == TRAIN]) for role in roles)


def test_the_first_rotation_is_the_official_fold():
    roles = assign_roles({"scheme": "rotate", "trials": 5}, np.arange(5), 0)
    assert roles[:2].tolist() == [[TRAIN, TRAIN, TRAIN, UNUSED, TEST], [TEST, TRAIN, TRAIN, TRAIN, UNUSED]]


def test_thinning_reaches_the_prior_with_as_many_rows_as_it_can():
    label, train = 1.0 * (np.arange(2000) % 10 < 6), np.arange(1500)
    kept = thin(train, label, {"train_rows": None, "train_prior": 0.9}, [0, 0])
    assert (label[kept].sum(), len(set(kept))) == (900, 1000) and set(kept) <= set(train)


def test_test_rows_have_no_say_in_the_scaling(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(50, 3)).astype(np.float32)
    matrix[40:] *= 1000
    np.save(tmp_path / "matrix.npy", matrix)
    logs = np.sign(matrix) * np.log1p(np.abs(matrix))
    encoded = encode_matrix(tmp_path / "matrix.npy", "linear", np.arange(40), np.arange(40, 50))
    np.testing.assert_allclose(np.vstack(encoded), (logs - logs[:40].mean(axis=0)) / logs[:40].std(axis=0), atol=1e-4)


def test_the_corrected_interval_widens_the_t_interval_for_overlap():
    values = pd.Series([0.1, 0.3, np.nan, 0.2, 0.6])
    plain = stats.ttest_1samp(values.dropna(), 0).confidence_interval()
    assert estimate(values, 0)[2:4] == pytest.approx(tuple(plain))
    assert estimate(values, 3 / 7).se == pytest.approx(values.std() * np.sqrt(1 / 4 + 3 / 7))


def test_a_label_with_no_positives_is_undefined_and_sinks_nothing():
    x = np.random.default_rng(0).normal(size=200)
    table = pd.DataFrame({"x": x, "good": 1 * (x > 0), "never": 0})
    rules = {"rules": ["good", "never"]}
    labelled = label_table(table, rules | {"split": {"scheme": "folds", "trials": 2}, "seed": 0})
    settings = expand_settings({"good": "good", "never": "never"}, {})
    experiment = {"model": "linear", "params": {}, "settings": settings, "methods": OBJECTIVES, "seed": 0}
    outcomes = train_methods(table_encoder(table, "linear", rules), labelled, experiment)
    numbers, shown = tabulate(measure(outcomes, labelled, settings, 1).assign(data="generated"), {"caption": ""})
    assert numbers[["auc_never", "diff_auc", "min_auc"]].isna().all(axis=None)
    assert numbers.set_index("objective").loc["loa", "auc_good"] == 1
    assert "never is undefined where the test rows have no positive rows" in to_latex(shown, "t")


def trials_of(**aucs):
    rng = np.random.default_rng(0)
    records = [
        {
            "setting": "",
            "objective": objective,
            "trial": trial,
            "label": label,
            "auc": auc + shared + 0.002 * rng.normal(),
        }
        for trial, shared in enumerate(0.05 * rng.normal(size=10))
        for objective, pair in aucs.items()
        for label, auc in zip("ab", pair, strict=True)
    ]
    return pd.DataFrame(records).assign(overlap=0.25, note="", data="generated")


@pytest.mark.parametrize(
    ("claim", "better", "worse"),
    [(1, (0.66, 0.62), (0.70, 0.60)), (2, (0.72, 0.62), (0.70, 0.60)), (3, (0.66, 0.62), (0.70, 0.60))],
)
def test_a_verdict_flips_when_its_input_does(claim, better, worse):
    def verdict(laa, loa):
        aucs = trials_of(a=(0.75, 0.5), b=(0.5, 0.7), laa=laa, loa=loa, maxmin=(0.9, 0.9))
        return claims.judge(claims.compare(claim, aucs, {}))["verdict"]

    assert verdict(better, worse) == "holds"
    assert verdict(worse, better) == "reversed"
    assert verdict(worse, worse) == "inconclusive"
    assert verdict((0.7, np.nan), (0.7, np.nan)) == "not run"


@pytest.mark.parametrize(
    ("loa", "laa", "verdict"), [(0.2, 0.05, "holds"), (0.05, 0.2, "reversed"), (0.1, 0.1, "inconclusive")]
)
def test_the_synthetic_verdict_follows_the_diffs(loa, laa, verdict):
    best = pd.DataFrame({"prior": [0.5, 0.5, 0.9, 0.9], "objective": ["loa", "laa"] * 2, "diff_auc": [0, 0, loa, laa]})
    judged = claims.judge_claims({}, {"synthetic": best.assign(angle=90, tau=5, data="generated")}, {})
    assert judged["verdict"].tolist() == [verdict]


def test_the_best_of_the_papers_rows_is_bold():
    _, shown = tabulate(trials_of(laa=(0.66, 0.62), loa=(0.70, 0.60), maxmin=(0.65, 0.64)), {"caption": ""})
    assert [[[cell.bold for cell in row[1:]] for row in block] for block in shown.blocks] == [
        [[False, True, True, True], [True, False, False, False]],
        [[False, True, True, True]],
    ]


def test_text_stays_text():
    table = Table("<b>", ["a_b & 50%"], "l", [[[Cell("[$x] \\input{y}")]]])
    assert r"a\_b \& 50\%" in to_latex(table, "t") and r"{[}\$x{]} \textbackslash{}input\{y\}" in to_latex(table, "t")
    assert "<b>" not in to_html(table) and "a_b &amp; 50%" in to_html(table)


@pytest.mark.parametrize(
    ("point", "loa", "laa"),
    [
        ((45, 5, 0.7), (0.888, 0.905), (0.893, 0.900)),
        ((45, 5, 0.95), (0.897, 0.890), (0.916, 0.846)),
        ((45, 20, 0.7), (0.958, 0.979), (0.966, 0.971)),
        ((90, 1, 0.9), (0.612, 0.612), (0.650, 0.552)),
        ((90, 20, 0.6), (0.815, 0.931), (0.879, 0.864)),
        ((135, 5, 0.9), (0.674, 0.779), (0.882, 0.441)),
    ],
)
def test_best_scorers_match_an_independent_prototype(point, loa, laa):
    found = best_aucs(two_labels(*point, FINE))
    np.testing.assert_allclose([found["loa"], found["laa"]], [loa, laa], atol=0.002)
    assert np.ptp(found["maxmin"]) < 0.002


def test_the_propositions_hold_over_all_orders():
    checked = propositions.check_propositions(draws=30, seed=1)
    assert checked["confirmed"].tolist() == [30, 1, 30, 30]


def test_the_enumeration_can_refute_a_wrong_scorer():
    chances = np.random.default_rng(0).random((6, 2)) * [1, 0.2]
    assert not propositions.is_best(chances.sum(axis=1), LossAggregation(), chances)


@pytest.mark.parametrize("objective", [LossAggregation([2, 1]), LabelAggregation(), LabelAggregation(cost="uniform")])
def test_pattern_weights_match_the_definition(objective):
    masses = np.array([0.1, 0.2, 0.3, 0.4])
    expected = pair_weights(objective, 1.0 * propositions.PATTERNS, weights=masses)
    np.testing.assert_allclose(propositions.pattern_weights(objective, masses) * np.outer(masses, masses), expected)


def test_only_loss_aggregation_orders_the_disputed_patterns():
    edges = propositions.partial_orders()
    disputed = edges[edges["upper"].isin(["(1, 0)", "(0, 1)"]) & (edges["lower"] != "(0, 0)")]
    assert disputed[["case", "upper"]].to_numpy().tolist() == [
        ["LoA, α₁ > α₂", "(1, 0)"],
        ["LoA, α₁ < α₂", "(0, 1)"],
    ]


@pytest.mark.parametrize(
    ("auc", "boosted", "agrees"), [(0.601, False, True), (0.61, False, False), (0.61, True, True), (0.63, True, False)]
)
def test_only_trees_may_differ_from_the_reference_by_its_interval(auc, boosted, agrees):
    stored = pd.DataFrame({"auc": [0.6], "ci_low_auc": [0.58], "ci_high_auc": [0.62]})
    assert (difference(stored.assign(auc=auc), stored, boosted) == "") == agrees
