"""Drift on simulated bands: `python -m tools.bench.drift`. It needs Ollama and the extra `train`.

The site is taught in period t0. The band changes in t1 and again in t2, and each strategy responds after
each change, on signals other than those that score it.
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure

from llmaug_edge import Site
from llmaug_edge.demo.simulation import Simulation
from llmaug_edge.learn.drift import DriftMonitor
from llmaug_edge.synth.band import TALKERS, Conditions, Talker
from tools.bench.steady_band import simulated_signals

LABELS, ORACLE_LABELS, TESTS_EACH = 5, 40, 30
STRATEGIES = ("frozen", "no labels", "five labels", "five labels, LLM", "oracle")
_OLD = {name: talker for name, talker in TALKERS.items() if name != "tyre sensor"}
_BELL = TALKERS["doorbell"]
_ALTERED = TALKERS | {"doorbell": replace(_BELL, protocol=replace(_BELL.protocol, unit_s=430e-6, bit_count=32))}

# Each period: who talks, under what conditions, and which classes the operator labels again.
type Period = tuple[dict[str, Talker], Conditions, list[str]]
SCENARIOS: dict[str, list[Period]] = {
    "the inputs move": [
        (TALKERS, Conditions(), []),
        (TALKERS, Conditions(snr_db=2, offset_hz=8e3, fading_db=2), list(TALKERS)),
        (TALKERS, Conditions(snr_db=-2, offset_hz=15e3, fading_db=3), list(TALKERS)),
    ],
    "the classes change": [
        (_OLD, Conditions(), []),
        (TALKERS, Conditions(), ["tyre sensor"]),
        (_ALTERED, Conditions(), ["doorbell"]),
    ],
}


def follow(periods: list[Period], strategy: str, seed: int) -> list[dict[str, float]]:
    """F1 by class in each period. A seed gives every strategy the same test signals."""
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder, augmenter="ollama" if strategy.endswith("LLM") else "none", seed=seed, llm_threads=1)
        band, scores = Simulation(site, seed), []
        for number, (talkers, conditions, changed) in enumerate(periods):
            band.rng = np.random.default_rng([seed, number])
            test = band.scene(talkers, TESTS_EACH, conditions, talkers)
            heard = band.scene(talkers, 3, conditions, talkers)
            if strategy == "oracle" or not number:
                band.teach(talkers, ORACLE_LABELS if strategy == "oracle" else LABELS, conditions, talkers)
                site.retrain()
            elif strategy != "frozen":
                if strategy != "no labels":
                    band.teach(changed, LABELS, conditions, talkers)
                band.adapt(band.hear([heard]), "drift")
            scores.append(band.hear([test]).f1_by_class())
    return scores


def false_alarms(signal_count: int) -> int:
    """Over ten bands, each watched from its start."""
    count = 0
    for seed in range(10):
        monitor = DriftMonitor()
        signals = simulated_signals(signal_count // 10, np.random.default_rng([5, seed]))
        count += sum(monitor.observe(signal) is not None for signal in signals)
    return count


@click.command()
@click.option("--seeds", default=3)
@click.option("--plot", type=click.Path(path_type=Path), default="drift.png")
@click.option("--steady-signals", default=1_000_000, help="For the count of false alarms.")
def main(seeds: int, plot: Path, steady_signals: int) -> None:
    print(json.dumps({"steady_signals": steady_signals, "false_alarms": false_alarms(steady_signals)}), flush=True)
    figure = Figure((9, 3.4), layout="constrained")
    for axes, (title, periods) in zip(figure.subplots(1, 2, sharey=True), SCENARIOS.items(), strict=True):
        untouched = [name for name in periods[0][0] if all(name not in changed for _, _, changed in periods)]
        for strategy in STRATEGIES:
            runs = [follow(periods, strategy, seed) for seed in range(seeds)]
            f1s = np.mean([[np.mean(list(period.values())) for period in run] for run in runs], axis=0)
            result = {"drift": title, "strategy": strategy, "f1": f1s.round(3).tolist()}
            if untouched:
                kept = np.mean([[[period[name] for name in untouched] for period in run] for run in runs], axis=(0, 2))
                result["untouched_f1"] = kept.round(3).tolist()
            print(json.dumps(result), flush=True)
            axes.plot(
                ["t0", "t1", "t2"], f1s, marker="o", label=strategy, linestyle=":" if strategy == "oracle" else "-"
            )
        axes.set(title=title, ylabel="macro-F1")
    axes.legend()
    figure.savefig(plot, dpi=100)


if __name__ == "__main__":
    main()
