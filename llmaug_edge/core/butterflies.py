"""A single-precision Fourier transform that compiled code can call: Stockham's, four complex numbers at a time.

NumPy's takes three times as long on a batch, and six times on one row. Arrays hold interleaved real and imaginary
parts. A size is a multiple of 16, with no prime factor above 5.
"""

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.lanes import LANE_COUNT, Lanes, load, picker, repeated, store

# A plan begins with the signs that turn swapped parts by a quarter, and then the scale.
_SCALE, _TURNS = LANE_COUNT, 2 * LANE_COUNT

_swapped, _blended = picker(1, 0, 3, 2, 5, 4, 7, 6), picker(0, 9, 2, 11, 4, 13, 6, 15)
_reals, _imaginaries = picker(0, 0, 2, 2, 4, 4, 6, 6), picker(1, 1, 3, 3, 5, 5, 7, 7)
_evens, _odds = picker(0, 1, 8, 9, 4, 5, 12, 13), picker(2, 3, 10, 11, 6, 7, 14, 15)
_lows, _highs = picker(0, 1, 2, 3, 8, 9, 10, 11), picker(4, 5, 6, 7, 12, 13, 14, 15)


@inner
def _radix(count: int) -> int:
    """Of the next pass, over transforms of this length."""
    return 4 if count % 4 == 0 else 2 if count % 2 == 0 else 3 if count % 3 == 0 else 5


@compiled
def plan_for(size: int, sign: float) -> np.ndarray:
    """Every pass's factors, in the order of their use. `sign` is -1 forward and 1 back; both are unitary."""
    plan = np.empty(_TURNS // 2 + 2 * size + 32, np.complex64)
    for lane in range(LANE_COUNT // 2):
        plan[lane], plan[_SCALE // 2 + lane] = complex(-sign, sign), complex(1, 1) / np.sqrt(size)
    done, count = _TURNS // 2, size
    while count > 1:
        radix, step, turn = _radix(count), np.exp(2j * np.pi * sign / count), 1 + 0j
        root = np.exp(2j * np.pi * sign / radix)
        for place in range(count // radix):
            factor, root_power = (1 / np.sqrt(size) if count == size else 1) + 0j, 1 + 0j
            for out in range(radix):
                if radix != 4:
                    term = factor
                    for each in range(radix):
                        plan[done + (place * radix + out) * radix + each], term = term, term * root_power
                elif out:
                    in_lanes = place // 4 * 12 + 4 * (out - 1) + place % 4
                    plan[done + (in_lanes if count == size else 3 * place + out - 1)] = factor
                factor, root_power = factor * turn, root_power * root
            turn *= step
        done, count = done + (count // 4 * 3 if radix == 4 else count * radix), count // radix
    return plan.view(np.float32)


@inner
def _joined(by_real: Lanes, by_imaginary: Lanes) -> Lanes:
    """A complex product, from the products with its factor's two parts."""
    swapped = _swapped(by_imaginary, by_imaginary)
    return _blended(by_real - swapped, by_real + swapped)


@inner
def _times(values: Lanes, real: Lanes, imaginary: Lanes) -> Lanes:
    return _joined(values * real, values * imaginary)


@inner
def product(one: Lanes, other: Lanes) -> Lanes:
    """Of complex numbers."""
    return _times(one, _reals(other, other), _imaginaries(other, other))


@inner
def as_lanes(value: complex) -> Lanes:
    return _blended(repeated(value.real), repeated(value.imag))


@inner
def _butterfly(source: np.ndarray, at: int, signs: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The transform of the values at this place in each quarter."""
    quarter = len(source) // 4
    a, b = load(source, at), load(source, at + quarter)
    c, d = load(source, at + 2 * quarter), load(source, at + 3 * quarter)
    turned = _swapped(b - d, b - d) * signs
    return (a + c) + (b + d), (a - c) + turned, (a + c) - (b + d), (a - c) - turned


@inner
def _first_pass(source: np.ndarray, target: np.ndarray, plan: np.ndarray) -> None:
    """Later passes do several short transforms side by side. This has one, so it turns each block on its side."""
    quarter, signs, scale = len(target) // 4, load(plan, 0), load(plan, _SCALE)
    for at in range(0, quarter, LANE_COUNT):
        a, b, c, d = _butterfly(source, at, signs)
        own = _TURNS + 3 * at
        a, b = a * scale, product(b, load(plan, own))
        c, d = product(c, load(plan, own + 8)), product(d, load(plan, own + 16))
        a, b, c, d = _evens(a, b), _odds(a, b), _evens(c, d), _odds(c, d)
        store(target, 4 * at, _lows(a, c))
        store(target, 4 * at + 8, _lows(b, d))
        store(target, 4 * at + 16, _highs(a, c))
        store(target, 4 * at + 24, _highs(b, d))


@inner
def _pass_of_four(source: np.ndarray, target: np.ndarray, plan: np.ndarray, done: int, count: int) -> None:
    stride, signs = len(target) // count, load(plan, 0)
    for place in range(count // 4):
        own = np.uint64(done + 6 * place)
        u0, u1 = repeated(plan[own]), repeated(plan[own + np.uint64(1)])
        v0, v1 = repeated(plan[own + np.uint64(2)]), repeated(plan[own + np.uint64(3)])
        w0, w1 = repeated(plan[own + np.uint64(4)]), repeated(plan[own + np.uint64(5)])
        at, stop, shift = place * stride, (place + 1) * stride, 3 * place * stride
        while at < stop:
            a, b, c, d = _butterfly(source, at, signs)
            if place:
                b, c, d = _times(b, u0, u1), _times(c, v0, v1), _times(d, w0, w1)
            store(target, at + shift, a)
            store(target, at + shift + stride, b)
            store(target, at + shift + 2 * stride, c)
            store(target, at + shift + 3 * stride, d)
            at += LANE_COUNT


@inner
def _other_pass(source: np.ndarray, target: np.ndarray, plan: np.ndarray, done: int, count: int) -> None:
    radix, stride = _radix(count), len(target) // count
    part = len(target) // radix
    for place in range(count // radix):
        for at in range(0, stride, 2 * LANE_COUNT):
            for out in range(place * radix, (place + 1) * radix):
                a = b = c = d = repeated(0)
                for each in range(radix):
                    own, first = np.uint64(done + 2 * (out * radix + each)), each * part + place * stride + at
                    real, imaginary = repeated(plan[own]), repeated(plan[own + np.uint64(1)])
                    one, other = load(source, first), load(source, first + LANE_COUNT)
                    a, b, c, d = a + one * real, b + one * imaginary, c + other * real, d + other * imaginary
                store(target, out * stride + at, _joined(a, b))
                store(target, out * stride + at + LANE_COUNT, _joined(c, d))


@inner
def transform(values: np.ndarray, spare: np.ndarray, plan: np.ndarray) -> np.ndarray:
    """It spoils both arrays, which are of one length, and gives the one that holds the result."""
    _first_pass(values, spare, plan)
    count, done, is_in_spare = len(values) // 8, _TURNS + len(values) // 4 * 3, True
    while count > 1:
        radix = _radix(count)
        source, target = (spare, values) if is_in_spare else (values, spare)
        if radix == 4:
            _pass_of_four(source, target, plan, done, count)
        else:
            _other_pass(source, target, plan, done, count)
        done, count = done + 2 * (count // 4 * 3 if radix == 4 else count * radix), count // radix
        is_in_spare = not is_in_spare
    return spare if is_in_spare else values


@compiled
def transform_rows(rows: np.ndarray, out: np.ndarray, plan: np.ndarray) -> None:
    """Each row is cut or filled up with zeros to the length of those of `out`, which may be the same array."""
    values, spare = np.empty(out.shape[1], np.float32), np.empty(out.shape[1], np.float32)
    kept = min(rows.shape[1], out.shape[1])
    for row in range(len(rows)):
        for place in range(kept):
            values[place] = rows[row, place]
        values[kept:] = 0
        result = transform(values, spare, plan)
        for place in range(len(result)):
            out[row, place] = result[place]
