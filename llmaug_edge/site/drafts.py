"""Teach a class with no capture: show what a recipe or a text comes to, and then add it."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import UNKNOWN, class_name
from llmaug_edge.core.samples import Cutout
from llmaug_edge.learn.classifier import fit_classifier
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.learn.likeness import Specimens
from llmaug_edge.recipes.files import MAX_RECIPE_BYTES, format_recipes, parse_recipes
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.site.groups import latest_specimens, list_groups
from llmaug_edge.site.rendered import plain_recipe, rendered_examples
from llmaug_edge.site.upkeep import Report
from llmaug_edge.store import examples, pool
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import Settings
from llmaug_edge.synth.blanks import settle

# Text itself, or the file that holds it.
type Written = str | Path
# No text gives these, and they make little difference.
_FINE_KEYS = {"pulse_shape", "gaussian_bt", "roll_off", "phase_code", "levels"}
# Each of these follows from the others.
_SAID_OTHERWISE = (
    {"symbol_rate_hz", "short_us", "bit_us"},
    {"gap_us", "bit_us"},
    {"repeat_gap_us", "sync_gap_us"},
    {"symbol_rate_hz", "spreading_factor"},
)
_SHOWN_SYMBOLS, _LEAST_SHOWN_SAMPLES = 60, 256


@dataclass(frozen=True)
class Draft:
    """A plain recipe. One that was read from a text names the `llm`, and the figures that it left `unused`."""

    recipe: str
    llm: str | None = None
    unused: Sequence[str] = ()


def make_draft(settings: Settings, recipe: Written | None, text: Written | None) -> Draft:
    if settings.window:
        raise InputError("this site takes the whole band in windows, which a recipe cannot describe; label captures")
    if (recipe is None) == (text is None):
        raise InputError("give either a recipe or a text")
    if text is not None:
        return _read_text(_contents(text), settings)
    # What is pasted from a web page often has spaces that YAML does not take for spaces.
    contents = unicodedata.normalize("NFKC", _contents(recipe or ""))
    try:
        return Draft(plain_recipe(contents))
    except InputError as error:
        raise InputError(f"{recipe if isinstance(recipe, Path) else 'the recipe'}: {error}") from error


def _contents(written: Written) -> str:
    if isinstance(written, str):
        return written
    try:
        with written.open(encoding="utf-8-sig") as file:
            return file.read(MAX_RECIPE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{written} cannot be read: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{written} is not plain text in UTF-8; save it as that") from error


def _read_text(text: str, settings: Settings) -> Draft:
    from llmaug_edge.augment.ollama_client import Llm
    from llmaug_edge.words.reader import Description, judge_with

    description = Description(text)
    llm = Llm(settings.ollama_host, settings.llm, settings.llm_timeout_s, settings.llm_threads, to_read=True)
    reading = description.read(judge_with(llm.next_tokens))
    return Draft(format_recipes(reading.forms), llm.name, reading.unused)


def draft_report(database: Database, draft: Draft) -> Report:
    """`blank` are the keys that vary between the examples, and `groups` the unknown ones that the class would name."""
    return {
        "recipe": draft.recipe,
        "blank": list(dict.fromkeys(key for form in parse_recipes(draft.recipe) for key in _blanks(form))),
        "llm": draft.llm,
        "unused": list(draft.unused),
        "groups": _fitting_groups(database, rendered_examples(UNKNOWN, draft.recipe)),
    }


def _blanks(form: Recipe) -> list[str]:
    said, rng = set(form.said()), np.random.default_rng(0)
    draws = [settle(form, rng).said() for _ in range(8)]
    implied = {key for keys in _SAID_OTHERWISE if keys & said for key in keys}
    implied |= {"repeat_gap_us"} if all(each.get("repeats") == 1 for each in draws) else set()
    drawn = dict.fromkeys(key for each in draws for key in each if key not in said | implied | _FINE_KEYS)
    return [key for key in drawn if len({str(each.get(key)) for each in draws}) > 1]


def _fitting_groups(database: Database, rendered: Sequence[examples.Example]) -> list[Report]:
    unknown = {group["group"]: group for group in list_groups(database) if group["label"] == UNKNOWN}
    with database.reading() as db:
        rows = [row for row in pool.groups(db) if row["id"] in unknown]
    if not rows:
        return []
    own, heard = Specimens.of([each.cutout for each in rendered]), latest_specimens(database, rows)
    outlines = [
        outline.of_any_length() if outline and each.about["any_length"] else outline
        for outline, each in zip(own.outlines, rendered, strict=True)
    ]
    lesson = Lesson("", list(own.embeddings[:, None]), outlines=outlines, is_timed=True)
    distances = fit_classifier([lesson]).classifier.predict(heard.embeddings, heard.outlines).distances
    return [unknown[rows[index]["id"]] for index in np.argsort(distances) if distances[index] <= 1]


def clearest(recipe: str, is_opening: bool = False) -> Cutout:
    """The rendered example to make a picture of. Its opening is short enough to show each symbol."""
    cutout = max(rendered_examples(UNKNOWN, recipe), key=lambda each: each.about["snr_db"]).cutout
    symbol_rate_hz = float(settle(parse_recipes(recipe)[0], np.random.default_rng(0)).symbol_rate_hz)
    if not (is_opening and symbol_rate_hz and cutout.rate_hz):
        return cutout
    count = max(round(_SHOWN_SYMBOLS * cutout.rate_hz / symbol_rate_hz), _LEAST_SHOWN_SAMPLES)
    return replace(cutout, iq=cutout.iq[:count])


def teach_recipe(database: Database, name: str, recipe: str, at_once: bool = False) -> Report:
    """It takes the place of any recipe that the class had. `recipe` is plain."""
    rendered = rendered_examples(name := class_name(name), recipe)
    with database.writing() as db, examples.editing(db, f"taught {name} from a recipe", at_once) as edit:
        outcomes = Counter[str](edit.add(each) for each in rendered)
        replaced = edit.drop_other_recipes(name, {recipe})
        total, unit = examples.class_counts(db)[name], examples.is_unit(db, name)
    counts = {kind: outcomes[kind] for kind in examples.OUTCOMES}
    warnings = ["its earlier recipe is replaced"] * replaced
    warnings += ["it is one unit, which a recipe cannot describe, so these examples are not used"] * unit
    entry = {"name": name, **counts, "examples": total, "unit": unit, "warnings": warnings}
    return counts | {"without_signal": 0, "failed": [], "classes": [entry], "taken": []}
