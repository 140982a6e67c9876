"""The rules by which a candidate is the by-product of a stronger one: its skirts, a harmonic or an image.

Any one of them is enough. A pair's `strong` is the parent, and its `weak` the child.
"""

from collections.abc import Callable

from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.rules.kinship import LINE_BINS, is_even, is_whole_alone
from llmaug_edge.detect.rules.pairs import Pair, correlation

# A child has at least this share of its energy within its parent's time.
_ENERGY_WITHIN = 0.65
# "Much fainter" is under this share of the parent's peak, and "weak" under that share of its power.
_MUCH_FAINTER, _WEAK = 0.1, 0.03
# However faint, what is wide enough to hold this share of its parent's power is no by-product.
_MOST_SHARE = 0.4
# A strong signal lifts the floor by up to this much anywhere, and by that much while it is on.
_DISTURBANCE, _SHADOW = 4.0, 15.0
# A ripple in a signal's skirts stands less than this over the floor, with less than that share of its power.
_RIPPLE, _RIPPLE_SHARE = 8.0, 0.2
# While its parent is off, a child keeps less than this share of its power.
_LEFT_WHEN_OFF = 0.35
# A signal with this share of the band's power is the one that clips.
_RULING_SHARE = 0.7
# Clipping I and Q turns frequency f into these multiples of it.
_HARMONICS = (-3, 5, -7, 9, 3, -5)
# Phase noise and switching spread this share of a signal's peak across the band.
_SPLATTER = 0.003
# A sideband's twin has at least this share of its power.
_MIRROR_SHARE = 0.2
# A swing is not on for this share of its time and for so many frames.
_LASTING_SHARE, _LASTING_FRAMES = 0.9, 32


def is_during(pair: Pair) -> bool:
    """Every rule needs this."""
    return pair.covers(pair.weak, 1) or pair.follow.sum() >= _ENERGY_WITHIN * pair.weak.keying.sum()


def _is_much_fainter(pair: Pair) -> bool:
    return pair.density_share < _MUCH_FAINTER and pair.share < _MOST_SHARE


def _lasts_throughout(pair: Pair) -> bool:
    return pair.covers(pair.strong, 0.9)


def _is_beside(pair: Pair) -> bool:
    return pair.gap < 2 * pair.strong.width


def is_skirt(pair: Pair) -> bool:
    """It lies over its parent. A wide burst over a narrow signal does too, but is another's."""
    is_stranger = pair.weak.is_wide and not pair.strong.is_wide and not _lasts_throughout(pair) and not pair.is_keyed
    return pair.strong.edges.overlap(pair.weak.edges) > min(pair.weak.width, pair.strong.width) / 2 and not is_stranger


def is_disturbed_floor(pair: Pair) -> bool:
    """A strong signal moves the receiver's gain and raises its noise."""
    is_shadow = pair.covers(pair.strong, 0.6) and pair.strong.has_edge
    return pair.share < 0.02 and pair.weak.density < (_SHADOW if is_shadow else _DISTURBANCE)


def is_ripple(pair: Pair) -> bool:
    """A faint bump in its parent's skirts."""
    is_skirt_sized = pair.strong.has_edge or pair.weak.width < 4 * pair.strong.width
    return (
        pair.in_one_patch
        and is_skirt_sized
        and pair.share < _RIPPLE_SHARE
        and pair.weak.density < _RIPPLE
        and _is_much_fainter(pair)
    )


def is_clipping_product(pair: Pair) -> bool:
    """An overloaded receiver makes copies all over the band. A steady line that was there anyway is none."""
    if not (pair.strong.clipped and _is_much_fainter(pair)):
        return False
    if _lasts_throughout(pair) and (
        pair.strong.has_edge or (pair.weak.width > LINE_BINS and pair.strong.band_share > _RULING_SHARE)
    ):
        return True
    return not pair.is_keyed and (pair.share < _WEAK or any(map(pair.lies_at, _HARMONICS)))


def is_keyed_with_parent(pair: Pair) -> bool:
    """It falls silent whenever its parent does.

    Neighbours pause together by chance, so the stronger needs more proof.
    """
    if not pair.is_keyed:
        return False
    while_off, while_on = pair.followed_levels
    if while_off > _LEFT_WHEN_OFF * while_on + 0.5:
        return False
    needed = 0.7 if pair.share > 0.1 else min(3 / pair.overlap**0.5, 0.4)
    if pair.share > 0.1 and pair.strong.is_wide and is_whole_alone(pair, pair.weak):
        return False
    return pair.share < 0.01 or correlation(pair.lead, pair.follow) > needed


def is_image(pair: Pair) -> bool:
    """Unequal I and Q mirror a signal about the centre."""
    return not pair.is_keyed and pair.share < _WEAK and _is_much_fainter(pair) and pair.lies_at(-1)


def is_key_click(pair: Pair) -> bool:
    """Switching on or off splashes across the band for a moment."""
    at_end = pair.weak.start <= pair.strong.start + 1 or pair.weak.stop >= pair.strong.stop - 1
    is_splash = pair.weak.frame_count <= SLOT_FRAMES and pair.weak.width > LINE_BINS
    return pair.in_one_patch and at_end and is_splash and pair.weak.energy < _MUCH_FAINTER * pair.strong.energy


def is_swing(pair: Pair) -> bool:
    """A loud syllable throws an FM or AM signal's power past its usual edges: for a moment, or on both sides."""
    is_near = pair.in_one_patch and pair.gap < 2 * max(pair.strong.width, LINE_BINS)
    is_slight = pair.weak.energy < _WEAK * pair.strong.energy and not pair.covers(pair.strong, 0.5)
    is_outer_line = pair.strong.has_tones and pair.strong.width > 2 * pair.weak.width and pair.weak.lobe.is_line
    is_peak = (pair.weak.lit_count <= SLOT_FRAMES or is_outer_line) and pair.gap < pair.strong.width / 2
    if not (is_near and is_slight and (is_peak or pair.mirror_share > _MIRROR_SHARE)):
        return False
    # In a crowd the far side is seldom empty, so a neighbour that comes on must be known by its even envelope.
    is_lasting = pair.weak.lit_count > max(_LASTING_SHARE * pair.weak.frame_count, _LASTING_FRAMES)
    return is_peak or not (is_lasting and is_even(pair, pair.weak))


def is_sidelobe(pair: Pair) -> bool:
    """Sidelobes come in pairs, and are not whole signals as a weak neighbour in the next channel is."""
    is_beside = _is_beside(pair) and _lasts_throughout(pair)
    if not (is_beside and pair.share < 3 * _WEAK and _is_much_fainter(pair)):
        return False
    if pair.strong.has_edge and not pair.is_keyed:
        return not is_whole_alone(pair, pair.weak)
    if pair.is_keyed and pair.gap > pair.strong.width / 3:
        return False
    # Beside a steady signal, a steady carrier of some strength is the next channel's, in a pause of its speech.
    is_channel = is_whole_alone(pair, pair.weak) or (
        pair.share > 3 * _SPLATTER and not pair.is_keyed and is_even(pair, pair.weak)
    )
    return _MIRROR_SHARE < pair.mirror_share < 1 / _MIRROR_SHARE and not is_channel


def is_splatter(pair: Pair) -> bool:
    """Far fainter than its parent, it starts or stops with it."""
    is_far_fainter = pair.density_share < _SPLATTER or (pair.share < 3 * _SPLATTER and _is_beside(pair))
    return is_far_fainter and _lasts_throughout(pair) and pair.strong.has_edge and pair.weak.has_edge


type Rule = Callable[[Pair], bool]
# These show that a child depends on its parent.
PROOFS: tuple[Rule, ...] = (is_skirt, is_clipping_product, is_splatter, is_key_click, is_image, is_keyed_with_parent)
# These only find it too slight to stand alone, so they wait until it has been joined with its own kin.
SUSPICIONS: tuple[Rule, ...] = (is_disturbed_floor, is_ripple, is_swing, is_sidelobe)
