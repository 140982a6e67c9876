"""The emitters that a stream knows, and which of them each signal belongs to."""

from collections.abc import Iterator, Sequence

import numpy as np

from llmaug_edge.survey.emitter import Emitter, News
from llmaug_edge.survey.matching import could_hop, fit, is_like, is_on_channel, is_smeared, reach_hz
from llmaug_edge.survey.sighting import Sighting

MAX_EMITTERS = 5000


class Register:
    def __init__(self) -> None:
        self._emitters: list[Emitter] = []
        self._places: dict[int, int] = {}
        self._reaches_hz = np.empty((2, 64))

    def __iter__(self) -> Iterator[Emitter]:
        return iter(self._emitters)

    def __len__(self) -> int:
        return len(self._emitters)

    def get(self, number: int | None) -> Emitter | None:
        return self._emitters[self._places[number]] if number in self._places else None

    def add(self, emitter: Emitter) -> None:
        if len(self._emitters) == self._reaches_hz.shape[1]:
            self._reaches_hz = np.tile(self._reaches_hz, 2)
        self._places[emitter.number] = len(self._emitters)
        self._emitters.append(emitter)
        self.moved(emitter)

    def moved(self, emitter: Emitter) -> None:
        place = self._places[emitter.number]
        self._reaches_hz[0, place], self._reaches_hz[1, place] = reach_hz(emitter.profile)

    def remove(self, emitter: Emitter) -> None:
        place, last = self._places.pop(emitter.number), self._emitters.pop()
        if last is not emitter:
            self._emitters[place], self._places[last.number] = last, place
            self.moved(last)

    def near(self, sighting: Sighting) -> list[Emitter]:
        count, signal = len(self._emitters), sighting.signal
        lowest_hz, highest_hz = self._reaches_hz[0, :count], self._reaches_hz[1, :count]
        (places,) = ((lowest_hz < signal.freq_upper_hz) & (highest_hz > signal.freq_lower_hz)).nonzero()
        return [each for place in places.tolist() if (each := self._emitters[place]).profile.axis == sighting.axis]

    def match(self, sighting: Sighting) -> Emitter | None:
        """On a channel that it has used; or else on a new channel of a hopper's."""
        near = self.near(sighting)
        alike = [each for each in near if is_on_channel(each.profile, sighting) and is_like(each, sighting)]
        alike = alike or [each for each in near if is_smeared(each, sighting)]
        alike = alike or [each for each in near if each.profile.is_hopper and could_hop(each, sighting)]
        return max(alike, key=lambda each: fit(each, sighting)) if len(alike) > 1 else next(iter(alike), None)

    def join(self, channels: Sequence[Emitter]) -> Emitter:
        """Make one hopper of these. It keeps the number that was announced, if one was, and is news if all were."""
        hopper = min(channels, key=lambda each: (each.profile.news != News.TOLD, each.number))
        if hopper.profile.news == News.DUE and any(each.profile.news == News.NONE for each in channels):
            hopper.profile.news = News.NONE
        hopper.profile.channels_hz = sorted(each.profile.channels_hz[0] for each in channels)
        hopper.profile.proofs, hopper.profile.intervals_s = sum(each.profile.proofs for each in channels), []
        hopper.profile.airtime_s = sum(each.profile.airtime_s for each in channels)
        hopper.first_s, hopper.last_s = min(each.first_s for each in channels), max(each.last_s for each in channels)
        hopper.transmissions, hopper.stretch = sum(each.transmissions for each in channels), None
        for each in channels:
            if each is not hopper:
                self.remove(each)
        self.moved(hopper)
        return hopper
