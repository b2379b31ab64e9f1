"""What every script needs. It is imported first, because the numerical libraries read these settings on import."""

import gc
import os
import sys
from contextlib import contextmanager, redirect_stderr
from pathlib import Path

sys.path.append(os.environ["MULTIRANK_SOURCE"])
# BLAS sums differ with its thread count, and tables must not. Idle threads must not spin, as jobs share cores.
os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1", OMP_WAIT_POLICY="passive")
gc.set_threshold(200_000)  # Importing makes many objects and no garbage.


@contextmanager
def logged(snakemake):
    """Send warnings to the rule's log. An error reaches the terminal too, as a full disk would keep it out of there."""
    try:
        with Path(snakemake.log[0]).open("w", encoding="utf-8") as log, redirect_stderr(log):
            yield
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
    gc.freeze()  # Or Python would search every imported module for garbage as it exits.


def paths(names):
    return [Path(name) for name in ([names] if isinstance(names, str) else names)]


def by_stem(names):
    return {path.stem: path for path in paths(names)}
