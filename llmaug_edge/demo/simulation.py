"""Run a site against the simulated band, through the same files and calls that a user would."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from llmaug_edge.api import Site
from llmaug_edge.augment.impairments import channel_snr_db
from llmaug_edge.core.events import Drift, Signal
from llmaug_edge.learn.scores import class_scores
from llmaug_edge.stream import adapter
from llmaug_edge.synth.band import CENTRE_HZ, RATE_HZ, TALKERS, Conditions, Scene, Talker, scene
from llmaug_edge.training import trial

MISSED = "(missed)"
_FILE_NAME = f"band_{CENTRE_HZ / 1e6:g}M_{RATE_HZ / 1e3:g}k.cf32"


@dataclass(frozen=True)
class Hearing:
    """`labels` has the label given to each transmission, in the order of `truth`."""

    truth: list[str]
    labels: list[str]
    signals: list[Signal]
    alarms: list[Drift]

    def f1_by_class(self) -> dict[str, float]:
        return {score.name: score.f1 for score in class_scores(self.truth, self.labels)}

    @property
    def macro_f1(self) -> float:
        return float(np.mean(list(self.f1_by_class().values())))


class Simulation:
    def __init__(self, site: Site, seed: int) -> None:
        self.site, self.rng = site, np.random.default_rng(seed)

    def scene(
        self, names: Iterable[str], each: int, conditions: Conditions, talkers: Mapping[str, Talker] = TALKERS
    ) -> Scene:
        """`each` transmissions of every name, in random order."""
        return scene(self.rng.permutation(list(names) * each).tolist(), conditions, self.rng, talkers)

    def teach(
        self, names: Iterable[str], each: int, conditions: Conditions, talkers: Mapping[str, Talker] = TALKERS
    ) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for name in names:
                Path(folder, name).mkdir()
                for number in range(each):
                    scene([name], conditions, self.rng, talkers).iq.tofile(Path(folder, name, f"{number}_{_FILE_NAME}"))
            self.site.label(folder, by_folder=True)

    def hear(self, scenes: Sequence[Scene], collect: bool = False) -> Hearing:
        """Play the scenes as one stream, and score the last."""
        with tempfile.TemporaryDirectory() as folder:
            np.concatenate([each.iq for each in scenes]).tofile(path := Path(folder, _FILE_NAME))
            events = list(self.site.replay(path, collect=collect))
        first = sum(len(each.iq) for each in scenes[:-1])
        signals = [event for event in events if isinstance(event, Signal) and event.sample_start >= first]
        labels = []
        for sent in scenes[-1].transmissions:
            during = (
                s
                for s in signals
                if sent.sample_start <= s.sample_start + s.sample_count / 2 - first < sent.sample_stop
            )
            strongest = max(during, key=lambda signal: signal.energy, default=None)
            labels.append(strongest.label if strongest else MISSED)
        truth = [sent.name for sent in scenes[-1].transmissions]
        return Hearing(truth, labels, signals, [event for event in events if isinstance(event, Drift)])

    def adapt(self, hearing: Hearing, reason: str) -> dict[str, object]:
        """What `listen --adapt` does once it has heard these signals."""
        snrs_db = adapter.conditions([channel_snr_db(signal.cutout) for signal in hearing.signals])
        return trial.adapt(self.site.database, self.site.settings, snrs_db, reason)
