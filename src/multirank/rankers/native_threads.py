"""Keep the idle threads of OpenMP and BLAS from spinning on the cores that the pair engine needs."""

from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_SOFT_PAUSE = 1


def park_openmp_threads() -> None:
    """They come back when LightGBM next needs them."""
    for library in _libraries("openmp").lib_controllers:
        if pause := getattr(library.dynlib, "omp_pause_resource_all", None):
            pause(_SOFT_PAUSE)


class _BlasLimit:
    """One BLAS thread while any fit runs, which also makes sums the same on any number of cores.

    The limit belongs to the whole process, so the first of several concurrent fits sets it and the last lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limiter = _libraries("blas").limit(limits=1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limiter.restore_original_limits()


one_blas_thread = _BlasLimit()


@cache
def _libraries(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)
