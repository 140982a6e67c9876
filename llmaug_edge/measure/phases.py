"""Turn a signal's phase, and read it."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.traces import boxcar, nearby_means

_TURN_SAMPLES = 256
# A slow phase is the mean over this many blocks on either side.
_REACH_BLOCKS = 2


def shifted(iq: np.ndarray, cycles_per_sample: float, gain: float = 1.0) -> np.ndarray:
    """Moved up in frequency."""
    return _turned(iq.view(np.float32), gain, cycles_per_sample).view(np.complex64)


@compiled
def _turned(parts: np.ndarray, gain: float, cycles_per_sample: float) -> np.ndarray:
    turned, fine = np.empty_like(parts), np.empty(2 * _TURN_SAMPLES, np.float32)
    step, phasor, coarse = np.exp(2j * np.pi * cycles_per_sample), 1 + 0j, gain + 0j
    for index in range(_TURN_SAMPLES):
        fine[2 * index], fine[2 * index + 1], phasor = phasor.real, phasor.imag, phasor * step
    for first in range(0, len(parts), len(fine)):
        source = parts[first : first + len(fine)]
        target = turned[first:]
        real = np.float32(coarse.real)
        imaginary = np.float32(coarse.imag)
        for index in range(len(source) // 2):
            x = fine[2 * index] * real - fine[2 * index + 1] * imaginary
            y = fine[2 * index] * imaginary + fine[2 * index + 1] * real
            own_x, own_y = source[2 * index], source[2 * index + 1]
            target[2 * index], target[2 * index + 1] = own_x * x - own_y * y, own_x * y + own_y * x
        coarse *= phasor
    return turned


def frequency_of(iq: np.ndarray, before: float = 0.0, after: float = 0.0) -> np.ndarray:
    """In cycles per sample, and 0 at first. The samples are smoothed over `before`, and their turns over `after`."""
    return frequencies(iq.view(np.float32), float(before), float(after))


@compiled
def frequencies(parts: np.ndarray, before: float, after: float) -> np.ndarray:
    parts, turns = boxcar(parts, before, 2), np.zeros(len(parts), np.float32)
    for index in range(len(turns) // 2 - 1):
        x, y, next_x, next_y = parts[2 * index], parts[2 * index + 1], parts[2 * index + 2], parts[2 * index + 3]
        turns[2 * index + 2], turns[2 * index + 3] = next_x * x + next_y * y, next_y * x - next_x * y
    return _cycles(boxcar(turns, after, 2))


def cycles(turns: np.ndarray) -> np.ndarray:
    """Angles, in cycles and to about a thousandth of their size. NumPy's arctangent takes ten times as long."""
    return _cycles(turns.view(np.float32))


@compiled
def _cycles(parts: np.ndarray) -> np.ndarray:
    angles, f = np.empty(len(parts) // 2, np.float32), np.float32
    for index in range(len(angles)):
        real, imaginary = parts[2 * index], parts[2 * index + 1]
        x, y = abs(real), abs(imaginary)
        ratio = min(x, y) / (max(x, y) + f(1e-30))
        angle = ratio * (f(0.15903) + ratio**2 * (f(-0.05112) + ratio**2 * (f(0.02328) - f(0.0062) * ratio**2)))
        angle = f(0.25) - angle if y > x else angle
        angle = f(0.5) - angle if real < 0 else angle
        angles[index] = -angle if imaginary < 0 else angle
    return angles


@compiled
def steadied_phase(iq: np.ndarray, size: int, order: int) -> tuple[np.ndarray, float]:
    """Whole blocks of `size`, each turned so that the slow mean of its first or second power lies along the real axis.

    Also the power of that slow mean, which for the first is the carrier's.
    """
    count = len(iq) // size
    reals, imaginaries = np.empty(count, np.float32), np.empty(count, np.float32)
    for block in range(count):
        total = np.complex64(0)
        for value in iq[block * size : (block + 1) * size]:
            total += value * value if order == 2 else value
        reals[block], imaginaries[block] = total.real / size, total.imag / size
    reals, imaginaries = nearby_means(reals, _REACH_BLOCKS), nearby_means(imaginaries, _REACH_BLOCKS)
    turned, angle, slow_power = np.empty(count * size, np.complex64), 0.0, 0.0
    for block in range(count):
        step = np.arctan2(imaginaries[block], reals[block]) - angle
        angle += step - 2 * np.pi * np.rint(step / (2 * np.pi))
        turn = np.complex64(complex(np.cos(angle / order), -np.sin(angle / order)))
        slow_power += (reals[block] ** 2 + imaginaries[block] ** 2) / count
        source, target = iq[block * size :], turned[block * size :]
        for index in range(size):
            target[index] = source[index] * turn
    return turned, slow_power
