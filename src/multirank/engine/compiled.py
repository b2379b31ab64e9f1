"""Compile kernels with Numba, and spread their calls over threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import joblib
import numba


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, cached beside the source or, where that is read-only, in the user's cache.

    Numba notices edits to the kernel's own file only, so a kernel never calls one from another file.
    """
    compile_ = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    try:
        return compile_(cache=True)
    except RuntimeError:  # Nowhere is writable, so each process compiles for itself.
        return compile_()


# Sums may be reordered, which lets loops vectorise. The order is fixed at compile time, so runs still agree.
vector_kernel = partial(kernel, fastmath={"reassoc", "contract", "nsz"})


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core that a container's quota and OMP_NUM_THREADS allow, -2 all but one, and so on."""
    limits = (os.environ.get(name, "").partition(",")[0] for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
    cores = min([_available_cores(), *(int(limit) for limit in limits if limit.isdigit() and int(limit))])
    if not n_jobs:
        return cores
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)


def row_chunks(n_rows: int, size: int) -> list[slice]:
    """Cut work by size, never by thread count, so that sums do not depend on the machine."""
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def parallel_map[Item, Result](function: Callable[[Item], Result], items: Sequence[Item], threads: int) -> list[Result]:
    """Like `map`, with the calling thread taking its share of the items."""
    results: list[Any] = [None] * len(items)
    queue = iter(range(len(items)))

    def work() -> None:
        for index in queue:
            results[index] = function(items[index])

    helpers = [_pool().submit(work) for _ in range(min(threads, len(items)) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results


_available_cores = cache(joblib.cpu_count)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="multirank")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
