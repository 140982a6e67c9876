"""Commands for those who study the method, or build on the encoder."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.reports import show
from llmaug_edge.core.cores import usual_jobs
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import file_stem
from llmaug_edge.core.wording import counted

if TYPE_CHECKING:
    from llmaug_edge import ReadOptions, Site

log = logging.getLogger(__name__)


@click.command()
@shared.files
@shared.window
@click.option("--out", type=shared.PATH, metavar="FILE.npz", required=True, help="For the arrays.")
@shared.jobs
@shared.site
def embed(site: Site, paths: list[Path], options: ReadOptions, out: Path, jobs: int | None) -> None:
    """Write each signal's embedding, for your own classifier.

    The file has `embeddings`, with a row for each signal, and the signals' other fields as arrays.
    """
    rows = len(site.embed(paths, out, options=options, jobs=usual_jobs() if jobs is None else jobs))
    show(site.settings.format, {"done": f"wrote {counted(rows, 'embedding')} to {out}", "signals": rows})


def _counts(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> list[int]:
    return [shared.NUMBER(word, param, ctx) for text in texts for word in text.split(",")]


@click.command()
@click.argument("path", type=shared.PATH)
@shared.samples
@shared.selection
@shared.window
@click.option(
    "--out", type=shared.PATH, metavar="DIR", help="For the report; a rerun resumes there. Default: study-NAME."
)
@click.option(
    "--shots", metavar="N,N...", multiple=True, callback=_counts, help="Examples of each class. Default: 1,5,15,50."
)
@click.option("--seeds", type=click.IntRange(1, 1000), metavar="N", help="How many, from --seed up. Default: 5.")
@click.option("--quick", is_flag=True, help="Five examples, two seeds and short training: a trial, not a result.")
@click.option(
    "--skip",
    type=click.Choice(["generators", "prompts"]),
    multiple=True,
    help="Leave out a slow part: the GAN, VAE and DDPM, or the trials of other prompts; repeatable.",
)
@shared.augmenting
@shared.site
def compare(
    site: Site,
    path: Path,
    options: ReadOptions,
    out: Path | None,
    shots: list[int],
    seeds: int | None,
    quick: bool,
    skip: tuple[str, ...],
) -> None:
    """Run the augmentation study on labelled data.

    PATH is as for `label`, or a folder with a sub-folder of recordings or spectrogram images for each class,
    or the word "interference" for a synthetic LTE uplink. It needs the extra `train`.
    """
    try:
        from llmaug_edge.study.compare import compare
    except ModuleNotFoundError as error:
        raise InputError(f"compare needs {error.name}; in the checkout, run `pip install '.[train]'`") from error

    out = out or Path(f"study-{file_stem(path.resolve().stem)}{'-quick' * quick}")
    columns = ("encoder", "method", "shots", "f1", "f1_interval", "f1_over_oracle", "f1_low_snr")
    summary = compare(site, path, options, out, quick, shots, seeds, skip)["summary"]
    show(site.settings.format, [{key: row.get(key) for key in columns} for row in summary])
    log.info("wrote %s and %s", out / "report.html", out / "results.json")
