"""Read a survey, a site's or that of some files, by the light of the site's present classes and ignored signals."""

import logging
import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Self

from llmaug_edge.core.atomic import write_atomically
from llmaug_edge.core.errors import InputError, SiteError, writing_to
from llmaug_edge.core.events import Summary, iso_time
from llmaug_edge.core.names import UNKNOWN, class_name, is_unknown, printable
from llmaug_edge.core.times import parse_time_s
from llmaug_edge.core.units import format_hz, parse_hz
from llmaug_edge.core.wording import counted, likely
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.likeness import Specimens
from llmaug_edge.site.upkeep import Report
from llmaug_edge.store.database import Database
from llmaug_edge.store.dismissals import dismissed_groups
from llmaug_edge.store.examples import class_counts, class_hint
from llmaug_edge.store.ignored_ranges import ignored_ranges
from llmaug_edge.survey import specimens
from llmaug_edge.survey.coverage import Coverage
from llmaug_edge.survey.database import SurveyDatabase
from llmaug_edge.survey.emitter import Emitter
from llmaug_edge.survey.ledger import load_emitter
from llmaug_edge.survey.listing import BEGINNING_S, list_emitters
from llmaug_edge.survey.log import Search, search_log
from llmaug_edge.survey.tally import countable_since_s, hoppers_by_channel

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choice:
    """Which emitters, or transmissions, are asked for. What is None does not narrow it."""

    since_s: float | None = None
    until_s: float | None = None
    band_hz: tuple[float, float] = (-math.inf, math.inf)
    label: str | None = None
    kind: str | None = None
    emitter: int | None = None

    @classmethod
    def of(
        cls,
        since: str | datetime | None = None,
        until: str | datetime | None = None,
        band: tuple[object, object] | None = None,
        **names: Any,
    ) -> Self:
        """From times and frequencies as people write them."""
        since_s, until_s = (None if each is None else parse_time_s(each) for each in (since, until))
        return cls(since_s, until_s, (parse_hz(band[0]), parse_hz(band[1])) if band else cls.band_hz, **names)

    def __post_init__(self) -> None:
        if self.band_hz[0] > self.band_hz[1]:
            first, second = (format_hz(edge_hz, 9) for edge_hz in self.band_hz)
            raise InputError(f"--band runs from {first} down to {second}; give the lower edge first")
        if self.since_s is not None and self.until_s is not None and self.since_s >= self.until_s:
            raise InputError(
                f"--since must come before --until, but is {iso_time(self.since_s)} against {iso_time(self.until_s)}"
            )


def _counted_from_s(db: Connection, choice: Choice) -> float:
    return BEGINNING_S if choice.since_s is None else countable_since_s(db, choice.since_s)


class Survey:
    """`subject` says what was surveyed, and `failed` lists the files of it that could not be read."""

    def __init__(self, site: Database, database: SurveyDatabase, subject: str, failed: list[str] | None = None) -> None:
        self._site, self._database, self._subject, self.failed = site, database, printable(subject), failed or []
        with database.reading() as db:
            self._emitters = {row["id"]: load_emitter(row) for row in db.execute("SELECT * FROM emitters")}
            self._coverage, self._hoppers = Coverage(db), hoppers_by_channel(db)
        with site.reading() as db:
            self._ranges, self._classes = ignored_ranges(db), class_counts(db)
            self._has_dismissed = bool(dismissed_groups(db))

    @property
    def is_blank(self) -> bool:
        return not self._coverage.bands

    @cached_property
    def _looks(self) -> dict[int, Specimens]:
        """Specimens from another encoder are examined again, and saved if the site can be written."""
        with self._database.reading() as db:
            looks, stale = specimens.stored_looks(db, encoder_id()), specimens.emitters_to_embed(db, encoder_id())
        for number in stale:
            with self._database.reading() as db:
                kept = specimens.specimens_of(db, number)
            looks[number] = Specimens.of([cutout for _, cutout in kept])
            with suppress(SiteError), self._database.writing() as db:
                specimens.set_looks(db, [row["id"] for row, _ in kept], looks[number], encoder_id())
        return looks

    @cached_property
    def labels(self) -> dict[int, str]:
        if not (self._classes and self._looks):
            return {}
        from llmaug_edge.stream.model import load_or_revise

        return specimens.labels_of(self._looks, load_or_revise(self._site).verdicts)

    @cached_property
    def _dismissed(self) -> set[int]:
        if not (self._has_dismissed and self._looks):
            return set()
        from llmaug_edge.stream.dismissal import embed_dismissed

        dismissal = embed_dismissed(self._site)
        unnamed = (number for number in self._looks if number not in self.labels)
        return {number for number in unnamed if dismissal.covers(self._looks[number]).mean() >= 0.5}

    def number_of(self, asked: int) -> int:
        """The number that an emitter has now."""
        if (number := self._hoppers.get(asked, asked)) not in self._emitters:
            raise SiteError(f"there is no emitter {asked}; `llmaug-edge survey` lists them")
        return number

    def _chosen(self, choice: Choice) -> list[Emitter]:
        label, kind = self._known_label(choice.label), self._known_kind(choice.kind)
        number, (lower_hz, upper_hz) = choice.emitter and self.number_of(choice.emitter), choice.band_hz
        return [
            each
            for each in self._emitters.values()
            if number in (None, each.number)
            and label in (None, self.labels.get(each.number, UNKNOWN))
            and (kind is None or kind in (each.profile.kind, each.profile.modulation))
            and each.profile.lower_hz <= upper_hz
            and each.profile.upper_hz >= lower_hz
            and each.number not in self._dismissed
            and not any(ignored.covers(each.profile.lower_hz, each.profile.upper_hz) for ignored in self._ranges)
        ]

    def _check_band(self, lower_hz: float, upper_hz: float) -> None:
        """An empty list must not pass for an empty band. The usual cause is a forgotten M."""
        bands = self._coverage.bands
        if bands and not any(each.lower_hz <= upper_hz and each.upper_hz >= lower_hz for each in bands):
            log.warning("nothing from %s to %s has been listened to", format_hz(lower_hz), format_hz(upper_hz))

    def _known_label(self, label: str | None) -> str | None:
        if label is None or is_unknown(label):
            return label and UNKNOWN
        if (name := class_name(label)) not in self._classes:
            raise SiteError(f"there is no class {name!r}; {class_hint(name, self._classes)}")
        return name

    def _known_kind(self, kind: str | None) -> str | None:
        """A kind that was not heard is a fair question, unless it is nearly the name of one that was."""
        heard = {
            name for each in self._emitters.values() for name in (each.profile.kind, each.profile.modulation) if name
        }
        name = kind and kind.strip().lower()
        if name and name not in heard and (question := likely(name, heard)):
            log.warning("no emitter is of kind %r; %s", name, question)
        return name

    def report(self, choice: Choice) -> Report:
        self._check_band(*choice.band_hz)
        # Labels may have to save new embeddings, so they come before the read.
        chosen, labels = self._chosen(choice), self.labels
        with self._database.reading() as db:
            since_s = _counted_from_s(db, choice)
            rows = list_emitters(db, chosen, labels, self._coverage, since_s)
        first_s, last_s = self._coverage.span_s(since_s) or (None, None)
        return {
            "subject": self._subject,
            "since": None if choice.since_s is None else iso_time(since_s),
            "first_listened": first_s and iso_time(first_s),
            "last_listened": last_s and iso_time(last_s),
            "listened_s": round(self._coverage.seconds_after(self._coverage.bands, since_s), 6),
            "emitters": rows,
            "failed": list(map(printable, self.failed)),
        }

    def html(self, choice: Choice, report: Report, template: Path | None = None, **more: Any) -> str:
        """`template` extends the report's own, and `more` is for it."""
        from llmaug_edge.survey.report import drawings, environment

        profiles = {number: each.profile for number, each in self._emitters.items()}
        with self._database.reading() as db:
            drawn = drawings(db, report["emitters"], profiles, self._coverage, _counted_from_s(db, choice))
        page = (
            environment(template.parent).get_template(template.name)
            if template
            else environment().get_template("report.html")
        )
        return page.render(report | drawn | more)

    def save_html(self, out: Path, choice: Choice, report: Report) -> None:
        with writing_to(out):
            write_atomically(out, self.html(choice, report).encode())

    def transmissions(self, choice: Choice) -> Iterator[Report]:
        """A transmission has its emitter's label. Scraps belong to no emitter."""
        self._check_band(*choice.band_hz)
        numbers = None
        if (choice.label, choice.kind, choice.emitter) != (None, None, None):
            chosen = {each.number for each in self._chosen(choice)}
            numbers = chosen | {channel for channel, hopper in self._hoppers.items() if hopper in chosen}
        span_s = (choice.since_s or BEGINNING_S, choice.until_s or math.inf)
        labels = self.labels
        for row in search_log(self._database, Search(*span_s, *choice.band_hz, numbers)):
            number = self._hoppers.get(row["emitter"], row["emitter"])
            emitter = self._emitters.get(number)
            yield {
                "time": iso_time(row["start_s"]),
                "duration_s": round(row["duration_s"], 6),
                "freq_lower_hz": row["lower_hz"],
                "freq_upper_hz": row["upper_hz"],
                "emitter": number,
                "label": labels.get(number, UNKNOWN),
                "kind": row["kind"] or (emitter and emitter.profile.kind),
                "snr_db": row["snr_tenth_db"] / 10,
                "power_dbfs": row["power_tenth_dbfs"] / 10,
                "code": row["code"],
                "source": row["source_name"],
                "sample_start": row["sample_start"],
            }


def check_html(out: Path) -> Path:
    """Before the work is done. `--html *.cu8` must not write over a recording."""
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"the report cannot be called {out}; name a file that ends in .html")
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent} for the report; make it first")
    return out


def site_survey(site: Database) -> Survey:
    return Survey(site, SurveyDatabase(site.site), site.site.resolve().name)


@contextmanager
def files_survey(site: Database, paths: list[Path], fill: Callable[[SurveyDatabase], Summary]) -> Iterator[Survey]:
    """It is kept in a temporary folder, for as long as it is read."""
    names = [path.resolve().name for path in paths]
    subject = " and ".join(names) if len(names) <= 2 else f"{names[0]} and {counted(len(names) - 1, 'other')}"
    with tempfile.TemporaryDirectory(prefix="llmaug-edge-") as folder:
        summary = fill(database := SurveyDatabase(Path(folder)))
        survey = Survey(site, database, subject, summary.failed)
        if summary.samples and survey.is_blank:
            raise InputError("a dataset's frames have no time or frequency to survey; `replay` names them")
        yield survey
