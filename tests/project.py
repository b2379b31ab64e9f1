"""A copy of the project in a scratch folder, to run and to edit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

HOME = Path(__file__).parents[1]


class Project:
    """Runs the smoke configuration, changed by `settings`, on generated data. It contacts nothing."""

    def __init__(self, folder, **settings):
        self.folder, self.results = folder, folder / "results/smoke"
        for name in ("src", "workflow", "profiles", "envs"):
            shutil.copytree(HOME / name, folder / name)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(HOME / name, folder)
        self.settings = {"download_dir": "downloads"} | settings

    def start(self, *arguments, cores=2, **options):
        (self.folder / "test.yaml").write_text(yaml.safe_dump(self.settings, sort_keys=False))
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores)]
        return subprocess.Popen(
            [*command, "--configfile", "workflow/smoke.yaml", "test.yaml"],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.folder / "src")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output
        return output

    def pending(self):
        """The files that a run would make now."""
        lines = [line.strip() for line in self.run("--dry-run").splitlines()]
        outputs = [path for line in lines if line.startswith("output: ") for path in line[8:].split(", ")]
        return {path.removeprefix("results/smoke/") for path in outputs}

    def tables(self):
        return {path.name: path.read_bytes() for path in (self.results / "tables").iterdir()}
