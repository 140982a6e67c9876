"""The steps that every renderer is built from. Lengths are in samples, and frequencies in cycles per sample."""

import numpy as np

from llmaug_edge.core.fourier import fast_length, fft, ifft, irfft, rfft

# A Gaussian filter's sigma, in symbols, at a bandwidth-time product of 1.
GAUSSIAN_SIGMA_SYMBOLS = 0.1325


def levels(order: int) -> np.ndarray:
    return np.arange(1 - order, order, 2.0)


def ring(order: int, radius: float = 1.0) -> np.ndarray:
    return radius * np.exp(2j * np.pi * (np.arange(order) + 0.5) / order)


def qam_points(order: int) -> np.ndarray:
    """A square, less its corners where the order is not a square number."""
    side = 2 * int(np.ceil(order**0.5 / 2))
    square = (levels(side)[:, None] + 1j * levels(side)).ravel()
    return square[np.sort(np.abs(square).argsort(kind="stable")[:order])]


def hold(values: np.ndarray, lengths: np.ndarray | float) -> np.ndarray:
    """Each value for its length. A sample that straddles an edge is a mix of both sides, so no edge is rounded."""
    lengths = np.broadcast_to(lengths, len(values))
    edges, areas = np.append(0, np.cumsum(lengths)), np.append(0, np.cumsum(values * lengths))
    held = np.diff(np.interp(np.arange(max(round(edges[-1]), 1) + 1.0), edges, areas))
    return held.astype(np.complex64 if np.iscomplexobj(values) else np.float32)


def gaussian_filter(values: np.ndarray, sigma_samples: float) -> np.ndarray:
    size = fast_length(len(values) + min(int(4 * sigma_samples), len(values)))
    response = np.exp(-2 * (np.pi * sigma_samples * np.fft.rfftfreq(size)) ** 2).astype(np.float32)
    return irfft(rfft(values, size) * response, size)[: len(values)]


def nyquist_filter(held: np.ndarray, sps: float, roll_off: float, is_root: bool) -> np.ndarray:
    """Turn held symbols into raised-cosine pulses, or their root."""
    size = fast_length(len(held) + min(int(8 * sps), len(held)))
    cycles_per_symbol = np.minimum(np.fft.rfftfreq(size) * sps, 0.99)
    edge = np.clip((cycles_per_symbol - 0.5) / roll_off + 0.5, 0, 1)
    pulse = np.cos(np.pi / 2 * edge) ** (1 if is_root else 2) * (cycles_per_symbol < 0.99)
    response = (pulse / np.sinc(cycles_per_symbol) / np.sinc(cycles_per_symbol / sps)).astype(np.float32)
    return irfft(rfft(held, size) * response, size)[: len(held)]


def frequency_modulate(cycles_per_sample: np.ndarray) -> np.ndarray:
    cycles = np.cumsum(cycles_per_sample, dtype=np.float64)
    angle = (2 * np.pi * (cycles - np.floor(cycles))).astype(np.float32)
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1).view(np.complex64)[:, 0]


def chirps(starts: np.ndarray, sweeps: np.ndarray, span: float) -> np.ndarray:
    """Rising frequencies. `sweeps` counts the chirps sample by sample, and each wraps round from its start, 0 to 1."""
    return span * ((sweeps + starts[sweeps.astype(int)]) % 1 - 0.5)


def ofdm_samples(grid: np.ndarray, prefixes: np.ndarray | int) -> np.ndarray:
    """`grid` is (symbol, FFT bin). Each symbol comes after its cyclic prefix."""
    symbols, size = ifft(grid), grid.shape[1]
    prefixes = np.broadcast_to(prefixes, len(grid))
    return np.concatenate([part for row, n in zip(symbols, prefixes, strict=True) for part in (row[size - n :], row)])


def resample(iq: np.ndarray, ratio: float) -> np.ndarray:
    """At `ratio` times the rate and the same level. What lies outside the new band is lost."""
    if ratio == 1:
        return iq
    size = fast_length(len(iq) + 64)
    new_size = max(round(size * ratio), 2)
    half = min(size, new_size) // 2
    spectrum, kept = fft(iq.astype(np.complex64), size), np.zeros(new_size, np.complex64)
    kept[:half], kept[-half:] = spectrum[:half], spectrum[-half:]
    return ifft(kept)[: max(round(len(iq) * ratio), 1)] * np.float32(ratio**0.5)


def unit_power(iq: np.ndarray) -> np.ndarray:
    return iq.astype(np.complex64) * np.float32(len(iq) ** 0.5 / max(float(np.linalg.norm(iq)), 1e-9))
