"""Commands that look after a site."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.lessons import label_text
from llmaug_edge.cli.reports import Report, short_time, show, table
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import format_hz

if TYPE_CHECKING:
    from llmaug_edge import Site

_example_numbers = click.option(
    "--example",
    "numbers",
    type=shared.NUMBER,
    metavar="NUMBER",
    multiple=True,
    help="One example, in place of a class; repeatable.",
)


def _status_text(report: Report) -> Iterator[str]:
    model = "no model" if report["model"] is None else f"model {report['model']} is active"
    yield f"{report['site']}: {len(report['classes'])} classes, {report['examples']} examples, {model}."
    if not report["examples"]:
        yield "Teach it with `llmaug-edge label PATH --as NAME`, or with `listen` and `review`."
    elif report["needs_retrain"]:
        yield "The examples differ from the model's; run `llmaug-edge retrain`."
    classes = [
        {key: each[key] for key in ("name", "examples", "held_out_f1", "heard")}
        | {
            "per_hour": None if each["heard_per_hour"] is None else round(each["heard_per_hour"]),
            "band_share": None if each["band_share"] is None else f"{each['band_share']:.3%}",
            "last_heard": short_time(each["last_heard"]),
        }
        for each in report["classes"] + [report["unknown"]] * bool(report["unknown"]["heard"])
    ]
    models = [
        {"model": each["model"], "created": short_time(each["created"]), "classes": len(each["classes"])}
        | {key: each[key] for key in ("examples", "augmenter", "held_out_f1")}
        | {
            "note": "active"
            if each["active"]
            else f"refused: {each['refused']}"
            if "refused" in each
            else each.get("reason", "")
        }
        for each in report["models"]
    ]
    ranges = [
        {"ignored": r["id"], "from": format_hz(r["lower_hz"], 9), "to": format_hz(r["upper_hz"], 9)}
        for r in report["ignored"]
    ]
    notices = [
        {"when": short_time(n["time"]), "notice": n["type"], "class": n["label"], "detail": n["detail"]}
        for n in report["notices"]
    ]
    for rows in filter(None, (classes, models, ranges, notices)):
        yield ""
        yield from table(rows)
    if report["pool_signals"]:
        yield ""
        yield f"{report['pool_signals']} signals are kept for `llmaug-edge review`."


@click.command()
@shared.site
def status(site: Site) -> None:
    """Show the classes, models, history and recent drift."""
    show(site.settings.format, site.status(), _status_text)


@click.command()
@click.argument("model", type=shared.NUMBER, required=False)
@shared.site
def rollback(site: Site, model: int | None) -> None:
    """Activate the previous model, or any kept one."""
    show(site.settings.format, site.rollback(model))


@click.command()
@click.argument("name", metavar="CLASS")
@shared.site
def examples(site: Site, name: str) -> None:
    """List the examples of a class."""
    show(site.settings.format, site.examples(name))


@click.command()
@click.argument("names", metavar="[CLASS] NEW", nargs=-1, required=True)
@_example_numbers
@shared.site
def rename(site: Site, names: list[str], numbers: list[int]) -> None:
    """Rename a class, or merge it into another."""
    if len(names) > 2:
        raise InputError("rename takes the old name and the new one; put names with spaces in quotes")
    show(site.settings.format, site.rename(names[0] if len(names) == 2 else None, names[-1], examples=numbers))


@click.command()
@click.argument("name", metavar="[CLASS]", required=False)
@_example_numbers
@shared.site
def forget(site: Site, name: str | None, numbers: list[int]) -> None:
    """Remove a class, or single examples.

    The model changes at the next retrain.
    """
    show(site.settings.format, site.forget(name, examples=numbers))


@click.command()
@shared.site
def undo(site: Site) -> None:
    """Reverse the last change to the examples."""
    show(site.settings.format, site.undo())


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("edges_hz", metavar="[LOW HIGH]", type=shared.Hertz(), nargs=-1)
@click.option(
    "--remove",
    type=shared.NUMBER,
    metavar="NUMBER",
    help="Stop ignoring the range that `status` gives this number.",
)
@shared.site
def ignore(site: Site, edges_hz: list[float], remove: int | None) -> None:
    """Stop reporting signals in a frequency range."""
    if len(edges_hz) != (0 if remove else 2):
        raise InputError("give two frequencies, such as 433.90M 433.91M, or else --remove NUMBER")
    show(site.settings.format, site.stop_ignoring(remove) if remove else site.ignore(*edges_hz))


@click.command()
@click.argument("out", type=shared.PATH)
@click.option("--class", "names", metavar="NAME", multiple=True, help="Only this class; repeatable.")
@shared.site
def export(site: Site, out: Path, names: list[str]) -> None:
    """Save classes as SigMF, for another site.

    OUT is a new folder, or an archive if it ends in .sigmf.
    """
    show(site.settings.format, site.export_classes(out, names))


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=shared.PATH)
@click.option("--merge", is_flag=True, help="Go ahead despite clashes; the imported names win.")
@shared.site
def import_classes(site: Site, paths: list[Path], merge: bool) -> None:
    """Add the classes that another site exported."""
    show(site.settings.format, site.import_classes(paths, merge=merge), label_text)
