"""Apply the rules: drop artefacts, join the parts of each signal, and fold its by-products into it."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from llmaug_edge.detect import artefacts, byproducts, kinship
from llmaug_edge.detect.candidates import Candidate
from llmaug_edge.detect.pairs import Pair
from llmaug_edge.detect.zoom import Zoom

log = logging.getLogger(__name__)

# Of all that overlap a candidate in time, only so many of the nearest are tried as its kin, and of the strongest as
# its parent.
_KIN_TRIED, _PARENTS_TRIED = 2, 4
# A by-product with this share of its parent's peak, within that many widths of it, lies within its edges.
_LOBE_SHARE, _LOBE_WIDTHS = 0.1, 2
# A signal that has grown may take in more, so the rules are applied up to this many times.
_MOST_TURNS = 4
# More parts than this are a crowded band, not the lines of one signal.
_MOST_LINES = 64


def fold(candidates: list[Candidate], parents: list[Candidate], zoom: Zoom) -> list[Candidate]:
    """The true signals among `candidates`. `parents` were on the air too, but are reported at another time."""
    signals, tried = _swings_joined(candidates, zoom), set[Candidate]()
    for turn in range(_MOST_TURNS):
        before = {signal: (signal.edges, signal.start, signal.stop) for signal in signals}
        signals = _folded(signals, parents, zoom, byproducts.SUSPICIONS * (turn > 0) + byproducts.PROOFS, tried)
        # Only those that have grown need be tried again.
        tried = {signal for signal in signals if before[signal] == (signal.edges, signal.start, signal.stop)}
        if len(signals) + len(parents) < 2 or (turn and len(tried) == len(signals)):
            break
    return [signal for signal in signals if not _is_artefact(signal)]


def _swings_joined(candidates: list[Candidate], zoom: Zoom) -> list[Candidate]:
    """The strongest part of each patch takes in the others, if all are one signal."""
    by_patch: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in sorted(candidates, key=lambda each: -each.energy):
        by_patch[id(candidate.patch)].append(candidate)
    joined = []
    for lead, *others in by_patch.values():
        parts = [lead] + [
            each
            for each in others
            if each.energy > kinship.FAINTEST_SHARE * lead.energy and each.overlap(lead) > each.frame_count / 2
        ]
        if len(parts) <= _MOST_LINES and kinship.swing_as_one(parts, zoom):
            _note(kinship.swing_as_one, lead)
            lead.has_tones = True
            for part in parts[1:]:
                lead.absorb(part)
            others = [each for each in others if each not in parts]
        joined += [lead, *others]
    return joined


def _folded(
    candidates: list[Candidate],
    parents: list[Candidate],
    zoom: Zoom,
    rules: Sequence[byproducts.Rule],
    tried: set[Candidate],
) -> list[Candidate]:
    signals: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda each: -each.energy):
        concurrent = [other for other in signals if other.overlap(candidate) >= 0]
        nearest = sorted(concurrent, key=lambda other: other.edges.gap_to(candidate.edges))[:_KIN_TRIED]
        others = nearest + concurrent[:_PARENTS_TRIED] + [o for o in parents if o.overlap(candidate) > 0]
        pairs = [Pair(other, candidate, zoom) for other in dict.fromkeys(others)]
        kin = [pair for pair in pairs[: len(nearest)] if pair.overlap and not {pair.strong, pair.weak} <= tried]
        # What is far fainter than another is seldom its kin, and the tests for that are the dearest.
        looming, rest = [pair for pair in pairs if _looms(pair)], [pair for pair in pairs if not _looms(pair)]
        if not (_is_by_product(looming, rules) or _joins_kin(kin) or _is_by_product(rest, rules)):
            signals.append(candidate)
    return signals


def _looms(pair: Pair) -> bool:
    is_slight = pair.share < _LOBE_SHARE or (pair.density_share < _LOBE_SHARE / 2 and not _is_close(pair))
    return pair.density_share < _LOBE_SHARE and is_slight


def _is_close(pair: Pair) -> bool:
    return pair.gap < _LOBE_WIDTHS * pair.strong.width


def _note(rule: object, candidate: Candidate) -> None:
    log.debug(
        "%s: frames %d to %d, %s", getattr(rule, "__name__", rule), candidate.start, candidate.stop, candidate.edges
    )


def _joins_kin(pairs: list[Pair]) -> bool:
    for pair in pairs:
        if rule := next((rule for rule in kinship.RULES if rule(pair)), None):
            _note(rule, pair.weak)
            pair.strong.has_tones |= rule in kinship.TONE_RULES
            if (
                pair.density_share
                > (
                    _LOBE_SHARE
                    if pair.strong.clipped and pair.weak.lobe.carrier_share < 0.25
                    else kinship.FAINTEST_SHARE
                )
                or pair.share > _LOBE_SHARE
            ):
                pair.strong.absorb(pair.weak)
            return True
    return False


def _is_by_product(pairs: list[Pair], rules: Sequence[byproducts.Rule]) -> bool:
    for pair in pairs:
        # What only abuts another can be nothing but its click.
        possible = (byproducts.is_key_click,) if not pair.overlap else rules if byproducts.is_during(pair) else ()
        if rule := next((rule for rule in possible if rule(pair)), None):
            _note(rule, pair.weak)
            is_close = _is_close(pair) or pair.gap < _LOBE_WIDTHS * pair.weak.width
            is_large = pair.density_share > _LOBE_SHARE or pair.share > (3 if pair.strong.clipped else 2) * _LOBE_SHARE
            if is_close and is_large and pair.in_one_patch and pair.covers(pair.strong, 0.5):
                pair.strong.absorb(pair.weak)
            return True
    return False


def _is_artefact(candidate: Candidate) -> bool:
    if rule := next((rule for rule in artefacts.RULES if rule(candidate)), None):
        _note(rule, candidate)
    return rule is not None
