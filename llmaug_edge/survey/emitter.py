"""An emitter: like signals on one channel, or a hopper's on its channels."""

import json
import math
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from statistics import median
from typing import Any, Self

import numpy as np

from llmaug_edge.learn.baseline import Baseline
from llmaug_edge.survey.sighting import Sighting, Stretch

# Its figures follow about this many of its latest signals.
_MEMORY = 16
# A signal this many times wider than is usual for it has met another, and says nothing of its channel.
_SMEARED_RATIO = 2.5
_KEPT_RATES, _KEPT_INTERVALS = 7, 32
# A kind, or a symbol rate, must have been found in this share of its signals.
_LEAST_SHARE = 0.2
# Transmissions nearer together than this may be the repeats of one message.
_REPEAT_S = 1.0
# No lawful hopper stays on a channel for longer (47 CFR 15.247).
LONGEST_HOP_S = 0.4
PROOFS_NEEDED = 2


class News(StrEnum):
    """An emitter is news if its frequency was well known when it first came."""

    NONE = "none"
    DUE = "due"
    TOLD = "told"


def _commonest(counts: dict[str, int]) -> str:
    return next(iter(counts)) if len(counts) == 1 else max(counts, key=counts.__getitem__)


@dataclass(eq=False)
class Profile:
    """What is stored of an emitter. `channels_hz` are middles; only a hopper has several.

    With `is_cut`, it has been seen only at the edge of a band, and its figures are of the parts that were seen.
    `proofs` counts the transmissions that show it to be a transmitter, and no accident.
    """

    axis: float
    channels_hz: list[float]
    width_hz: float
    is_cut: bool
    snr_db: float
    power_dbfs: float
    duration_s: float
    news: str = News.NONE
    proofs: int = 0
    signal_count: int = 0
    airtime_s: float = 0.0
    kinds: dict[str, int] = field(default_factory=dict)
    modulations: dict[str, int] = field(default_factory=dict)
    rates_hz: list[float] = field(default_factory=list)
    intervals_s: list[float] = field(default_factory=list)
    source: str = ""
    line_code: str | None = None
    code: str | None = None
    measurements: dict[str, Any] = field(default_factory=dict)
    baselines: dict[str, Baseline] = field(default_factory=dict)
    # The cause of a drift that has not ended, whether it is the whole band's, and when it was noticed.
    drift: tuple[str, bool, float] | None = None

    def as_json(self) -> str:
        return json.dumps(vars(self), default=asdict)

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        return cls(**values | {"baselines": {cause: Baseline(**each) for cause, each in values["baselines"].items()}})

    @property
    def is_confirmed(self) -> bool:
        return self.proofs >= PROOFS_NEEDED

    @property
    def is_hopper(self) -> bool:
        return len(self.channels_hz) > 1

    @property
    def lower_hz(self) -> float:
        return self.channels_hz[0] - self.width_hz / 2

    @property
    def upper_hz(self) -> float:
        return self.channels_hz[-1] + self.width_hz / 2

    @property
    def kind(self) -> str | None:
        kind = _commonest(self.kinds) if self.kinds else None
        return kind if kind and self.kinds[kind] >= _LEAST_SHARE * self.signal_count else None

    @property
    def modulation(self) -> str:
        return _commonest(self.modulations)

    @property
    def symbol_rate_hz(self) -> float | None:
        is_usual = self.rates_hz and len(self.rates_hz) >= _LEAST_SHARE * min(self.signal_count, _MEMORY)
        return sorted(self.rates_hz)[len(self.rates_hz) // 2] if is_usual else None

    @property
    def interval_s(self) -> float | None:
        """From the start of one message to that of the next, if there are enough pauses to tell them from repeats."""
        pauses_s = [each for each in self.intervals_s if each > _REPEAT_S]
        return median(pauses_s if len(pauses_s) > 1 else self.intervals_s) if self.intervals_s else None


@dataclass(eq=False)
class Emitter:
    """`centre` is the mean of its embeddings. After a change of encoder it has none, until it is heard again."""

    number: int
    profile: Profile
    first_s: float
    last_s: float
    transmissions: int = 0
    centre: np.ndarray | None = None
    label: str | None = None
    specimen_count: int = 0
    # By the clock of the stretch in which it was heard last: its latest transmission, and its time on the air.
    stretch: Stretch | None = None
    began_s: float = math.inf
    busy_s: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def first_seen(cls, number: int, sighting: Sighting) -> Self:
        signal = sighting.signal
        levels = (signal.snr_db, signal.power_dbfs, sighting.duration_s)
        profile = Profile(sighting.axis, [sighting.middle_hz], sighting.width_hz, sighting.is_cut, *levels)
        return cls(number, profile, signal.heard_s, signal.heard_s)

    def begin(self, sighting: Sighting) -> None:
        """A transmission starts."""
        if self.stretch is sighting.stretch and sighting.clock_s > self.began_s:
            intervals_s = [*self.profile.intervals_s, round(sighting.clock_s - self.began_s, 6)]
            self.profile.intervals_s = intervals_s[-_KEPT_INTERVALS:]
        self.began_s, self.transmissions = sighting.clock_s, self.transmissions + 1

    def hear(self, sighting: Sighting) -> float:
        """Take in any piece of a transmission. It gives the airtime, less what its other signals already fill."""
        start_s, stop_s = sighting.clock_s, sighting.clock_stop_s
        if self.stretch is sighting.stretch and self.busy_s[0] < stop_s:
            start_s = max(start_s, self.busy_s[1])
        if start_s < stop_s:
            self.stretch, self.busy_s = sighting.stretch, (sighting.clock_s, stop_s)
        self.first_s = min(self.first_s, sighting.signal.heard_s)
        self.last_s = max(self.last_s, sighting.signal.heard_s + sighting.duration_s)
        # A scrap may be a faint copy of its signals, or something else; it says nothing of what they are like.
        if not sighting.is_scrap or not self.profile.proofs:
            self._learn(sighting)
        airtime_s = max(stop_s - start_s, 0.0) * sighting.duty
        self.profile.airtime_s += airtime_s
        return airtime_s

    def _learn(self, sighting: Sighting) -> None:
        profile, signal = self.profile, sighting.signal
        profile.signal_count, profile.source = profile.signal_count + 1, signal.source
        weight = 1 / min(profile.signal_count, _MEMORY)
        self._place(sighting, weight)
        profile.snr_db += weight * (signal.snr_db - profile.snr_db)
        profile.power_dbfs += weight * (signal.power_dbfs - profile.power_dbfs)
        profile.duration_s += weight * (sighting.duration_s - profile.duration_s)
        profile.modulations[signal.modulation] = profile.modulations.get(signal.modulation, 0) + 1
        if signal.kind:
            profile.kinds[signal.kind] = profile.kinds.get(signal.kind, 0) + 1
        if signal.symbol_rate_hz:
            profile.rates_hz = [*profile.rates_hz, signal.symbol_rate_hz][-_KEPT_RATES:]
        if signal.code:
            profile.line_code, profile.code = signal.line_code, signal.code
        if signal.measurements and (profile.signal_count <= _MEMORY or not profile.signal_count % _MEMORY):
            known = signal.measurements.known()
            is_typical = (signal.kind, signal.modulation) == (profile.kind, profile.modulation)
            profile.measurements = known if is_typical and known else profile.measurements or known
        self.label = sighting.label or self.label
        centre = signal.embedding if self.centre is None else self.centre + weight * (signal.embedding - self.centre)
        self.centre = centre / math.sqrt(centre.dot(centre))

    def _place(self, sighting: Sighting, weight: float) -> None:
        profile, signal = self.profile, sighting.signal
        is_smeared = profile.signal_count > _MEMORY / 2 and sighting.width_hz > _SMEARED_RATIO * profile.width_hz
        if profile.is_hopper:
            is_apart = all(abs(each - sighting.middle_hz) > profile.width_hz / 2 for each in profile.channels_hz)
            if is_apart and not is_smeared:
                profile.channels_hz = sorted([*profile.channels_hz, sighting.middle_hz])
        elif profile.is_cut and sighting.is_cut and not sighting.is_scrap:
            lower_hz = min(profile.lower_hz, signal.freq_lower_hz)
            upper_hz = max(profile.upper_hz, signal.freq_upper_hz)
            profile.channels_hz, profile.width_hz = [(lower_hz + upper_hz) / 2], upper_hz - lower_hz
        elif not sighting.is_cut and (profile.is_cut or not is_smeared):
            weight, profile.is_cut = 1.0 if profile.is_cut else weight, False
            profile.channels_hz[0] += weight * (sighting.middle_hz - profile.channels_hz[0])
            profile.width_hz += weight * (sighting.width_hz - profile.width_hz)
