"""Find the line code that explains a pulse train. All times here are in samples."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from llmaug_edge.bits.pulses import Pulses
from llmaug_edge.bits.widths import Widths
from llmaug_edge.core.packet import MANCHESTER, NRZ, PPM, PWM, RZ, Coding, Pulse

# A code is judged by the share of the pulses that it explains, less these: the freer it is, the more it fits by chance.
_HANDICAPS = {PWM: 0.0, PPM: 0.0, MANCHESTER: 0.06, RZ: 0.14, NRZ: 0.25}
_LEAST_FIT = 0.58
# How far a width may lie from a whole number of units.
_UNIT_TOLERANCE = 0.27
# Longer spaces than these, in units, lie between rows.
_MOST_ZEROS = 16
# The two bits are among this many of the commonest pulses.
_MOST_SYMBOLS, _KIND_BASE = 4, 16
# In Manchester, short elements come in pairs between long ones.
_ODD_SHORTS = re.compile(rb"LS(?:SS)*(?=L)")

Fit = tuple[float, Coding]


def codings(pulses: Pulses, marks: Widths, spaces: Widths) -> Iterator[Fit]:
    """Those that fit, the best first, each with the share of the pulses that it explains."""
    pair = max(_two_symbol_fits(marks, spaces), key=lambda fit: fit[0], default=None)
    found = [pair] if pair else []
    for line_code, find in (
        (MANCHESTER, _manchester),
        (RZ, _return_to_zero),
        (NRZ, _non_return),
        (NRZ, _frayed_ppm),
        ("", None),
    ):
        # What no later code could beat is given at once: most packets need no more.
        while found and _score(found[-1]) >= (1 - _HANDICAPS[line_code] if find else _LEAST_FIT):
            share, coding = found.pop()
            yield share, _with_limits(coding, marks, spaces)
        if find and (fit := find(pulses, marks, spaces)):
            found = sorted([*found, fit], key=_score)


def _score(fit: Fit) -> float:
    return fit[0] - _HANDICAPS[fit[1].line_code]


def _changes(marks: np.ndarray, spaces: np.ndarray) -> dict[tuple[int, int], float]:
    """The share of each pair of kinds, where a run of like pulses, such as a preamble, counts once."""
    pairs = marks * _KIND_BASE + spaces
    counts = np.bincount(pairs[:-1][pairs[1:] != pairs[:-1]]).tolist()
    total = sum(counts)
    return {divmod(pair, _KIND_BASE): count / total for pair, count in enumerate(counts) if count}


def _two_symbol_fits(marks: Widths, spaces: Widths) -> Iterator[Fit]:
    mark, space = marks.centres, spaces.centres
    # A bit's space may come after its mark or before it.
    for shares in (_changes(marks.kinds, spaces.kinds), _changes(marks.kinds[1:], spaces.kinds[:-1])):
        known = [(m, s) for m, s in shares if m < len(mark) and s < len(space)]
        commonest = sorted(known, key=shares.__getitem__)[-_MOST_SYMBOLS:]
        for (m1, s1), (m2, s2) in combinations(sorted(commonest), 2):
            # What lies between rows speaks neither for a code nor against it.
            pauses = sum(shares[m, s] for m, s in known if space[s] > 3 * space[max(s1, s2)])
            share = (shares[m1, s1] + shares[m2, s2]) / (1 - min(pauses, 0.4))
            # Manchester can look like a PWM whose spaces grow with its marks.
            if (share := share - 2 * _HANDICAPS[MANCHESTER] * (m1 < m2 and s1 < s2)) > _LEAST_FIT:
                short, long = Pulse(mark[m1], space[s1]), Pulse(mark[m2], space[s2])
                yield share, Coding(PPM if m1 == m2 else PWM, short, long, 0)


def _frayed_ppm(pulses: Pulses, marks: Widths, spaces: Widths) -> Fit | None:
    """Interference can cut marks short, to any width, and leave the spaces readable."""
    *others, most = sorted(marks.counts)
    if not others or others[-1] > 0.2 * most or marks.counts[-1] != most:
        return None
    one_mark = Widths(marks.centres[-1:], [most], np.zeros_like(marks.kinds))
    fit = max(_two_symbol_fits(one_mark, spaces), key=_score, default=None)
    return fit and (fit[0] - _HANDICAPS[NRZ], fit[1])


def shortest_common(widths: Widths) -> float:
    least_count = 0.12 * max(widths.counts)
    return next(centre for centre, count in zip(widths.centres, widths.counts, strict=True) if count > least_count)


def _first_units(marks: Widths, spaces: Widths) -> Iterator[Pulse]:
    """Guesses at the pulse of one unit on and one off. Either may be rare, so that the shortest seen is two."""
    mark, space = shortest_common(marks), shortest_common(spaces)
    if max(mark, space) < 2.6 * min(mark, space):
        yield Pulse(mark, space)
    if max(mark, space) > 1.5 * min(mark, space):
        unit = (mark + space) / 3
        yield Pulse(mark - unit, space) if mark > space else Pulse(mark, space - unit)


def in_units(pulses: Pulses, first: Pulse) -> np.ndarray:
    """Marks and spaces in turn, in units. A receiver lengthens every mark by as much as it shortens every space."""
    unit, stretch = first.period_s / 2, (first.mark_s - first.space_s) / 2
    units = np.empty(2 * len(pulses.marks))
    units[::2], units[1::2] = pulses.marks - stretch, pulses.spaces + stretch
    return (units / unit).clip(0, 1e6)


def _refined(pulses: Pulses, first: Pulse) -> Pulse:
    """With the unit taken from all the short elements, so that long runs are counted rightly."""
    units = in_units(pulses, first)
    counts = np.rint(units)
    is_short = (counts > 0) & (counts < 4)
    scale = float(units @ is_short / max(counts @ is_short, 1))
    return Pulse(first.mark_s * scale, first.space_s * scale)


def _clocked(line_code: str, first: Pulse) -> Coding:
    unit = first.period_s / 2
    return Coding(line_code, first, Pulse(first.mark_s + unit, first.space_s + unit), 0)


def _share_of_changes(is_explained: np.ndarray, counts: np.ndarray) -> float:
    """Both hold marks and spaces in turn. As in `_changes`, a run of like pulses counts once."""
    is_change = (counts[2:-2:2] != counts[:-4:2]) | (counts[3:-2:2] != counts[1:-4:2])
    is_whole = is_explained[2:-2:2] & is_explained[3:-2:2]
    return int(np.count_nonzero(is_change & is_whole)) / max(int(np.count_nonzero(is_change)), 4)


def _manchester(pulses: Pulses, marks: Widths, spaces: Widths) -> Fit | None:
    fits: list[tuple[float, Pulse]] = []
    for guess in _first_units(marks, spaces):
        units = in_units(pulses, guess)
        counts = np.rint(units)
        is_explained = (np.abs(units - counts) < 1.25 * _UNIT_TOLERANCE) & (counts > 0) & (counts < 3)
        letters = np.frombuffer(b"xSL", np.uint8)[(counts * is_explained).astype(int)].tobytes()
        odd_share = len(_ODD_SHORTS.findall(letters)) / max(letters.count(b"L"), 1)
        fits.append((_share_of_changes(is_explained, counts) * (1 - 2 * odd_share), guess))
    return (max(fits)[0], _clocked(MANCHESTER, max(fits)[1])) if fits else None


def _non_return(pulses: Pulses, marks: Widths, spaces: Widths) -> Fit | None:
    fits: list[tuple[float, Pulse]] = []
    for guess in _first_units(marks, spaces):
        units = in_units(pulses, first := _refined(pulses, guess))
        counts = np.rint(units)
        is_explained = (np.abs(units - counts) < _UNIT_TOLERANCE) & (counts > 0) | (counts > _MOST_ZEROS)
        fits.append((_share_of_changes(is_explained, counts) - 0.05 * len(fits), first))
    return (max(fits)[0], _clocked(NRZ, max(fits)[1])) if fits else None


def _return_to_zero(pulses: Pulses, marks: Widths, spaces: Widths) -> Fit | None:
    """A pulse for each one, and none for a zero."""
    kind = marks.counts.index(max(marks.counts))
    mark = marks.centres[kind]
    if pulses.family != "ook" or marks.counts[kind] < 0.85 * len(pulses.marks):
        return None
    period = mark + shortest_common(spaces)
    slots = ((pulses.marks + pulses.spaces) / period).clip(0, 1e6)
    counts = np.rint(slots)
    is_explained = (np.abs(slots - counts) < 0.6 * _UNIT_TOLERANCE) & (marks.kinds == kind)
    coding = Coding(RZ, Pulse(mark, period - mark), Pulse(mark, 2 * period - mark), _MOST_ZEROS * period)
    return _share_of_changes(is_explained.repeat(2), np.column_stack([marks.kinds, counts]).ravel()), coding


def _with_limits(coding: Coding, marks: Widths, spaces: Widths) -> Coding:
    if coding.line_code == MANCHESTER:
        return replace(coding, gap_s=coding.long.space_s + 0.6 * coding.unit_s)
    if coding.line_code in (NRZ, RZ):
        return replace(coding, gap_s=coding.gap_s or (_MOST_ZEROS + 0.5) * coding.unit_s)
    longest = max(coding.short.space_s, coding.long.space_s)
    beyond = min((each for each in spaces.centres if each > longest), default=np.inf)
    others = [
        (count * centre, centre)
        for centre, count in zip(marks.centres, marks.counts, strict=True)
        if centre != coding.long.mark_s and not 0.65 < centre / coding.short.mark_s <= 1
    ]
    sync = max(others)[1] if others and coding.line_code == PWM else 0.0
    return replace(coding, gap_s=min((longest + beyond) / 2, 1.4 * longest), sync_s=sync)
