"""One signal as the survey sees it: where, when, and whether it is more than a scrap."""

import math
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import block_means, power
from llmaug_edge.core.events import Signal
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.core.samples import Cutout

# Beyond this share of the rate from the centre, a signal may go on outside the band.
_EDGE_SHARE = 0.485
# With nothing measured, a signal stands out from ghosts and sparks by its length: the fainter, the longer.
_STRONG_SNR_DB, _CLEAR_SNR_DB = 12.0, 8.0
_TONE_S, _STRONG_S, _CLEAR_S, _LASTING_S = 0.005, 0.025, 0.1, 0.5
# Parts of a spark are strong too, but seldom narrower than this share of the band.
_NARROW_SHARE = 0.125
# A clock can be read from noise, but not from much of it.
_CLOCKED_SNR_DB, _CLOCKED_SYMBOLS, _KIND_SYMBOLS = 3.0, 50, 8
# So many bursts that keep a period are a radar's, or a slotted link's.
_TIMED_BURSTS = 12
# Pulses of fewer samples are the jitter of a spark.
_LEAST_PULSE_SAMPLES = 4
# Cells and broadcasts have subcarriers nearer than this. Their bursts are their load, not pauses.
_CELL_SPACING_HZ = 100e3
# A signal this weak did not overload the receiver, and a clock that is read in it may be that of the one that did.
_BYSTANDER_DBFS = -25.0
# Bursts are timed in steps of this share of their spacing, but of enough samples to stand this far out of the noise.
_STEP_SHARE, _LEAST_STEP_SAMPLES, _ON_SIGMAS = 1 / 256, 32, 5.0
# No step of noise is this many times weaker than its mean.
_DEEPEST_PAUSE = 8.0


def axis_of(centre_hz: float | None, rate_hz: float) -> float:
    """Offsets from an unknown centre can be compared only with others at the same rate."""
    return rate_hz if centre_hz is None else 0.0


@dataclass(eq=False)
class Stretch:
    """One stay of a source at one tuning. Its clock is its count of samples, and says nothing of another's."""

    place: tuple[str, float | None, float]
    began_s: float


class Sighting:
    """`clock_s` is by the clock of its `stretch`."""

    def __init__(self, signal: Signal, stretch: Stretch) -> None:
        assert signal.rate_hz
        self.signal, self.stretch, self.axis = signal, stretch, axis_of(signal.centre_hz, signal.rate_hz)
        self.middle_hz, self.width_hz, self.duration_s = signal.middle_hz, signal.bandwidth_hz, signal.duration_s
        self.clock_s = signal.sample_start / signal.rate_hz
        self.clock_stop_s = self.clock_s + self.duration_s
        centre_hz, reach_hz = signal.centre_hz or 0.0, _EDGE_SHARE * signal.rate_hz
        self.is_cut = signal.freq_lower_hz < centre_hz - reach_hz or signal.freq_upper_hz > centre_hz + reach_hz
        self.label = None if signal.label == UNKNOWN else signal.label
        is_swamped = signal.clipped and signal.power_dbfs < _BYSTANDER_DBFS and signal.snr_db < _CLEAR_SNR_DB
        is_known = bool(self.label) or (not is_swamped and self._is_measured(signal.rate_hz))
        self.is_impulse = not is_known and self._is_sparks(signal.rate_hz)
        is_brief = not is_known and self.duration_s < self._least_length_s(signal.rate_hz)
        self.is_scrap = self.is_impulse or is_brief or (is_swamped and not is_known and not signal.continues)
        # A faint signal that merely lasts may be one of the receiver's spurs.
        self.is_firm = is_known or (not self.is_scrap and signal.snr_db >= _CLEAR_SNR_DB)

    def _is_measured(self, rate_hz: float) -> bool:
        """Sparks pass for on-off keying, and a moment of anything for some kind."""
        signal = self.signal
        clock_hz = signal.subcarrier_spacing_hz or signal.symbol_rate_hz or 0
        if signal.bursts >= _TIMED_BURSTS and signal.measurements and signal.measurements.period_s:
            return True
        if signal.kind and (clock_hz * self.duration_s >= _KIND_SYMBOLS or self.duration_s >= _CLEAR_S):
            return True
        is_credible = signal.modulation != "ook" or (
            signal.code is not None and clock_hz < rate_hz / _LEAST_PULSE_SAMPLES
        )
        return is_credible and clock_hz * self.duration_s >= _CLOCKED_SYMBOLS and signal.snr_db >= _CLOCKED_SNR_DB

    def _is_sparks(self, rate_hz: float) -> bool:
        """They are brief or come in a train, and however long that goes on, they fill the band."""
        is_wide, is_train = self.width_hz > rate_hz / 2, self.signal.bursts > 1
        is_lasting = self.signal.continues or self.duration_s >= _LASTING_S
        return (is_wide and is_train) or (not is_lasting and is_wide) or (is_train and self.duration_s < _CLEAR_S)

    def _least_length_s(self, rate_hz: float) -> float:
        signal = self.signal
        if signal.continues:
            return 0.0
        if signal.modulation == "noise" or signal.snr_db < _CLEAR_SNR_DB:
            return _LASTING_S
        if signal.snr_db < _STRONG_SNR_DB or self.width_hz > _NARROW_SHARE * rate_hz:
            return _CLEAR_S
        return _TONE_S if signal.modulation == "tone" else _STRONG_S

    @property
    def duty(self) -> float:
        """The share of its length that it is on the air. A packet's own pauses count as on."""
        signal = self.signal
        is_cell = 0 < (signal.subcarrier_spacing_hz or 0) < _CELL_SPACING_HZ
        burst_s = signal.measurements and signal.measurements.burst_s
        if signal.bursts < 2 or is_cell or signal.code:
            return 1.0
        return min(signal.bursts * burst_s / self.duration_s, 1.0) if burst_s else self._share_on(signal.cutout)

    def _share_on(self, cutout: Cutout) -> float:
        """For bursts that have no one length, such as Wi-Fi's. Faint ones cannot be timed, and count as on."""
        spacing = (cutout.rate_hz or 1) * self.duration_s / self.signal.bursts
        step = max(round(_STEP_SHARE * spacing), _LEAST_STEP_SAMPLES)
        levels = block_means(power(cutout.iq), step)
        # The cutout may hold only the first of the bursts, and half of those must be seen.
        least_count = math.ceil(len(cutout.iq) / spacing / 2)
        if least_count >= len(levels):
            return 1.0
        # In a crowded band, the weaker senders may have been taken for the floor.
        noise_power = min(cutout.noise_power, _DEEPEST_PAUSE * np.partition(levels, least_count)[least_count])
        on_count = int(np.count_nonzero(levels > noise_power * (1 + _ON_SIGMAS / math.sqrt(step * cutout.passband))))
        return on_count / len(levels) if on_count >= least_count else 1.0
