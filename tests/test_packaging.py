import os
import shutil
import subprocess
import sys
import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from project import HOME


def test_the_pins_satisfy_pyproject_and_agree_with_the_conda_environment():
    pins = (HOME / "envs/requirements.txt").read_text().splitlines()
    in_conda = yaml.safe_load((HOME / "envs/environment.yaml").read_text())["dependencies"][-1]["pip"]
    versions = {tuple(pin.split(" ;")[0].split("==")) for pin in in_conda}
    assert versions <= {tuple(pin.split(" ;")[0].split("==")) for pin in pins}
    for wanted in map(Requirement, tomllib.loads((HOME / "pyproject.toml").read_text())["project"]["dependencies"]):
        pinned = [version for name, version in versions if name == canonicalize_name(wanted.name)]
        assert pinned and all(version in wanted.specifier for version in pinned), wanted


def test_eight_processes_compile_once_where_the_installation_is_not_writable(tmp_path):
    package = shutil.copytree(
        HOME / "src/multirank", tmp_path / "multirank", ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "__pycache__").touch()  # A file in its place stops even root from writing there.
    script = "import multirank.measures.auc as m; m.label_aucs([0, 1], [0, 1]); print(len(m._merge.stats.cache_misses))"
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "HOME": str(tmp_path),
    }
    environment.pop("NUMBA_CACHE_DIR", None)
    processes = [
        subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE) for _ in range(8)
    ]
    assert sum(int(process.communicate()[0]) for process in processes) == 1


def test_the_library_imports_nothing_from_the_study():
    script = "import sys; from multirank import *; print([name for name in sys.modules if 'multirank.study' in name])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
