from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy import nan

from multirank.tabular.labels import binarise, label_column
from multirank.tabular.roles import Roles, row_ids, row_weights


@pytest.mark.parametrize(
    ("cells", "rule", "expected"),
    [
        ([1, 0, nan], "x", [1, 0, nan]),
        (["YES", " no ", None], "x", [1, 0, nan]),
        (["True", "0", ""], "X", [1, 0, nan]),
        ([True, False], "x", [1, 0]),
        (pd.Categorical(["no", None, "yes"]), "x", [0, nan, 1]),
        ([1, 1], "x", [1, 1]),
        ([3, 4, nan], "x>=4", [0, 1, nan]),
        ([3, 4, nan], "x < 4", [1, 0, nan]),
        ([3, 4, nan], "x!=4", [1, 0, nan]),
        ([1.2, 1.3], "x>1.234", [0, 1]),
        (["8.9%", "15.5%"], "x>12%", [0, 1]),
        (["$900", "$1,250.00"], "x>$1000", [0, 1]),
        (["03", "10"], "x>4", [0, 1]),
        (np.float32([0.1, 0.2]), "x>0.1", [0, 1]),
        (["Red", "blue", None], "x==red", [1, 0, nan]),
        (["a>b", "c"], "x='a>b'", [1, 0]),
        (pd.to_datetime(["2024-01-01", "2024-03-01", None]), "x>2024-02-01", [0, 1, nan]),
    ],
)
def test_rules(cells, rule, expected):
    np.testing.assert_array_equal(binarise(pd.DataFrame({"x": cells}), {"label": rule})["label"], expected)


@pytest.mark.parametrize("name", ["a_b & 50%", "<b>", "$x", "=1+1", "a>1"])
def test_a_name_wins_over_a_rule(name):
    frame = pd.DataFrame({"a": [5, 0], name: [0, 1]})
    assert binarise(frame, {"plain": name, "rule": f"{name}<1"}).to_dict("list") == {
        "plain": [0, 1],
        "rule": [1, 0],
    }


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("ratng>=4", "Did you mean 'rating'"),
        ("zzz", "The columns are 'rating', 'liked'"),
        ("rating", "'5' in data row 2.*rating==5"),
        ("liked", "'maybe' in data row 2"),
        ("rating>=high", "needs a number"),
        ("liked>1", "'maybe' in data row 2, which is not a number"),
    ],
)
def test_bad_rules_name_the_cause(rule, cause):
    with pytest.raises(ValueError, match=cause):
        binarise(pd.DataFrame({"rating": [1, 5], "liked": ["yes", "maybe"]}), {"label": rule})


def test_the_label_limit():
    frame, rules = pd.DataFrame({"x": [1]}), {str(i): f"x>{i}" for i in range(64)}
    assert binarise(frame, rules).shape == (1, 64)
    with pytest.raises(ValueError, match="64 labels"):
        binarise(frame, rules | {"one more": "x"})


def test_names_that_differ_only_in_case():
    assert label_column("ab>1", ["AB", "ab"]) == "ab"
    with pytest.raises(ValueError, match="could be 'AB' or 'ab'"):
        label_column("Ab", ["AB", "ab"])


@pytest.mark.parametrize(("cells", "hint"), [([1, 2], "x==2"), ([-1, 1], "x==1"), (["a b", "c"], "'x==a b'")])
def test_the_hint_fits_the_labels_coding(cells, hint):
    with pytest.raises(ValueError, match=f"a rule such as {hint}$"):
        binarise(pd.DataFrame({"x": cells}), {"label": "x"})


def test_columns_with_a_role_are_no_features():
    columns = ["z", "rating", "query", "w", "id", "body", "live"]
    roles = partial(Roles, ["rating>3"], group="Query", weight="w", baseline="live")
    assert roles(ignore=["id"], text=["body"]).feature_columns(columns) == ["body", "z"]
    assert roles(features=["live"]).feature_columns(columns) == ["live"]
    for given, cause in [
        (roles(ignore=["id", "z", "body"]), "No feature is left"),
        (roles(text=["rating"]), "also a label"),
        (roles(ignore=["bdy"]), "Did you mean 'body'"),
    ]:
        with pytest.raises(ValueError, match=cause):
            given.feature_columns(columns)


def test_groups_and_weights():
    frame = pd.DataFrame({"q": ["b", "B", "b "], "w": [1, 0, 2], "gap": [1, nan, 1], "minus": [1, 1, -1]})
    groups = partial(row_ids, role="group")
    assert groups(frame, "q").tolist() == [0, 1, 0]
    assert row_weights(frame, "w").tolist() == [1, 0, 2]
    assert (groups(frame, None), row_weights(frame, None)) == (None, None)
    for read, column, row in ((groups, "gap", 2), (row_weights, "gap", 2), (row_weights, "minus", 3)):
        with pytest.raises(ValueError, match=f"data row {row}"):
            read(frame, column)
