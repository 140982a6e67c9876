"""Read a pickled mapping of arrays without running anything from it, and without holding the arrays."""

import math
import pickle
import struct
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np

from llmaug_edge.core.errors import InputError

_LARGE_BYTES = 4096
_MALFORMED = (
    *(pickle.UnpicklingError, EOFError, struct.error, MemoryError, RecursionError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError),
)


class _Dtype:
    """Stands in for numpy.dtype, whose own state setter trusts its input."""

    def __init__(self, code: str, *_: object) -> None:
        if code not in ("f2", "f4", "f8", "c8", "c16", "i1", "i2", "i4", "i8", "u1") and code[0] not in "US":
            raise pickle.UnpicklingError(f"it holds arrays of type {code!r:.20}")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


def _as_bytes(data: str | bytes | bytearray, *_: object) -> bytes | bytearray:
    return data.encode("latin1") if isinstance(data, str) else data


class SpooledArray:
    """An array whose bytes wait in a temporary file."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool, self._position = spool, 0
        self.shape: tuple[int, ...] = ()
        self.dtype = np.dtype("f4")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, dtype, fortran, data = state[-4:]
        self.fill(data, dtype, shape, "F" if fortran else "C")

    def fill(
        self, data: str | bytes, dtype: _Dtype, shape: tuple[int, ...], order: str, axes: tuple[int, ...] | None = None
    ) -> None:
        """Protocol 5 saves a transposed array as it lies in memory, with the order of its `axes`."""
        stored = np.frombuffer(_as_bytes(data), dtype.dtype).reshape(shape, order="F" if order == "F" else "C")
        array = stored.transpose(axes) if axes else stored
        self.shape, self.dtype, self._position = array.shape, array.dtype, self._spool.seek(0, 2)
        self._spool.write(np.ascontiguousarray(array).data)

    def rows(self, start: int, stop: int) -> np.ndarray:
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        self._spool.seek(self._position + start * row_bytes)
        return np.frombuffer(self._spool.read((stop - start) * row_bytes), self.dtype).reshape(-1, *self.shape[1:])


class _ForgetfulMemo(dict[int, object]):
    """A pickle's memo would keep every array's bytes alive to the end."""

    def __setitem__(self, key: int, value: object) -> None:
        parts = value if isinstance(value, tuple) else (value,)
        large = any(isinstance(part, str | bytes | bytearray) and len(part) > _LARGE_BYTES for part in parts)
        super().__setitem__(key, None if large else value)


class _Unpickler(pickle._Unpickler):
    """The Python unpickler, since the C one does not let its memo be replaced."""

    def __init__(self, file: IO[bytes], spool: IO[bytes]) -> None:
        super().__init__(file, encoding="latin1")
        self.memo = _ForgetfulMemo()

        def from_buffer(*arguments: Any) -> SpooledArray:
            array = SpooledArray(spool)
            array.fill(*arguments)
            return array

        # Fresh functions, so that a pickle cannot set attributes on anything that outlives it.
        self._stand_ins: dict[tuple[str, str], Callable[..., object]] = {
            ("numpy", "_reconstruct"): lambda *_: SpooledArray(spool),
            ("numpy", "_frombuffer"): from_buffer,
            ("numpy", "ndarray"): lambda: None,
            ("numpy", "dtype"): lambda *arguments: _Dtype(*arguments),
            ("numpy", "scalar"): lambda dtype, data: np.frombuffer(_as_bytes(data), dtype.dtype).item(),
            ("_codecs", "encode"): lambda *arguments: _as_bytes(*arguments),
            ("collections", "OrderedDict"): lambda *pairs: dict(*pairs),
        }

    def find_class(self, module: str, name: str) -> Callable[..., object]:
        if stand_in := self._stand_ins.get((module.partition(".")[0], name)):
            return stand_in
        raise pickle.UnpicklingError(f"it asks to run {module + '.' + name!r:.60}, which is refused")


def load_arrays(path: Path, spool: IO[bytes]) -> object:
    """The pickle's contents, with a `SpooledArray` in place of each array."""
    try:
        with path.open("rb") as file:
            return _Unpickler(file, spool).load()
    except _MALFORMED as error:
        cause = str(error) if "it " in str(error)[:3] else "it is cut short or damaged"
        raise InputError(f"{path} is not a RadioML pickle: {cause}; download it again") from error
