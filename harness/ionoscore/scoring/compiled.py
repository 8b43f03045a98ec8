"""How the kernels are compiled, cached and loaded."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Without the GIL. Sums may be reordered into vectors, but NaN and infinity keep their meaning.

    A kernel cannot allocate: its caller passes every array, which spares it numba's memory runtime.
    """
    options: Any = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy", "_nrt": False}
    kernel: Any = numba.njit(**options)(function)
    with suppress(RuntimeError):  # neither the install folder nor the user's cache folder is writable
        kernel.enable_caching()
    # Before it loads cached machine code, numba imports its whole compiler, which takes longer than scoring a test
    # set. Only compiling needs that, and does it anyway. Should numba rename this method, loading is merely slower.
    with suppress(AttributeError):
        kernel._cache.load_overload = kernel._cache._load_overload
    return kernel
