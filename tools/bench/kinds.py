"""How often each shipped kind's renderings are named, through the detector: `python -m tools.bench.kinds`."""

import json
import time
from collections import Counter, defaultdict

import click
import numpy as np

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


def cost_ms(signal: Signal) -> float:
    """Of measuring and proving, without the demodulation that the encoder needs anyway."""
    examination, began_s = Examination(signal.cutout), time.process_time()
    investigate(examination, catalogue_with())
    return 1e3 * (time.process_time() - began_s)


@click.command()
@click.option("--snr", "snr_db", default=20.0, help="In the signal's own width, in dB.")
@click.option("--draws", default=3, help="For each form of each kind.")
@click.option("--seed", default=0)
def main(snr_db: float, draws: int, seed: int) -> None:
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
