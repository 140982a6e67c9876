"""Models, units, strays and groups: `python -m tools.bench.devices MODELS CAPTURES`."""

import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import click
import numpy as np

from llmaug_edge import Signal, Site
from llmaug_edge.bits.outline import Outline
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.core.packet import PPM, Coding, Packet, Pulse
from llmaug_edge.learn.units import UnitKey
from llmaug_edge.stream.model import Model, load_or_revise
from tools.bench import captures as real
from tools.bench.accuracy import verdict
from tools.bench.captures import TAUGHT_COUNT, Capture
from tools.synthetic_messages import Layout

# A figure's name, and one value to be averaged into it.
type Marks = Iterator[tuple[str, float]]
_NOWHERE = Path(tempfile.gettempdir(), "no-such-site")


@cache
def _signals(capture: Capture) -> list[Signal]:
    return Site(_NOWHERE).classify(capture.iq, real.RATE_HZ)


def _taught(classes: dict[str, list[Capture]], unit: bool = False) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder, augmenter="gaussian")
        for name, captures in classes.items():
            site.label([capture.path for capture in captures], name, unit=unit)
        site.retrain()
        return load_or_revise(site.database)


def _share(model: Model, captures: list[Capture], name: str) -> float:
    model.name([signal for capture in captures for signal in _signals(capture)])
    return float(np.mean([verdict(_signals(capture), "label") == name for capture in captures]))


def models(units_by_model: dict[str, list[list[Capture]]], rng: np.random.Generator) -> Marks:
    untaught = rng.permutation(list(units_by_model))[: len(units_by_model) // 3]
    model = _taught({name: units[0][:TAUGHT_COUNT] for name, units in units_by_model.items() if name not in untaught})
    for name, (first, *rest) in units_by_model.items():
        others = [capture for unit in rest for capture in unit]
        tests = {"untaught_unknown": (first + others, UNKNOWN)} if name in untaught else {}
        tests = tests or {"same_unit_named": (first[TAUGHT_COUNT:], name), "other_units_named": (others, name)}
        yield from ((figure, _share(model, *test)) for figure, test in tests.items() if test[0])


def units(units_by_model: dict[str, list[list[Capture]]], rng: np.random.Generator) -> Marks:
    for every in units_by_model.values():
        full = {str(number): unit for number, unit in enumerate(every) if len(unit) > TAUGHT_COUNT + 1}
        if len(full) > 1:
            model = _taught({name: unit[:TAUGHT_COUNT] for name, unit in full.items()}, unit=True)
            yield (
                "told_apart",
                float(np.mean([_share(model, unit[TAUGHT_COUNT:], name) for name, unit in full.items()])),
            )
            own = full.pop(str(rng.choice(list(full))))
            model = _taught({"own": own[:TAUGHT_COUNT]}, unit=True)
            yield "own_named", _share(model, own[TAUGHT_COUNT:], "own")
            yield "neighbours_unknown", _share(model, [each for unit in full.values() for each in unit], UNKNOWN)


def strays(devices: dict[str, list[Capture]], rng: np.random.Generator) -> Marks:
    """Each device is taught with one capture of another among its own."""
    names = list(rng.permutation(list(devices)))
    for name, other in zip(names, names[1:] + names[:1], strict=True):
        stray, *rest = real.shuffled(devices[other], rng)
        model = _taught({"own": [*real.shuffled(devices[name], rng)[:TAUGHT_COUNT], stray]})
        yield "strays_device_misnamed", _share(model, rest, "own")


def groups(folder: Path) -> Marks:
    with tempfile.TemporaryDirectory() as site_folder:
        site = Site(site_folder)
        list(site.replay(folder, collect=True))
        listed = [group for group in site.groups() if not group["scrap"]]
        yield from (("groups", len(listed)), ("scraps", len(site.groups()) - len(listed)))
        for group in listed:
            folders = Counter(Path(member["source"]).parent for member in site.group(group["group"]))
            yield "groups_of_one_device", max(folders.values()) >= 0.95 * folders.total()


def messages(rng: np.random.Generator) -> Marks:
    """A made-up sensor is taught in five minutes, or over half a day, and then heard for half a day."""
    coding = Coding(PPM, Pulse(1e-3, 1e-3), Pulse(1e-3, 2e-3), 3e-3)

    def outlines(layout: Layout, hours: np.ndarray, distance: float) -> list[Outline]:
        return [
            Outline.of(Packet("ook", coding, (), bits, 3, (), None, True))
            for bits in layout.messages(hours, rng, distance)
        ]

    for _ in range(100):
        layout, distance = Layout.random(rng), float(rng.choice([0.1, 1]))
        for taught_in, taught_hours in (("minutes", 5 / 60), ("hours", 12)):
            hours = np.append(np.linspace(0, taught_hours, TAUGHT_COUNT), taught_hours + np.arange(1, 13))
            own = outlines(layout, hours, distance)
            key, others = UnitKey.of(own[:TAUGHT_COUNT]), [outlines(layout, hours[:1], distance)[0] for _ in range(8)]
            yield from ((f"taught_in_{taught_in}_named", key.cost(each) < 1) for each in own[TAUGHT_COUNT:])
            yield from ((f"taught_in_{taught_in}_others_unknown", key.cost(each) >= 1) for each in others)


@click.command()
@click.argument("by_model", metavar="MODELS", type=real.FOLDER)
@click.argument("captures", type=real.FOLDER)
@click.option("--draws", default=3)
def main(by_model: Path, captures: Path, draws: int) -> None:
    """MODELS holds MODEL/UNIT/*.cu8, and CAPTURES holds DEVICE/*.cu8, all at 250 kS/s."""
    marks, rng = list(groups(captures)), np.random.default_rng(0)
    for _ in range(draws):
        units_by_model = {
            folder.name: sorted(
                (real.shuffled(unit, rng) for unit in real.by_device(folder).values()), key=len, reverse=True
            )
            for folder in sorted(by_model.iterdir())
            if folder.is_dir()
        }
        marks += [*models(units_by_model, rng), *units(units_by_model, rng)]
        marks += [*strays(real.by_device(captures), rng), *messages(rng)]
    figures = defaultdict(list)
    for figure, value in marks:
        figures[figure].append(value)
    print(json.dumps({figure: round(float(np.mean(values)), 3) for figure, values in figures.items()}))


if __name__ == "__main__":
    main()
