"""The site's `config.yaml`."""

import difflib
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from llmaug_edge.core.errors import InputError, SiteError
from llmaug_edge.core.units import parse_hz, parse_rate_hz

FORMATS = ("text", "jsonl", "csv")
AUGMENTERS = ("auto", "ollama", "gaussian", "none")
PROMPT_STYLES = ("rows", "instruction")
HOME_ASSISTANT_PREFIX = "homeassistant"
MAX_CONFIG_BYTES = 2**16


def default_site() -> Path:
    if named := os.environ.get("LLMAUG_EDGE_SITE"):
        return Path(named)
    from platformdirs import user_data_path

    return user_data_path("llmaug-edge", appauthor=False)


def _choice(choices: tuple[str, ...]) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if (word := str(value).strip().lower()) not in choices:
            raise InputError(f"{value!r} is not one of {', '.join(choices)}")
        return word

    return parse


def _number(low: float, high: float, whole: bool = False) -> Callable[[object], float]:
    def parse(value: object) -> float:
        try:
            number = float(str(value))
        except ValueError:
            number = math.nan
        if not low <= number <= high or (whole and number % 1):
            raise InputError(f"{value!r} is not a {'whole ' * whole}number from {low:g} to {high:g}")
        return int(number) if whole else number

    return parse


def _topic_prefix(value: object) -> str:
    """Empty for none. YAML reads `on` and `off` as True and False."""
    words = dict.fromkeys(("off", "false", "no"), "") | dict.fromkeys(("on", "true", "yes"), HOME_ASSISTANT_PREFIX)
    prefix = str(value).strip().strip("/")
    if set("+#\0") & set(prefix):
        raise InputError(f"{value!r:.60} is not an MQTT topic prefix, which cannot hold + or #")
    return words.get(prefix.lower(), prefix)


def _setting(default: object, parse: Callable[[object], object]) -> Any:
    return field(default=default, metadata={"parse": parse})


@dataclass(frozen=True)
class Settings:
    """Each field is a key of `config.yaml`."""

    rate: float | None = _setting(None, parse_rate_hz)
    freq: float | None = _setting(None, parse_hz)
    window: float | None = _setting(None, _number(1e-9, 3600))
    format: str = _setting("text", _choice(FORMATS))
    augmenter: str = _setting("auto", _choice(AUGMENTERS))
    seed: int = _setting(0, _number(0, 2**53, whole=True))
    synthetic_rows: int | None = _setting(None, _number(1, 1000, whole=True))
    llm: str | None = _setting(None, str)
    ollama_host: str | None = _setting(None, str)
    llm_prompt: str = _setting("rows", _choice(PROMPT_STYLES))
    llm_examples: int = _setting(10, _number(1, 50, whole=True))
    llm_dimensions: int = _setting(4, _number(1, 32, whole=True))
    llm_timeout_s: float = _setting(270.0, _number(0.1, 86_400))
    llm_threads: int | None = _setting(None, _number(1, 1024, whole=True))
    pool_mb: float = _setting(200.0, _number(0, 1e6))
    survey_mb: float = _setting(1000.0, _number(1, 1e6))
    survey_days: float = _setting(90.0, _number(1, 36_500))
    learn_s: float = _setting(600.0, _number(0, 1e9))
    home_assistant: str = _setting(HOME_ASSISTANT_PREFIX, _topic_prefix)

    def updated(self, **values: object) -> Self:
        """With each value that is not None checked and put in."""
        parsers = {each.name: each.metadata["parse"] for each in fields(self)}
        parsed = {}
        for key, value in values.items():
            if key not in parsers:
                likely = difflib.get_close_matches(key.lower().replace("-", "_"), parsers, 1, 0.5)
                cure = f"did you mean {likely[0]}?" if likely else f"the settings are {', '.join(parsers)}"
                raise InputError(f"{key!r} is not a setting; {cure}")
            try:
                if isinstance(value, list | dict):
                    raise InputError(f"it takes one value, not a {type(value).__name__}")
                if value is not None:
                    parsed[key] = parsers[key](value)
            except InputError as error:
                raise InputError(f"{key}: {error}") from error
        return replace(self, **parsed)


def load_settings(site: Path) -> Settings:
    path = site / "config.yaml"
    if not path.is_file():
        return Settings()
    if path.stat().st_size > MAX_CONFIG_BYTES:
        raise SiteError(f"{path} is over {MAX_CONFIG_BYTES >> 10} KiB; it should hold a few `key: value` lines")
    import yaml

    try:
        values = yaml.safe_load(path.read_bytes()) or {}
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise SiteError(f"{path} is not valid YAML in UTF-8: {' '.join(str(error).split()):.260}") from error
    if not isinstance(values, dict):
        raise SiteError(f"{path} should hold `key: value` lines, with a space after the colon")
    try:
        return Settings().updated(**{str(key): value for key, value in values.items()})
    except InputError as error:
        raise SiteError(f"{path}: {error}") from error
