"""The real workflow, on generated data."""

import os
import shutil
import ssl
import subprocess
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
import servers
import trustme
from project import HOME, Project

from multirank.study.datasets import mslr
from multirank.study.parsing import generate

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
shares_a_run = pytest.mark.xdist_group("workflow")
MINE = {"mine", "mine_lightgbm", "mine_blend", "mine_prior", "mine_size"}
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
    project = Project(folder, only=["mslr_lightgbm", "mine", "synthetic"], datasets={"mine": mine})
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
    return {path.split("/")[2] for path in pending if path.startswith("cache/aucs/")}


@shares_a_run
def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run()


@shares_a_run
def test_own_data_gets_tables_sweeps_and_a_place_in_the_report(finished):
    table = pd.read_csv(finished.results / "tables/mine_lightgbm.csv")
    assert table["objective"].tolist() == [*AWKWARD[:3], "'=1+1", "laa", "loa", "maxmin"]
    assert table["min_auc"].min() > 0.6
    for figure in ("mine_prior", "mine_size", "mine_pareto"):
        assert (finished.results / f"figures/{figure}.pdf").read_bytes().startswith(b"%PDF")
    report = (finished.results / "report.html").read_text()
    assert "&lt;b&gt; only" in report and "<b> only" not in report and "mine.csv, all 300 rows" in report


@shares_a_run
def test_generated_rows_say_so_everywhere(finished):
    remark = "generated data, not MSLR-WEB30K: 2,000 of 3,771,125 rows"
    for path in ("tables/mslr_lightgbm.csv", "tables/mslr_lightgbm.tex", "tables/claims.csv", "report.html"):
        assert remark in (finished.results / path).read_text()


def compiled_in_two_columns(folder, scratch):
    """pdflatex's log for a document of the folder's tables and figures, with columns of 3.25 inches."""
    tables = "".join(f"{path.read_text()}\\clearpage\n" for path in folder.glob("*.tex"))
    figures = "".join(f"\\noindent\\includegraphics{{{path}}}\\par\n" for path in folder.glob("*.pdf"))
    layout = r"\setlength{\textwidth}{6.75in}\setlength{\columnsep}{0.25in}\setlength{\textheight}{9in}"
    packages = r"\usepackage{booktabs}" + r"\usepackage{graphicx}" * bool(figures)
    document = (
        rf"\documentclass[twocolumn]{{article}}{packages}{layout}\begin{{document}}{tables}{figures}\end{{document}}"
    )
    (scratch / "all.tex").write_text(document)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=scratch, capture_output=True, text=True, input=""
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


@needs_latex
@shares_a_run
def test_every_table_fits_a_two_column_paper(finished, tmp_path):
    assert "Overfull" not in compiled_in_two_columns(finished.results / "tables", tmp_path)


@needs_latex
def test_the_snapshot_is_redrawn_without_data_and_fits_a_two_column_paper(tmp_path):
    project = Project(tmp_path, reference_dir=str(HOME / "results/reference"))
    assert "Rule: train" not in project.run("replot")
    redrawn = project.results / "replot"
    for stored in (HOME / "results/reference/tables").iterdir():
        assert (redrawn / "tables" / stored.name).read_text() == stored.read_text(), stored.name
    assert {path.name for path in (HOME / "results/reference/figures").iterdir()} == {
        path.name for path in redrawn.glob("figures/*.png")
    }
    assert len(list((redrawn / "paper").iterdir())) == 10
    for folder in ("paper", "tables"):
        log = compiled_in_two_columns(redrawn / folder, tmp_path)
        assert "Overfull" not in log and "too large" not in log
    for path in ("paper/banking.tex", "paper/mslr.tex", "tables/claims.tex", "report.html"):
        assert "to resemble the published table" in (redrawn / path).read_text()
    assert "table*" not in "".join(path.read_text() for path in redrawn.glob("paper/*.tex"))


@shares_a_run
def test_a_plots_style_redraws_and_never_retrains(finished):
    with edited(finished.folder / "src/multirank/reporting/style.py", '"0.92"', '"0.9"'):
        pending = finished.pending()
    assert "figures/mine_prior.png" in pending
    assert all(path.endswith((".png", ".pdf", "report.html", "verdicts.txt")) for path in pending)


@shares_a_run
def test_an_edited_loss_retrains_everything_and_parses_nothing(finished):
    with edited(finished.folder / "src/multirank/engine/logistic_sweep.py", "FAR = 40.0", "FAR = 41.0"):
        pending = finished.pending()
    assert trained(pending) == {"mslr_lightgbm", *MINE}
    assert "tables/synthetic_trained.csv" in pending
    assert not any(path.startswith(("cache/data", "cache/labels")) for path in pending)


@shares_a_run
def test_a_changed_setting_retrains_only_its_experiment(finished):
    with edited(
        finished.folder / "workflow/smoke.yaml",
        "mslr_lightgbm: {params: {n_estimators: 12",
        "mslr_lightgbm: {params: {n_estimators: 13",
    ):
        assert trained(finished.pending()) == {"mslr_lightgbm"}


@shares_a_run
def test_a_data_file_replaced_by_an_older_one_is_read_again(finished):
    with edited(finished.folder / "mine.csv", "yes", "no"):
        os.utime(finished.folder / "mine.csv", (0, 0))
        assert trained(finished.pending()) == MINE


@shares_a_run
def test_verify_passes_on_the_snapshot_and_fails_on_a_changed_number(finished):
    finished.run("reference")
    assert "mine: agrees" in finished.run("verify")
    snapshot = finished.results / "reference/tables/mine.csv"
    stored = pd.read_csv(snapshot)
    stored.assign(min_auc=stored["min_auc"] + 0.01).to_csv(snapshot, index=False)
    assert "differ from the reference: mine" in finished.run("verify", succeeds=False)


@shares_a_run
def test_a_mistyped_key_is_named(finished):
    assert "'data_dri' was unexpected" in finished.run("--config", "data_dri=x", succeeds=False)


def test_a_missing_data_set_is_reported_then_downloaded_once(tmp_path):
    generate("mslr", tmp_path / "host", 2000)
    with servers.serving() as server:
        source = server.offer_mslr(next((tmp_path / "host").iterdir()).read_bytes())
        server.faults["mslr.zip"] = ["html"]
        settings = {"generate_missing": False, "download": True, "network": {"attempts": 1}}
        project = Project(
            tmp_path, only=["mslr_lightgbm"], datasets={"mslr": {"source": source | {"mirror": None}}}, **settings
        )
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


@pytest.mark.parametrize("with_data", [False, True])
def test_a_fresh_clone_can_be_inspected(tmp_path, with_data):
    if with_data:
        generate("banking", tmp_path / "data/banking", 300)
    project = Project(tmp_path, generate_missing=False)
    for arguments, shown in [
        (["-n"], "simulate"),
        (["--dag", "dot"], "digraph"),
        (["--summary"], "missing"),
        (["--report", "r.html"], "Report created"),
    ]:
        assert shown in project.run(*arguments)
    assert ("tables/banking.csv" in project.pending()) == with_data


def test_one_run_fetches_all_three_data_sets_from_awkward_hosts(tmp_path, monkeypatch):
    host, authority, context = tmp_path / "host", trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    for name in ("banking", "mslr", "helpsteer"):
        generate(name, host, 600)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(host / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(host / "authority.pem"))
    with servers.serving() as server, servers.serving(context) as company:
        company.files["/static/public/222/data.csv"] = content = (host / "data.csv").read_bytes()
        table = mslr.parse(mslr.locate(host), host / "matrix.npy", None).table
        sources = {
            "banking": company.offer_banking(content),
            "mslr": server.offer_mslr(servers.SIGN_IN_PAGE)
            | {"mirror": server.offer_mirror(table, np.load(host / "matrix.npy"))},
            "helpsteer": {"rows": {"train": 568, "validation": 32}},
        }
        with servers.serving() as hub:
            sources["helpsteer"] |= hub.offer_helpsteer({path.name: path.read_bytes() for path in host.glob("*.gz")})
            hub.faults["train.jsonl.gz"] = ["429"]
            datasets = {name: {"source": source} for name, source in sources.items()}
            only = ["banking_natural", "mslr", "helpsteer"]
            project = Project(tmp_path, only=only, datasets=datasets, generate_missing=False, download=True)
            assert "NOT RUN" not in project.run()
    assert {name for name in project.tables() if name.endswith(".csv")} == {f"{name}.csv" for name in [*only, "claims"]}
    assert hub.refused == 1
    for path in ("tables/mslr.csv", "paper/mslr.tex", "report.html"):
        assert "MSLR-WEB10K, a third-party copy" in (project.results / path).read_text()


NEW_SCORER = """
import numpy as np
from multirank.rankers.base import Ranker
from multirank.rankers.trainer import Trainer

class CentroidTrainer(Trainer):
    def fit(self, objective):
        assert abs(self.features.std() - 1) < 0.1
        pulls = sum(t.share * (t.levels - t.levels.mean()) for t in objective.targets(self.rows))
        return {"direction_": pulls @ self.features}

class CentroidRanker(Ranker):
    trainer = CentroidTrainer

    def predict_encoded(self, features):
        return features @ self.direction_
"""
NEW_OBJECTIVE = """
@dataclass(frozen=True)
class AtLeast(Objective):
    title = "At least some"
    count: int = 1

    def label_weights(self, names):
        return np.full(len(names), 1 / len(names))

    def targets(self, rows):
        return [Target(1 * (rows.labels.sum(axis=0) >= self.count), np.array([0.0, 1.0]))]

OBJECTIVES["at_least"] = AtLeast
"""


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_a_scorer_and_an_objective_need_only_be_registered(tmp_path):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 400))
    pd.DataFrame({"x": 1000 * x, "z": z, "a": x > 0, "b": z > 0}).to_csv(tmp_path / "mine.csv", index=False)
    project = Project(
        tmp_path,
        only=["mine"],
        datasets={"mine": {"file": "mine.csv", "labels": ["a", "b"], "split": {"trials": 2}}},
        experiments={"mine": {"dataset": "mine", "model": "centroid", "train_rows": [100, "all"], "sweep": True}},
        objectives={"both": {"kind": "at_least", "count": 2, "title": "Both labels"}},
        style={"titles": True},
    )
    package = tmp_path / "src/multirank"
    (package / "rankers/centroid.py").write_text(NEW_SCORER)
    for name, lines in {
        "objectives.py": NEW_OBJECTIVE,
        "rankers/__init__.py": 'SCORERS["centroid"] = Scorer(f"{__name__}.centroid", "CentroidRanker", "centroids")',
    }.items():
        (package / name).write_text(f"{(package / name).read_text()}\n{lines}\n")
    project.run()
    assert set(project.tables()) == {"mine.csv", "mine.tex"}
    mins = pd.read_csv(project.results / "tables/mine.csv").groupby("objective")["min_auc"].mean()
    assert (
        set(mins.index) == {"laa", "loa", "maxmin", "at_least", "both"}
        and mins.min() > 0.7
        and mins["both"] != mins["at_least"]
    )
    drawn = subprocess.check_output(["pdftotext", project.results / "figures/mine.pdf", "-"], text=True)
    for text in (drawn, (project.results / "tables/mine.tex").read_text()):
        assert all(word in text for word in ("centroids", "At least some", "Both labels"))


def test_own_data_is_checked_for_leaks_and_may_name_its_clusters_or_its_test_rows(tmp_path):
    rng, customers = np.random.default_rng(0), np.repeat(np.arange(200), 5)
    table = pd.DataFrame({"x": rng.normal(size=200)[customers], "visit": rng.normal(size=1000), "customer": customers})
    table = table.assign(**{name: rng.integers(2, size=200)[customers] for name in "ab"})
    table[:800].to_csv(tmp_path / "mine.csv", index=False)
    table[800:].to_csv(tmp_path / "later.csv", index=False)
    mine, experiments = {"file": "mine.csv", "labels": ["a", "b"]}, {"mine": {"dataset": "mine", "model": "lightgbm"}}
    project = Project(
        tmp_path, only=["mine"], datasets={"mine": mine | {"ignore": ["customer"]}}, experiments=experiments
    )
    target = "results/smoke/cache/aucs/mine/loa.parquet"
    assert "cluster: in config.yaml" in project.run(target, succeeds=False)
    for further, trials in [({}, 5), ({"test": "later.csv"}, 1)]:
        project.settings["datasets"]["mine"] = mine | {"cluster": "customer"} | further
        project.run(target)
        aucs = pd.read_parquet(tmp_path / target)
        assert aucs["auc"].mean() < 0.62 and aucs["trial"].nunique() == trials
