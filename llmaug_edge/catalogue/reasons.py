"""Why a signal was given its kind, and why not the kinds that it resembles."""

from llmaug_edge.catalogue.checks import Check, checks
from llmaug_edge.catalogue.forms import Catalogue, Form, is_near
from llmaug_edge.catalogue.recognition import Verdict
from llmaug_edge.core.packet import Packet
from llmaug_edge.core.units import format_baud, format_hz
from llmaug_edge.recipes.recipe import unit_of
from llmaug_edge.recipes.values import Values, format_bits

_MOST_MISSES, _MOST_FAULTS, _MOST_CHOICES_SHOWN = 4, 2, 4
_NEAR_RATE = 0.2
# Many kinds share these, so agreeing in them alone is no resemblance.
_COMMON_KEYS = ("levels", "line_code", "content")


def evidence(verdict: Verdict, packet: Packet | None) -> list[str]:
    if not (match := verdict.match):
        return []
    met = [check for check in checks(match.form, verdict.measurements, packet) if check.is_met and check.found]
    lines = [match.proof.evidence] if match.proof else []
    lines += [f"{figure_name(check.key)} {figure_text(check.key, check.found)}" for check in met]
    return lines + ["its frequency, which broke a tie"] * verdict.by_frequency


def near_misses(verdict: Verdict, catalogue: Catalogue, packet: Packet | None) -> dict[str, str]:
    """The nearest first, each with what speaks against it."""
    found, misses = verdict.measurements, {each.form.recipe.name: _tie(verdict) for each in verdict.tied}
    ranked = []
    for form in catalogue.by_family.get(found.family or "", ()):
        if form.recipe.symbol_rate_hz and not is_near(form.rates_hz, found.symbol_rate_hz, _NEAR_RATE):
            continue
        results = list(checks(form, found, packet))
        faults = [_fault(form, check) for check in results if not check.is_met]
        agreements = sum(check.is_met and check.key not in _COMMON_KEYS for check in results)
        if len(faults) < min(agreements + (not faults), _MOST_FAULTS + 1):
            ranked.append((len(faults), -agreements, form.recipe.name, "; ".join(faults) or _unproven(form)))
    for _, _, name, why in sorted(ranked):
        misses.setdefault(name, why)
    return dict([each for each in misses.items() if each[0] != verdict.kind][:_MOST_MISSES])


def _tie(verdict: Verdict) -> str:
    if verdict.by_frequency:
        return "it fits as well, but is not usual at this frequency"
    return "it fits as well as another kind, and the frequency is unknown or no help"


def _unproven(form: Form) -> str:
    return "its sync word was not found" if form.needs_words else "another kind has better evidence"


def _fault(form: Form, check: Check) -> str:
    name, wanted = figure_name(check.key), getattr(form.recipe, check.key)
    if isinstance(wanted, Values):
        choices = [" to ".join(dict.fromkeys(figure_text(check.key, end) for end in span)) for span in wanted.spans]
    else:
        choices = [format_bits(each) if check.key == "code" else each for each in wanted]
    shown = " or ".join(choices[:_MOST_CHOICES_SHOWN]) + " or more" * (len(choices) > _MOST_CHOICES_SHOWN)
    if check.found is None:
        return f"no {name} was found" + f" ({shown})" * bool(shown)
    return f"{name} {figure_text(check.key, check.found)}, not {shown or 'none'}"


def figure_name(key: str) -> str:
    return key.removesuffix(f"_{unit_of(key)}").replace("_", " ")


def figure_text(key: str, value: object) -> str:
    """With the unit that the key's name ends in."""
    if isinstance(value, list):
        return ", ".join(figure_text(key, each) for each in value)
    if not isinstance(value, int | float):
        return str(value)
    unit = unit_of(key)
    if unit == "hz":
        return format_baud(value) if key == "symbol_rate_hz" else format_hz(value, 4)
    if unit == "s":
        return f"{value * 1e6:.4g} us" if value < 1e-3 else f"{value * 1e3:.4g} ms"
    return f"{value:.4g} {unit}".rstrip()
