"""The survey on the command line."""

import json
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.reports import RETRAIN_HINT, Report, short_time, show, show_each, table
from llmaug_edge.core.cores import usual_jobs
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.core.times import format_seconds
from llmaug_edge.core.units import format_hz
from llmaug_edge.core.wording import counted

if TYPE_CHECKING:
    from llmaug_edge import ReadOptions, Site


def _emitter_cells(row: Report) -> Report:
    from llmaug_edge.survey import wording

    return {
        "emitter": row["emitter"],
        "change": row["change"],
        "frequency": wording.place(row),
        "width": format_hz(row["bandwidth_hz"], 3),
        "what": wording.what(row),
        "label": None if row["label"] == UNKNOWN else row["label"],
        "rate": wording.baud(row),
        "SNR": f"{round(row['snr_db'])} dB",
        "heard": row["transmissions"],
        "every": wording.interval(row),
        "occupancy": wording.percent(row["occupancy"]),
        "last_seen": short_time(row["last_seen"]),
    }


def _survey_text(report: Report, is_of_site: bool) -> Iterator[str]:
    rows = [_emitter_cells(row) for row in report["emitters"]]
    # Offsets from unknown centres say little until their files are named.
    if is_mixed := len({row["source"] for row in report["emitters"] if not row["tuned"]}) > 1:
        paths = [Path(row["source"]) for row in report["emitters"]]
        depth = min(len({path.parent for path in paths}), 2)
        rows = [cells | {"in": "/".join(path.parts[-depth:])} for cells, path in zip(rows, paths, strict=True)]
    used = [key for key in rows[0] if any(row[key] is not None for row in rows)] if rows else []
    yield from table([{key: row[key] for key in used} for row in rows])
    since = f" since {short_time(report['since'])}" if report["since"] else ""
    if report["listened_s"]:
        changes = [row["change"] for row in rows]
        news = f": {changes.count('new')} new, {changes.count('gone')} gone" if since else ""
        yield f"{counted(len(rows), 'emitter')} in {format_seconds(report['listened_s'])} of listening{since}{news}."
        if is_mixed:
            yield "Recordings that give no centre frequency are taken to be of one band if they have one rate."
    elif is_of_site and not since:
        yield "Nothing has been surveyed. Give recordings, or fill the site with `listen` or `replay --collect`."
    else:
        yield f"Nothing was listened to{since}."


def _flat(row: Report) -> Report:
    """For CSV."""
    lists = {key: " ".join(map(str, value)) for key, value in row.items() if isinstance(value, list)}
    return row | lists | {"measurements": json.dumps(row["measurements"])}


def _log_line(row: Report) -> str:
    middle_hz, width_hz = (row["freq_lower_hz"] + row["freq_upper_hz"]) / 2, row["freq_upper_hz"] - row["freq_lower_hz"]
    names = (row["kind"], None if row["label"] == UNKNOWN else row["label"], row["code"])
    return (
        f"{row['time'][:23]}Z {format_hz(middle_hz, 7):>13} {format_hz(width_hz, 3):>9} wide"
        f" {format_seconds(row['duration_s']):>8} {row['snr_db']:5.1f} dB"
        f"  {'emitter ' + str(row['emitter']) if row['emitter'] else 'scrap'}  {'  '.join(filter(None, names))}"
    ).rstrip()


def _show_log(output_format: str, transmissions: Generator[Report, None, list[str]]) -> int:
    """Gives the exit status."""
    failed: list[str] = []

    def rows() -> Iterator[Report]:
        nonlocal failed
        failed = yield from transmissions

    show_each(output_format, rows(), _log_line)
    return int(bool(failed))


def _check(
    paths: Iterable[Path], name: str | None, has_manner: bool, log: bool, html: Path | None, asked: Report
) -> None:
    if (name is not None or has_manner) and (name is None or asked["emitter"] is None or log or html):
        raise InputError("teach a class from an emitter like this: llmaug-edge survey --emitter 7 --as doorbell")
    if name is not None and paths:
        raise InputError("only a site's emitters can be taught; first run `llmaug-edge replay PATH --collect`")
    if log and html:
        raise InputError("give --log or --html, not both")
    if asked["until"] and not log:
        raise InputError("--until goes with --log; a survey runs to the present")


@click.command()
@click.argument("paths", metavar="[PATH...]", nargs=-1, type=shared.PATH)
@shared.samples
@shared.window
@click.option("--since", metavar="TIME", help="Count from then, and say what is new or gone: 24h, 2027-01-31T08:00Z.")
@click.option("--html", type=shared.PATH, metavar="FILE", help="Also write a report that needs no other file.")
@click.option("--log", is_flag=True, help="List transmissions, not emitters.")
@click.option("--until", metavar="TIME", help="With --log: only those that began before then.")
@click.option("--band", type=shared.Hertz(), nargs=2, metavar="LOW HIGH", help="Only between these frequencies.")
@click.option("--label", metavar="NAME", help='Only this class, or "unknown".')
@click.option("--kind", metavar="KIND", help="Only this kind or modulation.")
@click.option("--emitter", type=shared.NUMBER, metavar="N", help="Only this emitter.")
@click.option("--as", "name", metavar="NAME", help="Add that emitter's signals as examples of this class.")
@shared.unit_or_distinct
@click.option("--jobs", type=int, metavar="N", help="Processes to share the files. Default: as for replay.")
@shared.site
def survey(
    site: Site,
    paths: list[Path],
    options: ReadOptions,
    html: Path | None,
    log: bool,
    name: str | None,
    unit: bool,
    distinct: bool,
    jobs: int | None,
    **asked: Any,
) -> int:
    """List the transmitters in recordings, or heard by the site.

    Surveying recordings changes nothing in the site.
    """
    _check(paths, name, unit or distinct, log, html, asked)
    output_format = site.settings.format
    if name is not None:
        taught = site.name_emitter(asked["emitter"], name, unit=unit, distinct=distinct)
        show(output_format, taught, lambda _: [taught["done"], RETRAIN_HINT])
        return 0
    asked |= {"options": options, "jobs": usual_jobs(needs_samples=bool(html)) if jobs is None else jobs}
    if log:
        return _show_log(output_format, site.transmissions(paths or None, **asked))
    del asked["until"]
    report = site.survey(paths or None, html=html, **asked)
    rows = list(map(_flat, report["emitters"])) if output_format == "csv" else report["emitters"]
    show(output_format, rows, lambda _: _survey_text(report, is_of_site=not paths))
    return int(bool(report["failed"]))
