"""`label` with a recipe or a text in place of captures."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from llmaug_edge.cli.reports import Report, show
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import class_name
from llmaug_edge.core.units import format_hz
from llmaug_edge.core.wording import counted

if TYPE_CHECKING:
    from llmaug_edge import Site

_SHADES, _RANGE_DB, _ROWS, _COLUMNS = " .:+#", 15, 7, 96
_MOST_GROUPS_OFFERED, _MOST_FILE_NAME_BYTES = 3, 255


def label_from_words(site: Site, name: str | None, recipe: Path | None, text: str | None) -> Report:
    """The report of what was taught, which is empty if the user said no."""
    if name is None:
        raise InputError("a recipe or a text needs a name for its class; give --as NAME")
    name, draft = class_name(name), site.draft(recipe=recipe, text=None if text is None else _text_or_file(text))
    if site.settings.format == "text":
        show("text", draft | {"name": name}, _draft_lines)
        if text and sys.stdin.isatty() and sys.stdout.isatty() and not click.confirm(f"Teach this as {name}?", True):
            print("Nothing was taught. To correct the recipe, save it in a file and give that to --recipe.")
            return {}
    return site.label(name=name, recipe=draft["recipe"]) | draft


def _text_or_file(text: str) -> str | Path:
    """One word is no description, so it must be a file's name."""
    is_short = len(text.encode(errors="replace")) <= _MOST_FILE_NAME_BYTES
    return Path(text) if len(text.split()) == 1 or (is_short and Path(text).is_file()) else text


def _draft_lines(draft: Report) -> Iterator[str]:
    if draft["llm"]:
        yield f"# As {draft['llm']} read it"
    yield from draft["recipe"].splitlines()
    if draft["llm"] and "forms:" in draft["recipe"]:
        yield "# The text can be read in more than one way, so the class takes in each of these forms."
    if draft["blank"]:
        yield f"# Left blank, and so varied: {', '.join(draft['blank'])}"
    if draft["unused"]:
        yield f"# Figures of the text that it does not use: {', '.join(draft['unused'])}"
    yield from ["", *_picture(draft["recipe"]), ""]
    for group in draft["groups"][:_MOST_GROUPS_OFFERED]:
        yield (
            f"Unknown group {group['group']} fits: heard {counted(group['heard'], 'time')} at "
            f"{format_hz(group['freq_hz'], 7)}. If it is yours: "
            f"`llmaug-edge groups {group['group']} --as {shlex.quote(draft['name'])}`."
        )
    if draft["groups"]:
        yield ""


def _picture(recipe: str) -> Iterator[str]:
    from llmaug_edge.core.spectra import levels_db
    from llmaug_edge.site.drafts import clearest

    cutout = clearest(recipe, is_opening=True)
    levels, rate_hz = levels_db(cutout.iq, _ROWS, _COLUMNS), cutout.rate_hz or 1
    shades = ((1 + (levels - levels.max()) / _RANGE_DB) * len(_SHADES)).clip(0, len(_SHADES) - 1).astype(int)
    yield f"One rendering: {len(cutout.iq) / rate_hz * 1e3:.3g} ms across, and {format_hz(rate_hz, 3)} upwards."
    yield from ("|" + "".join(_SHADES[shade] for shade in row) + "|" for row in shades)
