"""The detector's sensitivity and false alarms, on synthetic bands: `python -m tools.bench.detection`."""

import json

import click
import numpy as np

from llmaug_edge.core.dsp import power
from llmaug_edge.core.samples import Tuning
from llmaug_edge.detect.detector import Detector, detect
from llmaug_edge.synth import channel
from llmaug_edge.synth.waveforms import Waveform

_KINDS = ("qpsk", "16qam", "gfsk", "ofdm", "sweep")


def found_once(rate_hz: float, time_bandwidth: float, snr_db: float, rng: np.random.Generator) -> tuple[float, int]:
    """Hide one burst in noise; give its bandwidth and how many signals were reported on it."""
    bandwidth_hz = channel.log_uniform(rng, rate_hz / 128, rate_hz / 4)
    count = round(time_bandwidth / bandwidth_hz * rate_hz)
    burst = Waveform(str(rng.choice(_KINDS)), bandwidth_hz, 0.1, 0.5).render(rate_hz, count, rng)
    offset, start = rng.uniform(-0.35, 0.35), int(rng.integers(20_000, 300_000))
    iq = channel.noise(rng, start + count + 60_000)
    level = (10 ** (snr_db / 10) * bandwidth_hz / rate_hz / power(burst).mean()) ** 0.5
    iq[start : start + count] += channel.shift(burst, offset) * np.float32(level)
    return bandwidth_hz, sum(
        d.sample_start < start + count
        and d.sample_start + d.sample_count > start
        and d.lower_hz - bandwidth_hz / 2 < offset * rate_hz < d.upper_hz + bandwidth_hz / 2
        for d in detect(iq, Tuning(rate_hz))
    )


def false_signals(rate_hz: float, sample_count: int, shaped: bool, rng: np.random.Generator) -> int:
    """Shaped noise has a roll-off, a 6 dB tilt, a DC offset and 8-bit steps."""
    detector, count, block = Detector(Tuning(rate_hz, step=shaped / 128)), 0, 2**20
    for _ in range(sample_count // block):
        iq = channel.noise(rng, block, 0.01)
        if shaped:
            iq = channel.digitise(channel.receiver_response(iq, tilt_db=6) + np.complex64(0.03))
        count += len(detector.feed(iq))
    return count + len(detector.finish())


@click.command()
@click.option("--bursts", default=400, help="Bursts for each sensitivity figure.")
@click.option("--noise-samples", default=1e9, help="Samples for each false-alarm figure.")
def main(bursts: int, noise_samples: float) -> None:
    rng = np.random.default_rng(0)
    for rate_hz in (250e3, 2e6):
        for time_bandwidth in (50, 200):
            counts = np.array([found_once(rate_hz, time_bandwidth, 6, rng)[1] for _ in range(bursts)])
            shares = {"found": float(np.mean(counts > 0)), "split": float(np.mean(counts > 1))}
            print(json.dumps({"rate_hz": rate_hz, "time_bandwidth": time_bandwidth, **shares}), flush=True)
        for shaped in (False, True):
            count = false_signals(rate_hz, int(noise_samples), shaped, rng)
            print(json.dumps({"rate_hz": rate_hz, "shaped": shaped, "false_signals": count}), flush=True)


if __name__ == "__main__":
    main()
