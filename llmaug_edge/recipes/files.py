"""Recipes as YAML: one file, the shipped kinds, and a site's own."""

import codecs
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from llmaug_edge.core.errors import InputError
from llmaug_edge.recipes.recipe import KEYS, Recipe

SHIPPED_KINDS = Path(__file__).parent / "kinds"
SITE_KINDS_FOLDER = "kinds"
MAX_RECIPE_BYTES, MAX_FORMS, MAX_OWN_FORMS = 2**14, 16, 500
_SAY_NOTHING_OF_THE_SIGNAL = {"name", "form", "title", "source", "freq_hz"}
# This loader leaves every value as text, so `0x00ff` keeps its zeros. libyaml's is ten times as fast.
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
# The file, its forms, a form, and a list in that.
_DEEPEST = 4
# A recipe that is copied from a page or a chat comes with Markdown's fences.
_FENCE = re.compile(r"^[ \t]*(?:`{3,}|~{3,})[ \t]*\w*[ \t]*(?=\r?$)", re.MULTILINE)


def parse_recipes(text: str | bytes, name: str = "") -> list[Recipe]:
    """The forms of one kind: each entry of `forms` overrides the keys outside it. Most recipes have one form."""
    if len(text) > MAX_RECIPE_BYTES:
        raise InputError(f"it is over {MAX_RECIPE_BYTES >> 10} KiB; a recipe is a few `key: value` lines")
    values = _read_yaml(text)
    if not isinstance(values, dict):
        raise InputError("a recipe is `key: value` lines, with a space after each colon")
    forms = values.pop("forms", None) or [{}]
    if not isinstance(forms, list) or len(forms) > MAX_FORMS or not all(isinstance(form, dict) for form in forms):
        raise InputError(f"forms: it takes a list of up to {MAX_FORMS} groups of `key: value` lines")
    recipes = [Recipe().updated({"name": name} | values | form) for form in forms]
    if not all(any(getattr(recipe, key) for key in KEYS.keys() - _SAY_NOTHING_OF_THE_SIGNAL) for recipe in recipes):
        raise InputError("it says nothing of the signal; give at least a family, a rate or a pulse width")
    return recipes


def load_recipes(path: Path) -> list[Recipe]:
    """As `parse_recipes`. Unless it has a `name`, the kind is named after the file."""
    try:
        with path.open("rb") as file:
            return parse_recipes(file.read(MAX_RECIPE_BYTES + 1), path.stem)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def format_recipes(recipes: Sequence[Recipe]) -> str:
    """YAML that `parse_recipes` reads back."""
    forms = [recipe.said() for recipe in recipes]
    shared = {key: value for key, value in forms[0].items() if all(form.get(key) == value for form in forms)}
    if len(forms) > 1:
        shared["forms"] = [{key: value for key, value in form.items() if key not in shared} for form in forms]
    return yaml.dump(shared, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


@cache
def load_kinds() -> list[Recipe]:
    """Every form of every shipped kind."""
    return _load_folder(SHIPPED_KINDS)


def load_own_kinds(site: Path) -> tuple[Recipe, ...]:
    """Those in the site's `kinds` folder."""
    own = tuple(_load_folder(site / SITE_KINDS_FOLDER))
    if len(own) > MAX_OWN_FORMS:
        raise InputError(f"{site / SITE_KINDS_FOLDER} has over {MAX_OWN_FORMS} forms of kinds; take some out")
    return own


def _load_folder(folder: Path) -> list[Recipe]:
    paths = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".yaml", ".yml"))
    # A shell makes the file before `describe --recipe > kinds/NAME.yaml` has anything to put in it.
    return [recipe for path in paths if not path.is_file() or path.stat().st_size for recipe in load_recipes(path)]


def _read_yaml(text: str | bytes) -> object:
    try:
        # The fences' lines stay, empty, so that an error gives the line that the user sees.
        return _plain(yaml.compose(_FENCE.sub("", _decoded(text)), _LOADER), set())
    except (yaml.YAMLError, RecursionError, UnicodeError) as error:
        raise InputError(f"it is not valid YAML in UTF-8: {' '.join(str(error).split()):.200}") from error


def _decoded(text: str | bytes) -> str:
    if isinstance(text, str):
        return text
    return text.decode("utf-16" if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")


def _plain(node: Any, seen: set[int], depth: int = 0) -> object:
    """Text, lists and dicts. YAML itself would let a repeated key win silently, and aliases grow without bound."""
    if node is None or isinstance(node, yaml.ScalarNode):
        return None if node is None or (not node.style and node.value in ("", "~", "null")) else node.value
    line = node.start_mark.line + 1
    if depth >= _DEEPEST or id(node) in seen:
        raise InputError(f"line {line}: a recipe has no aliases, and no lists within lists")
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        return [_plain(each, seen, depth + 1) for each in node.value]
    values = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode) or key.value in values:
            raise InputError(f"line {key.start_mark.line + 1}: each key must be one word, and be given once")
        values[key.value] = _plain(value, seen, depth + 1)
    return values


class _Dumper(yaml.SafeDumper):
    """Keeps a list of choices on one line."""

    def represent_list(self, data: Any) -> Any:
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=not isinstance(data[0], dict))


_Dumper.add_representer(list, _Dumper.represent_list)
