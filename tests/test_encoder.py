import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from multirank.tabular.encoder import TableEncoder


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


def dense(features):
    return features.toarray() if hasattr(features, "toarray") else features.to_numpy(float, na_value=np.nan)


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_linear_features_match_scikit_learn(table, dtype):
    train, test = table[:150], table[150:]

    def numbers(rows):
        return np.c_[rows["age"], rows["default"] == "yes"]

    scaled = StandardScaler().fit(numbers(train)).transform(numbers(test))
    one_hot = OneHotEncoder().fit(train[["job"]]).transform(test[["job"]]).toarray()
    frame = table[["job", "default", "age"]].astype({"job": dtype, "default": dtype})
    features = TableEncoder("linear").fit(frame[:150]).transform(frame[150:])
    assert_allclose(features, np.c_[scaled, one_hot])
    assert features.flags.c_contiguous


def test_text_matches_scikit_learn(table):
    train, test = table[["body"]][:150], pd.DataFrame({"body": ["Word1 word1, word2 unseen", ""]})
    expected = TfidfVectorizer(sublinear_tf=True).fit(train["body"]).transform(test["body"])
    assert_allclose(dense(TableEncoder("linear", ["body"]).fit(train).transform(test)), expected.toarray())


def test_reduced_text_keeps_similarities(table):
    full, reduced = (dense(TableEncoder(m, ["body"]).fit_transform(table[["body"]])) for m in ("linear", "lightgbm"))
    assert_allclose(reduced @ reduced.T, full @ full.T, atol=1e-4)
    many_words = pd.DataFrame({"body": [f"w{i} w{i + 1}" for i in range(100)]})
    assert TableEncoder("lightgbm", ["body"]).fit_transform(many_words).shape == (100, 64)


def test_missing_numbers():
    train = pd.DataFrame({"gaps": [1, np.nan, 3], "whole": [0.1, 0.1, 0.1]})
    test = pd.DataFrame({"gaps": [np.nan, 3], "whole": [np.nan, 0.1]})
    assert_allclose(TableEncoder("linear").fit(train).transform(test), [[0, 1, 0], [1, 0, 0]], atol=1e-12)
    assert_array_equal(TableEncoder("lightgbm").fit(train).transform(test), test)


def test_dates_give_the_time_line_and_its_cycles():
    features = TableEncoder("lightgbm").fit_transform(pd.DataFrame({"d": pd.to_datetime(["1970-01-07 06:00", None])}))
    assert_allclose(features, [[2.25, 6.25 / 366, 2 / 7, 0.25], [np.nan] * 4])


@pytest.mark.parametrize("model", ["linear", "lightgbm"])
def test_a_restored_encoder_matches_columns_by_name(table, model):
    encoder = TableEncoder(model, ["body"])
    expected = dense(encoder.fit_transform(table))
    restored = TableEncoder.from_dict(json.loads(json.dumps(encoder.to_dict(), allow_nan=False)))
    other = table.assign(job=" " + table["job"].str.upper(), extra=1).rename(columns=str.title).iloc[:, ::-1]
    assert_array_equal(dense(restored.transform(other)), expected)
    assert_array_equal(dense(TableEncoder(model, ["body"]).fit_transform(other.drop(columns="Extra"))), expected)
    with pytest.raises(ValueError, match="needs: 'age', 'job'"):
        restored.transform(table.drop(columns=["age", "job"]))


def test_a_column_that_was_empty_may_hold_anything_later():
    encoder = TableEncoder("linear").fit(pd.DataFrame({"note": np.nan, "x": [1, 3]}))
    assert_array_equal(encoder.transform(pd.DataFrame({"note": ["late"], "x": [3]})), [[1]])


def test_unseen_categories():
    train, test = pd.DataFrame({"c": ["1", "2", "x"]}), pd.DataFrame({"c": [2, 7, np.nan]})
    assert_array_equal(TableEncoder("linear").fit(train).transform(test), [[0, 1, 0], [0, 0, 0], [0, 0, 0]])
    assert TableEncoder("lightgbm").fit(train).transform(test)["x0"].cat.codes.tolist() == [1, -1, -1]


def test_ids_are_dropped_and_many_levels_are_capped():
    frame = pd.DataFrame({"id": [f"u{i}" for i in range(3000)], "shop": [f"s{i % 300}" for i in range(3000)]})
    features = TableEncoder("linear").fit_transform(frame)
    assert (features.format, features.shape) == ("csr", (3000, 255))
    with pytest.raises(ValueError, match="No column gives a feature"):
        TableEncoder("linear").fit(frame[["id"]])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([*map(str, range(30)), "about 7", "?!"], "'about 7' in data row 31"),
        (["1", "2"] * 10 + ["l"], "'l' in data row 21"),
        ([f"{i} kg" for i in range(30)], "'0 kg' in data row 1"),
        (["5", "1,234"], "'1,234' in data row 2, which is ambiguous"),
        (["01/02/2024", "03/04/2024"], "ambiguous .day first or month first"),
        (["2024-02-28", "2024-02-30"], "'2024-02-30' in data row 2, which is not a date"),
        ([1, np.inf], "'inf' in data row 2"),
    ],
)
def test_spoilt_values_do_not_pass_as_categories(cells, cause):
    with pytest.raises(ValueError, match=cause):
        TableEncoder("lightgbm").fit(pd.DataFrame({"x": cells}))


@pytest.mark.parametrize("levels", [["0", "1", "2", "3+"], ["36 months", "60 months"], ["007", "010", "100"]])
def test_categories_that_resemble_numbers(levels):
    assert TableEncoder("linear").fit(pd.DataFrame({"x": levels * 9})).columns_by_kind() == {"category": ["x"]}
