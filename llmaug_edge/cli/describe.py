"""The command that says what each signal is."""

import json
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.reports import Report, show
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import format_hz, format_place

if TYPE_CHECKING:
    from llmaug_edge import ReadOptions, Site

log = logging.getLogger(__name__)


@click.command()
@shared.files
@shared.window
@click.option("--recipe", is_flag=True, help="Print only the recipe of the strongest signal, as YAML.")
@shared.site
def describe(site: Site, paths: list[Path], options: ReadOptions, recipe: bool) -> int:
    """Measure each signal, and say what it is.

    It gives the kind, the evidence for it, the near misses and any bits. Nothing need be taught.
    """
    reports, output_format = site.describe(paths, options=options), site.settings.format
    if recipe:
        _print_recipe(reports, output_format)
    elif output_format == "csv":
        show("csv", [{key: _cell(value) for key, value in report.items()} for report in reports])
    elif not _print_each(reports, output_format):
        log.warning("no signal was found; if one fills the band, try --window")
    return int(bool(reports.failed))


def _cell(value: object) -> object:
    return json.dumps(value) if isinstance(value, dict | list) else value


def _print_each(reports: Iterable[Report], output_format: str) -> bool:
    """As text, a transmission that goes on is described again only when it becomes something else."""
    said: dict[object, object] = {}
    is_any = False
    for report in reports:
        whose, what = report["transmission"], (report["kind"], report["modulation"])
        if output_format != "text" or said.pop(whose, None) != what:
            show(output_format, report, _lines)
        if report["continues"]:
            said[whose] = what
        is_any = True
    return is_any


def _lines(report: Report) -> Iterator[str]:
    lower_hz, upper_hz = report["freq_lower_hz"], report["freq_upper_hz"]
    place = format_place((lower_hz + upper_hz) / 2, bool(report["centre_hz"]))
    length = f"{report['duration_s'] * 1e3:.1f} ms" + " and on" * report["continues"]
    level = f"{report['snr_db']:.1f} dB" + " (clipped)" * report["clipped"]
    yield (
        f"{PurePath(report['source']).name} {report['start_s']:.3f} s  {place}"
        f"  {format_hz(upper_hz - lower_hz, 3)} wide  {length}  {level}"
    )
    yield from (f"  {heading:<18} {text}" for heading, text in _rows(report))
    yield ""


def _rows(report: Report) -> Iterator[tuple[str, str]]:
    from llmaug_edge.bits.report import packet_lines
    from llmaug_edge.catalogue.reasons import figure_name, figure_text

    about = ", ".join(filter(None, (report["title"], report["form"])))
    yield "kind", (report["kind"] or "none in the catalogue") + f" ({about})" * bool(about)
    if report["evidence"]:
        yield "evidence", "; ".join(report["evidence"])
    yield from ((figure_name(key), figure_text(key, value)) for key, value in report["measurements"].items())
    if report["packet"]:
        yield from packet_lines(report["packet"])
    yield from (("near miss", f"{kind}: {why}") for kind, why in report["near_misses"].items())


def _print_recipe(reports: Iterable[Report], output_format: str) -> None:
    from llmaug_edge.recipes.files import format_recipes
    from llmaug_edge.recipes.recipe import Recipe

    best = max(reports, key=_worth, default=None)
    if not best:
        raise InputError("no signal was found, so there is no recipe; if one fills the band, try --window")
    if output_format != "text":
        show(output_format, best["recipe"])
        return
    # A comment, so that the output stays one YAML file.
    show("text", best, lambda report: [f"# Measured from {next(_lines(report))}"])
    print(format_recipes([Recipe().updated(best["recipe"])]), end="")


def _worth(report: Report) -> tuple[bool, float]:
    """A signal with something to measure comes before a stronger bare carrier."""
    width_hz = report["freq_upper_hz"] - report["freq_lower_hz"]
    has_figures = bool(report["recipe"].keys() - {"family", "bandwidth_hz", "burst_s", "period_s"})
    return has_figures, report["duration_s"] * width_hz * 10 ** (report["snr_db"] / 10)
