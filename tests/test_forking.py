"""A forked step behaves as one in an interpreter of its own."""

import json
import os
import subprocess
import sys

import psutil
import pytest
from project import HOME

from multirank.study.forking import ADDRESS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="steps are forked on Linux only")
OWNER = f"import os; from multirank.study.forking import *; start_server(); print(os.environ['{ADDRESS}']); input()"


@pytest.fixture
def owner():
    """Stands for Snakemake."""
    with subprocess.Popen(
        [sys.executable, "-uc", OWNER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.address = process.stdout.readline().strip()
        (process.server,) = psutil.Process(process.pid).children()
        yield process
        process.kill()


def start_step(address, module, settings, *words):
    description = json.dumps({"modules": [module], "settings": settings})
    return subprocess.Popen(
        [sys.executable, HOME / "workflow/scripts/step.py", description, *words],
        env=os.environ | {ADDRESS: address, "STEP_PATH": str(HOME / "src")},
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(command):
    errors = command.communicate(timeout=60)[1]
    return command.returncode, errors.splitlines()[-1:]


def test_a_forked_step_writes_the_same_files(owner, tmp_path):
    written = []
    for name, address in (("forked", owner.address), ("alone", "")):
        settings = {"dataset": "banking", "rows": 50}
        assert finish(start_step(address, "study.generated", settings, "--outputs", tmp_path / name)) == (0, [])
        written.append({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()})
    assert written[0] and written[0] == written[1]


@pytest.mark.parametrize(
    ("module", "inputs", "cause"),
    [
        ("study.evaluation", ["record", "no such labels"], "Error: [Errno 2] No such file"),
        ("study.generated", [], "KeyError"),
        ("study.absent", [], "ModuleNotFoundError"),
    ],
)
def test_a_forked_step_fails_in_the_same_way(owner, module, inputs, cause):
    forked, alone = (finish(start_step(address, module, {}, "--inputs", *inputs)) for address in (owner.address, ""))
    assert forked == alone and forked[0] == 1 and forked[1][0].startswith(cause)


@pytest.mark.parametrize("victim", ["step", "command"])
def test_a_step_and_its_command_die_together(owner, tmp_path, victim):
    os.mkfifo(labels := tmp_path / "labels.npz")
    command = start_step(owner.address, "study.evaluation", {}, "--inputs", "record", labels)
    with labels.open("wb"):  # The step now waits to read.
        (step,) = owner.server.children()
        (step if victim == "step" else command).kill()
        status, errors = finish(command)  # This ends once neither holds the pipe.
    assert status != 0
    assert victim == "command" or "was killed" in errors[0]


def test_the_server_ends_quietly_with_a_killed_run(owner):
    owner.kill()
    assert owner.communicate(timeout=60)[1] == ""  # The server shares this pipe.
