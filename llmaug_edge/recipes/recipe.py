"""The recipe: every key, with its meaning and its limits. Any key may be left unsaid."""

# ruff: noqa: RUF009 (each default is a dataclass field)

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import printable
from llmaug_edge.recipes.values import Values, format_bits, format_span, parse_bits, parse_span

FAMILIES = ("ook", "fsk", "psk", "qam", "pam", "ofdm", "chirp", "am", "ssb", "fm", "tone", "noise")
LINE_CODES = ("nrz", "nrzi", "rz", "pwm", "ppm", "manchester", "differential-manchester", "morse")
PULSE_SHAPES = ("rect", "gaussian", "rrc", "rc")
PHASE_CODES = ("absolute", "differential", "rotating", "offset")
CONTENTS = ("speech", "music", "video", "data")
CELLS = ("lte", "nr")
MAX_CHOICES, MAX_TEXT_LENGTH, MAX_MESSAGE_S = 64, 200, 60.0

_KEYED = ("ook", "fsk")
_LINEAR = ("psk", "qam", "pam")
_ANALOGUE = ("am", "ssb", "fm")
# An analogue carrier may bear keyed data on an audio tone.
_FRAMED = (*_KEYED, *_LINEAR, *_ANALOGUE)


@dataclass(frozen=True)
class Key:
    """`holds` is text, words, bits, numbers or counts. `families` are those for which the key means something."""

    holds: str
    meaning: str
    families: tuple[str, ...] = FAMILIES
    words: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 0.0


def _text(meaning: str) -> Any:
    return field(default="", metadata={"key": Key("text", meaning)})


def _words(words: tuple[str, ...], meaning: str, families: tuple[str, ...] = FAMILIES) -> Any:
    return field(default=(), metadata={"key": Key("words", meaning, families, words)})


def _bits(meaning: str) -> Any:
    return field(default=(), metadata={"key": Key("bits", meaning, _FRAMED)})


def _numbers(low: float, high: float, meaning: str, families: tuple[str, ...] = FAMILIES) -> Any:
    return field(default=Values(), metadata={"key": Key("numbers", meaning, families, (), low, high)})


def _counts(low: int, high: int, meaning: str, families: tuple[str, ...] = FAMILIES) -> Any:
    return field(default=Values(), metadata={"key": Key("counts", meaning, families, (), low, high)})


def _pulse_us(meaning: str) -> Any:
    return _numbers(0.05, 2e6, meaning, _KEYED)


@dataclass(frozen=True)
class Recipe:
    """Words and bits are tuples of choices, and bits are strings of 0 and 1. An unsaid key is empty, and so false."""

    name: str = _text("The name of the kind")
    form: str = _text("The name of this form, where a kind has several")
    title: str = _text("What it is, in a few words")
    source: str = _text("The standard or data sheet that the figures come from")
    freq_hz: Values = _numbers(1e3, 3e11, "Where it is usually found")
    family: tuple[str, ...] = _words(FAMILIES, "The modulation")
    bandwidth_hz: Values = _numbers(1, 1e9, "The width that it occupies")

    symbol_rate_hz: Values = _numbers(0.1, 1e9, "The rate of the shortest element: symbols, chips or chirps")
    levels: Values = _counts(2, 256, "How many tones or constellation points there are", (*_KEYED, *_LINEAR, "ofdm"))
    deviation_hz: Values = _numbers(1, 1e8, "From the centre to the outermost tone, or FM's peak", ("fsk", "fm"))
    pulse_shape: tuple[str, ...] = _words(PULSE_SHAPES, "The filter on the symbols", _FRAMED)
    roll_off: Values = _numbers(0.05, 1, "The excess bandwidth of an rrc or rc filter", _FRAMED)
    gaussian_bt: Values = _numbers(0.1, 4, "The bandwidth-time product of a Gaussian filter", _FRAMED)
    phase_code: tuple[str, ...] = _words(PHASE_CODES, "How symbols become phases; pi/4-DQPSK is rotating", _LINEAR)

    line_code: tuple[str, ...] = _words(LINE_CODES, "How bits become pulses", _FRAMED)
    short_us: Values = _pulse_us("The short pulse of pwm, the short gap of ppm, a half-bit of Manchester, a bit of nrz")
    long_us: Values = _pulse_us("The long pulse of pwm, or the long gap of ppm")
    pulse_us: Values = _pulse_us("The pulse of ppm")
    gap_us: Values = _pulse_us("The gap after each pulse of pwm, where all gaps are alike")
    bit_us: Values = _pulse_us("From one pulse of pwm to the next, where all bits are as long")
    sync_pulse_us: Values = _pulse_us("A pulse that comes before the data")
    sync_gap_us: Values = _pulse_us("The gap after that pulse")
    sync_pulses: Values = _counts(0, 64, "How many such pulses there are", _KEYED)
    bits: Values = _counts(1, 100_000, "The length of one message, without preamble and sync", _FRAMED)
    code: tuple[str, ...] = _bits("The bits that a message starts with, before the line code")
    repeats: Values = _counts(1, 100, "How many times a message is sent in one transmission", _FRAMED)
    repeat_gap_us: Values = _numbers(0, 2e6, "The silence between those repeats", _FRAMED)

    carrier_symbols: Values = _counts(0, 4096, "Symbols of plain carrier that open a burst", _FRAMED)
    preamble_symbols: Values = _counts(0, 4096, "Symbols of 1010..., or plain chirps, that come next")
    sync: tuple[str, ...] = _bits("The sync word as it is on the air, after any line code")
    sync_levels: Values = _counts(2, 2, "2, where the sync word has two levels though the data has more", _FRAMED)
    sync_offset_symbols: Values = _counts(0, 100_000, "Symbols of data that come before the sync word", _FRAMED)
    frame_symbols: Values = _counts(2, 1_000_000, "Symbols from the start of one frame to the next")
    alphabet: tuple[str, ...] = _bits("The words that all data is made of, such as spreading sequences")
    burst_s: Values = _numbers(1e-7, 3600, "The length of a burst; unsaid, it is one message or it never ends")
    period_s: Values = _numbers(1e-6, 86_400, "From the start of one burst to the next")

    subcarrier_spacing_hz: Values = _numbers(1, 1e7, "Between the subcarriers", ("ofdm",))
    subcarriers: Values = _counts(4, 32_768, "How many subcarriers there are", ("ofdm",))
    guard_share: Values = _numbers(0, 1, "The cyclic prefix, as a share of the rest of the symbol", ("ofdm",))
    pilot_spacing: Values = _counts(2, 64, "One subcarrier in so many is a pilot", ("ofdm",))
    cell: tuple[str, ...] = _words(CELLS, "The mobile network whose primary sync signal it sends", ("ofdm",))
    load: Values = _numbers(0, 1, "The share of the subcarriers and of the time that carries data", ("ofdm",))
    null_s: Values = _numbers(1e-7, 1, "The silence that opens each frame", ("ofdm",))
    spreading_factor: Values = _counts(5, 12, "The bits in each chirp; unsaid, the chirps are plain sweeps", ("chirp",))

    content: tuple[str, ...] = _words(CONTENTS, "What an analogue carrier bears", _ANALOGUE)
    audio_hz: Values = _numbers(10, 2e7, "The highest frequency of that content", _ANALOGUE)
    pilot_hz: Values = _numbers(1, 2e7, "A steady tone in it, or the line rate of video", _ANALOGUE)
    audio_carrier_hz: Values = _numbers(10, 2e7, "The middle of the audio tones that carry data or video", _ANALOGUE)
    audio_deviation_hz: Values = _numbers(1, 1e6, "From that middle to each tone", _ANALOGUE)

    def updated(self, values: Mapping[str, object]) -> Self:
        """With each value checked and put in: a number, text as a user writes it, or a list. None unsays a key."""
        recipe = replace(self, **{name: _parse(name, value) for name, value in values.items()})
        _check_families(recipe)
        _check_sizes(recipe)
        return recipe

    def said(self) -> dict[str, Any]:
        """The keys that are said, as plain values that YAML or JSON can hold and `updated` reads back."""
        return {name: _plain(KEYS[name], value) for name, value in vars(self).items() if value}

    @property
    def families(self) -> tuple[str, ...]:
        """Those that it names or, if it names none, those that suit all that it says."""
        keys = [KEYS[name] for name, value in vars(self).items() if value]
        return self.family or tuple(family for family in FAMILIES if all(family in key.families for key in keys))


KEYS: dict[str, Key] = {each.name: each.metadata["key"] for each in fields(Recipe)}
# Each first key is less than its second, in any real signal.
_ORDERED = (("short_us", "long_us"), ("long_us", "bit_us"), ("burst_s", "period_s"), ("deviation_hz", "bandwidth_hz"))


def unit_of(name: str) -> str:
    """hz, s or us; empty for a count or a share."""
    ending = name.rpartition("_")[2]
    return ending if ending in ("hz", "s", "us") else ""


def _parse(name: str, value: object) -> Any:
    if name not in KEYS:
        likely = difflib.get_close_matches(name.lower().replace("-", "_")[:40], KEYS, 1, 0.5)
        cure = f"did you mean {likely[0]}?" if likely else f"the keys are {', '.join(KEYS)}"
        raise InputError(f"{name!r:.40} is not a key of a recipe; {cure}")
    key = KEYS[name]
    try:
        texts = _texts(value, most=1 if key.holds == "text" else MAX_CHOICES)
        if key.holds == "text":
            return _parse_text("".join(texts))
        if key.holds == "words":
            return tuple(_parse_word(text, key) for text in texts)
        if key.holds == "bits":
            return tuple(parse_bits(text) for text in texts)
        return Values(tuple(_parse_limited(text, key, unit_of(name)) for text in texts))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _texts(value: object, most: int) -> list[str]:
    choices = value if isinstance(value, list | tuple) else [] if value is None else [value]
    if len(choices) > most:
        raise InputError(f"it takes at most {most} value{'s' * (most > 1)}")
    if not all(isinstance(choice, str | int | float) for choice in choices):
        raise InputError("it takes a value, a range like 4..6 or a list like [4, 6]")
    return [str(choice) for choice in choices]


def _parse_text(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"it takes at most {MAX_TEXT_LENGTH} characters")
    return printable(" ".join(text.split()))


def _parse_word(text: str, key: Key) -> str:
    word = "-".join(text.lower().replace("_", " ").split())
    if word not in key.words:
        raise InputError(f"{text!r:.40} is not one of {', '.join(key.words)}")
    return word


def _parse_limited(text: str, key: Key, unit: str) -> tuple[float, float]:
    low, high = parse_span(text, unit)
    if low < key.low or high > key.high or (key.holds == "counts" and (low % 1 or high % 1)):
        whole = "whole " * (key.holds == "counts")
        raise InputError(f"{text!r:.40} is not a {whole}number from {key.low:g} to {key.high:g}")
    return low, high


def _plain(key: Key, value: Any) -> object:
    if key.holds == "text":
        return value
    if isinstance(value, Values):
        choices = [format_span(*span) for span in value.spans]
    else:
        choices = [format_bits(each) if key.holds == "bits" else each for each in value]
    return choices if len(choices) > 1 else choices[0]


def _check_families(recipe: Recipe) -> None:
    possible, reason = set(recipe.family or FAMILIES), f"family {' or '.join(recipe.family)}"
    for name, value in vars(recipe).items():
        if not value or possible <= set(KEYS[name].families):
            continue
        possible &= set(KEYS[name].families)
        if not possible:
            raise InputError(f"{name} is for {', '.join(KEYS[name].families)}, and does not go with {reason}")
        reason = reason if recipe.family else name


def _check_sizes(recipe: Recipe) -> None:
    for lesser, greater in _ORDERED:
        first, second = getattr(recipe, lesser), getattr(recipe, greater)
        if first and second and first.low >= second.high:
            raise InputError(f"{lesser} ({first.low:g}) must be less than {greater} ({second.high:g})")
    bit_lengths_s = [each.high * 1e-6 for each in (recipe.short_us, recipe.long_us, recipe.bit_us) if each]
    if recipe.bits and (bit_lengths_s or recipe.symbol_rate_hz):
        repeats = recipe.repeats.low if recipe.repeats else 1
        message_s = recipe.bits.low * repeats * max(bit_lengths_s or [1 / recipe.symbol_rate_hz.high])
        if message_s > MAX_MESSAGE_S:
            raise InputError(f"its bits and repeats would take {message_s:.0f} s; the limit is {MAX_MESSAGE_S:.0f} s")
