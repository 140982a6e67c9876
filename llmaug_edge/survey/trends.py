"""Slow drift: each emitter's level and frequency against its long baseline, which outlasts restarts and retrains."""

from collections.abc import Iterable
from statistics import median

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
# The latest value must have gone further than the level: at the bottom of a dip, it has already turned.
_STILL_GOING = 1.15
# The emitters heard within this long speak for their band.
_PEER_S = 600.0
# A change that has lasted this long is how things are.
_SETTLED_S = DAY_S


def _least_change(emitter: Emitter, cause: str) -> float:
    return max(emitter.profile.width_hz, _LEAST_CHANGE_HZ) if cause == FREQUENCY_MOVED else _LEAST_CHANGE_DB


def _share(emitter: Emitter, cause: str, is_latest: bool = False) -> float:
    """How far it has moved for the worse, as a share of what raises an alarm. A level lags the latest value."""
    baseline = emitter.profile.baselines.get(cause)
    if baseline is None or not baseline.is_ready:
        return 0.0
    shift = (baseline.recent[-1] if is_latest else baseline.level) - baseline.usual
    worsening = abs(shift) if cause == FREQUENCY_MOVED else -shift if cause == SNR_FELL else shift
    return worsening / baseline.limit(_least_change(emitter, cause))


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

    def _watch(self, emitter: Emitter, signal: Signal, causes: Iterable[str]) -> list[Event]:
        shares = {cause: _share(emitter, cause) for cause in causes}
        cause = max(shares, key=shares.__getitem__)
        if shares[SNR_FELL] < -1 and shares[cause] < _TAKES_PART:
            emitter.profile.drift = ("", False, signal.heard_s)  # A gain is no alarm, but must not be learnt as wander.
        if shares[cause] < _WHOLE_BAND:
            return []
        peers = self._peers(signal)
        has_band_moved = len(peers) >= _LEAST_BAND and median(_share(each, cause) for each in peers) >= _WHOLE_BAND
        has_moved = shares[cause] >= 1 and _share(emitter, cause, is_latest=True) >= _STILL_GOING
        if not has_moved and not has_band_moved:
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
        for each in self._emitters:
            is_in_band = abs(each.profile.lower_hz - (signal.centre_hz or 0)) < (signal.rate_hz or 0) / 2
            if is_in_band and _is_in_band_drift(each, cause):
                each.profile.drift = None
                self._changed.add(each)
        return True


def _is_in_band_drift(emitter: Emitter, cause: str) -> bool:
    return emitter.profile.drift is not None and tuple(emitter.profile.drift[:2]) == (cause, True)


def _about(event: Drift | DriftEnd, emitter: Emitter | None) -> Event:
    if emitter:
        event.label, event.emitter = emitter.label, emitter.number
    return event
