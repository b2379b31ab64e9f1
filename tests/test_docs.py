"""Run the examples of the docs as they stand, and hold the docs to the code."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest
import yaml
from project import HOME, Project

import multirank
from multirank.study.parsing import generate

PAGES = ["README.md", "CONTRIBUTING.md", *(f"docs/{path.name}" for path in sorted((HOME / "docs").glob("*.md")))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (HOME / page).read_text(), re.DOTALL)


@pytest.fixture
def bank_csv(tmp_path):
    generate("banking", tmp_path, 600)
    return (tmp_path / "data.csv").rename(tmp_path / "bank.csv")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page, tmp_path):
    examples = [block for block in blocks(page, "python") if find_spec("torch") or "import torch" not in block]
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", "\n".join(examples)], cwd=tmp_path, check=True)
    if page == "docs/decisions.md":
        run_commands(page, tmp_path)
        assert (tmp_path / "new.onnx").exists()


def run_commands(page, folder):
    script = "".join(block for block in blocks(page, "sh") if block.startswith("multirank"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, check=True)


def test_the_quick_starts_commands_run(bank_csv):
    run_commands("docs/quickstart.md", bank_csv.parent)
    assert len(pd.read_csv(bank_csv.with_name("scored.csv"))["score"].dropna()) == 600


def test_the_configuration_examples_run(bank_csv):
    settings = yaml.safe_load(
        "".join(blocks("docs/add-a-data-set.md", "yaml") + blocks("docs/add-an-objective.md", "yaml"))
    )
    project = Project(bank_csv.parent, only=["customers", "customers_small"], **settings)
    project.run("results/smoke/tables/customers_small.csv")
    assert "loa_hinge" in pd.read_csv(project.results / "tables/customers_small.csv")["objective"].tolist()


def test_the_api_reference_has_every_public_name():
    reference = (HOME / "docs/api.md").read_text()
    assert [name for name in multirank.__all__ if f"`{name}" not in reference] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", (HOME / page).read_text())
    assert [target for target in targets if not (HOME / page).parent.joinpath(target).exists()] == []


def test_the_readmes_table_is_the_snapshots():
    suite = pd.read_csv(HOME / "results/reference/tables/suite.csv", index_col=["task", "contestant"])
    for ranker, contestant in [("BlendedRanker", "blend"), ("BoostedRanker", "lightgbm")]:
        row = suite.loc["average", contestant]
        cells = f"{row.min_auc_minus_rival:+.3f} | {row.mean_auc_minus_rival:+.3f} | {row.fit_time_over_rival:.2f}"
        assert f"| `{ranker}` | {cells} |" in (HOME / "README.md").read_text()


def test_the_findings_banking_table_is_the_snapshots():
    rows = re.findall(
        r"^\| (LaA|LoA|MaxMin)(?: \(ours\))? \|(.*)\|$", (HOME / "docs/findings.md").read_text(), re.MULTILINE
    )
    assert len(rows) == 3
    for objective, cells in rows:
        tables = (
            pd.read_csv(HOME / f"results/reference/tables/{name}.csv", index_col=0)
            for name in ("banking", "banking_natural", "banking_lightgbm")
        )
        expected = [
            f"{table.loc[objective.lower(), column]:.3f}" for table in tables for column in ("auc_mortgage", "auc_loan")
        ]
        assert re.findall(r"0\.\d{3}", cells)[-6:] == expected
