"""Notice that several young emitters are the channels of one hopper."""

from collections import deque
from itertools import islice, pairwise
from statistics import median

from llmaug_edge.survey.emitter import LONGEST_HOP_S, Emitter, News
from llmaug_edge.survey.matching import could_hop, has_figures_of_a_hop
from llmaug_edge.survey.sighting import Sighting

_LEAST_CHANNELS, _LEAST_HOPS, _JUDGED_HOPS, _KEPT = 4, 5, 12, 48
# Emitters with more transmissions have shown no pattern of hops, and one that turns up later is chance.
_MOST_TRANSMISSIONS = 12
# A hopper keeps to a clock, with some hops missed; or it moves on sooner than separate transmitters would.
_STEADY_SHARE, _SLOT_SLACK, _MOST_SLOTS, _QUICK_S = 0.8, 0.06, 4, 0.05
_LEAST_MOVING_SHARE = 0.6
_FELLOW_S = 0.5

type Hop = tuple[Emitter, Sighting]


class HopFinder:
    def __init__(self) -> None:
        self._recent: deque[Hop] = deque(maxlen=_KEPT)

    def channels(self, emitter: Emitter, sighting: Sighting) -> list[Emitter]:
        """Give it the start of each transmission. It gives the emitters to join, if this one completes a pattern."""
        if emitter.transmissions > _MOST_TRANSMISSIONS or emitter.profile.is_hopper:
            return []
        if sighting.duration_s > LONGEST_HOP_S:
            return []
        self._recent.append((emitter, sighting))
        profile, stretch = emitter.profile, sighting.stretch
        hops = [hop for hop in self._recent if hop[1].stretch is stretch and has_figures_of_a_hop(profile, hop[1])]
        if len(hops) < _LEAST_HOPS or len({each for each, _ in hops}) < _LEAST_CHANNELS:
            return []
        hops.sort(key=lambda hop: hop[1].clock_s)
        hops = list(islice((hop for hop in reversed(hops) if could_hop(emitter, hop[1])), _JUDGED_HOPS))[::-1]
        members = list(dict.fromkeys(each for each, _ in hops))
        if len(hops) < _LEAST_HOPS or len(members) < _LEAST_CHANNELS or not _is_pattern(hops):
            return []
        self._recent = deque((hop for hop in self._recent if hop[0] not in members), _KEPT)
        return members

    def has_fellow(self, emitter: Emitter, sighting: Sighting) -> bool:
        """Whether a newcomer that was announced has just taken a turn, and may yet prove to be the same hopper."""
        return any(
            other.profile.news == News.TOLD
            and earlier.stretch == sighting.stretch
            and 0 <= sighting.clock_s - earlier.clock_stop_s <= _FELLOW_S
            and could_hop(emitter, earlier)
            for other, earlier in self._recent
        )


def _is_pattern(hops: list[Hop]) -> bool:
    steps = list(pairwise(hops))
    if sum(one is not other for (one, _), (other, _) in steps) < _LEAST_MOVING_SHARE * len(steps):
        return False
    # One transmitter is never on two channels at once; the detector's ends are rough.
    if any(later.clock_s < earlier.clock_s + earlier.duration_s / 2 for (_, earlier), (_, later) in steps):
        return False
    if median(later.clock_s - earlier.clock_stop_s for (_, earlier), (_, later) in steps) < _QUICK_S:
        return True
    intervals_s = [later.clock_s - earlier.clock_s for (_, earlier), (_, later) in steps]
    slots = [each / min(intervals_s) for each in intervals_s]
    steady = sum(round(each) <= _MOST_SLOTS and abs(each / round(each) - 1) <= _SLOT_SLACK for each in slots)
    return steady >= _STEADY_SHARE * len(steps)
