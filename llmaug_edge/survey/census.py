"""Sort a stream's signals into emitters, count them, and say when one is new. It works in memory alone."""

from collections import defaultdict, deque
from collections.abc import Sequence

from llmaug_edge.core.events import Event, NewEmitter, Signal, Tick, iso_time
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.core.units import format_hz
from llmaug_edge.survey.coverage import Band, Visit
from llmaug_edge.survey.database import HOUR_S
from llmaug_edge.survey.emitter import Emitter, News
from llmaug_edge.survey.hopping import HopFinder
from llmaug_edge.survey.ledger import Ledger
from llmaug_edge.survey.log import Entry
from llmaug_edge.survey.proof import is_proof
from llmaug_edge.survey.register import MAX_EMITTERS, Register
from llmaug_edge.survey.scraps import Scrap, Scraps
from llmaug_edge.survey.sighting import Sighting, Stretch
from llmaug_edge.survey.specimens import KEPT_SPECIMENS
from llmaug_edge.survey.trends import Trends

# A transmission that has gone on this long proves as much as a second one.
_LONG_PROOF_S = 2.0
# An alert waits this long while its emitter may yet prove to be a channel of a hopper that has been announced.
_HOLD_S = 2.0
# A band that is left for longer is visited anew.
_AWAY_S = 120.0
_AROUND, _MOST_OPEN = 16, 1000
# Once an emitter has its specimens, one is renewed in this many signals.
_TURNOVER = 1000


class Census:
    """`numbers` are those that new emitters may take. `ledger` and `changed` gather what is to be saved."""

    def __init__(self, learn_s: float) -> None:
        self.register, self.ledger, self.changed = Register(), Ledger(), set[Emitter]()
        self.numbers: deque[int] = deque()
        self.listened_s: dict[Band, float] = defaultdict(float)
        self.learn_s, self._now_s = learn_s, 0.0
        self._hops, self._scraps, self._trends = HopFinder(), Scraps(), Trends(self.register, self.changed)
        self._stretch = Stretch(("", None, 0.0), 0.0)
        self._visits: dict[tuple[str, Band], Visit] = {}
        self._open: dict[int | None, Entry] = {}
        self._around: list[Sighting] = []
        self._held: dict[Emitter, tuple[Signal, float]] = {}

    def take(self, batch: Sequence[Event]) -> list[Event]:
        """The batch with alerts added. Its signals are given their emitters."""
        sightings = {}
        for event in batch:
            if isinstance(event, Tick):
                self._enter(event, event.sample_stop / event.rate_hz - event.seconds)
            elif isinstance(event, Signal) and event.rate_hz:
                sightings[id(event)] = Sighting(event, self._enter(event, event.sample_start / event.rate_hz))
        self._around = [*self._around[-_AROUND:], *sightings.values()]
        events = []
        for event in batch:
            events.append(event)
            if isinstance(event, Tick):
                events += self._listen(event)
            elif sighting := sightings.get(id(event)):
                events += self._recall(sighting) if sighting.signal.is_counted else self._hear(sighting)
        return events

    def release(self, before_s: float = float("inf")) -> list[Event]:
        """The alerts that have been held since before this time."""
        due = [(emitter, signal) for emitter, (signal, held_s) in self._held.items() if held_s <= before_s]
        for emitter, _ in due:
            del self._held[emitter]
        return [self._announce(*each) for each in due if self.register.get(each[0].number)]

    def _enter(self, event: Signal | Tick, clock_s: float) -> Stretch:
        if (place := (event.source, event.centre_hz, event.rate_hz or 0.0)) != self._stretch.place:
            self._stretch = Stretch(place, clock_s)
        self._stretch.began_s = min(self._stretch.began_s, clock_s)
        return self._stretch

    def _listen(self, tick: Tick) -> list[Event]:
        self._now_s += tick.seconds
        if not tick.is_counted:
            visit = self._visit(tick)
            visit.last_s, visit.seconds = max(visit.last_s, tick.heard_s + tick.seconds), visit.seconds + tick.seconds
            self.ledger.visits[visit.number] = visit
            self.listened_s[visit.band] += tick.seconds
        return self.release(self._now_s - _HOLD_S) if self._held else []

    def _visit(self, tick: Tick) -> Visit:
        band = Band.of(tick)
        visit = self._visits.get((tick.source, band))
        if not visit or not visit.first_s <= tick.heard_s < min(visit.last_s + _AWAY_S, visit.first_s + HOUR_S):
            self._visits = {key: each for key, each in self._visits.items() if key[0] == tick.source}
            visit = self._visits[tick.source, band] = Visit(band, tick.heard_s, tick.heard_s)
        return visit

    def _recall(self, sighting: Sighting) -> list[Event]:
        if emitter := self.register.match(sighting):
            sighting.signal.emitter = emitter.number
        return []

    def _hear(self, sighting: Sighting) -> list[Event]:
        signal = sighting.signal
        entry = self._open.pop(signal.transmission, None) or Entry(signal)
        length_before_s = entry.duration_s
        entry.extend(signal)
        self.ledger.log(entry)
        if signal.continues:
            self._open[signal.transmission] = entry
            if len(self._open) > _MOST_OPEN:
                del self._open[next(iter(self._open))]
        emitter = self.register.get(entry.emitter) or self.register.match(sighting) or self._found(sighting, entry)
        if emitter is None:
            return []
        is_first = entry.emitter is None
        may_prove = not emitter.profile.is_confirmed and (
            is_first or length_before_s < _LONG_PROOF_S <= entry.duration_s
        )
        if may_prove and is_proof(emitter, sighting, self._around, self.register.near(sighting)):
            emitter.profile.proofs += 1 + (is_first and entry.duration_s >= _LONG_PROOF_S)
        self._count(emitter, sighting, entry)
        if is_first and (channels := self._hops.channels(emitter, sighting)):
            emitter = self._join(channels)
        signal.emitter = emitter.number
        return self._news(emitter, sighting) + self._trends.observe(emitter, sighting)

    def _found(self, sighting: Sighting, entry: Entry) -> Emitter | None:
        """A new emitter, unless this is a scrap that has not been heard often."""
        scraps = self._scraps.recurring(Scrap(sighting, entry)) if sighting.is_scrap else []
        if (sighting.is_scrap and not scraps) or not self.numbers or len(self.register) >= MAX_EMITTERS:
            return None
        emitter = Emitter.first_seen(self.numbers.popleft(), sighting)
        known_s = sum(seconds for band, seconds in self.listened_s.items() if band.hears(emitter.profile))
        # It may have been there from the start, though it is reported only now.
        is_news = known_s - min(sighting.duration_s, known_s) >= self.learn_s
        emitter.profile.news = News.DUE if is_news else News.NONE
        self.register.add(emitter)
        for earlier in scraps[:-1]:
            self._count(emitter, *earlier)
            self.ledger.log(earlier.entry)
        return emitter

    def _count(self, emitter: Emitter, sighting: Sighting, entry: Entry) -> None:
        if is_first := entry.emitter is None:
            emitter.begin(sighting)
        airtime_s = emitter.hear(sighting)
        entry.emitter, entry.airtime_s = emitter.number, entry.airtime_s + airtime_s
        self.ledger.count(emitter.number, sighting.signal.heard_s, sighting.duration_s, airtime_s, is_first)
        self.register.moved(emitter)
        self.changed.add(emitter)
        is_wanted = emitter.specimen_count < KEPT_SPECIMENS or not emitter.profile.signal_count % _TURNOVER
        if is_wanted and not (sighting.is_scrap and emitter.profile.proofs):
            emitter.specimen_count += self.ledger.keep(emitter.number, sighting.signal)

    def _join(self, channels: list[Emitter]) -> Emitter:
        hopper = self.register.join(channels)
        self.ledger.merged |= {each.number: hopper.number for each in channels if each is not hopper}
        self.changed.difference_update(channels)
        self.changed.add(hopper)
        return hopper

    def _news(self, emitter: Emitter, sighting: Sighting) -> list[Event]:
        if emitter.profile.news != News.DUE or not emitter.profile.is_confirmed or emitter in self._held:
            return []
        if self._hops.has_fellow(emitter, sighting):
            self._held[emitter] = (sighting.signal, self._now_s)
            return []
        return [self._announce(emitter, sighting.signal)]

    def _announce(self, emitter: Emitter, signal: Signal) -> Event:
        profile = emitter.profile
        profile.news = News.TOLD
        self.changed.add(emitter)
        what = (profile.kind or profile.modulation) + " hopper" * profile.is_hopper
        middle_hz = (profile.lower_hz + profile.upper_hz) / 2
        return NewEmitter(
            source=signal.source,
            sample_start=signal.sample_start,
            freq_lower_hz=round(profile.lower_hz, 1),
            freq_upper_hz=round(profile.upper_hz, 1),
            emitter=emitter.number,
            label=emitter.label or UNKNOWN,
            kind=profile.kind,
            modulation=profile.modulation,
            time=iso_time(signal.heard_s),
            detail=f"{what} at {format_hz(middle_hz, 7)}, {format_hz(profile.upper_hz - profile.lower_hz, 3)} wide",
        )
