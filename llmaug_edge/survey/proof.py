"""Whether a signal shows that its emitter is a transmitter, and no accident of the band or the receiver."""

from collections.abc import Iterable

from llmaug_edge.survey.emitter import Emitter
from llmaug_edge.survey.matching import is_surely_like
from llmaug_edge.survey.sighting import Sighting

# An image or a harmonic is this much weaker than its parent, and comes and goes with it.
_ECHO_DB, _ECHO_SLACK_S, _ECHO_SHARE = 8.0, 0.01, 0.6


def is_proof(emitter: Emitter, sighting: Sighting, around: Iterable[Sighting], near: Iterable[Emitter]) -> bool:
    """`around` are the signals of about the same time, and `near` the emitters of about the same frequency.

    Known transmitters that collide or overload the receiver make odd signals on their own channels, but no two alike.
    """
    if not sighting.is_firm or _is_echo(sighting, around):
        return False
    is_crowded = any(each.profile.is_confirmed and _overlaps(each, sighting) for each in near)
    return not (is_crowded and emitter.profile.proofs) or is_surely_like(emitter, sighting)


def _overlaps(emitter: Emitter, sighting: Sighting) -> bool:
    reach_hz = (emitter.profile.width_hz + sighting.width_hz) / 2
    return any(abs(each - sighting.middle_hz) < reach_hz for each in emitter.profile.channels_hz)


def _is_echo(sighting: Sighting, around: Iterable[Sighting]) -> bool:
    """Signals that were already on when the listening began, or that go on, share their ends by chance."""
    signal = sighting.signal
    return not signal.continues and any(
        parent.stretch is sighting.stretch
        and not parent.signal.continues
        and parent.signal.power_dbfs - signal.power_dbfs >= _ECHO_DB
        and parent.clock_s > parent.stretch.began_s + _ECHO_SLACK_S
        and sighting.duration_s >= _ECHO_SHARE * parent.duration_s
        for parent in around
        if parent.clock_s - _ECHO_SLACK_S <= sighting.clock_s
        and sighting.clock_stop_s <= parent.clock_stop_s + _ECHO_SLACK_S
    )
