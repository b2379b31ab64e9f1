"""The command line and the workflow, as a user runs them."""

import os
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from measuring import report, seconds

MULTIRANK = Path(sys.executable).with_name("multirank")


def _call(*command: object, **options: object) -> None:
    subprocess.run(list(map(str, command)), capture_output=True, check=True, **options)


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def start_up(_: Path) -> None:
    calls = partial(_call, MULTIRANK, "--help"), partial(_call, sys.executable, "-c", "import numpy")
    mine, numpy = seconds(*calls, repeats=15)
    report("multirank --help / import numpy", mine / numpy, 2, detail=f"{mine:.3f} s")


def _reproduce(folder: Path, data_dir: Path, cores: int) -> tuple[float, float, dict[str, bytes]]:
    """A clean run with no kernel compiled: its time, the share of its CPU time that is overhead, and its tables."""
    (times := folder / "times").mkdir(parents=True)
    probing = {
        "PYTHONPATH": Path(__file__).with_name("probe"),
        "WORK_TIMES": times,
        "NUMBA_CACHE_DIR": folder / "kernels",
    }
    command = [
        MULTIRANK,
        "reproduce",
        "--cores",
        cores,
        "--config",
        f"data_dir={data_dir.resolve()}",
        "download=false",
    ]
    before = _children_cpu()
    (wall,) = seconds(partial(_call, *command, cwd=folder, env=os.environ | probing), repeats=1)
    work = sum(float(path.read_text()) for path in times.iterdir())
    tables = {path.name: path.read_bytes() for path in (folder / "results/tables").iterdir()}
    return wall, 1 - work / (_children_cpu() - before), tables


def workflow(data_dir: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        runs = {cores: _reproduce(Path(folder, str(cores)), data_dir, cores) for cores in (2, 8, 1)}
    (two, overhead, _), (eight, _, tables), (_, _, serial_tables) = runs.values()
    report(
        "the default workflow: start-up, imports and compilation / all CPU time",
        overhead,
        0.3,
        detail=f"{two:.0f} s",
    )
    report("the default workflow: --cores 8 / --cores 2", eight / two, 1.25, detail=f"{eight:.0f} s")
    same = sum(tables[name] == content for name, content in serial_tables.items())
    report(
        "share of table files byte-identical, --cores 1 and --cores 8",
        same / len(tables),
        at_least=1,
        detail=f"{len(tables)} files",
    )
