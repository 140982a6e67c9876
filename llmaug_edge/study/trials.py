"""One trial: a seed's D examples per class, under one encoder, through each method."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from llmaug_edge.augment.gaussian import GaussianAugmenter
from llmaug_edge.augment.impairments import impaired_copies
from llmaug_edge.augment.request import Request
from llmaug_edge.augment.synthesis import synthesise
from llmaug_edge.core.dsp import power
from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.study.generators import generate
from llmaug_edge.study.networks import learn_encoder
from llmaug_edge.study.plan import Plan
from llmaug_edge.study.scoring import Space, f1_scores, score
from llmaug_edge.study.tasks import Part, Task, part_of
from llmaug_edge.synth import channel

_VARIANTS = 4
# With fewer real examples than this, changed copies of them show an augmenter the class's spread.
_ENOUGH_FOR_A_SPREAD = 5

type Result = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """`rows` holds each method's synthetic embeddings by class, for the plots. `copies` are the product's own."""

    space: Space
    results: dict[str, Result]
    rows: dict[str, np.ndarray]
    copies: np.ndarray


def traditional(part: Part, rng: np.random.Generator) -> Part:
    """Rotation, flip and noise: on the IQ, or where there is none, on the picture."""
    if part.cutouts is None:
        flipped = [np.flip(picture, tuple(np.flatnonzero(rng.random(2) < 0.5))) for picture in part.pictures]
        return replace(
            part, pictures=np.clip(flipped + rng.normal(0, 0.05, part.pictures.shape), -1, 1).astype(np.float32)
        )

    def changed(cutout: Cutout) -> Cutout:
        iq = cutout.iq * np.complex64(1j ** rng.integers(4))
        noise_power = float(power(iq).mean()) * 10 ** (-rng.uniform(5, 25) / 10)
        iq = (iq.conj() if rng.random() < 0.5 else iq) + channel.noise(rng, len(iq), noise_power)
        return replace(cutout, iq=iq, noise_power=cutout.noise_power + noise_power * cutout.passband)

    return part_of(part.classes, [changed(cutout) for cutout in part.cutouts])


def requests_for(task: Task, space: Space, shown: int, wanted: int, seed: int) -> tuple[list[Lesson], list[Request]]:
    """What an augmenter in embedding space may see: the first `shown` examples of each class."""
    lessons, requests = [], []
    for index, name in enumerate(task.names):
        real, variants = space.real[index, :shown], space.variants[index, :shown]
        rows = real if len(real) >= _ENOUGH_FOR_A_SPREAD else np.vstack([real, *variants])
        lessons.append(Lesson(name, list(real[:, None])))
        requests.append(Request(name, real, rows, wanted, seed * len(task.names) + index))
    return lessons, requests


def product_score(task: Task, space: Space, copies: np.ndarray, synthetic: list[np.ndarray], weight: float) -> Result:
    lessons = [
        Lesson(name, [np.vstack(pair) for pair in zip(real[:, None], own, strict=True)], made)
        for name, real, own, made in zip(task.names, space.real, copies, synthetic, strict=True)
    ]
    return f1_scores(task, space, [lesson.weighted(weight) for lesson in lessons])


class _Encoder:
    """The pretrained encoder, or one learnt here from `parts`."""

    def __init__(self, name: str, parts: list[Part], plan: Plan, seed: int) -> None:
        torch.manual_seed(seed)
        pictures, classes = (np.concatenate([getattr(part, key) for part in parts]) for key in ("pictures", "classes"))
        self._network = learn_encoder(pictures, classes, plan.effort) if name == "learnt" else None

    def __call__(self, part: Part | None) -> np.ndarray:
        if part is None:
            return np.empty(0)
        return self._network(part.pictures) if self._network else part.embeddings

    def by_class(self, part: Part) -> np.ndarray:
        rows = self(part)
        return rows.reshape(part.classes.max() + 1, -1, rows.shape[1])

    def space(self, task: Task, taught: Part, variants: Sequence[Part] = ()) -> Space:
        changed = np.stack([self.by_class(part) for part in variants], axis=2) if variants else np.empty(0)
        return Space(self.by_class(taught), changed, self(task.test), self(task.shifted))


def run_trial(task: Task, plan: Plan, encoder: str, shots: int, seed: int) -> Outcome:
    """Every method that needs no LLM."""
    torch.set_num_threads(1)
    taught, rng = task.pool[task.taught(shots, seed).ravel()], np.random.default_rng(seed)
    started_s = time.perf_counter()
    changed = [traditional(taught, rng) for _ in range(_VARIANTS)]
    traditional_s = (time.perf_counter() - started_s) / _VARIANTS
    plain = _Encoder(encoder, [taught], plan, seed)
    space = plain.space(task, taught, changed)
    nothing = [rows[:0] for rows in space.real]
    results, rows = {"none": score(task, space, nothing)}, {}

    started_s = time.perf_counter()
    lessons, requests = requests_for(task, space, plan.prompting.shown, shots, seed)
    sampled = [lesson.synthetic for lesson in synthesise(lessons, requests, GaussianAugmenter(requests))[0]]
    cost = {"seconds_per_sample": (time.perf_counter() - started_s) / max(sum(map(len, sampled)), 1)}
    results["gaussian"], rows["gaussian"] = score(task, space, sampled) | cost, padded(sampled, shots)

    if encoder == "pretrained":
        rows["traditional"] = space.variants[:, :, 0]
        results["traditional"] = score(task, space, list(rows["traditional"]))
        groups = [encode(impaired_copies(cutout, rng)).embeddings for cutout in taught.cutouts or []]
        copies = np.array(groups).reshape(len(task.names), shots, *groups[0].shape)
        return Outcome(space, results | {"copies": product_score(task, space, copies, nothing, 0)}, rows, copies)

    for method in ("traditional", *plan.generators):
        made, making_s = changed[0], traditional_s
        if method in plan.generators:
            torch.manual_seed(seed)
            started_s = time.perf_counter()
            made = replace(made, pictures=generate(method, taught.pictures, taught.classes, plan.effort))
            making_s, rows[f"{method}_pictures"] = time.perf_counter() - started_s, made.pictures
        cost = {"seconds_per_sample": making_s / len(made.classes)}
        # Quality is judged by the encoder that saw no synthetic picture, like that of every other method.
        rows[method], own = plain.by_class(made), _Encoder(encoder, [taught, made], plan, seed)
        retrained = score(task, own.space(task, taught), list(own.by_class(made)))
        f1s = {key: value for key, value in retrained.items() if key.startswith("f1")}
        results[method] = score(task, space, list(rows[method])) | f1s | cost
    return Outcome(space, results, rows, np.empty(0))


def padded(by_class: list[np.ndarray], count: int) -> np.ndarray:
    """One array, with NaN for the rows that a class lacks."""
    return np.array(
        [np.pad(rows.astype(np.float32), ((0, count - len(rows)), (0, 0)), constant_values=np.nan) for rows in by_class]
    )


def run_oracle(task: Task, plan: Plan, encoder: str, seed: int) -> Result:
    """Every label of the pool, up to the size of its smallest class."""
    torch.set_num_threads(1)
    shots = int(np.bincount(task.pool.classes).min())
    taught = task.pool[task.taught(shots, seed).ravel()]
    space = _Encoder(encoder, [taught], plan, seed).space(task, taught)
    return score(task, space, [rows[:0] for rows in space.real]) | {"shots": shots}
