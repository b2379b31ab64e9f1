import json
from datetime import date, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from multirank.tabular.encoder import EmptyFeatureWarning, TableEncoder


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    words = [f"word{i}" for i in range(40)]
    return pd.DataFrame(
        {
            "age": rng.integers(18, 90, 200),
            "body": [" ".join(rng.choice(words, 8)) for _ in range(100)] * 2,
            "default": rng.choice(["no", "yes"], 200),
            "job": rng.choice(["cook", "nurse", "pilot"], 200),
            "opened": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9000, 200), unit="h"),
        }
    )


def encoder_for(model, text=()):
    return TableEncoder("robust" if model == "linear" else None, text=text, tidy=True)


def dense(features):
    return features.toarray() if hasattr(features, "toarray") else features


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_linear_features_match_scikit_learn(table, dtype):
    train, test = table[:150], table[150:]

    def numbers(rows):
        return np.c_[rows["age"], rows["default"] == "yes"]

    scaled = StandardScaler().fit(numbers(train)).transform(numbers(test))
    one_hot = OneHotEncoder().fit(train[["job"]]).transform(test[["job"]]).toarray()
    frame = table[["age", "default", "job"]].astype({"job": dtype, "default": dtype})
    features = encoder_for("linear").fit(frame[:150]).transform(frame[150:])
    assert_allclose(features, np.c_[scaled, one_hot])
    assert features.flags.c_contiguous


def test_text_matches_scikit_learn(table):
    train, test = table[["body"]][:150], pd.DataFrame({"body": ["Word1 word1, word2 unseen", ""]})
    expected = TfidfVectorizer(sublinear_tf=True).fit(train["body"]).transform(test["body"])
    assert_allclose(dense(encoder_for("linear", ["body"]).fit(train).transform(test)), expected.toarray())


def test_reduced_text_keeps_similarities(table):
    full, reduced = (dense(encoder_for(m, ["body"]).fit_transform(table[["body"]])) for m in ("linear", "lightgbm"))
    assert_allclose(reduced @ reduced.T, full @ full.T, atol=1e-4)
    many_words = pd.DataFrame({"body": [f"w{i} w{i + 1}" for i in range(100)]})
    assert encoder_for("lightgbm", ["body"]).fit_transform(many_words).shape == (100, 64)


def test_missing_numbers():
    train = pd.DataFrame({"gaps": [1, np.nan, 3], "whole": [0.1, 0.1, 0.1]})
    test = pd.DataFrame({"gaps": [np.nan, 3], "whole": [np.nan, 0.1]})
    assert_allclose(encoder_for("linear").fit(train).transform(test), [[0, 0, 1], [1, 0, 0]], atol=1e-12)
    assert_array_equal(encoder_for("lightgbm").fit(train).transform(test), test)


def test_dates_give_the_time_line_and_its_cycles():
    features = encoder_for("lightgbm").fit_transform(pd.DataFrame({"d": pd.to_datetime(["1970-01-07 06:00", None])}))
    assert_allclose(features, [[2.25, 6.25 / 366, 2 / 7, 0.25], [np.nan] * 4])


@pytest.mark.parametrize("model", ["linear", "lightgbm"])
def test_a_restored_encoder_matches_columns_by_name(table, model):
    encoder = encoder_for(model, ["body"])
    expected = dense(encoder.fit_transform(table))
    restored = TableEncoder.from_dict(
        json.loads(json.dumps(encoder.to_dict(), allow_nan=False, default=np.ndarray.tolist))
    )
    other = table.assign(job=" " + table["job"].str.upper(), extra=1).rename(columns=str.title).iloc[:, ::-1]
    assert_array_equal(dense(restored.transform(other)), expected)
    with pytest.raises(ValueError, match="needs: 'age', 'job'"):
        restored.transform(table.drop(columns=["age", "job"]))


def test_a_column_that_was_empty_may_hold_anything_later():
    encoder = encoder_for("linear").fit(pd.DataFrame({"note": np.nan, "x": [1, 3]}))
    assert_array_equal(encoder.transform(pd.DataFrame({"note": ["late"], "x": [3]})), [[1]])


def test_unseen_categories():
    train, test = pd.DataFrame({"c": ["1", "2", "x"]}), pd.DataFrame({"c": [2, 7, np.nan]})
    assert_array_equal(encoder_for("linear").fit(train).transform(test), [[0, 1, 0], [0, 0, 0], [0, 0, 0]])
    assert_array_equal(encoder_for("lightgbm").fit(train).transform(test)[:, 0], [1, np.nan, np.nan])


def test_ids_are_dropped_and_many_levels_are_sparse():
    frame = pd.DataFrame({"id": [f"u{i}" for i in range(3000)], "shop": [f"s{i % 300}" for i in range(3000)]})
    features = encoder_for("linear").fit_transform(frame)
    assert (features.format, features.shape) == ("csr", (3000, 300))
    with pytest.raises(ValueError, match="No column gives a feature"):
        encoder_for("linear").fit(frame[["id"]])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([*map(str, range(30)), "about 7", "?!"], "'about 7' in data row 31"),
        (["1", "2"] * 10 + ["l"], "'l' in data row 21"),
        ([f"{i} kg" for i in range(30)], "'0 kg' in data row 1"),
        (["5", "1,234"], "'1,234' in data row 2, which is ambiguous"),
        (["01/02/2024", "03/04/2024"], "ambiguous .day first or month first"),
        (["2024-02-28", "2024-02-30"], "'2024-02-30' in data row 2, which is not a date"),
        ([1, 1e200], "'1e\\+200' in data row 2"),
    ],
)
def test_spoilt_values_do_not_pass_as_categories(cells, cause):
    with pytest.raises(ValueError, match=cause):
        encoder_for("lightgbm").fit(pd.DataFrame({"x": cells}))


@pytest.mark.parametrize("levels", [["0", "1", "2", "3+"], ["36 months", "60 months"], ["007", "010", "100"]])
def test_categories_that_resemble_numbers(levels):
    assert encoder_for("linear").fit(pd.DataFrame({"x": levels * 9})).columns_by_kind() == {"category": ["x"]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([Decimal("1.50"), Decimal("2E+3"), None], [1.5, 2000, np.nan]),
        ([1, pd.NA, 2.5], [1, np.nan, 2.5]),
        (pd.to_timedelta([90, -60, None], "s"), [90, -60, np.nan]),
        ([timedelta(days=1, seconds=5), timedelta(hours=-1)], [86_405, -3600]),
        (["1 days 02:00:00", "0 days 00:00:01.5", "2 days"], [93_600, 1.5, 172_800]),
        ([time(1, 30), time(0, 0, 7)], [5400, 7]),
        (["12:15 AM", "1:00 pm", "23:59"], [900, 46_800, 86_340]),
        (["07", *map(str, range(10, 90))], [7, *range(10, 90)]),
    ],
)
def test_quantities_are_numbers_whatever_their_dtype(cells, expected):
    assert_array_equal(TableEncoder().fit_transform(pd.DataFrame({"x": cells}))[:, 0], expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["Dec-2011", "Jan-2012"],
        ["December 2011", "January 2012"],
        ["2011-12", "2012-01"],
        ["12/2011", "1/2012"],
        pd.period_range("2011-12", periods=2, freq="M"),
        [date(2011, 12, 1), date(2012, 1, 1)],
    ],
    ids=str,
)
def test_months_and_dates_lie_on_the_time_line(cells):
    assert np.diff(TableEncoder().fit_transform(pd.DataFrame({"x": cells}))[:, 0]) == 31


def test_codes_are_categories_on_request():
    frame = pd.DataFrame({"zip": ["1.1", "1.10", "1.1"], "n": [5, 7, 5]})
    encoder = TableEncoder(categorical=["ZIP", "n"]).fit(frame)
    assert encoder.categories() == {0: ["1.1", "1.10"], 1: [5, 7]}


@pytest.mark.parametrize(
    ("name", "cells", "unused"),
    [
        ("Unnamed: 0", [0, 1, 0, 1], True),
        ("rownames", [4, 2, 3, 1], True),
        ("customerId", [4, 2, 3, 1], True),
        ("shop_id", [4, 2, 2, 1], False),
        ("index", [0.1, 0.4, 0.2, 0.3], False),
        ("paid", [4, 2, 3, 1], False),
    ],
)
def test_a_column_that_numbers_the_rows_is_not_needed(name, cells, unused):
    encoder = TableEncoder().fit(pd.DataFrame({name: cells, "x": 1.0}))
    assert list(encoder.get_feature_names_out()) == ["x"] if unused else name in encoder.codings_
    assert not unused or encoder.transform(pd.DataFrame({"x": [2.0]})) == 2


@pytest.mark.parametrize("share", [0.001, 0.2])
def test_a_sentinel_is_clipped_and_flagged(share):
    values = np.random.default_rng(0).normal(size=1000)
    spoilt = np.arange(1000) < 1000 * share
    features = TableEncoder("robust").fit_transform(pd.DataFrame({"x": np.where(spoilt, 999_999, values)}))
    assert_array_equal(features[:, 1], spoilt)
    assert features[~spoilt, 0].std() > 0.5


def test_a_column_that_is_unseen_or_empty_throughout_is_named():
    encoder = TableEncoder().fit(pd.DataFrame({"a": ["x", "y"], "b": [1, 2], "c": [1, 2]}))
    with pytest.warns(EmptyFeatureWarning, match="'a', 'b' is empty"):
        encoder.transform(pd.DataFrame({"a": ["p", "q"], "b": None, "c": [None, 1]}))
