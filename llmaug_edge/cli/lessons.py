"""Commands that add examples, make models and score them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.drafts import label_from_words
from llmaug_edge.cli.reports import RETRAIN_HINT, Report, grid, show, table
from llmaug_edge.core.cores import usual_jobs
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.packet import short_code
from llmaug_edge.core.units import format_hz
from llmaug_edge.core.wording import counted

if TYPE_CHECKING:
    from llmaug_edge import ReadOptions, Site

_MOST_TAKEN_SHOWN = 20


def figure_cells(figures: Report) -> Report:
    """Of an example. One from an annotation or an earlier release lacks some."""
    freq_hz, duration_s, family, kind, code = map(figures.get, ("freq_hz", "duration_s", "modulation", "kind", "code"))
    return {
        "frequency": None if freq_hz is None else format_hz(freq_hz, 7 if abs(freq_hz) > 1e6 else 3),
        "length": duration_s and f"{duration_s * 1e3:.1f} ms",
        "modulation": f"{family} ({kind})" if kind else family,
        "code": code and short_code(code),
    }


def _taken_rows(taken: list[Report]) -> list[Report]:
    """One for each example or, if there are many, for each kind of signal in a class."""
    kinds = defaultdict(list)
    for number, each in enumerate(taken):
        bit_count = (each["code"] or "").partition("}")[0]
        kinds[(each["name"], each["modulation"], bit_count) if len(taken) > _MOST_TAKEN_SHOWN else number].append(each)
    return [
        {"name": first["name"], "taken_from": PurePath(first["source"]).name + f" and {len(more)} more" * bool(more)}
        | figure_cells(first)
        for first, *more in kinds.values()
    ]


def label_text(report: Report) -> Iterator[str]:
    if report["taken"]:
        yield from table(_taken_rows(report["taken"]))
        yield ""
    yield from _class_table(report["classes"])
    yield from class_notes(report["classes"])
    is_changed = report["added"] or report["relabelled"]
    added = counted(report["added"], "rendered example" if "recipe" in report else "example")
    yield f"{added} added. {RETRAIN_HINT}" if is_changed else f"{added} added."


@click.command()
@click.argument("paths", metavar="[PATH...]", nargs=-1, type=shared.PATH)
@shared.samples
@shared.selection
@shared.class_names
@click.option("--recipe", type=shared.PATH, metavar="FILE", help="Teach from a recipe, with no capture.")
@click.option("--text", metavar="WORDS", help="Teach from a description, or a file that holds one.")
@shared.llm
@click.option("--unit", is_flag=True, help="The class is this one transmitter or button, not its model.")
@shared.window
@shared.site
def label(
    site: Site,
    paths: list[Path],
    options: ReadOptions,
    name: str | None,
    by_folder: bool,
    unit: bool,
    recipe: Path | None,
    text: str | None,
) -> int:
    """Add labelled examples from recordings, a recipe or words.

    With neither --as nor --by-folder, names come from SigMF annotations or RadioML keys.
    Bare captures give the strongest transmission that they have in common.
    """
    if recipe is None and text is None:
        if not paths:
            raise click.UsageError("Missing argument 'PATH...'; or give --recipe or --text.")
        report = site.label(paths, name, by_folder=by_folder, unit=unit, options=options, jobs=usual_jobs())
    elif paths or by_folder or unit:
        raise InputError("--recipe and --text go with --as alone; label captures in a command of their own")
    elif not (report := label_from_words(site, name, recipe, text)):
        return 0
    show(site.settings.format, report, label_text)
    return int(bool(report["failed"]))


def class_notes(classes: list[Report]) -> Iterator[str]:
    for each in classes:
        yield from (f"{each['name']}: {warning}." for warning in each["warnings"])
        for number in each.get("strays", ()):
            yield (
                f"{each['name']}: example {number} is unlike all the others, and is left out. "
                f"If it belongs, add another like it, or run `llmaug-edge confirm {number}`; "
                f"if not, `llmaug-edge forget --example {number}`."
            )


def _class_table(classes: list[Report]) -> list[str]:
    rows = [{key: each[key] for key in each if key not in ("unit", "strays", "warnings")} for each in classes]
    if any(each["unit"] for each in classes):
        rows = [
            row | {"means": "one unit" if each["unit"] else "model"} for row, each in zip(rows, classes, strict=True)
        ]
    return table(rows)


def _retrain_text(report: Report) -> Iterator[str]:
    yield from _class_table(report["classes"])
    yield from class_notes(report["classes"])
    if report["augmenter"] == "none":
        yield "No synthetic rows."
    else:
        maker = f"Ollama ({report['llm']})" if report["augmenter"] == "ollama" else "Gaussian sampler"
        causes = ", ".join(
            f"{count} {cause.replace('_', ' ')}" for cause, count in report["rows_rejected"].items() if count
        )
        tokens = f", {report['prompt_tokens']} + {report['reply_tokens']} tokens" if "reply_tokens" in report else ""
        yield (
            f"{maker}: {report['rows_asked']} rows asked, {report['rows_accepted']} accepted, "
            f"{report['rows_reused']} reused, rejected: {causes or 'none'}; {report['augment_s']:.1f} s{tokens}."
        )
    sizes = f"{counted(len(report['classes']), 'class')} from {counted(report['examples'], 'example')}"
    if report["active"]:
        yield f"Model {report['model']} is active: {sizes}, in {report['seconds']:.1f} s."
    else:
        yield f"Model {report['model']} was made but is not active: an undo or a rollback came meanwhile."


@click.command()
@shared.augmenting
@shared.site
def retrain(site: Site) -> None:
    """Make the next model from the examples, and activate it."""
    show(site.settings.format, site.retrain(), _retrain_text)


@click.command()
@click.argument("numbers", metavar="NUMBER...", type=shared.NUMBER, nargs=-1, required=True)
@shared.site
def confirm(site: Site, numbers: list[int]) -> None:
    """Keep examples that are unlike the rest of their class."""
    show(site.settings.format, site.confirm(numbers))


def _evaluate_text(report: Report) -> Iterator[str]:
    yield from table(report["classes"])
    confusion = report["confusion"]
    labels = [*confusion, *sorted({label for row in confusion.values() for label in row} - set(confusion))]
    yield ""
    yield "Confusion: a row for each true class, a column for each label given."
    heads = [number if number <= len(confusion) else label for number, label in enumerate(labels, 1)]
    rows = [
        [f"{n} {name}", *(row.get(label, 0) for label in labels)] for n, (name, row) in enumerate(confusion.items(), 1)
    ]
    yield from grid([["", *heads], *rows])
    yield ""
    nearest = report["macro_f1_nearest"]
    forced = "" if nearest is None else f" ({nearest:.3f} if the nearest class is always taken)"
    scored = counted(report["examples"], "example")
    yield f"Macro-F1 {report['macro_f1']:.3f}{forced}, on {scored} with model {report['model']}."


@click.command()
@shared.files
@shared.class_names
@shared.window
@shared.site
def evaluate(site: Site, paths: list[Path], options: ReadOptions, name: str | None, by_folder: bool) -> int:
    """Score the model on labelled recordings.

    They are labelled as for `label`. For a class that was never taught, "unknown" is the right answer.
    """
    report = site.evaluate(paths, name, by_folder=by_folder, options=options, jobs=usual_jobs())
    show(site.settings.format, report, _evaluate_text)
    return int(bool(report["failed"]))
