"""Slow drift: each emitter's level and frequency against its long baseline, which outlasts restarts and retrains."""

import math
from collections.abc import Iterable, Iterator
from statistics import fmean, median

from llmaug_edge.core.events import Drift, DriftEnd, Event, Signal
from llmaug_edge.learn.baseline import Baseline
from llmaug_edge.learn.drift import FLOOR_ROSE, FREQUENCY_MOVED, SNR_FELL, Repeats, drift_at, drift_end_at, floor_db
from llmaug_edge.survey.database import DAY_S
from llmaug_edge.survey.emitter import Emitter
from llmaug_edge.survey.sighting import Sighting

_LEAST_CHANGE_DB, _LEAST_CHANGE_HZ = 6.0, 10e3
# Shares of the change that raises an alarm. An emitter takes part in a change; a band in which most have moved
# further needs no one of them to go all the way; and a drift is over.
_TAKES_PART, _WHOLE_BAND, _OVER = 0.4, 0.7, 0.3
_LEAST_BAND = 3
# The odds against a run that counts, for each value that could have begun one.
_LEAST_ODDS = 400
# The emitters heard within this long speak for their band.
_PEER_S = 600.0
# A change that has lasted this long is how things are.
_SETTLED_S = DAY_S


def _least_change(emitter: Emitter, cause: str) -> float:
    return max(emitter.profile.width_hz, _LEAST_CHANGE_HZ) if cause == FREQUENCY_MOVED else _LEAST_CHANGE_DB


def _baseline(emitter: Emitter, cause: str) -> Baseline | None:
    baseline = emitter.profile.baselines.get(cause)
    return baseline if baseline and baseline.is_ready else None


def _worsening(shift: float, cause: str) -> float:
    return abs(shift) if cause == FREQUENCY_MOVED else -shift if cause == SNR_FELL else shift


def _share(emitter: Emitter, cause: str, is_latest: bool = False) -> float:
    """How far it has moved for the worse, as a share of what raises an alarm. A level lags the latest value."""
    if not (baseline := _baseline(emitter, cause)):
        return 0.0
    shift = (baseline.recent[-1] if is_latest else baseline.level) - baseline.usual
    return _worsening(shift, cause) / baseline.limit(_least_change(emitter, cause))


def _run_share(emitter: Emitter, cause: str, likely_wander: float = 0.0) -> float:
    """The same by its present run of values, if it is in one. It has no lag."""
    if not (baseline := _baseline(emitter, cause)) or not (shift := baseline.shift):
        return 0.0
    return _worsening(shift, cause) / baseline.limit(_least_change(emitter, cause), likely_wander)


def _is_beyond_chance(emitters: list[Emitter], cause: str) -> bool:
    """Whether their runs, taken together, are too long for chance."""
    baselines = [each for emitter in emitters if (each := _baseline(emitter, cause))]
    worse = (each for each in baselines if _worsening(each.run, cause) > 0)
    return sum(each.surprise for each in worse) >= math.log(_LEAST_ODDS * sum(each.value_count for each in baselines))


def _has_moved(emitter: Emitter, cause: str, neighbours: Iterable[Emitter]) -> bool:
    """Levels in one band wander much alike, so its neighbours show what it may not yet have. Oscillators do not."""
    if _run_share(emitter, cause) < 1 or not _is_beyond_chance([emitter], cause):
        return False
    wanders = [each.wander for other in neighbours if (each := _baseline(other, cause))]
    return len(wanders) < _LEAST_BAND or cause == FREQUENCY_MOVED or _run_share(emitter, cause, fmean(wanders)) >= 1


def _has_band_moved(cause: str, peers: list[Emitter]) -> bool:
    if len(peers) < _LEAST_BAND or median(_run_share(each, cause) for each in peers) < _WHOLE_BAND:
        return False
    return _is_beyond_chance(peers, cause)


class Trends:
    """`changed` gathers the emitters whose stored state it has altered."""

    def __init__(self, emitters: Iterable[Emitter], changed: set[Emitter]) -> None:
        self._emitters, self._changed, self._repeats = emitters, changed, Repeats()
        self._heard: dict[tuple[float | None, float | None], set[Emitter]] = {}

    def observe(self, emitter: Emitter, sighting: Sighting) -> list[Event]:
        profile, signal = emitter.profile, sighting.signal
        if not profile.is_confirmed or (sighting.is_cut and not profile.is_cut):
            return []
        if self._repeats.covers(emitter.number, signal):
            return []
        values = {FLOOR_ROSE: floor_db(signal), SNR_FELL: signal.snr_db}
        values |= {} if profile.is_hopper or profile.is_cut else {FREQUENCY_MOVED: sighting.middle_hz}
        for cause, value in values.items():
            baseline = profile.baselines.get(cause) or profile.baselines.setdefault(cause, Baseline())
            baseline.add(value, _least_change(emitter, cause), is_learning=not profile.drift)
        if profile.baselines[SNR_FELL].is_ready:
            self._heard.setdefault((signal.centre_hz, signal.rate_hz), set()).add(emitter)
        return self._follow(emitter, signal) if profile.drift else self._watch(emitter, signal, values)

    def _peers(self, signal: Signal) -> list[Emitter]:
        heard = self._heard[signal.centre_hz, signal.rate_hz]
        heard -= {each for each in heard if abs(each.last_s - signal.heard_s) > _PEER_S}
        return list(heard)

    def _in_band(self, signal: Signal) -> Iterator[Emitter]:
        centre_hz, reach_hz = signal.centre_hz or 0, (signal.rate_hz or 0) / 2
        return (each for each in self._emitters if abs(each.profile.lower_hz - centre_hz) < reach_hz)

    def _watch(self, emitter: Emitter, signal: Signal, causes: Iterable[str]) -> list[Event]:
        shares = {cause: _run_share(emitter, cause) for cause in causes}
        cause = max(shares, key=shares.__getitem__)
        if shares[SNR_FELL] < -1 and shares[cause] < _TAKES_PART:
            emitter.profile.drift = ("", False, signal.heard_s)  # A gain is no alarm, but must not be learnt as wander.
        if shares[cause] < _WHOLE_BAND:
            return []
        peers = self._peers(signal)
        if not _has_moved(emitter, cause, self._in_band(signal)) and not _has_band_moved(cause, peers):
            return []
        # More noise lowers the SNR: name the root.
        cause = FLOOR_ROSE if cause == SNR_FELL and shares[FLOOR_ROSE] >= 1 / 2 else cause
        return self._raise(emitter, signal, cause, peers)

    def _raise(self, emitter: Emitter, signal: Signal, cause: str, peers: list[Emitter]) -> list[Event]:
        if any(_is_in_band_drift(each, cause) for each in peers):
            emitter.profile.drift = (cause, True, signal.heard_s)
            return []
        moved = {emitter, *(each for each in peers if _share(each, cause, is_latest=True) >= _TAKES_PART)}
        is_band = len(moved) > max(1, len(peers) / 2)
        for each in moved if is_band else [emitter]:
            if not (each.profile.drift and each.profile.drift[0]):
                each.profile.drift = (cause, is_band, signal.heard_s)
                self._changed.add(each)
        return [_about(drift_at(signal, cause, None), None if is_band else emitter)]

    def _follow(self, emitter: Emitter, signal: Signal) -> list[Event]:
        assert emitter.profile.drift
        cause, is_band, began_s = emitter.profile.drift
        if signal.heard_s - began_s > _SETTLED_S:
            emitter.profile.drift, emitter.profile.baselines = None, {}
            return []
        if not cause:
            has_gained = _share(emitter, SNR_FELL) < -_OVER
            emitter.profile.drift = emitter.profile.drift if has_gained else None
            return []
        if max(_share(emitter, cause), _share(emitter, cause, is_latest=True)) > _OVER:
            return []
        emitter.profile.drift = None
        if is_band and not self._ends_for_band(signal, cause):
            return []
        return [_about(drift_end_at(signal, cause, None), None if is_band else emitter)]

    def _ends_for_band(self, signal: Signal, cause: str) -> bool:
        """It does when all that are still heard are back. Those that are not heard must not end it again."""
        if any(_is_in_band_drift(each, cause) for each in self._peers(signal)):
            return False
        for each in self._in_band(signal):
            if _is_in_band_drift(each, cause):
                each.profile.drift = None
                self._changed.add(each)
        return True


def _is_in_band_drift(emitter: Emitter, cause: str) -> bool:
    return emitter.profile.drift is not None and tuple(emitter.profile.drift[:2]) == (cause, True)


def _about(event: Drift | DriftEnd, emitter: Emitter | None) -> Event:
    if emitter:
        event.label, event.emitter = emitter.label, emitter.number
    return event
