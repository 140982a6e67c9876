"""Accuracy from five examples of each class: `python -m tools.bench.accuracy CAPTURES RADIOML`."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np

from llmaug_edge import Drift, ReadOptions, Signal, Site
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.learn.scores import calibration_error, macro_f1
from llmaug_edge.store.examples import Example, editing
from llmaug_edge.stream.model import load_or_revise
from tools.bench import captures as real
from tools.bench.captures import Capture

type Figures = dict[str, float]
_WIDE_RATE_HZ, _AT_ONCE, _SCENE_S = 2e6, 4, 2.0
_HIGH_SNR_DB, _LOW_SNR_DB = (6.0, 100.0), (-4.0, 0.0)


def verdict(signals: Iterable[Signal], field: str) -> str:
    """A capture goes by the name that holds most of its energy."""
    energies: Counter[str] = Counter()
    for signal in signals:
        energies[getattr(signal, field)] += signal.energy  # type: ignore[assignment]
    return energies.most_common(1)[0][0] if energies else ""


def _heard(site: Site, captures: list[Capture]) -> list[list[Signal]]:
    return [[event for event in site.replay(capture.path) if isinstance(event, Signal)] for capture in captures]


def devices(site: Site, folder: Path, rng: np.random.Generator) -> Figures:
    rest = real.teach(site, real.by_device(folder), rng)
    truth, clean = [capture.device for capture in rest], _heard(site, rest)
    worse = [real.worsened(capture.iq, rng) for capture in rest]
    strongest = [max(signals, key=lambda signal: signal.energy) for signals in clean if signals]
    is_right = np.array([signal.nearest == Path(signal.source).parent.name for signal in strongest])
    return {
        "f1": macro_f1(truth, [verdict(signals, "nearest") for signals in clean]),
        "f1_worsened": macro_f1(truth, [verdict(site.classify(iq, real.RATE_HZ), "nearest") for iq in worse]),
        "f1_wideband": _wideband_f1(site, rest, rng),
        "calibration_error": calibration_error(np.array([signal.confidence for signal in strongest]), is_right),
    } | _drift(site, rest, worse)


def _wideband_f1(site: Site, captures: list[Capture], rng: np.random.Generator) -> float:
    truth, guesses = [], []
    for first in range(0, len(captures) - _AT_ONCE + 1, _AT_ONCE):
        group = captures[first : first + _AT_ONCE]
        signals = site.classify(real.side_by_side(group, _WIDE_RATE_HZ, _SCENE_S, rng), _WIDE_RATE_HZ)
        for capture, middle_hz in zip(group, real.places(_AT_ONCE) * _WIDE_RATE_HZ, strict=True):
            truth.append(capture.device)
            guesses.append(verdict((s for s in signals if abs(s.middle_hz - middle_hz) < real.RATE_HZ / 2), "nearest"))
    return macro_f1(truth, guesses)


def _drift(site: Site, steady: list[Capture], worse: list[np.ndarray]) -> Figures:
    """The captures as they are, then worsened, as one stream."""
    paths = [site.folder / f"{number}_250k.cf32" for number in range(len(worse))]
    for path, iq in zip(paths, worse, strict=True):
        iq.tofile(path)
    false_alarms = signals_since_change = 0
    for event in site.replay([*(capture.path for capture in steady), *paths]):
        is_worse = isinstance(event, Signal | Drift) and event.source.endswith(".cf32")
        if isinstance(event, Drift) and is_worse:
            break
        false_alarms += isinstance(event, Drift)
        signals_since_change += is_worse
    return {"false_drift_alarms": false_alarms, "signals_until_drift_alarm": signals_since_change}


def strangers(site: Site, folder: Path, rng: np.random.Generator) -> Figures:
    """A third of the devices go untaught."""
    taught = real.by_device(folder)
    untaught = [c for name in rng.permutation(list(taught))[: len(taught) // 3] for c in taught.pop(name)]
    rest = real.teach(site, taught, rng)
    named = [verdict(signals, "label") == c.device for c, signals in zip(rest, _heard(site, rest), strict=True)]
    rejected = [verdict(signals, "label") == UNKNOWN for signals in _heard(site, untaught)]
    return {"known_named": float(np.mean(named)), "untaught_unknown": float(np.mean(rejected))}


def modulations(site: Site, path: Path, rng: np.random.Generator) -> Figures:
    def frames(snr_range_db: tuple[float, float]) -> list[Example]:
        found = list(site.labelled_files(path, None, False, ReadOptions(snr_range_db=snr_range_db, per_class=1000)))
        return [found[index] for index in rng.permutation(len(found))]

    seen, tests = Counter[str](), {"f1_modulation": [], "f1_modulation_low_snr": frames(_LOW_SNR_DB)}
    with site.database.writing() as db, editing(db, "benchmark") as edit:
        for example in frames(_HIGH_SNR_DB):
            seen[example.class_name] += 1
            (edit.add if seen[example.class_name] <= real.TAUGHT_COUNT else tests["f1_modulation"].append)(example)
    site.retrain()
    classifier = load_or_revise(site.database).classifier
    assert classifier
    return {
        key: macro_f1(
            [example.class_name for example in test],
            classifier.predict(encode([example.cutout for example in test]).embeddings).nearest,
        )
        for key, test in tests.items()
    }


@click.command()
@click.argument("captures", type=real.FOLDER)
@click.argument("radioml", type=click.Path(exists=True, path_type=Path))
@click.option("--draws", default=5)
@click.option("--augmenter", default="gaussian")
@click.option("--llm")
def main(captures: Path, radioml: Path, draws: int, augmenter: str, llm: str | None) -> None:
    """CAPTURES has a folder of 250 kS/s .cu8 captures for each device. Each figure is the mean of the draws."""
    for measure, data in ((devices, captures), (strangers, captures), (modulations, radioml)):
        results = []
        for seed in range(draws):
            with tempfile.TemporaryDirectory() as folder:
                results.append(measure(Site(folder, augmenter=augmenter, llm=llm), data, np.random.default_rng(seed)))
        print(json.dumps({key: round(float(np.mean([r[key] for r in results])), 3) for key in results[0]}), flush=True)


if __name__ == "__main__":
    main()
