import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from project import HOME

import multirank


def test_the_pins_satisfy_pyproject_and_agree_with_the_conda_environment():
    pins = (HOME / "envs/requirements.txt").read_text().splitlines()
    in_conda = yaml.safe_load((HOME / "envs/environment.yaml").read_text())["dependencies"][-1]["pip"]
    versions = {tuple(pin.split(" ;")[0].split("==")) for pin in in_conda}
    assert versions <= {tuple(pin.split(" ;")[0].split("==")) for pin in pins}
    for wanted in map(Requirement, tomllib.loads((HOME / "pyproject.toml").read_text())["project"]["dependencies"]):
        pinned = [version for name, version in versions if name == canonicalize_name(wanted.name)]
        assert pinned and all(version in wanted.specifier for version in pinned), wanted


def test_kernels_are_cached_where_the_installation_is_not_writable(tmp_path):
    package = shutil.copytree(
        HOME / "src/multirank", tmp_path / "multirank", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "measures/__pycache__").touch()  # A file in its place stops even root from writing there.
    script = "import multirank.measures.auc as m; m.label_aucs([0, 1], [0, 1]); print(len(m._merge.stats.cache_misses))"
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "HOME": str(tmp_path),
    }
    environment.pop("NUMBA_CACHE_DIR", None)
    assert [int(subprocess.check_output([sys.executable, "-c", script], env=environment)) for _ in range(2)] == [1, 0]


def test_imports_run_down_the_layers():
    layers = [{"cli"}, {"study"}, {"selection", "reporting"}, {"rankers"}, {"tabular"}, {"measures"}, {"engine"}]
    depth = {name: at for at, layer in enumerate(layers) for name in layer}
    for path in (HOME / "src/multirank").glob("*/**/*.py"):
        own = path.relative_to(HOME / "src/multirank").parts[0]
        for used in set(re.findall(r"(?m)^ *from multirank\.(\w+)", path.read_text())):
            assert depth.get(used, len(layers)) >= depth[own] and (own, used) != ("cli", "study"), (path, used)


def test_type_checkers_see_the_public_names(tmp_path):
    (tmp_path / "use.py").write_text("import multirank as m\nm.LinearRanker(m.MaxMin())\nm.LinearRanker(l2='much')\n")
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--ignore-missing-imports",
        "--no-site-packages",
        "--follow-imports=silent",
        "use.py",
    ]
    found = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"MYPYPATH": str(HOME / "src")}, capture_output=True, text=True
    )
    assert re.findall(r"use.py:(\d): error", found.stdout) == ["3"]


@pytest.mark.parametrize("name", multirank.__all__)
def test_every_public_name_has_an_example(name):
    assert ">>> " in getattr(multirank, name).__doc__


def test_the_library_imports_nothing_from_the_study():
    script = "import sys; from multirank import *; print([name for name in sys.modules if 'multirank.study' in name])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
