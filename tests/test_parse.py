"""The three parsers, on generated files in the real formats."""

import csv
import gzip
import json
import math
from importlib import import_module
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from servers import SIGN_IN_PAGE, sha256
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from multirank.study.datasets import banking, helpsteer, mslr
from multirank.study.parsing import generate
from multirank.tabular import letor

ROWS = {"banking": 2000, "mslr": 2000, "helpsteer": 600}
PARSERS = {"banking": banking, "mslr": mslr, "helpsteer": helpsteer}
RATED = dict.fromkeys(helpsteer.RATINGS, 4)


def located(name, folder):
    return import_module(f"multirank.study.datasets.{name}").locate(folder)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("generated")
    for name, rows in ROWS.items():
        generate(name, root / name, rows)
    return {name: located(name, root / name) for name in ROWS}


@pytest.fixture(scope="module")
def fold(files):
    with ZipFile(files["mslr"][0]) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def matrix(tmp_path):
    return tmp_path / "features.npy"


def zipped(members):
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def written(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def assert_damaged(parser, path, content, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        parser.parse([written(path, content)], path.with_name("features.npy"), None)
    assert str(path) in str(raised.value)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == content


@pytest.mark.parametrize("name", ROWS)
def test_generated_files_depend_only_on_the_seed(name, files, tmp_path, matrix):
    for seed in (0, 1):
        generate(name, tmp_path, ROWS[name], seed)
        again = [path.read_bytes() for path in located(name, tmp_path)]
        assert (again == [path.read_bytes() for path in files[name]]) == (seed == 0)
    assert len(PARSERS[name].parse(files[name], matrix, None).table) == ROWS[name]


def test_generated_labels_have_every_level_and_can_be_learnt(files, matrix):
    bank, web, ratings = (PARSERS[name].parse(files[name], matrix, None).table for name in ROWS)
    assert all(set(column) == set(range(5)) for column in [web.grade, *(ratings[name] for name in RATED)])
    numbers = bank[["age", "balance"]] / [10, 1000]
    for inputs, label in [
        (numbers, bank.housing == "yes"),
        (numbers, bank.loan == "yes"),
        (np.load(matrix), web.grade >= 1),
        (np.load(matrix), web.feature_134 > 0),
        (ratings.response.str.count("coherence").to_frame(), ratings.coherence == 4),
    ]:
        assert cross_val_score(LogisticRegression(), inputs, label, cv=2, scoring="roc_auc").mean() > 0.65


@pytest.mark.parametrize("form", ["bank-full.csv", "bank.zip", "bank+marketing.zip", "resaved.csv"])
def test_every_form_of_banking_gives_the_same_table(form, files, tmp_path, matrix):
    original = pd.read_csv(files["banking"][0]).rename(columns={"day_of_week": "day"})
    full = original.fillna("unknown").to_csv(index=False, sep=";", quoting=csv.QUOTE_NONNUMERIC).encode()
    inner = zipped({"bank.csv": b"a subset", "bank-full.csv": full})
    forms = {
        "bank-full.csv": full,
        "bank.zip": inner,
        "bank+marketing.zip": zipped({"bank.zip": inner}),
        "resaved.csv": (original.to_csv(index=False, sep="\t") + "\t" * 16 + "\n\n").encode("utf-8-sig"),
    }
    parsed = banking.parse([written(tmp_path / form, forms[form])], matrix, None)
    pd.testing.assert_frame_equal(parsed.table, original.fillna("unknown"))
    pd.testing.assert_frame_equal(parsed.table, banking.parse(files["banking"], matrix, None).table)
    assert parsed.checksums == {form: sha256(forms[form])}


def test_a_banking_subsample_is_fixed_and_not_the_first_rows(files, matrix):
    whole, some, again = (banking.parse(files["banking"], matrix, rows).table for rows in (None, 100, 100))
    assert some.equals(again) and not some.equals(whole[:100])
    assert len(some) == len(some.merge(whole)) == 100


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("data.csv", lambda text: b"", "empty"),
        ("data.csv", lambda text: text.splitlines()[0], "no rows"),
        ("data.csv", lambda text: SIGN_IN_PAGE, "cannot be read"),
        ("data.csv", lambda text: text.replace(b"housing", b"house"), "lacks the columns housing"),
        ("data.csv", lambda text: text[:-1], "row 2000: y is"),
        ("data.csv", lambda text: text[:-30], "row 2000: "),
        ("bank.zip", lambda text: zipped({"bank-full.csv": text})[:-100], "not a zip"),
        ("bank.zip", lambda text: zipped({"bank.csv": text}), "neither"),
    ],
)
def test_damaged_banking(name, damage, cause, files, tmp_path):
    assert_damaged(banking, tmp_path / name, damage(files["banking"][0].read_bytes()), cause)


@pytest.mark.parametrize("form", ["zip", "wrapped zip", "folder"])
def test_mslr_agrees_with_scikit_learn(form, files, fold, tmp_path, matrix, monkeypatch):
    monkeypatch.setattr(letor, "BLOCK_BYTES", 100_000)
    forms = {
        "zip": files["mslr"],
        "wrapped zip": [written(tmp_path / "a.zip", zipped({f"MSLR/{name}": fold[name] for name in fold}))],
        "folder": [written(tmp_path / name, content) for name, content in fold.items()],
    }
    parsed = mslr.parse(forms[form], matrix, None)
    features, grades, queries = load_svmlight_file(BytesIO(b"".join(fold.values())), query_id=True)
    features, stored = features.toarray().astype(np.float32), np.load(matrix, mmap_mode="r")
    np.testing.assert_array_equal(stored, features[:, :133], strict=True)
    assert stored.flags.c_contiguous
    assert list(parsed.table) == ["grade", "qid", "feature_134", "feature_135", "feature_136", "part"]
    np.testing.assert_array_equal(parsed.table.iloc[:, :5], np.c_[grades, queries, features[:, 133:]])
    assert parsed.checksums == {name: sha256(content) for name, content in fold.items()}
    assert (parsed.edition, parsed.official_rows) == ("MSLR-WEB30K", 3_771_125)


@pytest.mark.parametrize("queries_by_file", [(18_919, 6_306, 6_306), (6_000, 2_000, 2_000)])
def test_the_parts_coincide_with_the_official_files(queries_by_file):
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 5, sum(queries_by_file))
    parts = mslr.assign_parts(rng.permutation(len(sizes)).repeat(sizes))
    np.testing.assert_array_equal(parts.clip(min=2), np.repeat([2, 3, 4], queries_by_file).repeat(sizes))
    assert set(parts) == set(range(5))


def test_web10k_is_named_but_measured_against_web30k(files, matrix, monkeypatch):
    monkeypatch.setattr(mslr, "WEB10K_ROWS", ROWS["mslr"])
    parsed = mslr.parse(files["mslr"], matrix, None)
    assert (parsed.edition, parsed.official_rows) == ("MSLR-WEB10K", 3_771_125)


@pytest.mark.parametrize(("max_rows", "rows"), [(1, 200), (400, 400), (401, 440)])
@pytest.mark.parametrize("block_bytes", [1, 100_000])
def test_an_mslr_subsample_stops_after_a_whole_query(
    max_rows, rows, block_bytes, files, fold, tmp_path, matrix, monkeypatch
):
    whole, features = mslr.parse(files["mslr"], matrix, None).table, np.load(matrix)
    monkeypatch.setattr(letor, "BLOCK_BYTES", block_bytes)
    path = written(tmp_path / "MSLR-WEB10K.zip", zipped(fold | {"Fold1/test.txt": b"never read"}))
    parsed = mslr.parse([path], matrix, max_rows)
    pd.testing.assert_frame_equal(parsed.table.drop(columns="part"), whole.drop(columns="part")[:rows])
    np.testing.assert_array_equal(np.load(matrix), features[:rows])
    assert (set(parsed.table.part), parsed.edition) == (set(range(5)), "MSLR-WEB10K")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: b"", r"test\.txt\) cannot be read: it holds no rows"),
        (lambda text: SIGN_IN_PAGE, r"test\.txt.*line 1: expected a grade"),
        (lambda text: text[: text.rindex(b" 100:")], r"test\.txt.*line 400: expected all 136 features"),
        (lambda text: b"5" + text[1:], r"test\.txt.*row 1: grade 5"),
        (lambda text: text.replace(b"qid:50 ", b"qid:3 "), "query 3 appears again"),
    ],
)
def test_a_damaged_mslr_member(damage, cause, fold, tmp_path):
    content = zipped(fold | {"Fold1/test.txt": damage(fold["Fold1/test.txt"])})
    assert_damaged(mslr, tmp_path / "a.zip", content, cause)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[:-1000], "not a zip"),
        (lambda content: content.replace(b"135:0", b"135:1", 1), "Bad CRC"),
        (lambda content: content.replace(b"vali.txt", b"else.txt"), r"one Fold1/vali\.txt"),
    ],
)
def test_a_damaged_mslr_zip(damage, cause, fold, tmp_path):
    assert_damaged(mslr, tmp_path / "a.zip", damage(zipped(fold)), cause)


def json_line(prompt="A question", response="An answer", **changes):
    return json.dumps({"prompt": prompt, "response": response} | RATED | changes).encode() + b"\n"


def test_helpsteer_rows_and_features(tmp_path, matrix):
    train = json_line("Name a colour.", "A red, red COLOUR!", verbosity=1) + b"\n" + json_line("Why?", "")
    paths = [
        written(tmp_path / "train.jsonl.gz", gzip.compress(train)),
        written(tmp_path / "validation.jsonl", b"\xef\xbb\xbf" + json_line("Name a colour.", "Blue")),
    ]
    assert helpsteer.parse(paths, matrix, None).table.to_dict("list") == {
        "prompt_id": [0, 1, 0],
        "response": ["A red, red COLOUR!", "", "Blue"],
        **{name: [4, 4, 4] for name in RATED},
        "verbosity": [1, 4, 4],
        "prompt_overlap": [2 / 3, 0, 0],
        "log_response_words": [math.log1p(4), 0, math.log1p(1)],
        "log_prompt_words": [math.log1p(3), math.log1p(1), math.log1p(3)],
    }


def test_a_helpsteer_subsample_keeps_whole_prompts(files, matrix):
    some, again = (helpsteer.parse(files["helpsteer"], matrix, 101).table for _ in range(2))
    assert some.equals(again)
    assert some.prompt_id.value_counts().tolist() == [4] * 26


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SIGN_IN_PAGE, "Not a gzipped file"),
        (gzip.compress(json_line())[:-10], "ended before"),
        (gzip.compress(b""), "no rows"),
        (gzip.compress(json_line() + json_line()[:-20]), "line 2: not JSON"),
        (gzip.compress(b"[1]"), "line 1: not a JSON object"),
        (gzip.compress(json_line(response=None)), "line 1: response is missing"),
        (gzip.compress(json_line(coherence=5)), "line 1: coherence is 5"),
        (gzip.compress(json_line(coherence=2.5)), "line 1: coherence is 2.5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_helpsteer(content, cause, tmp_path):
    assert_damaged(helpsteer, tmp_path / "train.jsonl.gz", content, cause)
