"""On a step's PYTHONPATH, this records its CPU time outside of start-up, imports, and compiling or loading kernels."""

import atexit
import os
import sys
from functools import wraps
from importlib import _bootstrap
from pathlib import Path
from time import process_time

overhead, depth = process_time(), 0


def counted(function):
    @wraps(function)
    def wrapper(*arguments):
        global overhead, depth
        start = process_time()
        depth += 1
        try:
            return function(*arguments)
        finally:
            depth -= 1
            overhead += (process_time() - start) * (depth == 0)
            if arguments[0] == "numba.core.dispatcher":
                dispatcher = sys.modules[arguments[0]].Dispatcher
                dispatcher.compile = counted(dispatcher.compile)

    return wrapper


if sys.orig_argv[1].endswith("step.py"):
    _bootstrap._find_and_load = counted(_bootstrap._find_and_load)
    atexit.register(lambda: Path(os.environ["WORK_TIMES"], str(os.getpid())).write_text(str(process_time() - overhead)))
