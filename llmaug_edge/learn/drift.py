"""Notice, without labels, that a stream has changed.

Each signal is ranked against its own class's past, and Page's CUSUM (Biometrika 41, 1954) runs on
whether it fell outside. Ranks assume nothing about the distributions, and one wild value counts once.
"""

import math
import random
from bisect import insort
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from llmaug_edge.core.events import Drift, DriftEnd, Signal
from llmaug_edge.core.names import UNKNOWN

# Log likelihood ratios: an alarm, and the level below which all is taken to be well.
_ALARM, _CALM = 11.0, 3.0
_OUTSIDE_AFTER_CHANGE = 0.65
# A class's range leaves out one in so many of its values at each end.
_TRIMMED_ONE_IN = 12
# How far outside that range a level, a frequency and a distance from the class must lie.
_SLACK_DB, _LEAST_SLACK_HZ, _SLACK_REACHES = 3.5, 3e3, 0.2
# The bounds on the usual share of signals that are novel, and the share of the others that a change makes so.
_LEAST_NOVEL_SHARE, _MOST_NOVEL_SHARE, _NOVEL_AFTER_CHANGE = 0.03, 0.8, 0.3
_LEAST_BASELINE, _MOST_BASELINE = 4, 200
# Repeats of one transmission are one piece of evidence, until this long has passed or this many have come.
_REPEAT_S, _REPEAT_COUNT = 1.0, 4
_SAME_STRANGER_COSINE, _MOST_STRANGERS, _SETTLING_SIGNALS = 0.75, 200, 30

FLOOR_ROSE, SNR_FELL, FREQUENCY_MOVED = "noise_floor_rose", "snr_fell", "frequency_moved"
EMBEDDING_MOVED, UNKNOWNS_COMMON = "embedding_moved", "unknowns_common"
_DETAILS = {
    FLOOR_ROSE: "the noise floor rose; look for new interference, or a changed gain",
    SNR_FELL: "signals are weaker against the noise; check the antenna, cable and gain",
    FREQUENCY_MOVED: "signals moved in frequency; check the receiver's tuning and temperature",
    EMBEDDING_MOVED: "signals look less like their examples; label a few recent ones and retrain",
    UNKNOWNS_COMMON: "unknown signals became common; name them with `llmaug-edge review`",
}
END_DETAILS = {
    FLOOR_ROSE: "the noise floor is back where it was",
    SNR_FELL: "signals are as strong as before",
    FREQUENCY_MOVED: "signals are back on their frequencies",
    EMBEDDING_MOVED: "signals look like their examples again",
    UNKNOWNS_COMMON: "unknown signals are no longer common",
}


def drift_at(signal: Signal, cause: str, label: str | None) -> Drift:
    return Drift(signal.source, signal.sample_start, cause, label, _DETAILS[cause], signal.time)


def drift_end_at(signal: Signal, cause: str, label: str | None) -> DriftEnd:
    return DriftEnd(signal.source, signal.sample_start, cause, label, END_DETAILS[cause], signal.time)


def floor_db(signal: Signal) -> float:
    """The noise under it, in each hertz."""
    return signal.power_dbfs - signal.snr_db - 10 * math.log10(signal.bandwidth_hz)


class Repeats:
    """Quick repeats, and the pieces of one transmission, are one piece of evidence."""

    def __init__(self) -> None:
        self._last_counted: dict[object, tuple[str, float, int]] = {}

    def covers(self, talker: object, signal: Signal) -> bool:
        source, counted_s, repeats = self._last_counted.get(talker, ("", 0.0, 0))
        time_s = signal.sample_start / (signal.rate_hz or 1)
        is_soon = signal.continues or abs(time_s - counted_s) < _REPEAT_S
        is_repeat = source == signal.source and is_soon and repeats < _REPEAT_COUNT - 1
        self._last_counted[talker] = (source, counted_s, repeats + 1) if is_repeat else (signal.source, time_s, 0)
        return is_repeat


def _measurements(signal: Signal) -> dict[str, tuple[float, float | None, float | None]]:
    """By cause: the value, and how far below and above its class's range it must lie to count."""
    slack_hz = max(signal.bandwidth_hz / 2, _LEAST_SLACK_HZ)
    found = {FLOOR_ROSE: (floor_db(signal), None, _SLACK_DB), SNR_FELL: (signal.snr_db, _SLACK_DB, None)}
    if signal.label == UNKNOWN:
        return found
    return found | {
        FREQUENCY_MOVED: (signal.middle_hz, slack_hz, slack_hz),
        EMBEDDING_MOVED: (signal.distance, None, _SLACK_REACHES),
    }


@dataclass
class _Baseline:
    """A sorted, fair sample of one class's past values."""

    values: list[float] = field(default_factory=list)
    seen: int = 0

    def add(self, value: float, rng: random.Random) -> None:
        self.seen += 1
        if len(self.values) >= _MOST_BASELINE:
            if (place := rng.randrange(min(self.seen, 10 * _MOST_BASELINE))) >= _MOST_BASELINE:
                return
            del self.values[place]
        insort(self.values, value)

    def evidence(self, value: float, below: float | None, above: float | None) -> float:
        count = len(self.values)
        if count < _LEAST_BASELINE:
            return 0.0
        rank = count // _TRIMMED_ONE_IN
        is_low = below is not None and value < self.values[rank] - below
        is_high = above is not None and value > self.values[-1 - rank] + above
        usual = ((below is not None) + (above is not None)) * (rank + 1) / (count + 1)
        return _log_ratio(is_low or is_high, usual, _OUTSIDE_AFTER_CHANGE)


def _log_ratio(happened: bool, usual: float, changed: float) -> float:
    return math.log(changed / usual if happened else (1 - changed) / (1 - usual))


class DriftMonitor:
    """After an alarm it learns the band afresh, so that one change gives one alarm."""

    def __init__(self) -> None:
        self._rng = random.Random(0)
        self._strangers = np.empty((0, 0), np.float32)
        self._model: int | None = None
        self._start_again()

    def _start_again(self) -> None:
        self._baselines: dict[tuple[str, object], _Baseline] = defaultdict(_Baseline)
        # By cause and class; the class None stands for all together.
        self._sums: dict[tuple[str, object], float] = defaultdict(float)
        self._doubted: list[tuple[tuple[str, object], float]] = []
        self._repeats = Repeats()
        self._familiar_count, self._signal_count, self._novel_count = len(self._strangers), 0, 0

    def observe(self, signal: Signal) -> Drift | None:
        if not signal.rate_hz:
            return None
        if signal.model != self._model:
            self._model = signal.model
            self._start_again()
        if self._repeats.covers(signal.label, signal):
            return None
        kind, is_novel = (signal.label, False) if signal.label != UNKNOWN else self._stranger(signal.embedding)
        changed = [self._add(UNKNOWNS_COMMON, None, self._novelty_evidence(is_novel))]
        for cause, (value, below, above) in _measurements(signal).items() if kind is not None else ():
            evidence = self._baselines[cause, kind].evidence(value, below, above)
            changed += [self._add(cause, None, evidence), self._add(cause, kind, evidence)]
            self._doubted.append(((cause, kind), value))
        if any(self._sums[key] >= _ALARM for key in changed):
            return self._alarm(signal, *max(changed, key=lambda key: (self._sums[key], key[1] is not None)))
        self._settle()
        return None

    def _settle(self) -> None:
        """Values join a baseline only once it is clear that they were not the start of a change."""
        sums, doubted = self._sums, []
        for key, value in self._doubted:
            if sums[key] < _CALM and sums[key[0], None] < _CALM:
                self._baselines[key].add(value, self._rng)
            else:
                doubted.append((key, value))
        self._doubted = doubted[-_MOST_BASELINE:]

    def _add(self, cause: str, kind: object, evidence: float) -> tuple[str, object]:
        key = cause, kind
        total = self._sums[key] + evidence
        self._sums[key] = total if total > 0 else 0.0
        return key

    def _stranger(self, embedding: np.ndarray) -> tuple[object, bool]:
        """Which untaught kind this is, if there is room to track it, and whether that kind is new to the band."""
        if len(self._strangers):
            cosines = self._strangers.dot(embedding)
            if cosines[nearest := int(cosines.argmax())] >= _SAME_STRANGER_COSINE:
                return nearest, nearest >= self._familiar_count
        if len(self._strangers) < _MOST_STRANGERS:
            self._strangers = np.append(self._strangers, embedding).reshape(-1, len(embedding))
            return len(self._strangers) - 1, True
        return None, True

    def _novelty_evidence(self, is_novel: bool) -> float:
        usual = min(max((self._novel_count + 2) / (self._signal_count + 4), _LEAST_NOVEL_SHARE), _MOST_NOVEL_SHARE)
        settling = self._signal_count < _SETTLING_SIGNALS
        if settling or self._sums[UNKNOWNS_COMMON, None] < _CALM:
            self._signal_count, self._novel_count = self._signal_count + 1, self._novel_count + is_novel
        if settling:
            self._familiar_count = len(self._strangers)
        return 0.0 if settling else _log_ratio(is_novel, usual, usual + _NOVEL_AFTER_CHANGE * (1 - usual))

    def _alarm(self, signal: Signal, cause: str, culprit: object) -> Drift:
        def suspected(other: str) -> bool:
            return self._sums[other, culprit] > _ALARM / 2

        # More noise lowers the SNR, which moves embeddings, which makes unknowns: name the root.
        if cause != FREQUENCY_MOVED:
            cause = next(filter(suspected, (FLOOR_ROSE, SNR_FELL)), cause)
        label = culprit if isinstance(culprit, str) else None
        self._start_again()
        return drift_at(signal, cause, label)
