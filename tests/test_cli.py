import gzip
import io
import json
import subprocess
import sys

import numpy as np
import onnx
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

import multirank
from multirank.cli import main
from multirank.tabular import delimited

FIT = ["fit", "shop.csv", "--labels", 'bought,"stars, given>=4"', "--ignore", "id", "--text", "review"]
NEW_PROCESS = [sys.executable, "-c", "from multirank.cli import main; main()"]


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    price, quality = rng.normal(size=(2, 200))
    table = pd.DataFrame(
        {
            "id": [f"{i:04}" for i in range(200)],
            "price": price.round(2),
            "aisle": rng.choice(["1", "02", "A"], 200),
            "listed": pd.date_range("2024-01-01", periods=200).strftime("%d/%m/%Y"),
            "review": np.where(quality > 0, "really good", "really poor"),
            "bought": np.where(price < 0, "Yes", "No"),
            "stars, given": np.where(quality > 0, 5, 2),
        }
    )
    table.to_csv("shop.csv", index=False)
    return table


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def refusal(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    return result.stderr


def scored(table, **saving):
    table.to_csv("new.csv", index=False, **saving)
    return pd.read_csv(io.StringIO(run("score", "m", "new.csv").stdout), dtype=str).astype({"score": float})


@pytest.fixture
def fitted(shop):
    run(*FIT, "--model", "linear", "--objective", "loa", "--out", "m")
    return scored(shop)["score"]


@pytest.mark.parametrize("model", ["linear", "lightgbm", "blend"])
def test_fit_then_score_here_and_in_a_new_process(shop, model):
    assert "Read 200 rows" in run(*FIT, "--model", model, "--out", "m").stderr
    rows = scored(shop)
    pd.testing.assert_frame_equal(rows.drop(columns="score"), shop.astype(str))
    assert roc_auc_score(shop["bought"] == "Yes", rows["score"]) > 0.7
    assert roc_auc_score(shop["stars, given"] >= 4, rows["score"]) > 0.7
    elsewhere = subprocess.run([*NEW_PROCESS, "score", "m", "shop.csv"], capture_output=True, check=True)
    assert elsewhere.stdout == run("score", "m", "shop.csv").stdout_bytes


def test_the_objective_groups_and_weights_reach_the_ranker(shop):
    shop = shop.assign(w=np.arange(200) % 7)
    shop.to_csv("shop.csv", index=False)
    run(*FIT, "--model", "linear", "--objective", "Bought", "--group", "aisle", "--weight", "w", "--out", "m")
    model = multirank.load("m")
    expected = multirank.LinearRanker(multirank.SingleLabel(0), standardize=False)
    X = model.encode(shop)
    expected.fit(X, shop["bought"] == "Yes", groups=shop["aisle"], sample_weight=shop["w"])
    np.testing.assert_allclose(scored(shop[["price", "listed", "review"]])["score"], expected.predict(X))


def test_a_few_rows_are_read_as_the_fitted_file_was(shop, fitted):
    few = shop[:12].query("aisle != 'A'")  # alone, the aisles look numeric and the dates are ambiguous
    np.testing.assert_allclose(scored(few)["score"], fitted[few.index])
    np.testing.assert_allclose(scored(shop, sep=";", decimal=",")["score"], fitted)
    few.to_csv("new.csv", index=False, sep=";")
    assert "ambiguous" in refusal("score", "m", "new.csv")


def test_an_existing_score_column_is_kept(shop, fitted):
    rows = scored(shop.assign(score="=1+1", input_score="x"))
    assert rows.iloc[0, -3:].to_dict() == {
        "input_input_score": "'=1+1",
        "input_score": "x",
        "score": fitted[0],
    }
    assert run("score", "m", "new.csv").stderr.startswith("Warning: The file's own column 'score'")


def test_out_spares_the_inputs(tmp_path, fitted):
    (tmp_path / "link.csv").symlink_to("shop.csv")
    for out in ("shop.csv", "link.csv", "./m"):
        assert "would overwrite" in refusal("score", "m", "shop.csv", "--out", out)
    assert "would overwrite" in refusal(*FIT, "--out", "shop.csv")
    assert "written as CSV" in refusal("score", "m", "shop.csv", "--out", "s.xlsx")
    run("score", "m", "shop.csv", "--out", "sub/s.csv")
    assert (tmp_path / "sub/s.csv").read_text() == run("score", "m", "shop.csv").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--labels", "bougth"], "Did you mean 'bought'"),
        (["--labels", "bought,bought"], "given twice"),
        (["--labels", ",".join(f"price>{i}" for i in range(65))], "64 labels"),
        (["--labels", "bought", "--objective", "best"], "laa, loa, maxmin or one of 'bought'"),
    ],
)
def test_bad_options(arguments, cause):
    assert cause in refusal("fit", "shop.csv", *arguments, "--out", "m")


def test_a_missing_column_is_named(shop, fitted):
    shop.drop(columns="price").to_csv("new.csv", index=False)
    assert "'price'" in refusal("score", "m", "new.csv")


def test_damaged_and_newer_models(tmp_path, fitted):
    packed = (tmp_path / "m").read_bytes()
    document = json.loads(gzip.decompress(packed))
    changes = {"format version 99": {"version": 99}, "damaged": {"ranker": {"model": "linear"}}}
    for cause, change in changes.items():
        (tmp_path / "m").write_bytes(gzip.compress(json.dumps(document | change).encode()))
        assert cause in refusal("score", "m", "shop.csv")
    (tmp_path / "m").write_bytes(packed[:-20])
    assert "damaged" in refusal("score", "m", "shop.csv")


def test_bare_rankers(shop):
    X, y = shop[["aisle", "price"]], (shop["bought"] == "Yes") ^ (shop["aisle"] == "02")
    ranker = multirank.BoostedRanker(n_estimators=5).fit(X, y)
    ranker.save("m")
    np.testing.assert_allclose(scored(shop)["score"], ranker.predict(X))
    multirank.LinearRanker().fit(X[["price"]].to_numpy(), y).save("m")
    assert "no column names" in refusal("score", "m", "shop.csv")


def test_a_closed_pipe_is_one_line(fitted):
    command = [*NEW_PROCESS, "score", "m", "shop.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert process.stderr.read() == "Error: The output was closed before all of it was written\n"


def test_an_interrupt_is_one_line(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("multirank.tabular.read.iter_cells", interrupt)
    result = CliRunner().invoke(main, [*FIT, "--out", "m"])
    assert (result.exit_code, result.stderr) == (130, "Interrupted\n")


def test_help_loads_no_numerical_library():
    code = "import sys; sys.modules['numpy'] = None; from multirank.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", code, "fit", "--help"], capture_output=True, text=True)
    assert "Examples:" in result.stdout


def test_an_unwritable_out_is_found_before_the_file_is_read():
    assert "cannot be written" in refusal("fit", "shop.csv", "--labels", "no such label", "--out", "shop.csv/m")


def test_a_reader_that_leaves_early_is_an_error_even_unbuffered(shop, fitted):
    pd.concat([shop] * 50).to_csv("many.csv", index=False)
    command = [sys.executable, "-u", *NEW_PROCESS[1:], "score", "m", "many.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(100)
        process.stdout.close()
    assert process.returncode == 1


def test_group_ids_are_text(shop):
    shop.assign(query=np.where(shop["bought"] == "Yes", "1.1", "1.10")).to_csv("t.csv", index=False)
    result = CliRunner().invoke(main, ["fit", "t.csv", "--labels", "bought", "--group", "query", "--out", "m"])
    assert "group with both a positive and a negative row" in result.stderr


def test_streaming_gives_what_one_block_does_and_an_error_leaves_nothing(shop, fitted, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 500)
    monkeypatch.setattr(delimited, "BYTES_PER_COLUMN", 1)
    np.testing.assert_allclose(scored(shop)["score"], fitted)
    # The first blocks could be read day first, like the fitted file. Only a later one shows that they are not.
    american = shop.assign(listed=pd.to_datetime(shop["listed"], dayfirst=True).dt.strftime("%m/%d/%Y"))
    np.testing.assert_allclose(scored(american)["score"], fitted)
    np.testing.assert_allclose(scored(american, sep=";")["score"], fitted)
    shop.assign(price=[*shop["price"][:-1], "dear"]).to_csv("new.csv", index=False)
    for out in ([], ["--out", "s.csv"]):
        assert "'dear' in data row 200" in refusal("score", "m", "new.csv", *out)
    assert not list(tmp_path.glob("*s.csv"))


def test_an_empty_feature_and_empty_rows_are_named(shop, fitted, tmp_path):
    (tmp_path / "new.csv").write_text(shop.assign(aisle="Z").to_csv(index=False) + ",,,,,,\n\n")
    warned = run("score", "m", "new.csv").stderr
    assert "skipped 2 empty rows" in warned and "'aisle' is empty or has a value that the model has not seen" in warned


def test_a_model_remembers_that_its_file_had_no_header(shop):
    shop.to_csv("t.csv", index=False, header=False)
    run("fit", "t.csv", "--no-header", "--labels", "column_6", "--model", "linear", "--out", "m")
    run("score", "m", "t.csv", "--out", "s.csv")
    run("score", "m", "s.csv", "--out", "again.parquet")
    np.testing.assert_array_equal(
        pd.read_parquet("again.parquet")["score"], pd.read_csv("s.csv", engine="pyarrow")["score"]
    )
    assert len(pd.read_csv("s.csv")) == 200


def test_svmlight_rows_keep_their_comments_and_absent_features_are_zero(tmp_path):
    lines = [f"{i % 2} 1:{i % 2 + i % 7 / 9}{' 5:1' * (i % 10 == 9)} # doc {i % 2}" for i in range(100)]
    (tmp_path / "t").write_text("\n".join(lines))
    (tmp_path / "few").write_text("\n".join(lines[:4]))
    assert "comment" not in run("fit", "t", "--labels", "grade", "--model", "linear", "--out", "m").stderr
    whole, few = (pd.read_csv(io.StringIO(run("score", "m", name).stdout)) for name in ("t", "few"))
    pd.testing.assert_frame_equal(few[["comment", "score"]], whole[["comment", "score"]][:4])


def test_weights_parameters_and_categories_reach_the_model():
    options = ["--label-weights", "bought=3", "--label-weights", '"stars, given>=4=1"', "--categorical", "price"]
    shown = run(
        *FIT, *options, "--model", "lightgbm", "--param", "n_estimators=3", "--param", "max_depth=1", "--out", "m"
    ).stderr
    assert "Label weights: bought 0.750, stars, given>=4 0.250" in shown and "Most important features: review" in shown
    assert [tree["num_leaves"] for tree in multirank.load("m").booster_.dump_model()["tree_info"]] == [2] * 3
    assert "no parameter 'l3'" in refusal(*FIT, "--model", "linear", "--param", "l3=1", "--out", "m")
    assert "cannot apply" in refusal(*FIT, "--objective", "maxmin", "--label-weights", "1,2", "--out", "m")


def test_guard_a_label_then_evaluate_against_the_baseline():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 4000))
    log = pd.DataFrame({"x": x, "z": z, "live": x, "q": np.arange(4000) // 20})
    log = log.assign(click=x + rng.normal(size=4000) > 0, stars=np.where(z + rng.normal(size=4000) > 0, 5, 1))
    log.to_csv("log.csv", index=False)
    options = [
        "log.csv",
        "--labels",
        "click,stars>=4",
        "--group",
        "q",
        "--baseline",
        "live",
        "--max-loss",
        "click=0.03",
    ]
    assert "number: 'x', 'z'\n" in run("fit", *options, "--model", "linear", "--out", "m").stderr
    assert "Constrained" in run("compare", *options, "--model", "linear").stdout
    Y, scores = pd.DataFrame({"click": log["click"], "stars>=4": log["stars"] >= 4}), multirank.load("m").predict(log)
    gains = multirank.compare_scores(Y, scores, x, log["q"])["difference"]
    assert -0.03 < gains["click"] < 0 < 0.05 < gains["stars>=4"]
    shown = run("evaluate", "m", "log.csv", "--baseline", "live", "--metrics", "auc,ndcg@5").stdout
    found = multirank.evaluate(Y, scores, log["q"], metrics=["auc", "ndcg@5"])
    assert all(f"{value:.4f}" in shown for value in [*found["auc"], *found["ci_low_ndcg@5"], *gains])
    by_column = run("evaluate", "log.csv", "--score", "live", "--labels", "click").stdout
    assert f"{roc_auc_score(log['click'], x):.4f}" in by_column
    run("export", "m", "--out", "m.onnx")
    assert [each.name for each in onnx.load("m.onnx").graph.input] == ["x", "z"]
