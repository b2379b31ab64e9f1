"""Keep the idle threads of OpenMP and BLAS from spinning on the cores that the pair engine needs."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_SOFT_PAUSE = 1


def park_openmp_threads() -> None:
    """They come back when LightGBM next needs them."""
    for library in _libraries("openmp").lib_controllers:
        if pause := getattr(library.dynlib, "omp_pause_resource_all", None):
            pause(_SOFT_PAUSE)


def one_blas_thread() -> AbstractContextManager[Any]:
    """This also makes sums the same on any number of cores."""
    return _libraries("blas").limit(limits=1)


@cache
def _libraries(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)
