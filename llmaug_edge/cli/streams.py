"""Commands that turn samples into events."""

import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.core.cores import usual_jobs
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import UNKNOWN, class_name, is_unknown

if TYPE_CHECKING:
    from llmaug_edge import Event, ReadOptions, Site
    from llmaug_edge.stream.outlet import SinkMaker

_outputs = shared.combine(
    click.option(
        "--pmt",
        metavar="ADDRESS",
        multiple=True,
        help="Also publish events to GNU Radio on this port or address.",
    ),
    click.option("--mqtt", metavar="URL", multiple=True, help="Also publish events to mqtt://HOST[:PORT][/PREFIX]."),
    click.option("--save", type=shared.PATH, metavar="DIR", help="Also save signals here, as SigMF."),
    click.option("--save-label", metavar="NAME", multiple=True, help='Save only this class, or "unknown"; repeatable.'),
    click.option(
        "--save-mb",
        type=click.FloatRange(0, min_open=True),
        metavar="MB",
        help="Saving pauses when the folder holds this much. Default: 1000.",
    ),
)
# These reach their command in its `options`.
_radio = shared.combine(
    shared.gain,
    click.option(
        "--scan", metavar="HZ,LOW:HIGH", multiple=True, help="Visit these frequencies or ranges in turn; repeatable."
    ),
    click.option(
        "--dwell",
        "dwell_s",
        type=click.FloatRange(0, min_open=True),
        metavar="S",
        help="How long a scan listens at each step. Default: 5.",
    ),
    click.option("--tuner", metavar="ADDRESS", help="For a flowgraph's Tuner block to connect to. Default: 5557."),
)


def _sinks(
    site: Site,
    pmt: Sequence[str] = (),
    mqtt: Sequence[str] = (),
    save: Path | None = None,
    save_label: Sequence[str] = (),
    save_mb: float | None = None,
) -> list[SinkMaker]:
    """Standard output, and every other sink that the options ask for."""
    from llmaug_edge.sinks.printers import PRINTERS

    if (save_label or save_mb) and not save:
        raise InputError(f"--save-{'label' if save_label else 'mb'} needs a folder to save in; give --save DIR")
    sinks: list[SinkMaker] = [partial(PRINTERS[site.settings.format], sys.stdout)]
    if pmt:
        from llmaug_edge.sinks.gnuradio import PmtSink

        sinks += [partial(PmtSink, address) for address in pmt]
    if mqtt:
        from llmaug_edge.sinks.mqtt import MqttSink

        sinks += [partial(MqttSink, url) for url in mqtt]
    if save:
        from llmaug_edge.sinks.snippets import DEFAULT_LIMIT_MB, SnippetSink
        from llmaug_edge.site.typos import check_labels

        labels = {UNKNOWN if is_unknown(name) else class_name(name) for name in save_label}
        check_labels(site.database, labels)
        sinks.append(partial(SnippetSink, save, labels, save_mb or DEFAULT_LIMIT_MB))
    return sinks


def _exit_status(events: Iterable[Event]) -> int:
    """Run a stream to its summary."""
    (summary,) = deque(events, maxlen=1)
    return int(bool(getattr(summary, "failed", None)))


def _on_termination(handle: Callable[[int, object], None]) -> None:
    """A signal that is ignored, as SIGHUP is under `nohup`, stays so."""
    for number in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handle)


def _unwind(number: int, frame: object) -> None:
    """End as Ctrl-C does, so that what was collected is saved. Shells and `timeout` send a signal twice."""
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)


def _go_live() -> threading.Event:
    """Print each line at once. SIGINT, SIGTERM or SIGHUP sets the event; a second of the first two kills."""
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    stop = threading.Event()

    def handle(number: int, frame: object) -> None:
        if number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        stop.set()

    signal.signal(signal.SIGINT, handle)
    _on_termination(handle)
    return stop


@click.command()
@shared.files
@shared.window
@click.option("--collect", is_flag=True, help="Keep signals in the site, for review.")
@click.option("--annotate", type=shared.PATH, metavar="DIR", help="Write SigMF annotations into this folder.")
@click.option("--annotate-in-place", is_flag=True, help="Add them to the inputs' own metadata, or beside raw inputs.")
@click.option("--plot", type=shared.PATH, metavar="OUT.png", help="Draw the spectrogram, with each signal boxed.")
@shared.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Share it on this Dask cluster, which must see the same files.")
@_outputs
@shared.site
def replay(
    site: Site,
    paths: list[Path],
    options: ReadOptions,
    collect: bool,
    annotate: Path | None,
    annotate_in_place: bool,
    plot: Path | None,
    jobs: int | None,
    scheduler: str | None,
    **outputs: Any,
) -> int:
    """Classify recordings.

    A folder means its recordings in name order, and - means standard input.
    """
    if annotate and annotate_in_place:
        raise InputError("give --annotate or --annotate-in-place, not both")
    if not all(path.is_file() or path.is_dir() for path in paths):
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    _on_termination(_unwind)
    needs_samples = collect or bool(outputs["save"])
    events = site.replay(
        paths,
        options=options,
        collect=collect,
        annotate=annotate or annotate_in_place,
        plot=plot,
        jobs=usual_jobs(needs_samples) if jobs is None else jobs,
        scheduler=scheduler,
        cutouts=needs_samples,
        sinks=_sinks(site, **outputs),
    )
    return _exit_status(events)


@click.command()
@click.argument("address")
@shared.samples
@_radio
@shared.window
@shared.duration
@click.option("--adapt", is_flag=True, help="Retrain in the background after new labels or drift.")
@shared.augmenting
@_outputs
@click.option(
    "--home-assistant", metavar="PREFIX", help="Its discovery prefix on that broker, or off. Default: homeassistant."
)
@shared.site
def listen(
    site: Site, address: str, options: ReadOptions, duration_s: float | None, adapt: bool, **outputs: Any
) -> int:
    """Classify a live stream.

    ADDRESS is that of a GNU Radio ZMQ sink, such as tcp://127.0.0.1:5555, or rtl_tcp://HOST:PORT,
    or - for standard input.
    """
    sinks = _sinks(site, **outputs)
    if outputs["mqtt"] and (prefix := site.settings.home_assistant):
        from llmaug_edge.stream.home_assistant import HomeAssistantSink

        sinks += [partial(HomeAssistantSink, url, prefix, site.database) for url in outputs["mqtt"]]
    events = site.listen(address, options=options, duration_s=duration_s, adapt=adapt, stop=_go_live(), sinks=sinks)
    return _exit_status(events)


@click.command()
@click.argument("address")
@click.argument("out", type=shared.PATH)
@shared.samples
@_radio
@shared.duration
@shared.site
def record(site: Site, address: str, out: Path, options: ReadOptions, duration_s: float | None) -> None:
    """Save a live stream as SigMF.

    ADDRESS is as for `listen`.
    """
    from llmaug_edge.core.events import Summary
    from llmaug_edge.sinks.printers import PRINTERS, samples_text

    output_format = site.settings.format
    printer = PRINTERS[output_format](sys.stdout)
    for event in site.record(address, out, options=options, duration_s=duration_s, stop=_go_live()):
        if isinstance(event, Summary) and output_format != "jsonl":
            # The count of signals would mislead: none were looked for.
            done = f"Recorded {samples_text(event)}. Run `llmaug-edge replay` to find the signals."
            print(done, file=sys.stdout if output_format == "text" else sys.stderr)
        else:
            printer.write(event)
