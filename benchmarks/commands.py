"""The command line and the workflow, as a user runs them. The tables are generated."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from measuring import report, seconds

MULTIRANK = Path(sys.executable).with_name("multirank")
BY_HAND = (sys.executable, Path(__file__).with_name("by_hand.py"))
FIT = ("--labels", "a,b", "--model", "lightgbm", "--objective", "laa")
SAME_TREES = ("--param", "preset=lightgbm")  # 100 trees of 31 leaves, as in the script.
# A process inherits its parent's peak memory, so a small one stands between.
PEAK = """import os, subprocess, sys
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(used.ru_maxrss)
sys.exit(status > 0)"""


def _run(*command: object, **options: object) -> np.ndarray:
    """Its seconds, and its peak memory in MB."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", PEAK, *map(str, command)], capture_output=True, check=True, **options)
    return np.array([time.perf_counter() - start, int(done.stdout.split()[-1]) / 1024])


def _in_turns(*commands: tuple[object, ...], repeats: int = 2) -> np.ndarray:
    return np.median([[_run(*command) for command in commands] for _ in range(repeats)], axis=0)


def shop_table(n_rows: int, n_numbers: int = 16) -> pd.DataFrame:
    rng = np.random.default_rng(n_rows)
    table = pd.DataFrame(rng.normal(0, 10, (n_rows, n_numbers)).round(4)).add_prefix("x")
    others = {
        "count": rng.poisson(20, n_rows),
        "shop": pd.Categorical.from_codes(rng.integers(40, size=n_rows), [f"shop {n}" for n in range(40)]),
    }
    others["colour"] = rng.choice(["red", "green", "blue"], n_rows)
    labels = {
        name: 1 * (table[column] + table["x2"].abs() + rng.normal(0, 10, n_rows) > 12)
        for name, column in [("a", "x0"), ("b", "x1")]
    }
    return pd.concat([table, pd.DataFrame(others | labels)], axis=1)


def _write(table: pd.DataFrame, path: Path) -> Path:
    if path.suffix == ".parquet":
        table.to_parquet(path)
    else:
        pyarrow.csv.write_csv(pa.table(table), path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path


def start_up(_: Path) -> None:
    calls = partial(_run, MULTIRANK, "--help"), partial(_run, sys.executable, "-c", "import numpy")
    mine, numpy = seconds(*calls, repeats=15)
    report("multirank --help / import numpy", mine / numpy, 2, detail=f"{mine:.3f} s")


def score(_: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, theirs, out = folder / "ours.model", folder / "theirs.txt", folder / "out.csv"
        for work, shape, target in [
            ("1,000 rows by 5,000 columns", (1000, 5000), 1),
            ("1,000 rows", (1000, 16), 0),
            ("1.5 million rows", (1_500_000, 16), 2),
        ]:
            train = _write(shop_table(min(20_000, shape[0]), shape[1]), folder / "train.csv")
            _run(MULTIRANK, "fit", train, *FIT, *SAME_TREES, "--out", ours)
            _run(*BY_HAND, "fit", train, theirs)
            file = _write(shop_table(*shape), folder / "new.csv")
            mine, script = _in_turns(
                (MULTIRANK, "score", ours, file, "--out", out), (*BY_HAND, "score", file, theirs, out)
            )
            report(
                f"script / multirank score: {work} of CSV",
                script[0] / mine[0],
                at_least=target,
                detail=f"{mine[0]:.1f} s",
            )
        for suffix in (".csv", ".parquet"):
            files = (_write(shop_table(n_rows), folder / f"new{suffix}") for n_rows in (150_000, 1_500_000))
            small, large = (_run(MULTIRANK, "score", ours, file, "--out", out.with_suffix(suffix))[1] for file in files)
            report(
                f"multirank score: memory for 10 times the rows, {suffix}", large / small, 1.5, detail=f"{large:.0f} MB"
            )


def fit(_: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        file, model = _write(shop_table(2_000_000), Path(name, "train.csv")), Path(name, "model")
        mine, script = _in_turns((MULTIRANK, "fit", file, *FIT, "--out", model), (*BY_HAND, "fit", file, model))
    report("multirank fit / script: 2 million rows, time", mine[0] / script[0], 1, detail=f"{mine[0]:.1f} s")
    report("multirank fit / script: 2 million rows, memory", mine[1] / script[1], 1, detail=f"{mine[1]:.0f} MB")


def _reproduce(folder: Path, data_dir: Path, cores: int) -> tuple[float, dict[str, bytes]]:
    """A clean run with no kernel compiled: its time and its tables."""
    folder.mkdir()
    command = [MULTIRANK, "reproduce", "--cores", cores, "--config", f"data_dir={data_dir.resolve()}", "download=false"]
    wall, _ = _run(*command, cwd=folder, env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")})
    return wall, {path.name: path.read_bytes() for path in (folder / "results/tables").iterdir()}


def workflow(data_dir: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (eight, tables), (one, serial_tables) = (
            _reproduce(Path(folder, str(cores)), data_dir, cores) for cores in (8, 1)
        )
    report("the default workflow: --cores 1 / --cores 8", one / eight, detail=f"{eight:.0f} s")
    same = sum(tables[name] == content for name, content in serial_tables.items())
    report(
        "share of table files byte-identical, --cores 1 and 8",
        same / len(tables),
        at_least=1,
        detail=f"{len(tables)} files",
    )
