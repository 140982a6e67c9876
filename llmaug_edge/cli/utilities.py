"""Commands that show the tool off, set it up and check it."""

import logging
import signal
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.reports import Report, show

if TYPE_CHECKING:
    from llmaug_edge import ReadOptions, Site

log = logging.getLogger(__name__)


def _demo_text(step: Report) -> Iterator[str]:
    yield from textwrap.wrap(step["text"], 100)
    yield f"    macro-F1 {step['macro_f1']:.2f}   " + ", ".join(f"{name} {f1:.2f}" for name, f1 in step["f1"].items())
    yield ""


@click.command()
@click.option("--site", "keep", type=shared.PATH, metavar="DIR", help="A new folder in which to keep the demo's site.")
@shared.output_format
@shared.augmenting
def demo(keep: Path | None, augmenter: str | None, **settings: object) -> None:
    """Run the whole loop on a simulated band.

    It needs no radio, download or server, and uses the Gaussian sampler unless --augmenter says otherwise.
    """
    from llmaug_edge.api import Site
    from llmaug_edge.demo.tour import run_demo

    if keep and Site(keep).database.path.exists():
        log.warning("%s is a site already, so the demo leaves it alone", keep)
        keep = None
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(keep or scratch, augmenter=augmenter or "gaussian", **settings)
        if site.settings.format == "csv":
            show(
                site.settings.format,
                [{key: step[key] for key in ("step", "macro_f1", "text")} for step in run_demo(site)],
            )
            return
        for step in run_demo(site):
            show(site.settings.format, step, _demo_text)


@click.command()
@click.argument("address", required=False)
@shared.samples
@shared.gain
@shared.llm
@shared.site_folder
@shared.output_format
def doctor(site: Path | None, address: str | None, options: ReadOptions, **settings: Any) -> int:
    """Check the site, GNU Radio, the stream and Ollama.

    ADDRESS is the stream's; without it, tcp://127.0.0.1:5555 is tried.
    """
    from llmaug_edge.install.doctor import examine

    results = examine(site, address, options, **settings)
    show(settings["format"] or "text", results)
    return int(any(result["state"] == "fault" for result in results))


@click.command()
@click.option("--into", type=shared.PATH, metavar="DIR", help="In place of Companion's own folder for your blocks.")
@click.option(
    "--examples", type=shared.PATH, metavar="DIR", help="Also copy the example flowgraphs and a systemd unit here."
)
@shared.site
def install_blocks(site: Site, into: Path | None, examples: Path | None) -> None:
    """Add our blocks to GNU Radio Companion."""
    from llmaug_edge.install import companion

    show(site.settings.format, {"done": companion.install_blocks(into, examples)})


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs the token that is printed."
)
@click.option("--port", type=click.IntRange(0, 65535), default=8433, show_default=True, help="0 takes any free one.")
@shared.augmenting
@shared.site
def review(site: Site, host: str, port: int) -> None:
    """Serve a page on which to watch the band and name signals."""
    from llmaug_edge.web.app import serve

    def announce(url: str) -> None:
        show(site.settings.format, {"url": url}, lambda report: [f"Open {url}"])
        sys.stdout.flush()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve(site, host, port, announce)
