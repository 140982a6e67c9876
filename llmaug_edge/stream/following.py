"""Follow a steady transmitter: what was measured and proved of one piece holds for the next few that are like it."""

import math
from dataclasses import dataclass

from llmaug_edge.catalogue.forms import Catalogue
from llmaug_edge.catalogue.proofs import Findings, investigate
from llmaug_edge.core.events import Signal
from llmaug_edge.measure.examination import Examination
from llmaug_edge.measure.keying import Keyed
from llmaug_edge.stream.lasting_kinds import RATE_TOLERANCE

# It is measured afresh after this long. With no proof the next piece is too, and the wait grows while they agree.
_LONGEST_WAIT_S, _FIRST_WAIT_S = 8.0, 2.5
# The next piece starts this soon, and shares this much of their joint band.
_LONGEST_BREAK_S, _LEAST_SHARED_BAND = 0.05, 0.7
# Another modulation, or another sender, moves the width or the SNR by more than these ratios, or a contrast by more.
_WIDTH_RATIO, _SNR_RATIO, _CONTRAST_CHANGE = 1.3, 2.0, 0.2
# A piece that nothing has followed for this long has ended.
_FORGOTTEN_S = 30.0


@dataclass(frozen=True)
class _Looks:
    """What costs nothing more to know of a piece."""

    width_hz: float
    snr: float
    contrasts: tuple[float, float]

    @classmethod
    def of(cls, keyed: Keyed) -> _Looks:
        snr = keyed.snr * keyed.passband * keyed.rate_hz
        return cls(keyed.spectrum.width * keyed.rate_hz, snr, (keyed.amplitude.contrast, keyed.frequency.contrast))

    def is_like(self, other: _Looks) -> bool:
        return (
            1 / _WIDTH_RATIO < self.width_hz / other.width_hz < _WIDTH_RATIO
            and 1 / _SNR_RATIO < self.snr / other.snr < _SNR_RATIO
            and all(abs(one - two) < _CONTRAST_CHANGE for one, two in zip(self.contrasts, other.contrasts, strict=True))
        )


@dataclass
class _Track:
    """`looks` are those of the piece that the `findings` came from. `waited_s` has been heard since."""

    findings: Findings
    looks: _Looks
    wait_s: float
    waited_s: float = 0.0


class Follower:
    """Give it the signals of one stream, in order."""

    def __init__(self) -> None:
        # The source, the stop and the edges of each piece that continues.
        self._open: list[tuple[str, int, float, float, _Track]] = []

    def findings(self, signal: Signal, examination: Examination, catalogue: Catalogue) -> Findings:
        track, looks = self._track_of(signal), _Looks.of(examination.keyed)
        if track and track.waited_s + signal.duration_s < track.wait_s and looks.is_like(track.looks):
            track.waited_s += signal.duration_s
        else:
            found = investigate(examination, catalogue)
            wait_s = max(4 * track.wait_s, _FIRST_WAIT_S) if track and _agree(found, track.findings) else 0
            track = _Track(found, looks, _LONGEST_WAIT_S if found.proofs else min(wait_s, _LONGEST_WAIT_S))
        if signal.continues:
            self._open.append((signal.source, signal.sample_stop, signal.freq_lower_hz, signal.freq_upper_hz, track))
        return track.findings

    def _track_of(self, signal: Signal) -> _Track | None:
        rate_hz = signal.rate_hz or 0
        reach, lower_hz, upper_hz = _LONGEST_BREAK_S * rate_hz, signal.freq_lower_hz, signal.freq_upper_hz
        while self._open and self._open[0][1] < signal.sample_start - _FORGOTTEN_S * rate_hz:
            del self._open[0]
        for index, (source, stop, low_hz, high_hz, track) in enumerate(self._open):
            if low_hz < upper_hz and lower_hz < high_hz and abs(signal.sample_start - stop) < reach:
                joint_hz = max(upper_hz, high_hz) - min(lower_hz, low_hz)
                if source == signal.source and signal.shared_hz(low_hz, high_hz) > _LEAST_SHARED_BAND * joint_hz:
                    del self._open[index]
                    return track
        return None


def _agree(one: Findings, other: Findings) -> bool:
    rates = [each.measurements.subcarrier_spacing_hz or each.measurements.symbol_rate_hz or 0 for each in (one, other)]
    return one.measurements.family == other.measurements.family and math.isclose(*rates, rel_tol=RATE_TOLERANCE)
