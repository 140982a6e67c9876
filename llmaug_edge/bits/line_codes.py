"""Find the line code that explains a pulse train. All times here are in samples."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from llmaug_edge.bits.pulses import Pulses
from llmaug_edge.bits.widths import Widths
from llmaug_edge.core.compiled import compiled, inner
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

type Fit = tuple[float, Coding]


def codings(pulses: Pulses, marks: Widths, spaces: Widths) -> Iterator[Fit]:
    """Those that fit, the best first, each with the share of the pulses that it explains."""
    pair = _two_symbols(marks, spaces)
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


def _two_symbols(marks: Widths, spaces: Widths) -> Fit | None:
    mark, space = marks.centres, spaces.centres
    share, one, other = _best_pair(marks.kinds, spaces.kinds, len(mark), np.array(space), _HANDICAPS[MANCHESTER])
    if share <= _LEAST_FIT:
        return None
    (m1, s1), (m2, s2) = divmod(one, _KIND_BASE), divmod(other, _KIND_BASE)
    return share, Coding(PPM if m1 == m2 else PWM, Pulse(mark[m1], space[s1]), Pulse(mark[m2], space[s2]), 0)


@inner
def _changes(marks: np.ndarray, spaces: np.ndarray, mark_count: int, space_count: int) -> np.ndarray:
    """The share of each pair of known kinds, where a run of like pulses, such as a preamble, counts once."""
    shares, total = np.zeros(mark_count * _KIND_BASE), 0
    for index in range(len(marks) - 1):
        if marks[index] != marks[index + 1] or spaces[index] != spaces[index + 1]:
            total += 1
            if marks[index] < mark_count and spaces[index] < space_count:
                shares[marks[index] * _KIND_BASE + spaces[index]] += 1
    for pair in range(len(shares)):
        shares[pair] /= max(total, 1)
    return shares


@inner
def _commonest(shares: np.ndarray) -> np.ndarray:
    """The places of the highest few, in their own order."""
    places, count = np.empty(_MOST_SYMBOLS, np.int64), 0
    for place in range(len(shares)):
        if shares[place]:
            higher = 0
            for other in range(len(shares)):
                higher += shares[other] > shares[place] or (shares[other] == shares[place] and other > place)
            if higher < _MOST_SYMBOLS:
                places[count], count = place, count + 1
    return places[:count]


@compiled
def _best_pair(
    marks: np.ndarray, spaces: np.ndarray, mark_count: int, centres: np.ndarray, handicap: float
) -> tuple[float, int, int]:
    """The share of the pulses that two pairs of kinds explain at best, and those pairs. `centres` are the spaces'."""
    best = 0.0, 0, 0
    for lag in range(2):  # A bit's space may come after its mark or before it.
        shares = _changes(marks[lag:], spaces, mark_count, len(centres))
        commonest = _commonest(shares)
        for index in range(len(commonest)):
            for other in commonest[index + 1 :]:
                one, pauses = commonest[index], 0.0
                first_space, other_space = one % _KIND_BASE, other % _KIND_BASE
                for pair in range(len(shares)):  # What lies between rows speaks neither for a code nor against it.
                    if shares[pair] and centres[pair % _KIND_BASE] > 3 * centres[max(first_space, other_space)]:
                        pauses += shares[pair]
                # Manchester can look like a PWM whose spaces grow with its marks.
                grows = one // _KIND_BASE < other // _KIND_BASE and first_space < other_space
                share = (shares[one] + shares[other]) / (1 - min(pauses, 0.4)) - 2 * handicap * grows
                if share > best[0]:
                    best = share, one, other
    return best


def _frayed_ppm(pulses: Pulses, marks: Widths, spaces: Widths) -> Fit | None:
    """Interference can cut marks short, to any width, and leave the spaces readable."""
    *others, most = sorted(marks.counts)
    if not others or others[-1] > 0.2 * most or marks.counts[-1] != most:
        return None
    one_mark = Widths(marks.centres[-1:], [most], np.zeros_like(marks.kinds))
    fit = _two_symbols(one_mark, spaces)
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
    """Marks and spaces in turn, in units."""
    return _in_units(pulses.marks, pulses.spaces, *first)


@compiled
def _in_units(marks: np.ndarray, spaces: np.ndarray, first_mark: float, first_space: float) -> np.ndarray:
    """A receiver lengthens every mark by as much as it shortens every space."""
    unit, stretch, units = (first_mark + first_space) / 2, (first_mark - first_space) / 2, np.empty(2 * len(marks))
    for index in range(len(marks)):
        units[2 * index] = min(max((marks[index] - stretch) / unit, 0), 1e6)
        units[2 * index + 1] = min(max((spaces[index] + stretch) / unit, 0), 1e6)
    return units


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


@compiled
def _share_of_changes(is_explained: np.ndarray, counts: np.ndarray) -> float:
    """Both hold marks and spaces in turn. As in `_changes`, a run of like pulses counts once."""
    changes = whole = 0
    for mark in range(2, len(counts) - 2, 2):
        is_change = (counts[mark] != counts[mark - 2]) | (counts[mark + 1] != counts[mark - 1])
        changes, whole = changes + is_change, whole + (is_change & is_explained[mark] & is_explained[mark + 1])
    return whole / max(changes, 4)


@compiled
def _manchester_share(units: np.ndarray) -> float:
    """Short elements come in pairs between long ones."""
    counts, is_explained = np.empty_like(units), np.empty(len(units), np.bool_)
    long_count = odd_count = 0
    shorts = -1  # Since the last long element, if nothing else has come between.
    for index in range(len(units)):
        count = counts[index] = np.rint(units[index])
        is_explained[index] = abs(units[index] - count) < 1.25 * _UNIT_TOLERANCE and 0 < count < 3
        if is_explained[index] and count == 2:
            long_count, odd_count, shorts = long_count + 1, odd_count + (shorts > 0 and shorts % 2), 0
        else:
            shorts = shorts + 1 if is_explained[index] and shorts >= 0 else -1
    return _share_of_changes(is_explained, counts) * (1 - 2 * odd_count / max(long_count, 1))


def _manchester(pulses: Pulses, marks: Widths, spaces: Widths) -> Fit | None:
    fits = [(_manchester_share(in_units(pulses, guess)), guess) for guess in _first_units(marks, spaces)]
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
