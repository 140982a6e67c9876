"""Whether a signal comes from an emitter: by its channel, then by what was measured, and last by its embedding.

Measurements come first because they mean the same in every release, and embeddings do not.
"""

from llmaug_edge.survey.emitter import LONGEST_HOP_S, Emitter, Profile
from llmaug_edge.survey.sighting import Sighting

# Middles are one channel within this share of the width, which keeps Wi-Fi's overlapping channels apart.
_CHANNEL_SHARE = 0.28
# Narrow signals are placed only to a bin, receivers drift, and the resonators of cheap remotes wander.
_BIN_HZ, _RECEIVER_DRIFT, _RESONATOR_WANDER_HZ = 5e3, 3e-6, 9e3
_MOST_WIDTH_RATIO, _HOP_WIDTH_RATIO, _COPY_RATIO, _SAME_WIDTH_RATIO = 4.0, 1.6, 1.5, 1.2
# Cosines of embeddings: the same whatever was measured, alike, and not unrelated.
_SAME, _ALIKE, _RELATED = 0.9, 0.8, 0.55
_RATE_SHARE, _SMEARED_RATE_SHARE, _SAME_LENGTH_RATIO = 0.06, 0.2, 1.1
# A hopper's channels reach us at much the same level.
HOP_LEVEL_DB = 8.0
# A voice channel is a bare carrier between words, but not for this many signals on end.
_VOICE, _CARRIER_SIGNALS = {"fm", "am", "tone"}, 6
_SYLLABLE_S, _MOST_LENGTH_RATIO = 0.5, 3.0


def reach_hz(profile: Profile) -> tuple[float, float]:
    """No signal that lies wholly outside these edges is the emitter's."""
    lower_hz, upper_hz = profile.lower_hz, profile.upper_hz
    margin_hz = max(_RESONATOR_WANDER_HZ, _RECEIVER_DRIFT * upper_hz, 4 * (upper_hz - lower_hz) * profile.is_hopper)
    return lower_hz - margin_hz, upper_hz + margin_hz


def ratio(one: float, other: float) -> float:
    larger, smaller = (one, other) if one > other else (other, one)
    return larger / (smaller or 1e-12)


def cosine(emitter: Emitter, sighting: Sighting) -> float:
    """With no embedding to go by, it is neither for nor against."""
    return _RELATED if emitter.centre is None else float(emitter.centre.dot(sighting.signal.embedding))


def is_on_channel(profile: Profile, sighting: Sighting) -> bool:
    if (profile.is_cut or sighting.is_cut) and not sighting.is_scrap and _is_part(profile, sighting):
        return True
    offset_hz, ours_hz, theirs_hz = _offset_hz(profile, sighting), profile.width_hz, sighting.width_hz
    narrower_hz, wider_hz = (ours_hz, theirs_hz) if ours_hz < theirs_hz else (theirs_hz, ours_hz)
    if offset_hz <= wider_hz / 2 and (
        offset_hz <= _BIN_HZ or offset_hz <= _CHANNEL_SHARE * wider_hz + (wider_hz - narrower_hz) / 2
    ):
        return True
    if offset_hz <= _RESONATOR_WANDER_HZ and profile.code and sighting.signal.modulation == "ook":
        return True
    return offset_hz <= _RECEIVER_DRIFT * sighting.middle_hz


def _offset_hz(profile: Profile, sighting: Sighting) -> float:
    """From the nearest of its channels."""
    if len(profile.channels_hz) == 1:
        return abs(profile.channels_hz[0] - sighting.middle_hz)
    return min(abs(each - sighting.middle_hz) for each in profile.channels_hz)


def _is_part(profile: Profile, sighting: Sighting) -> bool:
    """One of the two was cut by the edge of a band. If both were, they may be the two ends of one signal."""
    signal = sighting.signal
    shared_hz = signal.shared_hz(profile.lower_hz, profile.upper_hz)
    if profile.is_cut and sighting.is_cut:
        return shared_hz > 0
    return shared_hz > (profile.width_hz if profile.is_cut else sighting.width_hz) / 2


def _rates_agree(profile: Profile, sighting: Sighting, share: float = _RATE_SHARE) -> bool | None:
    """None if there are not two to compare."""
    theirs = sighting.signal.symbol_rate_hz
    if not theirs or not (ours := profile.symbol_rate_hz) or _are_analogue(profile, sighting):
        return None
    # Without a packet's timings to go by, a rate may be measured at twice or half its value.
    apart = ratio(ours, theirs)
    is_octave = abs(apart / 2 - 1) < share and not (profile.code and sighting.signal.code)
    return None if is_octave else apart < 1 + share


def _are_analogue(profile: Profile, sighting: Sighting) -> bool:
    """What is measured of such signals depends on what they carry at the moment."""
    return profile.modulation in _VOICE and sighting.signal.modulation in _VOICE


def _bit_count(code: str | None) -> str | None:
    return code and code.partition("}")[0]


def is_surely_like(emitter: Emitter, sighting: Sighting) -> bool:
    """Not merely free of contradiction."""
    profile, signal = emitter.profile, sighting.signal
    if signal.code and profile.code:
        is_coded_alike = signal.line_code == profile.line_code and _bit_count(signal.code) == _bit_count(profile.code)
        # An echo can skew the measured rate, but as many bits in as long a time have the same one.
        is_as_long = ratio(profile.duration_s, sighting.duration_s) <= _SAME_LENGTH_RATIO
        is_measured_alike = is_coded_alike and (bool(_rates_agree(profile, sighting)) or is_as_long)
    else:
        is_measured_alike = signal.kind is not None and signal.kind == profile.kind
    return is_measured_alike or cosine(emitter, sighting) >= _SAME


def is_like(emitter: Emitter, sighting: Sighting) -> bool:
    if emitter.label and sighting.label:
        return emitter.label == sighting.label
    profile, signal = emitter.profile, sighting.signal
    if _is_syllable(profile, sighting):
        return True
    if sighting.is_scrap:
        return _is_faint_copy(emitter, sighting)
    if signal.kind and signal.kind not in profile.kinds and profile.kind and not _are_analogue(profile, sighting):
        return False
    if is_surely_like(emitter, sighting):
        return True
    # What is made of scraps alone must not swallow a newcomer's first packet.
    if signal.code and not profile.proofs and ratio(profile.duration_s, sighting.duration_s) > _MOST_LENGTH_RATIO:
        return False
    likeness = cosine(emitter, sighting)
    if (rates_agree := _rates_agree(profile, sighting)) is not None:
        return likeness >= _ALIKE or _is_clocked_alike(profile, sighting, likeness, rates_agree)
    return _may_be(profile, sighting, likeness)


def _is_syllable(profile: Profile, sighting: Sighting) -> bool:
    """Sideband speech has no carrier to join its syllables, and one alone may pass for any keying."""
    if "ssb" not in profile.kinds:
        return False
    signal = sighting.signal
    is_within = sighting.width_hz <= _COPY_RATIO * profile.width_hz and sighting.duration_s <= _SYLLABLE_S
    return profile.kind == "ssb" and is_within and not (signal.kind or signal.code)


def _is_clocked_alike(profile: Profile, sighting: Sighting, likeness: float, rates_agree: bool) -> bool:
    signal = sighting.signal
    if signal.code and profile.code:
        return rates_agree and likeness >= _RELATED and signal.line_code == profile.line_code
    is_of_family = signal.modulation == profile.modulation
    if rates_agree:
        return likeness >= _RELATED or (is_of_family and not signal.code)
    # Another rate would make another width; at the same width, one of the two was mismeasured.
    return is_of_family and likeness >= _RELATED and ratio(profile.width_hz, sighting.width_hz) <= _SAME_WIDTH_RATIO


def _is_faint_copy(emitter: Emitter, sighting: Sighting) -> bool:
    """A fading signal keeps its length, and may lose width. Scraps all look alike, so their looks prove little."""
    profile = emitter.profile
    if (width_ratio := ratio(profile.width_hz, sighting.width_hz)) > _MOST_WIDTH_RATIO:
        return False
    may_resemble = profile.kind or (not sighting.is_impulse and profile.symbol_rate_hz)
    if may_resemble and cosine(emitter, sighting) >= _RELATED:
        return True
    if profile.proofs and not profile.is_confirmed:
        return False
    most_ratio = _MOST_WIDTH_RATIO if profile.proofs and sighting.width_hz < profile.width_hz else _COPY_RATIO
    is_as_long = ratio(profile.duration_s, sighting.duration_s) <= _COPY_RATIO
    return is_as_long and width_ratio <= most_ratio and not sighting.is_impulse


def _may_be(profile: Profile, sighting: Sighting, likeness: float) -> bool:
    """One of the two has no measurements to tell by."""
    modulations = {profile.modulation, sighting.signal.modulation}
    is_only_a_carrier = profile.modulation == "tone" and profile.signal_count >= _CARRIER_SIGNALS
    if "tone" in modulations and _are_analogue(profile, sighting) and not is_only_a_carrier:
        return True
    cut_width_hz = profile.width_hz if profile.is_cut else sighting.width_hz
    is_part = profile.is_cut != sighting.is_cut and cut_width_hz <= min(profile.width_hz, sighting.width_hz)
    if ratio(profile.width_hz, sighting.width_hz) > _MOST_WIDTH_RATIO and not is_part:
        return False
    return is_part or likeness >= _RELATED or len(modulations) == 1


def is_smeared(emitter: Emitter, sighting: Sighting) -> bool:
    """Whether it is one of the emitter's signals, widened by a spark or by another signal that it met."""
    profile, signal = emitter.profile, sighting.signal
    return (
        sighting.width_hz > _COPY_RATIO * profile.width_hz
        and profile.is_confirmed
        and any(signal.freq_lower_hz < each < signal.freq_upper_hz for each in profile.channels_hz)
        and bool(_rates_agree(profile, sighting, _SMEARED_RATE_SHARE))
        and signal.kind in (None, profile.kind)
    )


def has_figures_of_a_hop(profile: Profile, sighting: Sighting) -> bool:
    """The quick part of `could_hop`: its level, length and width."""
    return (
        abs(profile.power_dbfs - sighting.signal.power_dbfs) <= HOP_LEVEL_DB
        and sighting.duration_s <= LONGEST_HOP_S
        and profile.duration_s <= LONGEST_HOP_S
        and ratio(profile.width_hz, sighting.width_hz) <= _HOP_WIDTH_RATIO
    )


def could_hop(emitter: Emitter, sighting: Sighting) -> bool:
    """Whether the signal is like the emitter's in all but its frequency."""
    return (
        has_figures_of_a_hop(emitter.profile, sighting)
        and (cosine(emitter, sighting) >= _RELATED or bool(_rates_agree(emitter.profile, sighting)))
        and is_like(emitter, sighting)
    )


def fit(emitter: Emitter, sighting: Sighting) -> float:
    """Higher for the likelier of two emitters that a signal is like."""
    profile = emitter.profile
    offset = _offset_hz(profile, sighting) / max(profile.width_hz, _BIN_HZ)
    is_named_alike = sighting.label is not None and sighting.label == emitter.label
    # One that was heard once may be a garbled signal of another, and must not draw more of them.
    standing = is_surely_like(emitter, sighting) + 2 * is_named_alike + 1.5 * profile.is_confirmed
    return cosine(emitter, sighting) + standing - offset / 2
