"""Options that several commands share. Each group reaches its command as one argument."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import parse_hz, parse_rate_hz
from llmaug_edge.store.settings import AUGMENTERS, FORMATS, Settings

type Command = Callable[..., Any]
type Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path, readable=False)
NUMBER = click.IntRange(1, 2**62)


class Hertz(click.ParamType):
    name = "HZ"

    def __init__(self, parse: Callable[[object], float] = parse_hz) -> None:
        self._parse = parse

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return self._parse(value)
        except InputError as error:
            self.fail(f"{error}.", param, ctx)


def combine(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def _open_site(command: Command) -> Command:
    """Any option that is named like a setting overrides that setting."""

    @functools.wraps(command)
    def run(site: Path | None, **arguments: Any) -> Any:
        from llmaug_edge.api import Site
        from llmaug_edge.site.typos import pointing_out

        overrides = {key: arguments.pop(key) for key in Settings.__dataclass_fields__ if key in arguments}
        opened = Site(site, **overrides)
        with pointing_out(opened.folder, is_urgent="address" in arguments) if site else nullcontext():
            return command(site=opened, **arguments)

    return run


def _gather_reading(command: Command) -> Command:
    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        from llmaug_edge.formats.options import ReadOptions

        given = {key: arguments.pop(key) for key in ReadOptions.__dataclass_fields__ if key in arguments}
        return command(options=ReadOptions(**given), **arguments)

    return run


def _snr_range(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    low, colon, high = text.partition(":")
    try:
        low_db, high_db = float(low or "-inf"), float((high or "inf") if colon else low)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a range of dB; write it like 10, -4: or 6:18.") from None
    if low_db > high_db:
        raise click.BadParameter(f"{text!r} runs backwards; put the lower SNR first.")
    return low_db, high_db


output_format = click.option("--format", type=click.Choice(FORMATS), help="Of the results. Default: text.")
site_folder = click.option(
    "--site", type=PATH, metavar="DIR", help="The site. Default: LLMAUG_EDGE_SITE, else your data folder."
)
site = combine(site_folder, output_format, _open_site)
samples = combine(
    click.option("--rate", "rate_hz", type=Hertz(parse_rate_hz), help="Sample rate, such as 250k or 2e6."),
    click.option("--freq", "centre_hz", type=Hertz(), help="Centre frequency, such as 433.92M."),
    click.option("--sample-type", metavar="TYPE", help="cu8, cs8, cs16, cf32 or any complex SigMF datatype."),
    _gather_reading,
)
selection = combine(
    click.option(
        "--class",
        "classes",
        metavar="NAME",
        multiple=True,
        help="Only this class of a labelled file; repeatable.",
    ),
    click.option(
        "--snr",
        "snr_range_db",
        metavar="LOW:HIGH",
        callback=_snr_range,
        help="Only a dataset's frames in this range of dB.",
    ),
    click.option(
        "--per-class",
        type=click.IntRange(1),
        metavar="N",
        help="At most this many of a dataset's frames in each class.",
    ),
    click.option("--labels", type=PATH, metavar="FILE", help="A .npy file with a label for each frame of an array."),
)
files = combine(click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH), samples, selection)
class_names = combine(
    click.option("--as", "name", metavar="NAME", help="The class of everything given."),
    click.option("--by-folder", is_flag=True, help="Name each class after its sub-folder."),
)
window = click.option(
    "--window",
    type=float,
    metavar="S",
    help="Take the whole band in windows of this length, with no detection.",
)
jobs = click.option(
    "--jobs", type=int, metavar="N", help="Processes to share the work. Default: one for each core, up to 8."
)
unit_or_distinct = combine(
    click.option("--unit", is_flag=True, help="The class is this one transmitter, not its model."),
    click.option(
        "--distinct", is_flag=True, help="It only looks like the class that claims it; leave that class alone."
    ),
)
gain = click.option(
    "--gain", "gain_db", type=click.FloatRange(-20, 100), metavar="DB", help="For rtl_tcp. Default: automatic."
)
duration = click.option(
    "--duration",
    "duration_s",
    type=click.FloatRange(0, min_open=True),
    metavar="S",
    help="Stop this long after the first sample.",
)
llm = combine(
    click.option("--llm", metavar="NAME", help="An installed Ollama model. Default: the smallest."),
    click.option("--ollama-host", metavar="HOST", help="Ollama's address, if it is on another machine."),
)
augmenting = combine(
    click.option("--augmenter", type=click.Choice(AUGMENTERS), help="Default: auto, which is Ollama if it answers."),
    llm,
    click.option("--seed", type=int, help="For the synthetic rows. Default: 0."),
)
