"""How often signals get the right kind, with nothing taught: `python -m tools.bench.kinds rendered` or `real`."""

import json
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np

from llmaug_edge import ReadOptions, Site
from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.proofs import investigate
from llmaug_edge.core.events import Signal
from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.detect.finders import method_for
from llmaug_edge.measure.examination import Examination
from llmaug_edge.recipes.files import load_kinds
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.stream.analysis import analyse
from llmaug_edge.stream.search import signals_in
from llmaug_edge.synth.recordings import record
from llmaug_edge.synth.transmitter import Transmitter


def strongest(recipe: Recipe, snr_db: float, rng: np.random.Generator) -> Signal | None:
    """At a frequency that is usual for the kind."""
    heard = record(Transmitter.of(recipe, rng), rng, snr_db=snr_db)
    tuning = Tuning(heard.rate_hz, recipe.freq_hz.draw(rng) if recipe.freq_hz else None)
    return max(signals_in("", [Block(heard.iq, 0, tuning)], method_for(None)), key=lambda s: s.energy, default=None)


def replayed(path: Path, rate_hz: float | None) -> list[Signal]:
    with tempfile.TemporaryDirectory() as site:
        return [
            each for each in Site(site).replay(path, options=ReadOptions(rate_hz=rate_hz)) if isinstance(each, Signal)
        ]


def cost_ms(signal: Signal) -> float:
    """Of measuring and proving, without the demodulation that the encoder needs anyway."""
    examination, began_s = Examination(signal.cutout), time.process_time()
    investigate(examination, catalogue_with())
    return 1e3 * (time.process_time() - began_s)


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("wild", type=Path)
@click.argument("ism", type=Path)
def real(wild: Path, ism: Path) -> None:
    """Each recording of WILD goes by the strongest signal in its first true band."""
    marks = defaultdict(list)
    for truth in map(json.loads, (wild / "truth.jsonl").read_text().splitlines()):
        signals = replayed(wild / truth["file"], truth["rate_hz"])
        own = [each for each in signals if abs(each.middle_hz - truth["offsets_hz"][0]) < truth["width_hz"] / 2]
        best = max(own, key=lambda each: each.energy, default=None)
        marks["family"].append(bool(best and best.modulation in truth["families"]))
        if truth["kind"]:
            marks["kind"].append(bool(best and best.kind == truth["kind"]))
        for key in filter(truth.get, ("symbol_rate_hz", "subcarrier_spacing_hz")):
            marks["measured"].append(abs((getattr(best, key, 0) or 0) / truth[key] - 1) < 0.02)
    figures = {name: f"{sum(values)} of {len(values)}" for name, values in marks.items()}
    print(json.dumps(figures | {"ism_kinds": Counter(str(each.kind) for each in replayed(ism, None))}))


@main.command()
@click.option("--snr", "snr_db", default=20.0, help="In the signal's own width, in dB.")
@click.option("--draws", default=3, help="For each form of each kind.")
@click.option("--seed", default=0)
def rendered(snr_db: float, draws: int, seed: int) -> None:
    """Every form of every shipped kind, through a random channel and the detector."""
    rng, costs_ms, outcomes = np.random.default_rng(seed), [], defaultdict[str, Counter[str]](Counter)
    for recipe in load_kinds() * draws:
        if signal := strongest(recipe, snr_db, rng):
            analyse([signal])
            costs_ms.append(cost_ms(signal))
        outcomes[recipe.name][signal.kind or "no kind" if signal else "not detected"] += 1
    total = sum(counts.total() for counts in outcomes.values())
    named = sum(counts[name] for name, counts in outcomes.items())
    unnamed = sum(counts["no kind"] + counts["not detected"] for counts in outcomes.values())
    figures = {
        "named": round(named / total, 3),
        "wrong": round((total - named - unnamed) / total, 3),
        "median_ms": round(float(np.median(costs_ms)), 1),
        "slowest_tenth_ms": round(float(np.quantile(costs_ms, 0.9)), 1),
        "not_always_named": {name: counts for name, counts in outcomes.items() if counts[name] < counts.total()},
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
