"""Tell from the bytes themselves that samples are not of the type that was declared.

Each test looks for something that one type shows and no honest recording of another does, however it is clipped,
offset or silent. Where none speaks, the declared type stands.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from llmaug_edge.formats.sample_types import SampleType

WINDOW_BYTES = 8192
# Fewer bytes than this show no distribution.
_LEAST_BYTES = 2048
_NAMES = {"<f4": "cf32", "<f8": "cf64", "|u1": "cu8", "|i1": "cs8", "<i2": "cs16"}
# From far below any receiver's noise to unscaled 24-bit samples.
_USUAL_FLOATS = (1e-10, 1e7)
# Integers read as floats lie beyond these, and the faintest tail of a simulated filter seldom does.
_ABSURD_FLOATS = (1e-30, 1e12)
# Fewer values than this may be a noiseless constellation.
_LEAST_VALUES = 6
# Wrapped bytes are this many times denser beside the rails than in the middle. A full-scale tone reaches 6, and
# softly limited noise 30.
_HOLLOWNESS = 50
# Clipping piles more than this on the rails, against the levels next to them.
_PILE = 10
# A saturated signal is this much more predictable than its ripple; wrapping makes nothing more predictable.
_COHERENCE_MARGIN = 0.1
# The strengths of a receiver's I and Q are nearer than this.
_IMBALANCE = 1.2


def likelier_type(windows: Iterable[bytes], declared: SampleType) -> str | None:
    """None as soon as one window bears the declared type out, or if none speaks against it."""
    if (name := _NAMES.get(declared.part.str)) is None or not declared.is_plain:
        return None
    verdicts = Counter[str]()
    for window in windows:
        raw = np.frombuffer(window, np.uint8)[: len(window) // 16 * 16]
        if len(raw) >= _LEAST_BYTES and (verdict := _verdict(raw, name)):
            if verdict == name:
                return None
            verdicts[verdict] += 1
    return verdicts.most_common(1)[0][0] if verdicts else None


def _verdict(raw: np.ndarray, declared: str) -> str | None:
    if declared == "cu8" and _hugs_the_rails(raw ^ 0x80):  # The commonest case, which no wider type can mimic.
        return declared
    with np.errstate(all="ignore"):
        if _are_singles(raw):
            return "cf32"
        if _are_doubles(raw):
            return "cf64"
        if declared.startswith("cf") and not _are_absurd(raw.view("<f4" if declared == "cf32" else "<f8")):
            return None
    if _are_shorts(raw[::2], raw[1::2]):
        return "cs16"
    if declared == "cs16":
        return _short_verdict(raw[::2], raw[1::2])
    return _byte_type(raw)


def _short_verdict(low: np.ndarray, high: np.ndarray) -> str | None:
    if _is_sign_of(low, high ^ 0x80) or (_are_shorts(low, high ^ 0x80) and _wraps(high ^ 0x80)):
        return "cu16"
    if _are_shorts(high, low):
        return "ci16_be"
    if (kind := _byte_type(low)) is None or kind != _byte_type(high):
        return None
    # Bytes that were scaled up to 16 bits have a low byte too, but it follows from the high one or is mere dither.
    are_apart = _count(low.astype(int) * 256 + high) > 2 * _count(high) >= 2 * _LEAST_VALUES
    spreads = [(each if kind == "cu8" else each.view(np.int8)).std() for each in (low, high)]
    return kind if are_apart and max(spreads) < _IMBALANCE * min(spreads) else None


def _count(values: np.ndarray) -> int:
    return len(np.unique(values))


def _are_usual(floats: np.ndarray) -> bool:
    sizes = np.abs(floats)
    is_usual = (sizes == 0) | ((_USUAL_FLOATS[0] < sizes) & (sizes < _USUAL_FLOATS[1]))
    return bool(is_usual.mean() > 0.995 and min((floats > 0).mean(), (floats < 0).mean()) > 0.05) and (
        _count(floats) >= _LEAST_VALUES
    )


def _are_singles(raw: np.ndarray) -> bool:
    floats = raw.view("<f4")
    if not (_are_usual(floats[::2]) and _are_usual(floats[1::2])):
        return False
    # Integers that keep near half of full scale pass for floats: wherever one starts reading, or, if only Q is
    # there, with a quiet I where a mantissa would be zero or anything.
    mantissas = raw.view("<i2")[::2]
    is_quiet = np.abs(mantissas.astype(int)).mean() < 2**13 and _count(raw[::4]) >= _LEAST_VALUES
    # So does a tone at an eighth of the rate, whose lowest bytes repeat as a mantissa's never do.
    repeats = raw[::4].any() and np.abs((raw[16::4] - raw[:-16:4]).view(np.int8).astype(int)).mean() < 8
    return not is_quiet and not repeats and not _are_usual(raw[2:-2].view("<f4"))


def _are_doubles(raw: np.ndarray) -> bool:
    """Singles near 1 pass for doubles, but a double's lower half is no single."""
    lower_halves = np.abs(raw.view("<f4")[::2])
    are_singles = lower_halves.any() and lower_halves.max() < _ABSURD_FLOATS[1]
    return not are_singles and _are_usual(raw.view("<f8")) and not _are_usual(raw[4:-4].view("<f8"))


def _are_absurd(floats: np.ndarray) -> bool:
    sizes = np.abs(floats)
    is_sane = (sizes == 0) | ((_ABSURD_FLOATS[0] < sizes) & (sizes < _ABSURD_FLOATS[1]))
    return bool(is_sane.mean() < 0.5)


def _is_sign_of(low: np.ndarray, high: np.ndarray) -> bool:
    """Whether these are signed 16-bit values so small that the high byte is only their sign."""
    low, high = low.view(np.int8), high.view(np.int8)
    return bool((high == low >> 7).mean() > 0.95 and (low != high).mean() > 0.5 and 0.05 < (high < 0).mean() < 0.95)


def _are_shorts(low: np.ndarray, high: np.ndarray) -> bool:
    """Larger 16-bit values have a high byte that is still small, and a low one that is any at all, each time anew."""
    signed = high.view(np.int8).astype(int)
    if _is_sign_of(low, high):
        return True
    if not 0.05 < (signed < 0).mean() < 0.95 or np.abs(signed).mean() > 24:
        return False
    sixteenths = np.bincount(low >> 4, minlength=16) * 16 / len(low)
    return bool(sixteenths.min() > 0.4 and sixteenths.max() < 1.7 and _coherence(low ^ 0x80) < 0.2)


def _byte_type(raw: np.ndarray) -> str | None:
    if _wraps(raw) or _clips_in_the_middle(raw):
        return "cs8"
    return "cu8" if _wraps(raw ^ 0x80) or _clips_in_the_middle(raw ^ 0x80) else None


def _clips_in_the_middle(levels: np.ndarray) -> bool:
    """Whether unsigned levels fill their range and pile up, not on the rails, but where signed ones would.

    Silence piles up there too, but in I and Q at the same moments.
    """
    counts = np.bincount(levels, minlength=256)
    usual = np.median(counts)
    is_piled = counts[[127, 128]].min() > _PILE * max(usual, counts[[126, 129]].mean())
    if not is_piled or counts.min() == 0 or counts[[0, 255]].max() > 4 * usual:
        return False
    i, q = ((levels[part::2] == 127) | (levels[part::2] == 128) for part in (0, 1))
    return bool((i & q).mean() < 2 * i.mean() * q.mean() and max(i.mean(), q.mean()) < 0.4)


def _wraps(levels: np.ndarray) -> bool:
    """Whether unsigned levels run on from 255 to 0, as signed ones would."""
    return _hugs_the_rails(levels) and _coherence(levels) < _coherence(levels ^ 0x80) + _COHERENCE_MARGIN


def _hugs_the_rails(levels: np.ndarray) -> bool:
    """The middle is empty, and the levels are dense right up to both rails without piling on them."""
    counts = np.bincount(levels, minlength=256).tolist()
    rails, shoulders = counts[0] + counts[255], sum(counts[1:3] + counts[253:255])
    # The two in the very middle are where the other type clips.
    is_hollow = shoulders / 4 >= max(_HOLLOWNESS * (sum(counts[112:127] + counts[129:144]) + 1) / 30, 4)
    # Signed noise that is too faint to reach beyond the shoulders lies mostly on the rails.
    is_piled = rails > shoulders * (2 * _PILE if sum(counts[3:253]) < shoulders else 1)
    # Symbols that sit just inside full scale come near the rails too, but thin out towards them.
    thins_out = sum(counts[24:232]) < len(levels) / 10 and shoulders < max(counts[1:255])
    return is_hollow and min(counts[0], counts[255]) > 0 and not is_piled and not thins_out


def _coherence(levels: np.ndarray) -> float:
    """How well each sample follows from the one before, from 0 to 1."""
    iq = levels[: len(levels) // 2 * 2].astype(np.float32).view(np.complex64)
    iq = iq - iq.mean()
    return float(abs(np.vdot(iq[:-1], iq[1:])) / (np.vdot(iq, iq).real + 1))
