import gzip
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

import multirank
from multirank.cli import main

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
