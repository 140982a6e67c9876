"""Signals built from their standards, apart from the recipes and their renderer, and a way to hear them."""

import numpy as np
from scipy import signal

from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.detect.finders import method_for
from llmaug_edge.stream.analysis import analyse
from llmaug_edge.stream.search import signals_in


def heard(iq, rate_hz, width_hz, rng, snr_db=18, own_kinds=(), centre_hz=None):
    """The strongest signal, after a change of rate, an offset, an echo, noise, and perhaps a mirrored spectrum."""
    count = round(len(iq) * rng.uniform(2.5, 5) * width_hz / rate_hz)
    iq, rate_hz = signal.resample(iq, count), rate_hz * count / len(iq)
    iq = iq + 0.25 * np.exp(2j * np.pi * rng.random()) * np.roll(iq, round(rng.uniform(0.4, 1.5) * rate_hz / width_hz))
    iq = (iq.conj() if rng.random() < 0.5 else iq) * np.exp(2j * np.pi * rng.uniform(-0.15, 0.15) * np.arange(count))
    iq = np.pad(iq / np.quantile(np.convolve(abs(iq) ** 2, np.ones(64) / 64), 0.998) ** 0.5, 30_000)
    iq += rng.normal(0, (rate_hz / width_hz / 10 ** (snr_db / 10) / 2) ** 0.5, (len(iq), 2)) @ [1, 1j]
    block = Block((0.05 * iq).astype(np.complex64), 0, Tuning(rate_hz, centre_hz))
    strongest = max(signals_in("test", [block], method_for(None)), key=lambda each: each.energy)
    analyse([strongest], own_kinds)
    return strongest


def _qam(rng, shape, side=2):
    return rng.choice(np.arange(1 - side, side, 2), (*shape, 2)) @ [1, 1j] / (2 * (side**2 - 1) / 3) ** 0.5


def _cell_samples(grid, size, long_every):
    """The grid's middle column is the centre frequency."""
    bins = np.zeros((len(grid), size), complex)
    bins[:, np.arange(grid.shape[1]) - grid.shape[1] // 2] = grid
    extra = size * long_every // 7 // 128
    prefixes = [size * 9 // 128 + extra * (index % long_every == 0) for index in range(len(grid))]
    return np.concatenate([np.append(row[-n:], row) for row, n in zip(np.fft.ifft(bins), prefixes, strict=True)])


def _scheduled(rng, symbols, blocks, load):
    used = (rng.random((symbols // 14, blocks // 5)) < load).repeat(14, axis=0).repeat(60, axis=1)
    return _qam(rng, used.shape, 4) * used


def lte(rng, load, ports=2):
    """5 MHz for 20 ms, at 7.68 MS/s."""
    grid, shift = _scheduled(rng, 280, 25, load), rng.integers(6)
    for index, row in enumerate(grid):
        if index % 7 in (0, 4):
            row[shift % 3 :: 3] *= ports == 1
            for port in range(ports):
                row[(shift + 3 * (port + (index % 7 == 4))) % 6 :: 6] = _qam(rng, (50,))
    places = np.delete(np.arange(63), 31)
    grid[5::70, 114:186], grid[6::70, 114:186] = _qam(rng, (72,)), 0
    grid[6::70, 119:181] = np.exp(-1j * np.pi * rng.choice([25, 29, 34]) * places * (places + 1) / 63)
    return _cell_samples(np.insert(grid, 150, 0, axis=1), 512, 7), 7.68e6, 4.5e6


def nr(rng, spacing_hz, load, has_block=True):
    """25 resource blocks for 280 symbols, with the sync block off the centre."""
    grid = _scheduled(rng, 280, 25, load)
    grid[2::14, 1::2], grid[11::14, 1::2] = 0, 0
    state, sequence = 0b1110110, []
    for _ in range(127):
        sequence.append(1 - 2 * (state & 1))
        state = state >> 1 | ((state >> 4 ^ state) & 1) << 6
    if has_block:
        grid[30:34, 12:252] = _qam(rng, (4, 240))
        grid[30, 12:252] = np.pad(np.roll(sequence, -43 * rng.integers(3)), (56, 57))
    grid *= np.exp(2j * np.pi * rng.random((280, 1)))
    return _cell_samples(grid, 512, round(7 * spacing_hz / 15e3)), 512 * spacing_hz, 300 * spacing_hz


def wifi(rng, data_symbols, packets):
    """802.11a, at 20 MS/s."""
    used = np.r_[-26:0, 1:27]

    def symbol(values, length):
        bins = np.zeros(64, complex)
        bins[used] = values
        return np.resize(np.roll(np.fft.ifft(bins), length % 64), length)

    short, long = symbol(_qam(rng, (52,)) * 2 * (used % 4 == 0), 160), symbol(rng.choice([-1, 1], 52), 160)
    parts = [
        [
            short,
            long,
            *(symbol(_qam(rng, (52,), 4), 80) for _ in range(data_symbols)),
            np.zeros(rng.integers(300, 3000)),
        ]
        for _ in range(packets)
    ]
    return np.concatenate([part for packet in parts for part in packet]), 20e6, 16.6e6


def wifi_b(rng):
    """A beacon at 1 Mbit/s."""
    chips = np.outer(rng.choice([-1, 1], 900), [1, -1, 1, 1, -1, 1, 1, 1, -1, -1, -1]).ravel()
    return signal.lfilter(signal.firwin(25, 0.36), 1, chips.repeat(4)).astype(complex), 44e6, 16e6


def lora(rng, factor, width_hz, symbols=25):
    chips = np.arange(2 * 2**factor) / 2 / 2**factor
    up = [(chips + start / 2**factor) % 1 - 0.5 for start in [0] * 8 + [8, 16, *rng.integers(2**factor, size=symbols)]]
    frequency = np.concatenate([*up[:10], -up[0], -up[0], -up[0][: len(chips) // 4], *up[10:]])
    return np.exp(1j * np.pi * np.cumsum(frequency)), 2 * width_hz, width_hz


def video(rng, line_rate_hz, family):
    """Sync at -0.4, black at 0 and white at 1, for 10 ms at 20 MS/s."""
    lines = np.arange(200_000) / 20e6 * line_rate_hz
    scene = signal.resample(signal.resample(rng.random((8, 30)), 200, axis=0), 1000, axis=1).clip(0, 1)
    picture = scene[lines.astype(int), (lines % 1 * 1000).astype(int)] + 0.1 * np.sin(1.39 * np.arange(len(lines)))
    composite = np.select([lines % 1 < 0.074, lines % 1 < 0.19], [-0.4, 0], picture)
    if family == "fm":
        return np.exp(2j * np.pi * np.cumsum((composite - 0.3) * 4e6 / 20e6)), 20e6, 9e6
    return (0.75 - 0.6 * composite).astype(complex), 20e6, 6e6


def stereo(rng, loudness):
    """A quarter of a second, with its pilot and RDS."""
    times = np.arange(125_000) / 500e3
    left, right = signal.lfilter(*signal.butter(1, 1500, fs=500e3), rng.normal(0, 4 * loudness, (2, len(times))))
    pilot = 2 * np.pi * 19e3 * times
    rds = 0.04 * rng.choice([-1, 1], 600)[(times * 2375).astype(int)] * np.sin(3 * pilot)
    audio = 0.45 * (np.tanh(left + right) + np.tanh(left - right) * np.sin(2 * pilot)) + 0.09 * np.sin(pilot) + rds
    return np.exp(2j * np.pi * np.cumsum(audio) * 75e3 / 500e3), 500e3, 180e3


def drm(rng, useful_s, guard_s):
    """10 kHz for a second and a half, at 48 kS/s, through a slow echo."""
    size, guard, half = round(48e3 * useful_s), round(48e3 * guard_s), int(4800 * useful_s)
    bins = np.zeros((round(1.5 / (useful_s + guard_s)), size), complex)
    bins[:, np.r_[-half:0, 1:half]] = _qam(rng, (len(bins), 2 * half - 1), 8)
    symbols = np.fft.ifft(bins)
    iq = np.hstack([symbols[:, -guard:], symbols]).ravel()
    return iq + 0.6 * np.roll(iq, 70) * np.exp(1e-4j * np.arange(len(iq))), 48e3, 10e3
