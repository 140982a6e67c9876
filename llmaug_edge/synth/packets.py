"""Packet devices with made-up protocols: remote controls, weather sensors, tyre monitors."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from llmaug_edge.core.dsp import moving_mean
from llmaug_edge.synth.channel import log_uniform
from llmaug_edge.synth.messages import unit_bits
from llmaug_edge.synth.modulators import frequency_modulate

LINE_CODES = ("pwm", "pwm-fixed-gap", "ppm", "manchester", "nrz")
_OOK_CODE_SHARES = (0.3, 0.15, 0.27, 0.2, 0.08)
_FSK_CODE_SHARES = (0.12, 0.03, 0.03, 0.32, 0.5)


@dataclass(frozen=True)
class Protocol:
    """One kind of device. Lengths are in units of `unit_s`; a tone spacing of 0 means on-off keying."""

    line_code: str
    unit_s: float
    bit_count: int
    long_units: float = 2.0
    gap_units: float = 2.0
    preamble_pulses: int = 0
    sync_units: tuple[float, float] = (0.0, 0.0)
    repeats: int = 1
    repeat_gap_s: float = 0.01
    tone_spacing_hz: float = 0.0
    edge_units: float = 0.05
    fixed_share: float = 0.5
    identity: int = 0

    @property
    def family(self) -> str:
        return "fsk" if self.tone_spacing_hz else "ook"

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        fsk = rng.random() < 0.33
        line_code = str(rng.choice(LINE_CODES, p=_FSK_CODE_SHARES if fsk else _OOK_CODE_SHARES))
        slow = not fsk and rng.random() < 0.75
        unit_s = log_uniform(rng, 180e-6, 1.6e-3) if slow else log_uniform(rng, 25e-6, 500e-6 if fsk else 250e-6)
        spacing_hz = float(np.clip(log_uniform(rng, 0.6, 16) / unit_s, 8e3, 130e3))
        return cls(
            line_code=line_code,
            unit_s=unit_s,
            bit_count=round(log_uniform(rng, 16, 90) if slow else log_uniform(rng, 40, 260)),
            long_units=float(rng.choice([2, 2, 3, rng.uniform(1.6, 4.5)])),
            gap_units=log_uniform(rng, 0.8, 5 if line_code == "ppm" else 2.5),
            preamble_pulses=round(log_uniform(rng, 2, 32)) * (rng.random() < (0.9 if fsk else 0.4)),
            sync_units=(log_uniform(rng, 1, 12), log_uniform(rng, 1, 20)) if rng.random() < 0.5 else (0.0, 0.0),
            repeats=1 if rng.random() < (0.6 if fsk else 0.25) else round(log_uniform(rng, 2, 10)),
            repeat_gap_s=min(unit_s * log_uniform(rng, 5, 60), 0.028),
            tone_spacing_hz=spacing_hz * fsk,
            edge_units=log_uniform(rng, 0.02, 0.6 if fsk else 0.3),
            fixed_share=rng.uniform(0.2, 1),
            identity=int(rng.integers(2**31)),
        )

    def cousin(self, rng: np.random.Generator) -> Self:
        """Another maker's take on the same design: one or two things differ."""

        def factor(low: float, high: float) -> float:
            return log_uniform(rng, low, high) ** rng.choice([-1, 1])

        other = self.random(rng)
        if self.line_code in LINE_CODES[:3] and rng.random() < 0.3:  # The same chip, with a longer message.
            extra_bits = int(rng.integers(2, 4 + self.bit_count // 5) * rng.choice([-1, 1]))
            return replace(self, bit_count=self.bit_count + extra_bits, identity=other.identity)
        changes: list[dict[str, Any]] = [
            {"unit_s": self.unit_s * factor(1.1, 1.7)},
            {
                "unit_s": self.unit_s * factor(1.02, 1.15),
                "bit_count": round(self.bit_count * factor(1.1, 1.8)),
            },
            {"long_units": max(self.long_units * factor(1.15, 1.6), 1.4)},
            {
                "gap_units": self.gap_units * factor(1.15, 1.8),
                "repeat_gap_s": self.repeat_gap_s * factor(1.1, 1.5),
            },
            {"line_code": other.line_code, "sync_units": other.sync_units},
            {"repeat_gap_s": min(self.repeat_gap_s * factor(1.2, 2), 0.028), "sync_units": other.sync_units},
            {"tone_spacing_hz": min(self.tone_spacing_hz * factor(1.4, 2), 130e3), "repeats": other.repeats},
        ]
        first, second = rng.choice(len(changes), 2, replace=False)
        chosen = changes[first] | changes[second] | {"identity": other.identity}
        return replace(self, **chosen)

    def render(self, rate_hz: float, rng: np.random.Generator, stretch_s: float = 0.0) -> np.ndarray:
        """One transmission of unit amplitude. `stretch_s` widens every pulse, as a slow oscillator does."""
        marks_s, spaces_s = self._packet_units(rng).T * self.unit_s
        jitter_s = rng.normal(0, rng.uniform(0, 0.02) * self.unit_s, len(marks_s)) + stretch_s
        packet_s = np.column_stack([marks_s + jitter_s * (marks_s > 0), spaces_s - jitter_s * (spaces_s > 0)])
        # Levels: 1 for a mark, -1 for a space, 0 between packets.
        lengths_s = np.tile(np.append(packet_s.clip(0), self.repeat_gap_s), self.repeats)[:-1]
        levels = np.tile(np.append(np.tile([1, -1], len(packet_s)), 0), self.repeats)[:-1].astype(np.float32)
        keyed = levels.repeat(np.diff(np.rint(np.cumsum(lengths_s) * rate_hz).astype(int), prepend=0))
        edge_samples = round(self.edge_units * self.unit_s * rate_hz)
        if not self.tone_spacing_hz:
            return moving_mean(keyed.clip(0), edge_samples).astype(np.complex64)
        tones = moving_mean(keyed, edge_samples) * (self.tone_spacing_hz / 2 / rate_hz)
        return frequency_modulate(tones) * np.abs(keyed)

    def _packet_units(self, rng: np.random.Generator) -> np.ndarray:
        """Rows of (mark, space)."""
        bits = unit_bits(self.bit_count, self.identity, self.fixed_share, rng)
        long, gap = self.long_units, self.gap_units
        zero, one = {
            "pwm": ([(1, long)], [(long, 1)]),
            "pwm-fixed-gap": ([(1, gap)], [(long, gap)]),
            "ppm": ([(1, gap)], [(1, gap * long)]),
            "manchester": ([(0, 1), (1, 0)], [(1, 1), (0, 0)]),
            "nrz": ([(0, 1)], [(1, 0)]),
        }[self.line_code]
        body = np.array([zero, one], float)[bits].reshape(-1, 2)
        return np.vstack([np.ones((self.preamble_pulses, 2)), [self.sync_units], body, [(1, 0)]])
