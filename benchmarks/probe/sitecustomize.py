"""On a step's PYTHONPATH, this records its CPU time outside of start-up, imports, and compiling or loading kernels."""

import atexit
import os
import sys
from functools import wraps
from importlib import _bootstrap
from pathlib import Path
from threading import Lock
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


def record():
    Path(os.environ["WORK_TIMES"], str(os.getpid())).write_text(str(process_time() - overhead))


def restart():
    """A forked step's clock starts anew, and either of two threads may end it by `os._exit`."""
    global overhead
    overhead, leave, leaving = process_time(), os._exit, Lock()
    os._exit = lambda status: (leaving.acquire(), record(), leave(status))


if sys.orig_argv[1].endswith("step.py"):
    _bootstrap._find_and_load = counted(_bootstrap._find_and_load)
    atexit.register(record)
elif sys.orig_argv[-1] == "multirank.study.forking":  # All the server's own time is overhead.
    _bootstrap._find_and_load = counted(_bootstrap._find_and_load)
    os.register_at_fork(after_in_child=restart)
