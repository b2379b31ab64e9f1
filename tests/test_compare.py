import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from multirank.cli import main

AWKWARD = ["a_b & 50%", "<b>", "$x", "=1+1"]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    labels = {name: rng.choice(["Yes", "no", ""], 200, p=[0.05, 0.05, 0.9]) for name in AWKWARD}
    labels = {
        name: np.where(rng.random(200) < 0.9, np.where(x > 0, "YES", "No"), noise) for name, noise in labels.items()
    }
    others = {"x": x, "query": np.arange(200) % 20, "weight": rng.integers(1, 4, 200), "never": 0}
    pd.DataFrame(labels | others).to_csv("table.csv", index=False)


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", "table.csv", *arguments], catch_exceptions=False)


def test_it_prints_and_writes_with_names_kept_as_text(tmp_path):
    result = compare(
        "--labels",
        ",".join(AWKWARD),
        "--group",
        "query",
        "--weight",
        "weight",
        "--model",
        "linear",
        "--out",
        "out",
    )
    assert result.exit_code == 0
    assert all(text in result.stdout for text in ("The labels disagree", "MaxMin", "±", "--objective"))
    numbers = pd.read_csv("out/table.csv")
    assert numbers["objective"].tolist() == [*AWKWARD[:3], "'=1+1", "laa", "loa", "maxmin"]
    assert (numbers["ci_low_min_auc"] <= numbers["min_auc"]).all() and numbers["min_auc"].min() > 0.9
    assert r"a\_b \& 50\%" in (tmp_path / "out/table.tex").read_text()
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt; only" in page and "<b> only" not in page and "data:image/png" in page


def test_a_labels_column_is_never_a_feature(tmp_path):
    assert compare("--labels", "weight>=3", "--out", "out").exit_code == 0
    assert pd.read_csv("out/table.csv")["min_auc"].max() < 0.7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--labels", "x>0,never"], "only one class"),
        (["--labels", "x>0,nevr"], "'never'"),
        (["--labels", "x>0", "--out", "."], "would overwrite an input"),
        (["--labels", "x>0", "--group", "weight"], "at least 5 rows, groups or clusters"),
    ],
)
def test_bad_requests_get_one_line(arguments, message):
    result = compare(*arguments)
    assert result.exit_code == 1 and message in result.stderr and result.stderr.count("\n") == 1


def test_the_default_shows_one_boosted_model_beside_the_blend():
    shown = compare("--labels", "$x,<b>", "--ignore", "never", "--trials", "2").stdout
    assert "Test AUCs of blended rankers" in shown and "MaxMin, one boosted model" in shown and "lags" in shown


def test_names_in_other_scripts_are_drawn_or_get_advice(tmp_path):
    pd.read_csv("table.csv").rename(columns={"$x": "клик", "<b>": "\U00013000"}).to_csv("table.csv", index=False)
    warned = compare("--labels", "клик,\U00013000", "--model", "linear", "--trials", "2", "--out", "out").stderr
    assert "Install xelatex" in warned and "Glyph" not in warned
    assert (tmp_path / "out/table.tex").read_text().startswith("% pdflatex cannot set")
