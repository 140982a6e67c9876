"""The one way in which this package compiles its inner loops."""

import logging
import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import is_jitted

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered, so that they use vector instructions. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Function) -> Function:
    """Compile at the first call for each set of argument types, and keep the result on disk.

    The cache does not notice a change to another module's constants, so pass those as arguments.
    """
    # It does go by the name, so that is made to change with the files of the compiled functions that this may call.
    callees = (each for each in cast(FunctionType, function).__globals__.values() if is_jitted(each))
    files = {Path(each.__code__.co_filename) for each in callees if each.__module__ != function.__module__}
    function.__qualname__ += "".join(sorted(f"_{file.stat().st_mtime_ns:x}" for file in files))
    dispatcher = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


class _Notice(event.Listener):
    """Says once why the first run is slow."""

    is_given = False

    def on_start(self, compilation: Any) -> None:
        is_ours = compilation.data["dispatcher"].__module__.startswith("llmaug_edge.")
        if is_ours and not self.is_given and not multiprocessing.parent_process():
            self.is_given = True
            log.info("compiling for this processor, which takes up to a minute; later runs start at once")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Notice())
