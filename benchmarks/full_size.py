"""Run the workflow with --cores 8 and one trial of MSLR and HelpSteer; print its time, memory and disk.

Give it the official data, or the output of standin.py.
"""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil

ONE_TRIAL = "datasets: {mslr: {split: {trials: 1}}, helpsteer: {split: {trials: 1}}}\n"


def memory(process: psutil.Popen) -> tuple[int, int]:
    """Of a process and its children: with shared pages counted once, and counted in each process."""
    once = each = 0
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):
            usage = member.memory_full_info()
            once, each = once + usage.pss, each + usage.rss
    return once, each


@click.command(help=__doc__)
@click.argument("data_dir", type=click.Path(exists=True, resolve_path=True))
@click.argument("results_dir", type=click.Path(resolve_path=True, path_type=Path))
def main(data_dir: str, results_dir: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(ONE_TRIAL)
        command = [Path(sys.executable).with_name("multirank"), "reproduce", "--cores", "8", "--config"]
        command += [
            f"data_dir={data_dir}",
            f"results_dir={results_dir}",
            "download=false",
            "require_data=true",
        ]
        start, samples = time.perf_counter(), []
        process = psutil.Popen(command, cwd=folder)
        while process.poll() is None:
            samples.append(memory(process))
            time.sleep(0.5)
    if process.returncode:
        raise SystemExit(process.returncode)
    once, each = (max(column) / 1e9 for column in zip(*samples, strict=True))
    disk = sum(path.stat().st_size for path in results_dir.rglob("*")) / 1e9
    minutes = (time.perf_counter() - start) / 60
    print(f"{minutes:.1f} min; peak {once:.1f} GB (PSS), {each:.1f} GB (RSS); {disk:.1f} GB on disk")


if __name__ == "__main__":
    main()
