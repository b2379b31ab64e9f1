"""Show that the workflow's tables survive other core counts, SIGKILL and a full disk.

    python tests/faults.py [KILLS]

Each kill costs one small run, so this is a script and not a test. The full disk is a tmpfs, which needs root.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from project import Project


def clean(project):
    for folder in ("results", ".snakemake"):
        shutil.rmtree(project.folder / folder, ignore_errors=True)


def check_full_disk(project, expected):
    clean(project)
    project.results.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200k", "tmpfs", project.results], check=True)
    try:
        assert "No space left on device" in project.run(succeeds=False)
        written = project.tables() if (project.results / "tables").exists() else {}
        assert written.items() <= expected.items()
        subprocess.run(["mount", "-o", "remount,size=100m", project.results], check=True)
        project.run()
        assert project.tables() == expected
    finally:
        subprocess.run(["umount", project.results], check=True)
    print(f"full disk: a clear error, {len(written)} whole table files, and the same tables once there is room")


def main(kills):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), only=["banking_lightgbm", "banking_prior"])
        project.run(cores=1)
        expected = project.tables()
        clean(project)
        start = time.monotonic()
        project.run(cores=8)
        duration = time.monotonic() - start
        assert project.tables() == expected
        print(f"--cores 1 and --cores 8: {len(expected)} identical table files", flush=True)

        moments = random.Random(0)
        for kill in range(kills):
            clean(project)
            process = project.start(cores=8, start_new_session=True)
            moment = 0.8 * duration * (kill + moments.random()) / kills
            try:
                process.communicate(timeout=moment)
                print(f"the run ended before its kill at {moment:.1f} s, as the machine was busier earlier")
                continue
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.communicate()
            project.run(cores=8)
            assert project.tables() == expected
            print(f"killed at {moment:.1f} s of {duration:.1f}: the same tables", flush=True)

        if kills < 10:
            print("full disk: not tried in a short run")
        elif os.geteuid() == 0:
            check_full_disk(project, expected)
        else:
            print("full disk: not tried, as it needs root")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
