"""What can be measured of a signal without knowing what it is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measurements:
    """A value is None, or empty, unless it applies to the signal and is well supported."""

    # Set only where the figures below prove it. Otherwise the network's guess stands.
    family: str | None = None
    bandwidth_hz: float | None = None
    # The rate of the shortest element: chips for Manchester or spreading, chirps for LoRa.
    symbol_rate_hz: float | None = None
    # Tones of FSK, or 2 for on-off keying.
    levels: int | None = None
    # From the centre to the outermost tone, or FM's peak.
    deviation_hz: float | None = None
    constellation_order: int | None = None
    subcarrier_spacing_hz: float | None = None
    # The cyclic prefix, as a share of the rest of the symbol.
    guard_share: float | None = None
    chirp_bandwidth_hz: float | None = None
    spreading_factor: int | None = None
    burst_s: float | None = None
    period_s: float | None = None
    # Steady tones in the demodulated signal, strongest first: a stereo pilot, a squelch tone.
    tones_hz: tuple[float, ...] = ()
    line_rate_hz: float | None = None
    # Whether those were heard in the frequency, "fm", or in the amplitude, "am".
    carrier: str | None = None
    # What an analogue carrier bears: "speech", "music" or "video".
    content: str | None = None

    def known(self) -> dict[str, object]:
        """The values that are set, with numbers to six digits."""
        return {name: _rounded(value) for name, value in vars(self).items() if value}


def _rounded(value: object) -> object:
    if isinstance(value, tuple):
        return [_rounded(each) for each in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value
