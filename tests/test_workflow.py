"""The real workflow, on generated data."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
import servers
from project import Project

from multirank.study.parsing import generate

pytestmark = pytest.mark.xdist_group("workflow")
AWKWARD = ["a_b & 50%", "<b>", "$x", "=1+1"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """MSLR, and a user's own table with awkward names. HelpSteer and Banking are in the smoke run."""
    folder = tmp_path_factory.mktemp("project")
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    labels = {name: np.where(x + rng.normal(size=300) > 0, "yes", "no") for name in AWKWARD}
    pd.DataFrame({"x": x, "z": rng.normal(size=300), **labels}).to_csv(folder / "mine.csv", index=False)
    mine = {"file": "mine.csv", "labels": AWKWARD, "split": {"trials": 2}}
    project = Project(folder, only=["mslr_lightgbm", "mine"], datasets={"mine": mine})
    project.run()
    return project


@contextmanager
def edited(path, old, new):
    text, status = path.read_text(), path.stat()
    assert old in text
    path.write_text(text.replace(old, new, 1))
    try:
        yield
    finally:
        path.write_text(text)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def trained(pending):
    return {path.split("/")[2] for path in pending if path.startswith("cache/scores/")}


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run()


def test_own_data_gets_tables_sweeps_and_a_place_in_the_report(finished):
    table = pd.read_csv(finished.results / "tables/mine_lightgbm.csv")
    assert table["objective"].tolist() == [*AWKWARD[:3], "'=1+1", "laa", "loa", "maxmin"]
    assert table["min_auc"].min() > 0.6
    for figure in ("mine_prior", "mine_size", "mine_pareto"):
        assert (finished.results / f"figures/{figure}.pdf").read_bytes().startswith(b"%PDF")
    report = (finished.results / "report.html").read_text()
    assert "&lt;b&gt; only" in report and "<b> only" not in report and "mine.csv, all 300 rows" in report


def test_generated_rows_say_so_everywhere(finished):
    remark = "generated data, not MSLR-WEB30K: 2,000 of 3,771,125 rows"
    for path in ("tables/mslr_lightgbm.csv", "tables/mslr_lightgbm.tex", "tables/claims.csv", "report.html"):
        assert remark in (finished.results / path).read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles_with_booktabs_alone(finished, tmp_path):
    body = "".join(f"{path.read_text()}\\clearpage\n" for path in (finished.results / "tables").glob("*.tex"))
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True, input=""
    )
    assert done.returncode == 0, done.stdout


def test_a_plots_style_redraws_and_never_retrains(finished):
    with edited(finished.folder / "src/multirank/plotting.py", '"font.size": 7', '"font.size": 8'):
        pending = finished.pending()
    assert "figures/mine_prior.png" in pending
    assert all(path.startswith("figures/") or path == "report.html" for path in pending)


def test_an_edited_loss_retrains_everything_and_parses_nothing(finished):
    with edited(finished.folder / "src/multirank/engine/logistic_sweep.py", "FAR = 40.0", "FAR = 41.0"):
        pending = finished.pending()
    assert trained(pending) == {"mslr_lightgbm", "mine", "mine_lightgbm", "mine_prior", "mine_size"}
    assert "tables/synthetic_trained.csv" in pending
    assert not any(path.startswith(("cache/data", "cache/labels")) for path in pending)


def test_an_edited_ranker_retrains_only_its_own_experiments(finished):
    with edited(finished.folder / "src/multirank/rankers/boosted_trainer.py", "PATIENCE = 20", "PATIENCE = 21"):
        assert trained(finished.pending()) == {"mslr_lightgbm", "mine_lightgbm"}


def test_a_changed_setting_retrains_only_its_experiment(finished):
    with edited(
        finished.folder / "workflow/smoke.yaml",
        "mslr_lightgbm: {params: {n_estimators: 12",
        "mslr_lightgbm: {params: {n_estimators: 13",
    ):
        assert trained(finished.pending()) == {"mslr_lightgbm"}


def test_a_data_file_replaced_by_an_older_one_is_read_again(finished):
    with edited(finished.folder / "mine.csv", "yes", "no"):
        os.utime(finished.folder / "mine.csv", (0, 0))
        assert trained(finished.pending()) == {"mine", "mine_lightgbm", "mine_prior", "mine_size"}


def test_verify_passes_on_the_snapshot_and_fails_on_a_changed_number(finished):
    finished.run("reference")
    assert "mine: agrees" in finished.run("verify")
    snapshot = finished.results / "reference/tables/mine.csv"
    stored = pd.read_csv(snapshot)
    stored.assign(min_auc=stored["min_auc"] + 0.01).to_csv(snapshot, index=False)
    assert "differ from the reference: mine" in finished.run("verify", succeeds=False)


def test_a_mistyped_key_is_named(finished):
    assert "'data_dri' was unexpected" in finished.run("--config", "data_dri=x", succeeds=False)


def test_a_missing_data_set_is_reported_then_downloaded_once(tmp_path):
    generate("mslr", tmp_path / "host", 2000)
    with servers.serving() as server:
        source = server.offer_mslr(next((tmp_path / "host").iterdir()).read_bytes())
        server.faults["mslr.zip"] = ["html"]
        settings = {"generate_missing": False, "download": True, "network": {"attempts": 1}}
        project = Project(tmp_path, only=["mslr_lightgbm"], datasets={"mslr": {"source": source}}, **settings)
        table = project.results / "tables/mslr_lightgbm.csv"

        last_line = project.run().splitlines()[-1]
        assert last_line.startswith("NOT RUN: mslr") and "data/mslr" in last_line and not table.exists()
        assert "Not run: mslr" in (project.results / "report.html").read_text()
        assert "2,mslr_lightgbm,not run" in (project.results / "tables/claims.csv").read_text()

        assert "NOT RUN: mslr" in project.run("--config", "download=false")
        for demand in (["--config", "require_data=true"], [str(table.relative_to(tmp_path)), "--config"]):
            assert "mslr is needed" in project.run(*demand, "download=false", succeeds=False)
        assert server.count("mslr.zip") == 1

        assert "NOT RUN" not in project.run() and table.exists()
        assert "Not run:" not in (project.results / "report.html").read_text()
        assert "Nothing to be done" in project.run()
        assert server.count("mslr.zip") == 2

    (tmp_path / "data/mslr").mkdir(parents=True)
    (tmp_path / "data/mslr/mine.zip").write_text("not a zip")
    assert "mine.zip cannot be read" in project.run(succeeds=False)
    assert (tmp_path / "data/mslr/mine.zip").read_text() == "not a zip"
