"""Test rows must not flatter a model. The labels here are coin flips, unless a test says otherwise."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold

from multirank import (
    BlendedRanker,
    BoostedRanker,
    Constrained,
    LinearRanker,
    LossAggregation,
    MaxMin,
    Split,
    compare_objectives,
    load,
    pareto_front,
)
from multirank.cli import main
from multirank.rankers.related_rows import repeats, with_related_together
from multirank.splits import hold_out, stratified_folds
from multirank.validation import check_rows

QUICK = BoostedRanker(preset="lightgbm", n_estimators=30, learning_rate=0.3)


def flips(n, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n, 3)), columns=list("xyz")).assign(
        a=rng.integers(2, size=n), b=rng.integers(2, size=n)
    )


def worst(table, **options):
    X, Y = table.drop(columns=["a", "b"]), table[["a", "b"]]
    return compare_objectives(QUICK, X, Y, objectives={"loa": LossAggregation()}, **options)["min_auc"].item()


def drifting(kind):
    rng = np.random.default_rng(0)
    mood = rng.normal(size=150)
    mood = np.repeat(mood if kind == "jumps" else np.sin(np.cumsum(mood) / 2) * 1.5, 20)
    labels = {name: 1 * (2 * mood + rng.normal(size=3000) > 0) for name in "ab"}
    return flips(3000).assign(when=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(3000) // 4, "D"), **labels)


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *options):
        table.to_csv("t.csv", index=False)
        return CliRunner().invoke(
            main, ["compare", "t.csv", "--labels", "a,b", "--model", "linear", *options], catch_exceptions=False
        )

    return run


def test_repeated_rows_are_kept_together():
    table = pd.concat([flips(400)] * 3).sample(frac=1, random_state=0, ignore_index=True)
    assert worst(table) < 0.6 < 0.8 < worst(table, shuffle=True)
    assert pareto_front(QUICK, table[list("xyz")], table[["a", "b"]], n_points=1)["min_auc"].max() < 0.62


def test_a_customers_visits_stop_the_comparison_until_they_are_named():
    customers = np.repeat(np.arange(300), 5)
    table = flips(300).iloc[customers].reset_index(drop=True).assign(visit=np.arange(1500) % 5)
    with pytest.raises(ValueError, match="Give --cluster [xyz] "):
        worst(table)
    assert worst(table, clusters=customers) < 0.6


def test_an_ignored_column_can_reveal_clusters_that_the_features_only_blur(compare):
    patients = np.repeat(np.arange(40), 40)
    table = flips(40).iloc[patients].reset_index(drop=True).assign(**{"the patient": patients})
    table[list("xyz")] += 0.05 * flips(1600, 1)[list("xyz")]
    assert "--cluster 'the patient'" in compare(table, "--ignore", "the patient").stderr
    assert "with clusters kept whole" in compare(table, "--cluster", "the patient").stdout


@pytest.mark.parametrize("kind", ["jumps", "wanders"])
def test_drift_stops_the_comparison_in_any_row_order(kind):
    table = drifting(kind).sample(frac=1, random_state=0, ignore_index=True)
    with pytest.raises(ValueError, match="Give --time when"):
        worst(table)
    assert worst(table, times=table["when"]) < 0.65


def test_real_effects_of_categories_and_dates_are_no_leak():
    rng = np.random.default_rng(0)
    shop, age = rng.integers(30, size=3000), rng.integers(9000, size=3000)
    signal = rng.normal(size=30)[shop] + (age - 4500) / 2000
    labels = {name: 1 * (signal + rng.normal(size=3000) > 0) for name in "ab"}
    table = pd.DataFrame(
        {"shop": shop.astype(str), "joined": pd.Timestamp("1990") + pd.to_timedelta(age, "D"), **labels}
    )
    assert worst(table) > 0.85


def test_a_test_file_is_used_unless_it_repeats_the_training_rows(compare):
    table = flips(600).assign(a=lambda rows: 1 * (rows["x"] > 0), customer=np.arange(600) // 3)
    table[400:].assign(a=1 - table["a"]).to_csv("later.csv", index=False)
    shown = compare(table[:399], "--test", "later.csv", "--cluster", "customer", "--out", "out").stdout
    assert "later.csv holds the test rows" in shown and "number: 'x', 'y', 'z'" in shown
    assert pd.read_csv("out/table.csv")["auc_a"][0] < 0.05
    assert "copies of training rows" in compare(table, "--test", "later.csv").stderr
    assert "whose 'customer' is '133'" in compare(table[:400], "--test", "later.csv", "--cluster", "customer").stderr


def test_any_splitter_may_be_given():
    table = flips(200)
    found = compare_objectives(LinearRanker(), table[["x"]], table[["a", "b"]], cv=KFold(3), by_trial=True)
    assert found["trial"].nunique() == 3 and found["train_rows"].max() == 134


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32), st.booleans(), st.booleans(), st.booleans())
def test_no_split_divides_a_unit_or_looks_ahead(seed, grouped, clustered, timed):
    rng = np.random.default_rng(seed)
    base = rng.integers(60, size=300)
    ids = {"groups": base // 2 if grouped else None, "clusters": base // 3 if clustered else None}
    times = base + rng.integers(5, size=300) if timed else None
    rows = check_rows(rng.random((300, 2)) < 0.4, **ids, times=times)
    for train, held in [*Split().partitions(rows), *stratified_folds(rows, 3, seed), hold_out(rows, 0.3, seed)]:
        assert len(train) and len(held) and not set(train) & set(held)
        assert all(not set(own[train]) & set(own[held]) for own in ids.values() if own is not None)
        assert not timed or times[train].max() < times[held].min()


def test_rotation_tests_a_fifth_of_any_number_of_groups_and_never_repeats():
    rows = check_rows(np.arange(200) % 2, groups=np.arange(200) // 2)
    (train, test), (second_train, second_test), *_ = Split("rotate").partitions(rows)
    assert (train.tolist(), test.tolist()) == (list(range(120)), list(range(160, 200)))
    assert (second_train.tolist(), second_test.tolist()) == (list(range(40, 160)), list(range(40)))
    with pytest.raises(ValueError, match="only 5 different trials"):
        Split("rotate", 25)
    with pytest.raises(ValueError, match="too few for 25 different trials"):
        Split(trials=25).partitions(check_rows(np.arange(200) % 2, clusters=np.arange(200) // 40))


@pytest.mark.parametrize("visits", [False, True])
def test_copies_and_visits_do_not_teach_the_blend_to_memorise_unless_new_rows_will_be_mixed_in(visits):
    table, new = pd.concat([flips(500)] * 3, ignore_index=True), flips(2000, 1)
    table = table.assign(z=flips(1500, 2)["z"]) if visits else table
    X, Y = table[list("xyz")], table[["a", "b"]]
    assert log_loss(new["a"], BlendedRanker().fit(X, Y).predict_proba(new)[:, 0]) < np.log(2) + 0.03
    assert BlendedRanker(lightgbm_params={"n_estimators": 100}).fit(X, Y, shuffle=True).score(X, Y) > 0.75


@pytest.mark.parametrize("rated", [slice(2600, None), slice(1400)])
def test_a_label_that_was_rated_for_a_part_of_the_time_is_learnt_and_judged_within_it(rated):
    table = flips(3000)
    X, truth = table[list("xyz")], 1.0 * (table[["x", "y"]] + flips(3000, 1)[["x", "y"]] > 0)
    Y = truth.assign(y=truth["y"][rated])
    assert BlendedRanker(MaxMin()).fit(X, Y, times=X.index).score(X, truth) > 0.68
    with pytest.raises(ValueError, match="rated for too short a time, or never while"):
        BlendedRanker().fit(X, truth.assign(x=truth["x"][:1000], y=truth["y"][1000:]), times=X.index)
    with pytest.raises(ValueError, match="In eval_set, label 'y' has no"):
        BlendedRanker().fit(X, truth, eval_set=(X, truth.assign(y=np.nan)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ranker", [BlendedRanker(), BoostedRanker()])
def test_an_eval_set_reads_categories_as_the_training_rows_do(ranker):
    shops = np.random.default_rng(0).integers(12, size=1000)
    X, Y = pd.DataFrame({"shop": [f"shop {n}" for n in shops]}), shops % 3 == 0
    assert ranker.fit(X[:600], Y[:600], eval_set=(X[600:], Y[600:])).score(X, Y) == 1


@pytest.mark.parametrize("ranker", [BlendedRanker(), clone(QUICK)])
def test_a_floor_is_not_promised_on_memorised_rows(ranker):
    ranker.set_params(objective=Constrained("b", floors={"a": 0.6}))
    copied = pd.concat([flips(300)] * 4, ignore_index=True)
    with pytest.raises(ValueError, match="floors cannot be met"):
        ranker.fit(copied[list("xyz")], copied[["a", "b"]])
    X, Y = copied[list("xyz")].assign(visit=np.arange(1200) // 300), copied[["a", "b"]]
    with pytest.raises(ValueError, match="Give --cluster [xyz] "):
        ranker.fit(X, Y)
    assert ranker.fit(X, Y, shuffle=True).score(X, Y) > 0.6
    with pytest.raises(ValueError, match="shuffle cannot apply"):
        ranker.fit(X, Y, times=X.index, shuffle=True)


def test_fit_holds_out_together_the_rows_that_an_ignored_column_relates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients = np.repeat(np.arange(200), 8)
    table, new = flips(200).iloc[patients].reset_index(drop=True).assign(patient=patients), flips(2000, 2)
    table[list("xyz")] += 0.01 * flips(1600, 1)[list("xyz")]
    table.to_csv("t.csv", index=False)

    def fit(*options):
        arguments = ["fit", "t.csv", "--labels", "a,b", "--ignore", "patient", "--out", "m", *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False).stderr

    assert "same 'patient'" in fit()
    assert log_loss(new["a"], load("m").predict_proba(new)[:, 0]) < np.log(2) + 0.1
    assert "Give --cluster patient" in fit("--floor", "a=0.6")
    assert "same 'patient'" not in fit("--shuffle", "--param", "n_estimators=20")


@pytest.mark.parametrize("container", [np.asarray, np.float32, np.asfortranarray, sparse.csr_matrix])
def test_only_repeats_that_chance_cannot_explain_and_whose_labels_agree_are_related(container):
    rng = np.random.default_rng(0)
    items, noise = rng.integers(300, size=2000), rng.integers(2, size=2000)
    described, decided = rng.normal(size=(300, 3))[items], items % 2

    def units(features, label, groups=None):
        return with_related_together(container(features), check_rows(label, groups)).clusters

    assert np.array_equal(repeats(container(described)), pd.factorize(items)[0])
    assert np.array_equal(pd.factorize(units(described, decided))[0], pd.factorize(items)[0])
    assert units(described[:100], decided[:100]) is None  # Few rows repeat.
    assert units(described, noise) is None  # An item that is shown again, and judged anew.
    assert units(items[:, None] * 1.0, decided) is None  # One column of 300 values must repeat.
    assert units(described, decided, groups=np.arange(2000) // 10) is None  # They would link all groups up.
