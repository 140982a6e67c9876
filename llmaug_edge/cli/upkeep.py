"""Commands that look after a site."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.lessons import class_notes, figure_cells, label_text
from llmaug_edge.cli.reports import Report, short_time, show, table
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import format_hz
from llmaug_edge.core.wording import counted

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


def _class_row(each: Report) -> Report:
    return {key: each[key] for key in ("name", "examples", "rendered", "held_out_f1")} | {
        "frequency": None if each["freq_hz"] is None else format_hz(round(each["freq_hz"], -2), 7),
        "heard": each["heard"],
        "per_hour": None if each["heard_per_hour"] is None else round(each["heard_per_hour"]),
        "band_share": None if each["band_share"] is None else f"{each['band_share']:.3%}",
        "last_heard": short_time(each["last_heard"]),
    }


def _model_row(each: Report) -> Report:
    note = f"refused: {each['refused']}" if "refused" in each else each.get("reason", "")
    return (
        {"model": each["model"], "created": short_time(each["created"]), "classes": len(each["classes"])}
        | {key: each[key] for key in ("examples", "augmenter", "held_out_f1")}
        | {"note": "active" if each["active"] else note}
    )


def _status_tables(report: Report) -> Iterator[list[Report]]:
    yield [_class_row(each) for each in report["classes"] + [report["unknown"]] * bool(report["unknown"]["heard"])]
    yield [{"set_aside": each["name"], "examples": each["examples"]} for each in report["set_aside"]]
    yield [_model_row(each) for each in report["models"]]
    yield [
        {"ignored": r["id"], "from": format_hz(r["lower_hz"], 9), "to": format_hz(r["upper_hz"], 9)}
        for r in report["ignored"]
    ]
    yield [
        {"ignored_group": g["group"], "modulation": g["modulation"], "seen_at": format_hz(round(g["freq_hz"], -2), 7)}
        for g in report["ignored_groups"]
    ]
    yield [
        {"when": short_time(n["time"]), "notice": n["type"], "class": n["label"]}
        | {"state": "open" if n["open"] else "over", "detail": n["detail"]}
        for n in report["notices"]
    ]


def _status_hints(report: Report) -> Iterator[str]:
    if not report["examples"]:
        yield "Teach it with `llmaug-edge label PATH --as NAME`, or with `listen` and `review`."
    if waiting := sum(each["waiting"] for each in report["classes"]):
        yield f"Not in use yet: {counted(waiting, 'example')}; run `llmaug-edge retrain`."
    if report["set_aside"]:
        yield "A rollback set examples aside; `llmaug-edge restore` brings them back."
    if report["pool_signals"]:
        yield f"Kept for `llmaug-edge review`: {counted(report['pool_signals'], 'signal')}."
    for verb, means in (("undo", "reverses"), ("redo", "repeats")):
        if report[verb]:
            yield f"`{verb}` {means}: {report[verb]['description']}."


def _status_text(report: Report) -> Iterator[str]:
    model = "no model" if report["model"] is None else f"model {report['model']} is active"
    sizes = f"{counted(len(report['classes']), 'class')}, {counted(report['examples'], 'example')}"
    yield f"{report['site']}: {sizes}, {model}."
    yield from _status_hints(report)
    if units := [each["name"] for each in report["classes"] if each["unit"]]:
        yield f"One unit, not its model: {', '.join(units)}."
    yield from class_notes([each | {"strays": [stray["id"] for stray in each["strays"]]} for each in report["classes"]])
    for rows in filter(None, _status_tables(report)):
        yield ""
        yield from table(rows)


@click.command()
@shared.site
def status(site: Site) -> None:
    """Show the classes, models, history and recent drift."""
    show(site.settings.format, site.status(), _status_text)


@click.command()
@click.argument("model", type=shared.NUMBER, required=False)
@shared.site
def rollback(site: Site, model: int | None) -> None:
    """Go back to the previous model, or any kept one.

    Examples go back to the classes that they had in it, and later ones are set aside.
    """
    show(site.settings.format, site.rollback(model))


@click.command()
@click.argument("name", metavar="[CLASS]", required=False)
@click.option("--discard", is_flag=True, help="Forget them instead.")
@shared.site
def restore(site: Site, name: str | None, discard: bool) -> None:
    """Bring back the examples that a rollback set aside."""
    show(site.settings.format, site.restore(name, discard=discard))


def _examples_text(rows: list[Report]) -> list[str]:
    return table(
        [
            {key: row[key] for key in ("id", "source", "sample_start")}
            | figure_cells(row)
            | {"added": short_time(row["added"]), "note": "a stray, left out" * row["stray"]}
            for row in rows
        ]
    )


@click.command()
@click.argument("name", metavar="CLASS")
@shared.site
def examples(site: Site, name: str) -> None:
    """List the examples of a class."""
    show(site.settings.format, site.examples(name), _examples_text)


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
    """Remove a class, or single examples."""
    show(site.settings.format, site.forget(name, examples=numbers))


@click.command()
@shared.site
def undo(site: Site) -> None:
    """Reverse the last action, whatever it was.

    `status` says which that is.
    """
    show(site.settings.format, site.undo())


@click.command()
@shared.site
def redo(site: Site) -> None:
    """Reverse the last undo."""
    show(site.settings.format, site.redo())


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("edges_hz", metavar="[LOW HIGH]", type=shared.Hertz(), nargs=-1)
@click.option(
    "--remove",
    type=shared.NUMBER,
    metavar="NUMBER",
    help="Stop ignoring the range that `status` gives this number.",
)
@click.option("--remove-group", type=shared.NUMBER, metavar="GROUP", help="Take back `groups GROUP --ignore`.")
@shared.site
def ignore(site: Site, edges_hz: list[float], remove: int | None, remove_group: int | None) -> None:
    """Stop reporting signals in a frequency range."""
    if len(edges_hz) != (0 if remove or remove_group else 2) or (remove and remove_group):
        raise InputError("give two frequencies, such as 433.90M 433.91M, or else --remove NUMBER")
    if remove_group:
        show(site.settings.format, site.stop_ignoring_group(remove_group))
    else:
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
