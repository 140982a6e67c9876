"""Sample types, by their SigMF names and their usual nicknames, and their conversion to complex64."""

import logging
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.errors import InputError

log = logging.getLogger(__name__)

NICKNAMES = {
    **dict.fromkeys(["cfile", "fc32", "complex", "complex64", "f32"], "cf32"),
    **dict.fromkeys(["fc64", "complex128"], "cf64"),
    **dict.fromkeys(["cs32", "sc32"], "ci32"),
    **dict.fromkeys(["cs16", "sc16", "c16", "complex32s", "s16"], "ci16"),
    **dict.fromkeys(["cs8", "sc8", "c8", "complex16s", "s8"], "ci8"),
    **dict.fromkeys(["uc8", "complex16u", "u8"], "cu8"),
    "complex32u": "cu16",
}
_NAME = re.compile(r"([cr])(f32|f64|i32|i16|i8|u32|u16|u8)(_le|_be)?")
# No receiver's samples are this large; other bytes read as floats often are.
_LARGEST_PLAUSIBLE = 1e12


@dataclass(frozen=True)
class SampleType:
    """Pairs of I and Q, each of type `part`. With `bits`, only so many of its low bits are used; if it `is_packed`,
    only those are stored.
    """

    part: np.dtype
    bits: int | None = None
    is_packed: bool = False

    @property
    def is_plain(self) -> bool:
        return self.bits is None

    @cached_property
    def byte_count(self) -> int:
        return self.bits // 4 if self.bits and self.is_packed else 2 * self.part.itemsize

    @property
    def sigmf_name(self) -> str:
        order = {"<": "_le", ">": "_be", "|": ""}[self.part.str[0]]
        return f"c{self.part.kind}{8 * self.part.itemsize}{order}"

    @cached_property
    def step(self) -> float:
        return 0.0 if self.part.kind == "f" else 2.0 ** (1 - (self.bits or 8 * self.part.itemsize))

    def decode(self, raw: bytes | memoryview | np.ndarray) -> np.ndarray:
        """Whole samples to complex64, with integers scaled to a full scale of 1."""
        parts = self._unpacked(raw) if self.is_packed else np.frombuffer(raw, self.part)
        if self.part.kind == "f":
            with np.errstate(over="ignore", invalid="ignore"):
                # A message's header leaves its samples misaligned, which slows all later work on them.
                return parts.astype(np.float32, copy=not parts.flags.aligned).view(np.complex64)
        from llmaug_edge.formats.scaling import scaled  # Commands that read no samples need no compiler.

        return scaled(parts, self.step, 1 - self.step / 2 if self.part.kind == "u" else 0.0).view(np.complex64)

    def _unpacked(self, raw: bytes | memoryview | np.ndarray) -> np.ndarray:
        width, size = self.byte_count // 2, self.part.itemsize
        # Each value is read with a neighbour's bytes below it, which the shift drops.
        spare = bytes(size - width)
        padded = bytes(raw) + spare if self.part.str[0] == ">" else spare + bytes(raw)
        return np.ndarray((len(padded) - len(spare)) // width, self.part, padded, strides=width) >> 8 * len(spare)


def is_sample_type(name: str) -> bool:
    return name in NICKNAMES or bool(_NAME.fullmatch(name) and name.startswith("c"))


def sample_type(name: str, source: str) -> SampleType:
    match = _NAME.fullmatch(NICKNAMES.get(name.strip().lower(), name.strip().lower()))
    if not match:
        raise InputError(f"{source}: unknown sample type {name!r}; use cu8, cs8, cs16, cf32 or a SigMF datatype")
    if match[1] == "r":
        raise InputError(f"{source} holds real-valued samples ({name}), not IQ; record it as complex samples")
    order = ">" if match[3] == "_be" else "<"
    return SampleType(np.dtype(f"{order}{match[2][0]}{int(match[2][1:]) // 8}"))


class Cleaner:
    """Zeroes stray NaNs and infinities with one warning, and refuses bytes that are not floats at all."""

    def __init__(self, source: str) -> None:
        self._source, self.warns, self.has_zeroed = source, True, False

    def note_zeroing(self) -> None:
        if self.warns and not self.has_zeroed:
            log.warning("%s holds NaN or infinite samples; they are read as zero", self._source)
        self.has_zeroed = True

    def decode(self, kind: SampleType, raw: bytes | memoryview, channel: tuple[int, int] = (0, 1)) -> np.ndarray:
        """`channel` is (which, of how many interleaved). Integers need no cleaning."""
        iq = np.ascontiguousarray(kind.decode(raw)[channel[0] :: channel[1]])
        return iq if kind.step else self(iq)

    def __call__(self, iq: np.ndarray) -> np.ndarray:
        parts = iq.view(np.float32).ravel()
        with np.errstate(over="ignore", invalid="ignore"):
            if parts @ parts < _LARGEST_PLAUSIBLE**2:
                return iq
            usable = np.abs(parts) < _LARGEST_PLAUSIBLE
        if np.count_nonzero(np.isfinite(parts) & ~usable) > 0.01 * len(parts):
            raise InputError(
                f"{self._source} does not hold the floats it should: many exceed {_LARGEST_PLAUSIBLE:g}; "
                "give the true type with --sample-type, such as cs16 or cf64"
            )
        if not usable.all():
            self.note_zeroing()
        return np.where(usable, parts, np.float32(0)).view(np.complex64).reshape(iq.shape)
