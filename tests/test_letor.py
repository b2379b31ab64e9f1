"""The LETOR reader, with scikit-learn's as the oracle."""

from contextlib import suppress
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_svmlight_file

from multirank.tabular import letor
from multirank.tabular.letor import iter_letor
from multirank.tabular.read import read_table

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
numbers = st.builds(format, st.floats(-1e30, 1e30), st.sampled_from(["", ".0f", ".6f", "g", "+.3E", ".17g", ".25f"]))
lines = st.builds(
    lambda grade, query, features, end: (
        " ".join([str(grade), f"qid:{query}", *(f"{index}:{features[index]}" for index in sorted(features))]) + end
    ),
    st.integers(-1, 4),
    st.integers(0, 10**17),
    st.dictionaries(st.integers(1, 40), numbers, min_size=1, max_size=8),
    st.sampled_from(["\n", " \r\n", "\t\n\n", " # docid = 1:2\r\n", "#\n# a remark\n"]),
)


def assert_agrees_with_scikit_learn(text):
    (chunk,) = iter_letor(BytesIO(text))
    features, grades, queries = load_svmlight_file(BytesIO(text), query_id=True, zero_based=not chunk.first_index)
    assert chunk.grades.tolist() == grades.tolist()
    assert [int(query) for query in chunk.queries.drop_null().to_pylist()] == queries.tolist()
    # scikit-learn gives rows without any feature one column of zeros.
    ours = chunk.features if chunk.features.size else np.zeros(features.shape, np.float32)
    np.testing.assert_array_max_ulp(ours, features.toarray().astype(np.float32), 1)


@quick
@given(st.lists(lines, min_size=1, max_size=6))
def test_agrees_with_scikit_learn(rows):
    assert_agrees_with_scikit_learn("".join(rows).encode())


def test_a_changed_byte_is_refused_or_read_as_scikit_learn_reads_it():
    text, refused = b"2 qid:17 1:0.5 3:-2e3 12:7\n0 qid:18 2:1\n", 0
    changes = [(at, bytes([byte])) for at in range(len(text)) for byte in b"0:.-+e #\r\nx\0"]
    for at, byte in changes:
        changed = text[:at] + byte + text[at + 1 :]
        try:
            list(iter_letor(BytesIO(changed)))
        except ValueError:
            refused += 1
        else:
            with suppress(ValueError):  # It refuses more than we do: text ids, and indices in any order.
                assert_agrees_with_scikit_learn(changed)
    assert 0 < refused < len(changes)


@pytest.mark.parametrize("block_bytes", [1, 20, 1000])
def test_the_table_does_not_depend_on_where_blocks_end(block_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(letor, "BLOCK_BYTES", block_bytes)
    path = tmp_path / "rows.txt"
    path.write_bytes(b"\xef\xbb\xbf2 qid:7 1:0.5 \r\n\r\n# remark\n0 qid:7\n1.0 qid:8 1:-1 3:2e1\n3 qid:8 2:.25")
    assert read_table(path)[0].to_dict("list") == {
        "grade": [2, 0, 1, 3],
        "qid": [7, 7, 8, 8],
        "feature_1": [0.5, 0, -1, 0],
        "feature_2": [0, 0, 0, 0.25],
        "feature_3": [0, 0, 20, 0],
    }


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        *[(line, "a grade") for line in ["<html>", "qid:1 1:1", "1,2 1:1"]],
        ("1 qid: 1:1", "a query id"),
        *[
            (f"1 qid:1 {token}", "<index>:<number")
            for token in [
                "1:nano",
                "1:1e39",
                "1:",
                "1",
                "1 2",
                "1:2:3",
                "1:1,5",
                "1:1e",
                "1:.",
                "-1:2",
            ]
        ],
        *[(f"1 qid:1 {tokens}", "each index once") for tokens in ["1:1 1:1", "99999:1"]],
        ("1 qid:1 1:1 # old line ends\r0 qid:1 1:2", "<index>"),
    ],
)
def test_a_malformed_line_is_named(line, expected, monkeypatch):
    monkeypatch.setattr(letor, "BLOCK_BYTES", 100)
    text = "0 qid:1 1:1 2:2\n\n" * 20 + line + "\n0 qid:1 1:1\nalso wrong\n"
    with pytest.raises(ValueError, match=rf"^line 41: expected {expected}"):
        list(iter_letor(BytesIO(text.encode())))


@pytest.mark.parametrize("line", [b"0 qid:1 1:1", b"0 qid:1 2:1", b"0 qid:1 1:1 2:1 3:1"])
def test_a_width_demands_exactly_those_features(line):
    with pytest.raises(ValueError, match="line 2"):
        list(iter_letor(BytesIO(b"0 qid:1 1:1 2:2\n" + line), width=2))


def test_an_endless_line_is_refused_and_not_split(monkeypatch):
    monkeypatch.setattr(letor, "BLOCK_BYTES", 10)
    monkeypatch.setattr(letor, "MAX_LINE_BYTES", 10)
    with pytest.raises(ValueError, match="line 1"):
        list(iter_letor(BytesIO(b"0 qid:1 1:1 # note: 1 qid:2 1:5\n")))


def test_the_stream_is_read_as_chunks_are_asked_for(monkeypatch):
    monkeypatch.setattr(letor, "BLOCK_BYTES", 100)
    stream = BytesIO(b"0 qid:1 1:1\n" * 1000)
    next(iter_letor(stream))
    assert stream.tell() < 1000


def test_the_whole_format(tmp_path):
    lines = ["# a header"] * 500 + ["0.5 qid:q1 2:nan 0:7 # doc A", "-1 qid:40000000000000000001 1:-inf 2:NULL"]
    (tmp_path / "t").write_text("\n".join(lines))
    columns = {
        "grade": [0.5, -1],
        "qid": ["q1", "40000000000000000001"],
        "feature_0": [7, 0],
        "feature_1": [0, -np.inf],
    }
    expected = pd.DataFrame(columns | {"feature_2": np.nan, "comment": ["doc A", None]})
    pd.testing.assert_frame_equal(read_table(tmp_path / "t")[0], expected, check_dtype=False)


def test_rows_need_no_query(tmp_path):
    (tmp_path / "t").write_text("0\n+1 1:2\n")
    assert read_table(tmp_path / "t")[0].to_dict("list") == {"grade": [0, 1], "feature_1": [0, 2]}
