"""Named signals of a steady but awkward band, as the drift monitor sees them, without their samples."""

from collections.abc import Iterator

import numpy as np

from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.core.events import Signal
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.core.samples import Cutout

_DEVICES, _UNTAUGHT = 8, 1
_RATE_HZ = 250e3


def simulated_signals(count: int, rng: np.random.Generator, longest_run: int = 2000) -> Iterator[Signal]:
    """Devices talk in runs of heavy-tailed length. Each fades slowly, and has its own SNR and noise floor."""
    snrs_db, floors_db, fades_db = rng.uniform(12, 40, _DEVICES), rng.uniform(-70, -40, _DEVICES), np.zeros(_DEVICES)
    centres, cutout = unit_rows(rng.normal(size=(_DEVICES, 32))), Cutout(np.zeros(1, np.complex64))
    position = device = run = 0
    for index in range(count):
        if not run:
            # Every device is heard early on, as on any band that has been listened to for a minute.
            device = index % _DEVICES if index < 3 * _DEVICES else int(rng.integers(_DEVICES))
            run = 1 if index < 3 * _DEVICES else min(int(rng.pareto(1.1)) + 1, longest_run)
        run, position = run - 1, position + int(_RATE_HZ * rng.choice([0.1, 2, 30]))
        fades_db[device] = 0.9 * fades_db[device] + rng.normal(0, 0.7)
        floor_db, snr_db = floors_db[device] + rng.normal(0, 1), snrs_db[device] + fades_db[device] + rng.normal(0, 1)
        is_click, middle_hz = rng.random() < 0.03, 20e3 * device + rng.normal(0, 800)
        embedding = unit_rows(rng.normal(size=32) if is_click else centres[device] + rng.normal(0, 0.04, 32))
        yield Signal(
            *("steady", position, 10_000, middle_hz - 3e3, middle_hz + 3e3, snr_db, snr_db + floor_db, False),
            label=UNKNOWN if is_click or device >= _DEVICES - _UNTAUGHT else f"device {device}",
            model=1,
            cutout=cutout,
            embedding=embedding,
            rate_hz=_RATE_HZ,
            distance=min(rng.gamma(4, 0.05), 1),
        )
