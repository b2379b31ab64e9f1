import numpy as np
import pandas as pd
import pytest
import yaml
from oracle import pair_weights
from project import HOME
from scipy import stats

from multirank import LabelAggregation, LinearRanker, LossAggregation, TableEncoder, compare_objectives
from multirank.reporting.latex import to_latex
from multirank.reporting.tables import lay_out
from multirank.reporting.typesetting import Cell, Table, to_html
from multirank.selection.summary import estimate, summarise
from multirank.study import claims
from multirank.study.config import check_config
from multirank.study.plan import Plan
from multirank.study.reference import difference
from multirank.study.settings import expand_settings
from multirank.study.synthetic import propositions
from multirank.study.synthetic.world import FINE, best_aucs, two_labels
from multirank.study.training import load_features, thin
from multirank.tabular.roles import Roles
from multirank.validation import check_rows


def plan_with(**changes):
    def merge(config, changes):
        for key, value in changes.items():
            config[key] = merge(config.get(key, {}), value) if isinstance(value, dict) else value
        return config

    config = merge(yaml.safe_load((HOME / "config.yaml").read_text()), changes)
    check_config(config, HOME / "workflow/schemas/config.schema.yaml")
    return Plan(config), config


def test_lists_give_a_grid_of_any_settings():
    given = {"model": "lightgbm", "train_rows": [10, "all"], "second_label": {"c": ["c>1", "c>2"]}}
    params = {"num_leaves": [4, 8], "lightgbm_params": {"max_bin": [9, 99], "monotone_constraints": [1, 0]}}
    settings = expand_settings({"a": "a", "b": "b"}, given | {"params": params})
    assert len(settings) == 16 and settings[-1].name == "train_rows=all, num_leaves=8, max_bin=99, second_label=c>2"
    assert settings[-1].params == {"num_leaves": 8, "lightgbm_params": {"max_bin": 99, "monotone_constraints": [1, 0]}}
    assert (settings[-1].labels, settings[0].train_rows) == ({"a": "a", "c": "c>2"}, 10)


def test_values_from_the_command_line_get_their_types():
    experiments = {"banking": {"params": {"l2": "1e-3"}}, "banking_size": {"train_rows": ["10", "all"]}}
    plan, config = plan_with(
        results_dir=2027, download="false", datasets={"mslr": {"max_rows": "500"}}, experiments=experiments
    )
    assert (config["results_dir"], config["download"], plan.datasets["mslr"].max_rows) == ("2027", False, 500)
    assert plan.experiments["banking"].settings[0].params == {"l2": 0.001}
    assert plan.experiments["banking_size"].settings[0].train_rows == 10


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"datasets": {"mslr": {"split": {"trials": 25}}}}, "only 5 different trials"),
        ({"datasets": {"helpsteer": {"split": {"test_share": 0.5}}}}, "only with scheme: random"),
        ({"datasets": {"mine": {"file": "f", "labels": ["a"], "time": "t", "split": {"scheme": "random"}}}}, "by time"),
        ({"experiments": {"mslr": {"params": {"num_leaves": 3}}}}, "no parameter 'num_leaves'"),
        ({"experiments": {"mslr_lightgbm": {"sweep": True}}}, "no setting is a list"),
        ({"experiments": {"mslr": {"model": "forest"}}}, "experiments.mslr.model"),
        ({"objectives": {"odd": {"kind": "loa", "how": "sum"}}}, "no parameter 'how'"),
        ({"synthetic": {"best": {"trials": 3}}}, "synthetic.best"),
    ],
)
def test_a_setting_that_would_not_act_is_refused(changes, cause):
    with pytest.raises(ValueError, match=cause):
        plan_with(**changes)


def test_features_are_chosen_from_a_matrix_too(tmp_path):
    np.save(tmp_path / "m.npy", np.float32([[1, 2, 3]]))
    pd.DataFrame({"grade": [1], "clicks": [0]}).to_parquet(tmp_path / "t")

    def columns(features):
        return list(load_features(tmp_path / "t", tmp_path / "m.npy", Roles(["grade"], features=features)))

    assert (len(columns(None)), columns(["feature_2"])) == (3, ["feature_2"])
    with pytest.raises(ValueError, match="'clicks' cannot be a feature"):
        columns(["clicks"])


def test_thinning_reaches_the_prior_with_as_many_rows_as_it_can():
    label, train = 1.0 * (np.arange(2000) % 10 < 6), np.arange(1500)
    (setting,) = expand_settings({"a": "a", "b": "b"}, {"model": "linear", "train_prior": 0.9, "prior_of": "b"})
    kept = thin(train, check_rows(pd.DataFrame({"a": 1 - label, "b": label})), setting, [0, 0])
    assert (label[kept].sum(), len(set(kept))) == (900, 1000) and set(kept) <= set(train)


def test_test_rows_have_no_say_in_the_scaling():
    matrix = np.random.default_rng(0).normal(size=(50, 3)).astype(np.float32)
    matrix[40:] *= 1000
    logs = np.sign(matrix) * np.log1p(np.abs(matrix))
    encoded = TableEncoder("log").fit(matrix[:40]).transform(matrix)
    np.testing.assert_allclose(encoded, (logs - logs[:40].mean(axis=0)) / logs[:40].std(axis=0), atol=1e-4)


def test_the_corrected_interval_widens_the_t_interval_for_overlap():
    values = pd.Series([0.1, 0.3, np.nan, 0.2, 0.6])
    plain = stats.ttest_1samp(values.dropna(), 0).confidence_interval()
    assert estimate(values, 0)[2:4] == pytest.approx(tuple(plain))
    assert estimate(values, 3 / 7).se == pytest.approx(values.std() * np.sqrt(1 / 4 + 3 / 7))


def test_a_label_with_no_positives_is_undefined_and_sinks_nothing():
    x = np.random.default_rng(0).normal(size=(200, 1))
    numbers = compare_objectives(LinearRanker(), x, pd.DataFrame({"good": x[:, 0] > 0, "never": 0}), cv=2)
    assert numbers[["auc_never", "diff_auc", "min_auc"]].isna().all(axis=None)
    assert numbers.set_index("objective").loc["loa", "auc_good"] == 1
    assert "never is undefined where the test rows have no positive rows" in numbers["note"].iloc[-1]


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


def verdict(claim, laa, loa):
    aucs = trials_of(a=(0.75, 0.5), b=(0.5, 0.7), laa=laa, loa=loa, maxmin=(0.9, 0.9))
    return claims.Judgement(claim, "", "", claims.compare(claim, aucs, {})).verdict


@pytest.mark.parametrize(
    ("claim", "better", "worse"),
    [(1, (0.66, 0.62), (0.70, 0.60)), (2, (0.72, 0.62), (0.70, 0.60)), (3, (0.66, 0.62), (0.70, 0.60))],
)
def test_a_verdict_flips_when_its_input_does(claim, better, worse):
    assert verdict(claim, better, worse) == "holds"
    assert verdict(claim, worse, better) == "reversed"
    assert verdict(claim, worse, worse) == "inconclusive"
    assert verdict(claim, (0.7, np.nan), (0.7, np.nan)) == "not run"


def test_a_trade_between_the_labels_is_mixed():
    assert verdict(2, (0.66, 0.62), (0.70, 0.60)) == "mixed"


@pytest.mark.parametrize(
    ("loa", "laa", "expected"),
    [(0.2, 0.03, "holds"), (0.02, 0.2, "reversed"), (0.3, 0.2, "mixed"), (0.1, 0.05, "inconclusive")],
)
def test_the_synthetic_verdict_tests_growth_and_lowness(loa, laa, expected):
    best = pd.DataFrame(
        {"prior": [0.5, 0.5, 0.9, 0.9], "objective": ["loa", "laa"] * 2, "diff_auc": [0.1, 0, loa, laa]}
    )
    (judged,) = claims.judge_claims({"synthetic": best.assign(angle=90, tau=5, data="generated")}, {})
    assert judged.verdict == expected


def test_only_a_clear_winner_is_bold_and_the_paired_difference_is_shown():
    numbers = summarise(trials_of(laa=(0.70, 0.62), loa=(0.70, 0.60), maxmin=(0.65, 0.64))).assign(data="")
    papers, (paired,), ours = lay_out(numbers, "", {}).blocks
    assert [[cell.bold for cell in row[1:]] for row in [*papers, paired, *ours]] == [
        [False, True, True, True],
        [False, False, False, False],
        [False, True, True, True],
        [False, True, True, True],
    ]
    assert float(paired[2].margin) < 0.005 < 0.03 < float(papers[0][2].margin)


def test_a_rows_means_cover_the_same_trials():
    aucs = trials_of(laa=(0.7, 0.6))
    aucs.loc[(aucs["label"] == "b") & (aucs["trial"] > 1), "auc"] = np.nan
    row = summarise(aucs).iloc[0]
    assert row["diff_auc"] == pytest.approx(row["auc_a"] - row["auc_b"]) and row["trials_defined"] == 2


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
