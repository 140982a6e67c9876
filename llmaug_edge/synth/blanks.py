"""Settle a recipe for one transmitter: draw from its ranges, and fill in what it leaves unsaid with the usual."""

from dataclasses import replace
from typing import Any

import numpy as np

from llmaug_edge.recipes.recipe import KEYS, Recipe
from llmaug_edge.recipes.values import Values

# These change from one burst or frame to the next, so they keep their ranges.
_DRAWN_LATER = {"bits", "repeats", "burst_s", "period_s", "load", "sync", "alphabet", "freq_hz"}
PULSE_CODES = ("pwm", "ppm", "morse")


class _Blanks:
    def __init__(self, recipe: Recipe, rng: np.random.Generator) -> None:
        self.recipe, self.rng = recipe, rng
        for name, value in vars(recipe).items():
            if value and name not in _DRAWN_LATER and KEYS[name].holds != "text":
                self._put(name, value)

    def _put(self, name: str, choices: Any) -> None:
        if isinstance(choices, Values):
            number = choices.draw(self.rng)
            chosen: Any = Values.of(round(number) if KEYS[name].holds == "counts" else number)
        else:
            chosen = (choices[self.rng.integers(len(choices))],)
        self.recipe = replace(self.recipe, **{name: chosen})

    def keep_time(self) -> None:
        """As a radar does: every burst and pause is like the last."""
        for name in ("burst_s", "period_s"):
            if getattr(self.recipe, name):
                self._put(name, getattr(self.recipe, name))

    def number(self, name: str, low: float, high: float | None = None) -> float:
        """The key's value, which is drawn between these bounds if it was unsaid."""
        if not getattr(self.recipe, name):
            self._put(name, Values.between(low, low if high is None else high))
        return float(getattr(self.recipe, name))

    def word(self, name: str, *choices: str) -> str:
        if not getattr(self.recipe, name):
            self._put(name, choices)
        return str(getattr(self.recipe, name)[0])


def settle(recipe: Recipe, rng: np.random.Generator) -> Recipe:
    """A recipe with one value for each key that the renderer of its family reads."""
    blanks = _Blanks(recipe, rng)
    # Pulse widths with no word of a deviation nearly always describe on-off keying.
    family = blanks.word("family", *(("ook",) if "ook" in recipe.families and is_packet(recipe) else recipe.families))
    {"ofdm": _ofdm, "chirp": _chirp, "am": _analogue, "ssb": _analogue, "fm": _analogue}.get(family, _symbols)(blanks)
    if recipe.period_s and not blanks.recipe.bits:
        blanks.number("burst_s", 0.1 * recipe.period_s.low, 0.5 * recipe.period_s.low)
    return blanks.recipe


def is_packet(recipe: Recipe) -> bool:
    """It sends messages of so many bits, as remote controls and sensors do, and does not fill time with frames."""
    hints = (recipe.line_code, recipe.short_us, recipe.long_us, recipe.pulse_us, recipe.repeats, recipe.code)
    fills_time = recipe.burst_s or recipe.frame_symbols
    return bool(recipe.bits) or (not fills_time and (any(hints) or recipe.family == ("ook",)))


def _symbols(blanks: _Blanks) -> None:
    said, family = blanks.recipe, blanks.recipe.family[0]
    if family in ("tone", "noise"):
        blanks.keep_time()
        usual_hz = max(1e3, 2 / (float(blanks.recipe.burst_s) or 1))
        blanks.number("bandwidth_hz", usual_hz, max(usual_hz, 1e6 * (family == "noise")))
        return
    is_keyed = family in ("ook", "fsk")
    order = blanks.number("levels", {"psk": 2 ** int(blanks.rng.integers(1, 4)), "qam": 16, "pam": 4}.get(family, 2))
    if is_packet(said):
        _packet(blanks)
    blanks.word("line_code", "nrz")
    if blanks.recipe.short_us:
        blanks.number("symbol_rate_hz", 1e6 / float(blanks.recipe.short_us))
    width_hz = float(said.bandwidth_hz) or 2 * float(said.deviation_hz)
    rate_hz = blanks.number("symbol_rate_hz", *((0.4 * width_hz, 0.8 * width_hz) if width_hz else (1e3, 1e5)))
    if family == "fsk":
        widest_hz = max(4 * rate_hz, 60e3) if is_packet(said) else 0.5 * rate_hz * (order - 1)
        bounds_hz = max(0.25 * rate_hz, 8e3 * is_packet(said)), widest_hz
        blanks.number("deviation_hz", *((0.25 * width_hz, 0.4 * width_hz) if width_hz else bounds_hz))
    blanks.word("pulse_shape", "rrc" if said.roll_off or not (is_keyed or said.gaussian_bt) else "gaussian")
    blanks.number("gaussian_bt", *((1, 4) if family == "ook" else (0.4, 3)))
    blanks.number("roll_off", 0.2, 0.5)
    blanks.word("phase_code", "absolute")


def _packet(blanks: _Blanks) -> None:
    said = blanks.recipe
    line_code = blanks.word("line_code", *_likely_line_codes(said))
    if line_code in PULSE_CODES:
        _pulse_widths(blanks, line_code)
    elif said.long_us and "manchester" in line_code:
        blanks.number("short_us", float(said.long_us) / 2)
    elif said.bit_us:
        blanks.number("short_us", float(said.bit_us) / (1 + ("manchester" in line_code)))
    elif not said.symbol_rate_hz and not said.bandwidth_hz:
        blanks.number("short_us", 50, 1000)
    short_us = float(blanks.recipe.short_us) or 1e6 / (float(said.symbol_rate_hz) or float(said.bandwidth_hz))
    blanks.number("bits", *((len(said.code[0]),) if said.code else (24, 90)))
    blanks.number("repeats", 1, 8 if line_code in PULSE_CODES or said.repeat_gap_us else 1)
    longest_us = max(float(blanks.recipe.long_us), float(blanks.recipe.gap_us), 2 * short_us)
    # A sync gap often is all that parts one repeat from the next.
    blanks.number("repeat_gap_us", *((0,) if said.sync_gap_us else (2 * longest_us, 12 * longest_us)))
    if said.sync_pulse_us or said.sync_gap_us or said.sync_pulses:
        sync_us = blanks.number("sync_pulse_us", float(blanks.recipe.pulse_us) or short_us)
        blanks.number("sync_gap_us", 0.7 * sync_us, 1.5 * sync_us)
        blanks.number("sync_pulses", 1)


def _likely_line_codes(said: Recipe) -> tuple[str, ...]:
    if said.pulse_us or said.gap_us:
        return ("ppm",) if said.pulse_us else ("pwm",)
    if said.long_us:
        return ("pwm",) if said.bit_us else ("pwm", "ppm")
    return ("pwm", "ppm", "manchester") if said.family == ("ook",) and not said.symbol_rate_hz else ("nrz",)


def _pulse_widths(blanks: _Blanks, line_code: str) -> None:
    said = blanks.recipe
    whole_us = float(said.long_us) or 0.7 * float(said.bit_us)
    if said.symbol_rate_hz:
        blanks.number("short_us", 1e6 / float(said.symbol_rate_hz))
    usual_us = {"pwm": (200, 900), "ppm": (500, 2000), "morse": (40e3, 120e3)}[line_code]
    short_us = blanks.number("short_us", *((whole_us / 3, whole_us / 2) if whole_us else usual_us))
    if said.bit_us and line_code == "pwm":
        blanks.number("long_us", max(float(said.bit_us) - short_us, (float(said.bit_us) + short_us) / 2))
    long_us = blanks.number("long_us", (3 if line_code == "morse" else 1.9) * short_us, 3 * short_us)
    if line_code == "ppm":
        blanks.number("pulse_us", min(220, 0.5 * short_us), min(650, 1.05 * short_us))
    elif line_code == "pwm" and not said.gap_us and not said.bit_us:
        if (draw := blanks.rng.random()) < 0.35:
            blanks.number("bit_us", short_us + long_us)
        elif draw < 0.6:  # Receivers lengthen or shorten pulses, and the widths that people quote are as received.
            blanks.number("bit_us", long_us + 0.5 * short_us, long_us + 1.9 * short_us)
        else:
            blanks.number("gap_us", short_us, long_us)


def _ofdm(blanks: _Blanks) -> None:
    said, width_hz = blanks.recipe, float(blanks.recipe.bandwidth_hz)
    guard = blanks.number("guard_share", 1 / 16, 1 / 4)
    if said.symbol_rate_hz:
        blanks.number("subcarrier_spacing_hz", float(said.symbol_rate_hz) * (1 + guard))
    if width_hz and blanks.recipe.subcarrier_spacing_hz:
        blanks.number("subcarriers", min(max(width_hz / float(blanks.recipe.subcarrier_spacing_hz), 4), 32_768))
    count = blanks.number("subcarriers", 24, 1200)
    blanks.number("subcarrier_spacing_hz", *((width_hz / count,) if width_hz else (100, 30e3)))
    blanks.number("levels", 4 ** int(blanks.rng.integers(1, 4)))
    if said.null_s:
        blanks.number("frame_symbols", 20, 100)


def _chirp(blanks: _Blanks) -> None:
    said = blanks.recipe
    chips = 2 ** int(said.spreading_factor) if said.spreading_factor else 0
    if not chips:
        blanks.keep_time()
    if chips and said.symbol_rate_hz:
        blanks.number("bandwidth_hz", chips * float(said.symbol_rate_hz))
    width_hz = blanks.number(
        "bandwidth_hz", max(20e3, 16 * float(said.symbol_rate_hz)), max(2e6, 16 * float(said.symbol_rate_hz))
    )
    blanks.number("symbol_rate_hz", *((width_hz / chips,) if chips else (width_hz / 2000, width_hz / 16)))


def _analogue(blanks: _Blanks) -> None:
    said, width_hz = blanks.recipe, float(blanks.recipe.bandwidth_hz)
    has_data = said.symbol_rate_hz or said.audio_deviation_hz or is_packet(said)
    content = blanks.word("content", "data" if has_data else "music" if width_hz > 50e3 else "speech")
    if content == "data":
        rate_hz = blanks.number("symbol_rate_hz", 300, 2400)
        shift_hz = blanks.number("audio_deviation_hz", 0.25 * rate_hz, 0.5 * rate_hz)
        middle_hz = blanks.number("audio_carrier_hz", rate_hz + shift_hz, 1.5 * rate_hz + shift_hz)
        blanks.number("audio_hz", middle_hz + shift_hz + rate_hz / 2)
        blanks.word("line_code", "nrz")
        if is_packet(said):
            blanks.number("bits", *((len(said.code[0]),) if said.code else (200, 1000)))
    if content == "video":
        blanks.number("pilot_hz", 15_625)
    usual_hz = {"speech": 3e3, "music": 15e3, "video": 5e6}.get(content, 0)
    top_hz = blanks.number("audio_hz", min(usual_hz, width_hz / 2) if width_hz else usual_hz)
    if said.family == ("fm",):
        blanks.number("deviation_hz", *((0.25 * width_hz, 0.4 * width_hz) if width_hz else (0.7 * top_hz, 5 * top_hz)))
