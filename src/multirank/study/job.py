"""Run one step of the workflow: a module whose `run` takes a `Job`."""

import argparse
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


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=json.loads, help="JSON with its modules and settings")
    parser.add_argument("--inputs", type=Path, nargs="*", default=[])
    parser.add_argument("--outputs", type=Path, nargs="*", default=[])
    parser.add_argument("--threads", type=int, default=1)
    return parser.parse_args(words)


def limit_threads(threads: int) -> None:
    """Call this before importing the numerical libraries."""
    # BLAS sums differ with its thread count, and tables must not. Idle threads must not spin, as jobs share cores.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    os.environ.update(OMP_WAIT_POLICY="passive", OMP_NUM_THREADS=str(threads), NUMBA_NUM_THREADS=str(threads))


def run_step(arguments: argparse.Namespace) -> None:
    """The first module is the step; the others are those that it imports by name."""
    step = import_module(f"multirank.{arguments.description['modules'][0]}")
    try:
        step.run(Job(arguments.description["settings"], arguments.inputs, arguments.outputs, arguments.threads))
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
