"""A model gives the same rows the same scores, however it was fitted and however the rows arrive."""

import tempfile
from decimal import Decimal
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from multirank import BoostedRanker, LinearRanker, load
from multirank.cli import main
from multirank.rankers import SCORERS, make_ranker

# From whole numbers 0 to 5 to a column.
COLUMNS = {
    "floats": lambda n: n * 1.37 - 2,
    "nullable": lambda n: n.astype("Int64"),
    "decimals": lambda n: n.map(lambda value: Decimal(value) / 4),
    "postcodes": lambda n: n.map("0210{}".format),
    "codes": lambda n: n.astype(float).astype("category"),
    "words": lambda n: n.map(dict(enumerate(["Red", "green", "a,b", "é", "x y", "z"]))),
    "booleans": lambda n: n > 2,
    "answers": lambda n: (n > 2).map({True: "yes", False: "no"}),
    "dates": lambda n: pd.Timestamp("2020-01-01") + pd.to_timedelta(n * 40, "D"),
    "durations": lambda n: pd.to_timedelta(n * 7, "h"),
    "times": lambda n: (pd.Timestamp("2020-01-01") + pd.to_timedelta(n * 3, "h")).dt.time,
}


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=3, unique=True),
    st.sampled_from(list(SCORERS)),
    st.sampled_from(["frame", "t.csv", "t.parquet"]),
    st.booleans(),
)
def test_every_route_gives_the_same_scores(kinds, model, fitted_from, with_gaps):
    rng = np.random.default_rng(0)
    levels = pd.DataFrame(rng.integers(6, size=(150, len(kinds))), columns=kinds)
    X = pd.DataFrame({kind: COLUMNS[kind](levels[kind]).mask(with_gaps & (levels.index % 11 == 3)) for kind in kinds})
    table = X.assign(a=levels.sum(axis=1) + rng.normal(size=150) > 2.5 * len(kinds), b=levels.iloc[:, 0] > 2)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table.to_csv(folder / "t.csv", index=False)
        table.to_parquet(folder / "t.parquet")
        if fitted_from == "frame":
            make_ranker(model).fit(X, table[["a", "b"]]).save(folder / "m")
        else:
            run("fit", folder / fitted_from, "--labels", "a,b", "--model", model, "--out", folder / "m")
        ranker = load(folder / "m")
        expected = ranker.predict(X)
        assert np.corrcoef(expected, levels.sum(axis=1))[0, 1] > 0.5
        for file in ("t.csv", "t.parquet"):
            run("score", folder / "m", folder / file, "--out", folder / "s.parquet")
            np.testing.assert_allclose(pd.read_parquet(folder / "s.parquet")["score"], expected, err_msg=file)
        for other in (pd.read_csv(folder / "t.csv"), pl.read_parquet(folder / "t.parquet"), X.to_dict("records")):
            np.testing.assert_allclose(ranker.predict(other), expected, err_msg=str(type(other)))


@pytest.mark.parametrize(
    ("fitted", "scored"),
    [(["NA", "EU"], ["NA", "EU"]), (["yes", "no"], [1, 0]), ([True, False], ["Yes", "no"]), (["01", "02"], [1.0, 2.0])],
)
def test_a_value_keeps_its_meaning_in_another_spelling(fitted, scored):
    ranker = BoostedRanker().fit(pd.DataFrame({"x": [*fitted, None] * 40}), [1, 0, 0] * 40)
    first, second = ranker.predict(pd.DataFrame({"x": scored}))
    assert first > second and [first, second] == ranker.predict(pd.DataFrame({"x": fitted})).tolist()


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.table])
def test_other_frames_keep_their_names(convert):
    X = pd.DataFrame({"kind": pd.Categorical(["a", "b", "c"] * 30), "n": np.arange(90.0)})
    Y = pd.DataFrame({"p": X["kind"] == "a", "q": X["n"] > 40})
    theirs, ours = LinearRanker().fit(convert(X), convert(Y)), LinearRanker().fit(X, Y)
    assert theirs.label_names_ == ["p", "q"] and theirs.weights_.equals(ours.weights_)


def test_the_booster_alone_reads_a_frame_as_the_ranker_does(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"z": rng.normal(size=400), "code": rng.choice([2, 10, 31], 400), "a word": rng.choice(["Red", "blue"], 400)}
    )
    X = X.astype({"code": "category", "a word": "category"})
    BoostedRanker().fit(X, (X["code"] == 10) ^ (X["a word"] == "Red")).save(tmp_path / "m")
    ranker = load(tmp_path / "m")
    booster = lightgbm.Booster(model_str=ranker.booster_.model_to_string())
    request = X[X["code"] != 2].assign(code=lambda rows: rows["code"].cat.remove_unused_categories())
    assert booster.feature_name() == ["z", "code", "a_word"]
    np.testing.assert_array_equal(booster.predict(request), ranker.predict(request))
