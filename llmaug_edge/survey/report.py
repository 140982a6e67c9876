"""The survey as one HTML file that needs nothing else."""

import time
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from llmaug_edge.core.events import iso_time
from llmaug_edge.core.times import format_seconds
from llmaug_edge.core.units import format_hz, format_place
from llmaug_edge.core.wording import counted
from llmaug_edge.survey import charts, wording
from llmaug_edge.survey.coverage import Coverage
from llmaug_edge.survey.emitter import Profile
from llmaug_edge.survey.listing import Row
from llmaug_edge.survey.specimens import specimens_of
from llmaug_edge.survey.tally import timeline

TEMPLATES = Path(__file__).parent / "templates"
_STEPS = 96
# Pictures are most of the file. Those that have changed get theirs first, and then the busiest.
_MOST_PICTURES = 300


@cache
def environment(*more_templates: Path) -> Environment:
    made = Environment(
        loader=FileSystemLoader([TEMPLATES, *more_templates]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals |= {"say": wording, "counted": counted, "format_place": format_place, "decades": charts.DECADES}
    made.filters |= {"hz": format_hz, "seconds": format_seconds, "when": lambda iso: f"{iso[:10]} {iso[11:19]}"}
    return made


def drawings(
    db: Connection, rows: list[Row], profiles: Mapping[int, Profile], coverage: Coverage, since_s: float
) -> dict[str, Any]:
    """What the template needs besides the survey's own report."""
    made: dict[str, Any] = {"made": iso_time(time.time()), "version": version("llmaug-edge")}
    span_s = coverage.span_s(since_s)
    if span_s is None:
        return made | {"spectra": [], "pictures": {}, "strips": {}, "activity": None}
    emitters = [(row, profiles[row["emitter"]]) for row in rows]
    spectra = [
        charts.spectrum(band, listened_s, emitters)
        for band, tunings in charts.joined_bands(coverage.bands).items()
        if (listened_s := coverage.seconds_after(tunings, since_s))
    ]
    pictured = sorted(rows, key=lambda row: (not row["change"], not row["confirmed"], -row["airtime_s"]))
    pictures = {
        row["emitter"]: charts.picture(cutout)
        for row in pictured[:_MOST_PICTURES]
        for _, cutout in specimens_of(db, row["emitter"], 1)
    }
    steps = timeline(db, [row["emitter"] for row in rows], span_s, _STEPS, sum(row["transmissions"] for row in rows))
    listening = cache(lambda *bands: coverage.seconds_between(bands, steps.edges_s))
    strips = {
        row["emitter"]: charts.strip(steps.airtimes_s[row["emitter"]], listening(*coverage.hearing(profile)))
        for row, profile in emitters
    }
    activity = {
        "counts": steps.transmissions.round().astype(int).tolist(),
        "listened": (listening(*coverage.bands) > 0).tolist(),
        "ticks": charts.time_ticks(steps.edges_s),
        "step_s": steps.edges_s[1] - steps.edges_s[0],
    }
    return made | {"spectra": spectra, "pictures": pictures, "strips": strips, "activity": activity}
