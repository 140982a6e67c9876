"""Training signals for the signal network, heard through the product's own detector.

They come in clans: a few classes that differ only slightly, each recorded several times.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.core.samples import Cutout, Tuning
from llmaug_edge.detect.detector import detect
from llmaug_edge.detect.windows import whole_band
from llmaug_edge.synth import channel, uplink
from llmaug_edge.synth.capture import INTERFERERS, Device, add_neighbour, interfered, receive
from llmaug_edge.synth.channel import log_uniform
from llmaug_edge.synth.packets import Protocol
from llmaug_edge.synth.recordings import record as record_transmitter
from llmaug_edge.synth.transmitter import Transmitter
from llmaug_edge.synth.waveforms import KINDS, Waveform
from tools.pretrain.relatives import Forms, catalogue_class, plain_class, sped_up

CLASSES_PER_CLAN = 3
FAMILIES = sorted({family for family, _ in KINDS.values()})


@dataclass(frozen=True)
class Emitter:
    """One class. `record` gives None when the detector missed the signal.

    A class that is made from a recipe has a `scale_hz`, which is its clock or else its width, and FSK has `levels`.
    Two such classes that agree in these and in family may well be the same thing.
    """

    family: str
    record: Callable[[np.random.Generator], Cutout | None]
    scale_hz: float = math.nan
    levels: int = 0


def _dominant(iq: np.ndarray, rate_hz: float, offset: float, reach_hz: float = 70e3) -> Cutout | None:
    found = detect(iq, Tuning(rate_hz))
    near = [d for d in found if d.lower_hz - reach_hz < offset * rate_hz < d.upper_hz + reach_hz]
    if not near:
        return None
    return max(near, key=lambda d: d.sample_count * (d.upper_hz - d.lower_hz) * 10 ** (d.snr_db / 10)).cutout


def recipe_emitter(forms: Forms, rng: np.random.Generator) -> Emitter:
    """Each recording is of another transmitter, and may have been cut, filtered or recorded at a tight rate."""

    def record(rng: np.random.Generator) -> Cutout | None:
        transmitter = Transmitter.of(forms[int(rng.integers(len(forms)))], rng)
        width_hz, is_tight = transmitter.width_hz, rng.random() < 0.15
        rate_hz = max(width_hz * (rng.uniform(0.95, 1.6) if is_tight else log_uniform(rng, 2, 9)), 4e3)
        heard = record_transmitter(transmitter, rng, rate_hz, rng.uniform(9, 36), round(log_uniform(rng, 3e4, 1.3e5)))
        iq, offset, is_long = heard.iq, heard.offset_hz / rate_hz, heard.sample_stop - heard.sample_start > 25_000
        if is_long and not is_tight and rng.random() < 0.5:
            iq = iq[heard.sample_start : heard.sample_stop]
        if rng.random() < 0.25:  # Recorded behind a channel filter, so its own noise stands on a shelf.
            iq = channel.channel_filter(iq, rng.uniform(0.8, 2) * width_hz / rate_hz, offset, int(rng.integers(4, 30)))
            iq += channel.noise(rng, len(iq), float(np.var(iq)) * log_uniform(rng, 1e-4, 0.1))
        return _dominant(iq, rate_hz, offset, 0.3 * width_hz)

    unit = Transmitter.of(forms[0], rng)
    clock_hz = float(unit.recipe.subcarrier_spacing_hz) or float(unit.recipe.symbol_rate_hz)
    family = "ook" if unit.family == "tone" and unit.recipe.period_s else unit.family
    return Emitter(family, record, clock_hz or unit.width_hz, int(unit.recipe.levels) * (family == "fsk"))


def packet_emitter(protocol: Protocol, rng: np.random.Generator, lowest_snr_db: float = -2) -> Emitter:
    device = replace(Device.random(protocol, rng), many_units=rng.random() < 0.8)

    def record(rng: np.random.Generator) -> Cutout | None:
        rate_hz = 250e3 if rng.random() < 0.5 else rng.uniform(180e3, 360e3)
        if protocol.unit_s < 120e-6 and rng.random() < 0.3:
            rate_hz *= 4
        clean = device.transmit(rate_hz, rng)
        if rng.random() < 0.12:  # Caught in mid-transmission.
            clean = clean[int(rng.uniform(0, 0.7) * len(clean)) :]
        offset = rng.uniform(-1, 1) * max(0.42 - protocol.tone_spacing_hz / 2 / rate_hz, 0.02)
        if protocol.tone_spacing_hz and rng.random() < 0.4:
            clean = channel.multipath(clean, rng, 0.2 * rate_hz / protocol.tone_spacing_hz)
        snr_db = rng.uniform(lowest_snr_db + 4 * bool(protocol.tone_spacing_hz), 32)
        iq = receive(clean, offset, snr_db, int(0.02 * rate_hz), rng)
        if rng.random() < 0.12:
            iq = add_neighbour(iq, rate_hz, rng.uniform(-0.5, 0.5), rng)
        return _dominant(iq, rate_hz, offset)

    return Emitter(protocol.family, record)


def waveform_emitter(wave: Waveform, symbol_count: float | None) -> Emitter:
    """Bursts of `symbol_count` symbols, or of any length if that is None."""

    def record(rng: np.random.Generator) -> Cutout | None:
        sps = log_uniform(rng, 2.2, 24)
        rate_hz = sps * wave.symbol_rate_hz
        count = min(int((symbol_count or log_uniform(rng, 300, 6000)) * sps), 80_000)
        clean = wave.render(rate_hz, count, rng)
        if wave.kind == "noise":
            clean = channel.smooth_noise(rng, count, 1 / sps) * np.abs(channel.smooth_noise(rng, count, 0.02 / sps))
        if rng.random() < 0.6:
            clean = channel.multipath(clean, rng, log_uniform(rng, 0.1, 0.6) * sps)
        offset = rng.uniform(-1, 1) * max(0.42 - 0.8 / sps, 0.02)
        snr_db = rng.uniform(7, 35) - 10 * np.log10(sps)
        return _dominant(receive(clean, offset, snr_db, 8000, rng), rate_hz, offset)

    return Emitter(wave.family, record)


def window_emitter(wave: Waveform, interferer: str, rate_hz: float, count: int) -> Emitter:
    return Emitter(
        wave.family, lambda rng: whole_band(interfered(wave, interferer, rate_hz, count, rng), rate_hz).cutout
    )


def uplink_emitter(name: str, rate_hz: float) -> Emitter:
    return Emitter("ofdm", lambda rng: whole_band(uplink.uplink_window(name, rng.uniform(0, 28), rng), rate_hz).cutout)


def random_clan(rng: np.random.Generator) -> list[Emitter]:
    makers = (_packet_clan, _recipe_clan, _waveform_clan, _window_clan)
    return makers[rng.choice(len(makers), p=[0.5, 0.35, 0.07, 0.08])](rng)


def _packet_clan(rng: np.random.Generator) -> list[Emitter]:
    protocol = Protocol.random(rng)
    if rng.random() < 0.15:  # Repeats so far apart that the detector has to join them.
        protocol = replace(protocol, repeat_gap_s=log_uniform(rng, 0.03, 0.15), repeats=min(protocol.repeats, 4))
    first, second = protocol.cousin(rng), protocol.cousin(rng)
    while replace(second, identity=first.identity) == first:
        second = protocol.cousin(rng)
    return [packet_emitter(each, rng) for each in (protocol, first, second)]


def _recipe_clan(rng: np.random.Generator) -> list[Emitter]:
    """A kind or a relative of one; the same on another clock, or another kind; and something else as wide."""
    draw = rng.random()
    first = catalogue_class(rng) if draw < 0.7 else plain_class(log_uniform(rng, 1e3, 5e6), rng)
    if draw < 0.35:
        first = sped_up(first, log_uniform(rng, 0.3, 6))
    has_clock = first[0].symbol_rate_hz or first[0].subcarrier_spacing_hz
    factor = log_uniform(rng, *((1.15, 2.2) if has_clock else (3, 6))) ** rng.choice([-1, 1])
    second = sped_up(first, factor) if rng.random() < 0.5 and first[0].family != ("tone",) else catalogue_class(rng)
    third = plain_class(min(max(Transmitter.of(first[0], rng).width_hz, 300), 3e7), rng)
    return [recipe_emitter(forms, rng) for forms in (first, second, third)]


def _waveform_clan(rng: np.random.Generator) -> list[Emitter]:
    symbol_rate_hz = log_uniform(rng, 4e3, 150e3) if rng.random() < 0.7 else log_uniform(rng, 150e3, 10e6)
    waves = [
        Waveform(str(kind), symbol_rate_hz, rng.random(), rng.random())
        for kind in rng.choice(list(KINDS), CLASSES_PER_CLAN, replace=False)
    ]
    symbol_count = log_uniform(rng, 200, 4000) if rng.random() < 0.4 else None
    return [waveform_emitter(wave, symbol_count) for wave in waves]


def _window_clan(rng: np.random.Generator) -> list[Emitter]:
    """One wide signal under different kinds of interference; sometimes the empty band is a class too."""
    wave = Waveform("ofdm", log_uniform(rng, 150e3, 20e6), rng.random(), rng.random())
    rate_hz, count = wave.symbol_rate_hz * rng.uniform(1.15, 3), round(log_uniform(rng, 8e3, 80e3))
    if rng.random() < 0.4:
        clan = [uplink_emitter(name, rate_hz) for name in uplink.CLASSES]
    else:
        wave = replace(wave, kind=str(rng.choice(["ofdm", "ofdm", "ofdm", "qpsk", "16qam", "noise"])))
        names = rng.permutation(INTERFERERS)[:CLASSES_PER_CLAN]
        clan = [window_emitter(wave, str(name), rate_hz, count) for name in names]
    if wave.kind != "noise" and rng.random() < 0.25:
        clan[rng.integers(len(clan))] = window_emitter(replace(wave, kind="noise"), "none", rate_hz, count)
    return clan
