"""Run one step of the workflow: a module whose `run` takes a `Job`."""

import argparse
import gc
import json
import os
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

Settings = dict[str, Any]


@dataclass(frozen=True)
class Job:
    settings: Settings
    inputs: list[Path]
    outputs: list[Path]
    threads: int


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=json.loads, help="JSON with the step's name and settings")
    parser.add_argument("--inputs", type=Path, nargs="*", default=[])
    parser.add_argument("--outputs", type=Path, nargs="*", default=[])
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    # BLAS sums differ with its thread count, and tables must not. Idle threads must not spin, as jobs share cores.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    os.environ.update(OMP_WAIT_POLICY="passive", NUMBA_NUM_THREADS=str(arguments.threads))
    step = import_module(f"multirank.study.{arguments.description['step']}")
    try:
        step.run(Job(arguments.description["settings"], arguments.inputs, arguments.outputs, arguments.threads))
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
    gc.freeze()  # Collecting the libraries' objects on the way out would take a third as long as importing them.
