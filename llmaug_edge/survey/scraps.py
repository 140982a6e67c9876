"""Scraps that keep coming back at one place are a faint emitter."""

from collections import deque
from typing import NamedTuple

from llmaug_edge.survey.log import Entry
from llmaug_edge.survey.matching import ratio
from llmaug_edge.survey.sighting import Sighting

# So many of the latest scraps must be alike. Ghosts that fall anywhere seldom are, however many there are.
_KEPT, _LEAST_ALIKE = 64, 6
_MOST_RATIO, _MOST_OFFSET_SHARE = 1.4, 0.25


class Scrap(NamedTuple):
    sighting: Sighting
    entry: Entry


class Scraps:
    def __init__(self) -> None:
        self._recent: deque[Scrap] = deque(maxlen=_KEPT)

    def recurring(self, scrap: Scrap) -> list[Scrap]:
        """Those like this one, itself last, once there are enough. An impulse has no place, and never counts."""
        if scrap.sighting.is_impulse:
            return []
        self._recent.append(scrap)
        alike = [each for each in self._recent if _are_alike(each.sighting, scrap.sighting)]
        if len(alike) < _LEAST_ALIKE:
            return []
        self._recent = deque((each for each in self._recent if each not in alike), _KEPT)
        return alike


def _are_alike(one: Sighting, other: Sighting) -> bool:
    return (
        abs(one.middle_hz - other.middle_hz) <= _MOST_OFFSET_SHARE * other.width_hz
        and one.axis == other.axis
        and ratio(one.width_hz, other.width_hz) <= _MOST_RATIO
        and ratio(one.duration_s, other.duration_s) <= _MOST_RATIO
    )
