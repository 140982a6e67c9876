"""Apply the rules: join the parts of each signal, fold its by-products into it, and drop artefacts.

Each rule that holds is logged at debug level, with the candidate that it took away.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.parts.patches import Patch
from llmaug_edge.detect.parts.zoom import Zoom
from llmaug_edge.detect.rules import artefacts, byproducts, kinship
from llmaug_edge.detect.rules.pairs import Pair

log = logging.getLogger(__name__)


# Of all that overlap a candidate in time, so many of the nearest are tried as its kin, and of the strongest as its
# parent.
_KIN_TRIED, _PARENTS_TRIED = 2, 4
# What has this share of a signal's peak or power, within that many widths of it, lies within its edges.
_LOBE_SHARE, _LOBE_WIDTHS = 0.1, 2
# A by-product must have this share of the power for that; and that share, if it may come from clipping.
_SIDEBAND_SHARE, _CLIPPED_SIDEBAND_SHARE = 0.2, 0.3
# What has less than this share of its energy, as a peak of FM has, moves no edge however strong it is.
_LEAST_ENERGY_SHARE = 0.001
# Over a backdrop under this mean excess, what lasts under that share of it and is so many times as dense stands alone.
_BACKDROP_EXCESS, _BRIEF_SHARE, _STANDING_RATIO = 4.0, 0.25, 12.0
# It widens no parent if it lies nearer to another signal with this share of the parent's energy.
_RIVAL_SHARE = 0.4
# A signal that has grown may take in more, so the rules are applied up to this many times.
_MOST_TURNS = 4
# More parts than this are a crowded band, not the lines of one signal.
_MOST_LINES = 64


def without_remnants(candidates: Iterable[Candidate]) -> list[Candidate]:
    return [each for each in candidates if not (each.hole and _first_that_holds([artefacts.is_remnant], each, each))]


def fold(candidates: list[Candidate], parents: list[Candidate], zoom: Zoom) -> list[Candidate]:
    """The true signals among `candidates`. `parents` were on the air too, but are reported at another time."""
    signals, tried = _swings_joined(candidates, zoom), set[Candidate]()
    for turn in range(_MOST_TURNS):
        if len(signals) + len(parents) < 2 or (turn > 1 and len(tried) == len(signals)):
            break
        before = {signal: (signal.edges, signal.start, signal.stop) for signal in signals}
        signals = _folded(signals, parents, zoom, byproducts.SUSPICIONS * (turn > 0), tried)
        tried = {signal for signal in signals if before[signal] == (signal.edges, signal.start, signal.stop)}
    return [signal for signal in signals if not _first_that_holds(artefacts.RULES, signal, signal)]


def _first_that_holds[Subject](
    rules: Iterable[Callable[[Subject], bool]], subject: Subject, candidate: Candidate
) -> object:
    for rule in rules:
        if rule(subject):
            log.debug("%s: frames %d to %d, %s", rule.__name__, candidate.start, candidate.stop, candidate.edges)
            return rule
    return None


def _swings_joined(candidates: list[Candidate], zoom: Zoom) -> list[Candidate]:
    """The strongest part of each patch takes in the others, if all are one signal."""
    by_patch: dict[Patch, list[Candidate]] = defaultdict(list)
    for candidate in sorted(candidates, key=lambda each: -each.energy):
        by_patch[candidate.patch].append(candidate)
    joined = []
    for lead, *others in by_patch.values():
        least = kinship.FAINTEST_SHARE * lead.energy
        parts = [each for each in others if each.energy > least and each.overlap(lead) > each.frame_count / 2]
        if (
            len(parts) < _MOST_LINES
            and not lead.followed_count
            and _first_that_holds([kinship.swing_as_one], ([lead, *parts], zoom), lead)
        ):
            lead.has_tones, others = True, [each for each in others if each not in parts]
            for part in parts:
                lead.absorb(part)
        joined += [lead, *others]
    return joined


def _folded(
    candidates: list[Candidate],
    parents: list[Candidate],
    zoom: Zoom,
    suspicions: tuple[byproducts.Rule, ...],
    tried: set[Candidate],
) -> list[Candidate]:
    """Any two of those `tried` have met all but the suspicions already."""
    signals, unfollowed = list[Candidate](), list[Candidate]()
    for candidate in sorted(candidates, key=lambda each: -each.energy):
        start, stop, (low, high) = candidate.start, candidate.stop, candidate.edges
        stronger = unfollowed if candidate.followed_count else signals
        concurrent = [other for other in stronger if other.start <= stop and start <= other.stop]
        nearest = sorted(concurrent, key=lambda other: max(other.edges[0] - high, low - other.edges[1]))[:_KIN_TRIED]
        others = concurrent[:_PARENTS_TRIED] + nearest + [o for o in parents if o.start < stop and start < o.stop]
        others = [other for other in dict.fromkeys(others) if not _stands_out(candidate, other)]
        met = {other for other in others if other in tried or other in parents} if candidate in tried else set()
        if not _is_taken(candidate, others, [other for other in nearest if other in others], met, suspicions, zoom):
            signals.append(candidate)
            unfollowed += [candidate] * (not candidate.followed_count)
    return signals


def _is_taken(
    candidate: Candidate,
    others: list[Candidate],
    nearest: list[Candidate],
    met: set[Candidate],
    suspicions: tuple[byproducts.Rule, ...],
    zoom: Zoom,
) -> bool:
    """By one of the stronger `others`, of which only the `nearest` may be its kin."""

    def is_by_product(pair: Pair) -> bool:
        # A signal that is followed needs no more parts to be whole, so what is slight beside it need not wait.
        slight = byproducts.SUSPICIONS if pair.strong.followed_count else suspicions
        return _is_by_product(pair, slight if pair.strong in met else slight + byproducts.PROOFS, nearest[:1])

    # What is far fainter than another is seldom its kin, and the tests for that are the dearest.
    pairs, level_pairs = {}, []
    for other in others:
        pair = pairs[other] = Pair(other, candidate, zoom)
        if not _looms(pair):
            level_pairs.append(pair)
        elif is_by_product(pair):
            return True
    for other in nearest:
        if pairs[other].overlap and other not in met and _joins_kin(pairs[other]):
            return True
    return any(map(is_by_product, level_pairs))


def _stands_out(burst: Candidate, backdrop: Candidate) -> bool:
    """A long faint patch may hold more energy than a clear burst within it, but may only be the floor, reshaped."""
    if (level := backdrop.strength / backdrop.width) >= _BACKDROP_EXCESS:
        return False
    is_brief = burst.frame_count < _BRIEF_SHARE * backdrop.frame_count and not backdrop.is_sparse
    return is_brief and burst.strength / burst.width > _STANDING_RATIO * max(level, 1)


def _take_in(pair: Pair) -> None:
    if pair.weak.energy > _LEAST_ENERGY_SHARE * pair.strong.energy:
        pair.strong.absorb(pair.weak)


def _looms(pair: Pair) -> bool:
    if pair.strong.followed_count and pair.weak.energy < _LOBE_SHARE * pair.strong.energy:
        return True
    if pair.density_share >= _LOBE_SHARE:
        return False
    is_far = pair.gap >= _LOBE_WIDTHS * pair.strong.width
    return pair.share < _LOBE_SHARE or (is_far and pair.density_share < _LOBE_SHARE / 2)


def _joins_kin(pair: Pair) -> bool:
    if rule := _first_that_holds(kinship.RULES, pair, pair.weak):
        pair.strong.has_tones |= rule in kinship.TONE_RULES
        may_be_skirts = pair.strong.clipped and not pair.weak.lobe.is_line
        if pair.share > _LOBE_SHARE or pair.density_share > (_LOBE_SHARE if may_be_skirts else kinship.FAINTEST_SHARE):
            _take_in(pair)
    return bool(rule)


def _is_by_product(pair: Pair, rules: Sequence[byproducts.Rule], nearest: list[Candidate]) -> bool:
    if not pair.overlap:  # What only abuts another can be nothing but its click.
        return bool(_first_that_holds([byproducts.is_key_click], pair, pair.weak))
    if not (rules and byproducts.is_during(pair) and _first_that_holds(rules, pair, pair.weak)):
        return False
    if not pair.in_one_patch or any(
        other is not pair.strong and other.energy > _RIVAL_SHARE * pair.strong.energy for other in nearest
    ):
        return True
    is_close = pair.gap < _LOBE_WIDTHS * max(pair.strong.width, pair.weak.width)
    is_flank = pair.weak.is_wide and pair.gap < max(pair.strong.width, pair.weak.width)
    if is_flank or (is_close and pair.covers(pair.strong, 0.5) and pair.covers(pair.weak, 0.5)):
        least_share = _CLIPPED_SIDEBAND_SHARE if pair.strong.clipped else _SIDEBAND_SHARE
        if pair.density_share > _LOBE_SHARE or pair.share > least_share:
            _take_in(pair)
    return True
