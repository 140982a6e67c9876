"""Commands that show the tool off, set it up and check it."""

from __future__ import annotations

import logging
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.reports import Report, show
from llmaug_edge.store.settings import FORMATS

log = logging.getLogger(__name__)


def _demo_text(step: Report) -> Iterator[str]:
    yield from textwrap.wrap(step["text"], 100)
    yield f"    macro-F1 {step['macro_f1']:.2f}   " + ", ".join(f"{name} {f1:.2f}" for name, f1 in step["f1"].items())
    yield ""


@click.command()
@click.option("--site", "keep", type=shared.PATH, metavar="DIR", help="A new folder in which to keep the demo's site.")
@click.option("--format", type=click.Choice(FORMATS), help="Of the results. Default: text.")
@shared.augmenting
def demo(keep: Path | None, augmenter: str | None, **settings: object) -> None:
    """Run the whole loop on a simulated band.

    It needs no radio, download or server, and uses the Gaussian sampler unless --augmenter says otherwise.
    """
    from llmaug_edge.api import Site
    from llmaug_edge.demo import run_demo

    if keep and Site(keep).database.path.exists():
        log.warning("%s is a site already, so the demo leaves it alone", keep)
        keep = None
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(keep or scratch, augmenter=augmenter or "gaussian", **settings)
        if site.settings.format == "csv":
            show(site, [{key: step[key] for key in ("step", "macro_f1", "text")} for step in run_demo(site)])
            return
        for step in run_demo(site):
            show(site, step, _demo_text)
