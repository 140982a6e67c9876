"""The one way in which this package compiles its inner loops."""

import logging
import multiprocessing
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite import binding as llvm
from numba.core import event
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import _nrt_python  # type: ignore[attr-defined]
from numba.extending import is_jitted, register_jitable

log = logging.getLogger(__name__)


# Sums may be reordered, so that they use vector instructions. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: set[int] = set()


def inner[Function: Callable[..., object]](function: Function) -> Function:
    """For what only compiled code calls. It needs no way in from Python, which saves much of the compiler's time."""
    _INNER.add(id(function))
    return register_jitable(**_OPTIONS)(function)


def compiled[Function: Callable[..., object]](function: Function) -> Function:
    """Compile at the first call for each set of argument types, and keep the result on disk.

    The cache does not notice a change to another module's constants, so pass those as arguments.
    """
    # It does go by the name, so that is made to change with the files of the compiled functions that this may call.
    function.__qualname__ += _stamp(function.__module__)
    dispatcher = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


@cache
def _modules_under(module: str) -> frozenset[str]:
    """Those from which it has imported compiled functions, however indirectly."""
    callees = (each for each in vars(sys.modules[module]).values() if is_jitted(each) or id(each) in _INNER)
    imported = {each.__module__ for each in callees} - {module}
    return frozenset(imported).union(*map(_modules_under, imported))


@cache
def _stamp(module: str) -> str:
    times = (Path(str(sys.modules[each].__file__)).stat().st_mtime_ns for each in _modules_under(module))
    return f"_{sum(times):x}"


@cache
def _link_runtime() -> bytes:
    """Let loaded code find Numba's C functions. Gives the bitcode of an empty module."""
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
    return bytes(llvm.parse_assembly("").as_bitcode())


class _Loader(CompileResultCacheImpl):
    def rebuild(self, context: Any, payload: Any) -> Any:
        """A function's bitcode is read only if a caller has to be compiled."""
        (name, kind, (machine_code, bitcode)), description, *rest = payload
        context.codegen()._engine._defined_symbols.add(description.llvm_cpython_wrapper_name)
        result = super().rebuild(context, ((name, kind, (machine_code, _link_runtime())), description, *rest))
        result.library._get_module_for_linking = cache(lambda: llvm.parse_bitcode(bitcode))
        return result


class _Cache(FunctionCache):
    """Numba's own readies its whole compiler before it loads anything, which doubles a short command's time.

    This leans on Numba's private parts, so `pyproject.toml` allows only the releases that it was tried with.
    """

    _impl_class = _Loader

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _Notice(event.Listener):
    """Says once why the first run is slow."""

    is_given = False

    def on_start(self, compilation: Any) -> None:
        is_ours = compilation.data["dispatcher"].__module__.startswith("llmaug_edge.")
        if is_ours and not self.is_given and not multiprocessing.parent_process():
            self.is_given = True
            log.info("compiling for this processor, which takes up to a minute; the result is kept")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Notice())
