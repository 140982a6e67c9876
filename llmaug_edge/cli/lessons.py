"""Commands that add examples, make models and score them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.reports import Report, grid, short_time, show, table
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import format_hz

if TYPE_CHECKING:
    from llmaug_edge import ReadOptions, Site


def label_text(report: Report) -> Iterator[str]:
    yield from table(report["classes"])
    changed = report["added"] + report["relabelled"]
    yield f"{report['added']} examples added." + " Run `llmaug-edge retrain` to use them." * bool(changed)


@click.command()
@shared.files
@shared.class_names
@shared.window
@shared.site
def label(site: Site, paths: list[Path], options: ReadOptions, name: str | None, by_folder: bool) -> int:
    """Add labelled examples from recordings.

    With neither --as nor --by-folder, names come from SigMF annotations or RadioML keys.
    A bare capture gives its dominant transmission.
    """
    report = site.label(paths, name, by_folder=by_folder, options=options)
    show(site.settings.format, report, label_text)
    return int(bool(report["failed"]))


def _retrain_text(report: Report) -> Iterator[str]:
    yield from table(report["classes"])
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
    yield (
        f"Model {report['model']} is active: {len(report['classes'])} classes from {report['examples']} examples, "
        f"in {report['seconds']:.1f} s."
    )


@click.command()
@shared.augmenting
@shared.site
def retrain(site: Site) -> None:
    """Make the next model from the examples, and activate it."""
    show(site.settings.format, site.retrain(), _retrain_text)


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
    yield f"Macro-F1 {report['macro_f1']:.3f}{forced}, on {report['examples']} examples with model {report['model']}."


@click.command()
@shared.files
@shared.class_names
@shared.window
@shared.site
def evaluate(site: Site, paths: list[Path], options: ReadOptions, name: str | None, by_folder: bool) -> int:
    """Score the model on labelled recordings.

    They are labelled as for `label`. For a class that was never taught, "unknown" is the right answer.
    """
    report = site.evaluate(paths, name, by_folder=by_folder, options=options)
    show(site.settings.format, report, _evaluate_text)
    return int(bool(report["failed"]))


def _groups_text(groups: list[Report]) -> Iterator[str]:
    yield from table(
        [
            {key: group[key] for key in ("group", "label", "heard", "kept", "modulation")}
            | {
                "frequency": format_hz(group["freq_hz"], 7),
                "width": format_hz(group["bandwidth_hz"], 3),
                "length": f"{group['duration_s'] * 1e3:.1f} ms",
                "SNR": f"{group['snr_db']} dB",
                "last_heard": short_time(group["last_heard"]),
            }
            for group in groups
        ]
    )
    if groups:
        yield "Name one with `llmaug-edge groups GROUP --as NAME`."
    else:
        yield "Nothing is waiting. Signals gather here during `listen` and `replay --collect`."


@click.command()
@click.argument("group", type=shared.NUMBER, required=False)
@click.option("--as", "name", metavar="NAME", help="Add the group's signals as examples of this class.")
@click.option(
    "--leave-out", type=shared.NUMBER, metavar="ID", multiple=True, help="A stray signal to drop; repeatable."
)
@shared.site
def groups(site: Site, group: int | None, name: str | None, leave_out: list[int]) -> None:
    """List the collected signals by kind, or name one group."""
    if (name is not None and group is None) or (leave_out and name is None):
        raise InputError("name a group like this: llmaug-edge groups 7 --as doorbell [--leave-out ID]")
    if group is None:
        show(site.settings.format, site.groups(), _groups_text)
    elif name is None:
        columns = (
            "id",
            "source",
            "sample_start",
            "freq_lower_hz",
            "freq_upper_hz",
            "duration_s",
            "snr_db",
            "modulation",
        )
        show(site.settings.format, [{key: member[key] for key in columns} for member in site.group(group)])
    else:
        show(site.settings.format, site.name_group(group, name, leave_out=leave_out))
