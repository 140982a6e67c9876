"""Calibration and drift on real captures: `python -m tools.bench.recordings CAPTURES`.

CAPTURES has a folder of 250 kS/s .cu8 captures for each device. Five of each are taught, in each of five draws.
"""

import json
import tempfile
from pathlib import Path

import click
import numpy as np

from llmaug_edge import Drift, Signal, Site
from llmaug_edge.dsp import block_means, power
from llmaug_edge.sources.sample_types import sample_type
from llmaug_edge.synth import channel


def worsened(iq: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """8 dB less gain, up to 15 kHz off, and noise 10 dB under the peak."""
    peak = float(np.percentile(block_means(power(iq), 50), 99))
    return np.float32(0.4) * (channel.shift(iq, rng.uniform(-0.06, 0.06)) + channel.noise(rng, len(iq), peak / 10))


def one_draw(captures: Path, work: Path, rng: np.random.Generator) -> dict[str, object]:
    site, rest = Site(work / "site"), []
    for folder in sorted(each for each in captures.iterdir() if each.is_dir()):
        files = sorted(folder.glob("*.cu8"))
        files = [files[index] for index in rng.permutation(len(files))]
        site.label(files[:5], folder.name)
        (work / "test" / folder.name).mkdir(parents=True)
        for file in files[5:]:
            (work / "test" / folder.name / file.name).symlink_to(file.resolve())
        rest += files[5:]
    site.retrain(augmenter="gaussian")
    steady = [rest[index] for index in rng.permutation(len(rest))]
    (work / "worse").mkdir()
    for number, index in enumerate(rng.permutation(len(rest))):
        iq = sample_type("cu8", "").decode(rest[index].read_bytes())
        worsened(iq, rng).tofile(work / "worse" / f"{number:03}_250k.cf32")
    false_alarms, alarms_after, signal_count = 0, [], 0
    for event in site.replay([*steady, work / "worse"]):
        is_worse = isinstance(event, Signal | Drift) and event.source.endswith(".cf32")
        signal_count += is_worse and isinstance(event, Signal)
        if isinstance(event, Drift):
            false_alarms += not is_worse
            alarms_after += [(signal_count, event.cause)] * is_worse
    error = site.evaluate(work / "test", by_folder=True)["calibration_error"]
    return {"calibration_error": error, "false_alarms": false_alarms, "alarms_after_signals": alarms_after}


@click.command()
@click.argument("captures", type=click.Path(exists=True, path_type=Path))
@click.option("--draws", default=5)
def main(captures: Path, draws: int) -> None:
    for seed in range(draws):
        with tempfile.TemporaryDirectory() as work:
            print(json.dumps(one_draw(captures, Path(work), np.random.default_rng(seed))), flush=True)


if __name__ == "__main__":
    main()
