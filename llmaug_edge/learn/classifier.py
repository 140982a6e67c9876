"""Name an embedding, say how sure that is, and say when it is unlike anything taught."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from llmaug_edge.bits.outline import Outline
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.encoder.kinds import KIND_REACH, has_kind, without_kind
from llmaug_edge.learn.forms import ClassForms, Forms
from llmaug_edge.learn.kernel import KernelRidge, fit_kernel_ridge
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.learn.scores import macro_f1
from llmaug_edge.learn.validation import HeldOut, cross_validate

# These constants were chosen on tools/synthetic_tasks.py.
# A class reaches this far times the root of its own examples' usual distance from one another.
_REACH, _LEAST_REACH, _MOST_REACH = 0.75, 0.05, 0.35
# The usual distance is taken to be at least this when there are under three examples to show it.
_ASSUMED_SPREAD = 0.06
# And at least this for signals with no outline to reach further by, whose examples are often pieces of one recording.
# It was chosen on tools/bench/one_shot.py.
_UNREAD_SPREAD = 0.12
# Confidence is halved at this many reaches from a class, and falls off by this power.
_HALVING_REACHES, _FALL_POWER = 1.4, 5
_USUAL_SHARPNESS, _SHARPNESSES_TRIED, _PRIOR_WEIGHT = 13.0, np.geomspace(3, 40, 24).tolist(), 4
# In fitting it: the real row's share of an example's weight, and a cap on the loss of a mislabelled one.
_REAL_SHARE, _MOST_LOSS, _MOST_FITTED_ROWS = 0.7, 6, 4000
SYNTHETIC_WEIGHT, _SYNTHETIC_WEIGHTS_TRIED = 0.25, (0.0, 1.0)
# With this many examples that no prompt showed, the synthetic rows' weight is cross-validated.
_ENOUGH_TO_VALIDATE = 20


@dataclass(frozen=True)
class Prediction:
    """`distances` are to the nearest class, in units of its reach: above 1 is unknown."""

    nearest: list[str]
    confidences: np.ndarray
    distances: np.ndarray

    @property
    def labels(self) -> list[str]:
        are_known = (self.distances <= 1).tolist()
        return [name if is_known else UNKNOWN for name, is_known in zip(self.nearest, are_known, strict=True)]


@dataclass(frozen=True)
class Classifier:
    names: list[str]
    ridge: KernelRidge
    reaches: np.ndarray
    sharpness: float
    forms: Forms
    strays: np.ndarray
    stray_classes: np.ndarray

    def predict(self, embeddings: np.ndarray, outlines: Sequence[Outline | None] = ()) -> Prediction:
        """Without its outline, no signal is taken for a unit."""
        scores, cosine_distances, is_kin = self._compared(embeddings)
        distances = cosine_distances.clip(0) / np.maximum(self.reaches, KIND_REACH * is_kin)
        self.forms.judge(outlines or [None] * len(scores), scores, distances, cosine_distances, is_kin)
        rows, nearest = np.arange(len(scores)), scores.argmax(axis=1)
        if len(self.strays):
            # A stray names nothing, but its class is still the best guess for what is most like it.
            to_strays = 1 - embeddings @ self.strays.T
            is_like_stray = (to_strays.min(axis=1) < cosine_distances.min(axis=1)) & (distances.min(axis=1) > 1)
            nearest = np.where(is_like_stray, self.stray_classes[to_strays.argmin(axis=1)], nearest)
        distances = distances[rows, nearest]
        # The chance that `nearest` is right: that it beats the other classes, and that any of them fits.
        beats_others = np.exp(_log_softmax(self.sharpness * scores)[rows, nearest])
        confidences = beats_others / (1 + (distances / _HALVING_REACHES) ** _FALL_POWER)
        return Prediction([self.names[index] for index in nearest.tolist()], confidences, distances)

    @cached_property
    def _has_kinds(self) -> np.ndarray:
        return np.logical_or.reduceat(has_kind(self.ridge.landmarks), self.ridge.firsts)

    def _compared(self, embeddings: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row and class: the score, the cosine distance, and whether they are of one kind.

        A class in whose examples no kind was recognised may yet be of this signal's, so it is shown the rest alone.
        """
        (scores, distances), has_one = self.ridge(embeddings), has_kind(embeddings)
        if has_one.any() and not self._has_kinds.all():
            cells = np.ix_(has_one, ~self._has_kinds)
            rest = self.ridge(without_kind(embeddings[has_one]))
            scores[cells], distances[cells] = (each[:, ~self._has_kinds] for each in rest)
        return scores, distances, has_one[:, None] & self._has_kinds & (distances <= KIND_REACH)

    def arrays(self) -> dict[str, np.ndarray]:
        own = {key: np.asarray(getattr(self, key)) for key in ("reaches", "sharpness", "strays", "stray_classes")}
        return vars(self.ridge) | self.forms.arrays() | own

    @classmethod
    def from_arrays(cls, names: list[str], arrays: dict[str, np.ndarray]) -> Self:
        ridge = KernelRidge(arrays["landmarks"], arrays["firsts"], arrays["coefficients"])
        return cls(
            names,
            ridge,
            arrays["reaches"],
            float(arrays["sharpness"]),
            Forms.from_arrays(arrays),
            arrays["strays"],
            arrays["stray_classes"],
        )


@dataclass(frozen=True)
class Fit:
    """`held_out` pairs the true and the guessed class of each example that cross-validation tested."""

    classifier: Classifier
    synthetic_weight: float
    held_out: tuple[list[str], list[str]]


def fit_classifier(lessons: Sequence[Lesson]) -> Fit:
    names, held = [lesson.name for lesson in lessons], cross_validate(lessons)
    weight = _synthetic_weight(lessons)
    ridge = fit_kernel_ridge([lesson.weighted(weight) for lesson in lessons])
    reaches = np.array([_reach(held, index, lesson) for index, lesson in enumerate(lessons)], np.float32)
    forms = Forms([ClassForms.of(lesson.outlines, lesson.is_unit) for lesson in lessons])
    strays = np.array([row for lesson in lessons for row in lesson.strays], np.float32)
    stray_classes = np.arange(len(lessons)).repeat([len(lesson.strays) for lesson in lessons])
    classifier = Classifier(names, ridge, reaches, _sharpness(held), forms, strays, stray_classes)
    return Fit(classifier, weight, _real_pairs(held, names))


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _real_pairs(held: HeldOut | None, names: list[str]) -> tuple[list[str], list[str]]:
    if held is None:
        return [], []
    return [names[c] for c in held.classes[held.is_real]], [names[c] for c in held.scores[held.is_real].argmax(axis=1)]


def _reach(held: HeldOut | None, index: int, lesson: Lesson) -> float:
    lacks_outline = lesson.is_timed and not any(each and each.is_firm for each in lesson.outlines)
    spread = _UNREAD_SPREAD if lacks_outline else _ASSUMED_SPREAD * (len(lesson.examples) < 3)
    if held is not None and (own := held.classes == index).any():
        by_example = np.split(held.own_distances[own], np.flatnonzero(held.is_real[own])[1:])
        # Medians, so that a mislabelled example or a rare form does not open the class to everything.
        spread = max(spread, float(np.median([(each[0] + np.median(each)) / 2 for each in by_example])))
    return reach_for(spread)


def reach_for(spread: float) -> float:
    """`spread` is the usual distance from one of a class's examples to the nearest other."""
    return float(np.clip(_REACH * spread**0.5, _LEAST_REACH, _MOST_REACH))


def _sharpness(held: HeldOut | None) -> float:
    """The likeliest softmax scale on held-out rows. A prior keeps a few easy examples from running it up."""
    if held is None:
        return _USUAL_SHARPNESS
    step = len(held.classes) // _MOST_FITTED_ROWS + 1
    scores, classes = held.scores[::step], held.classes[::step]
    rows_in_example = np.bincount(held.examples)[held.examples]
    weights = (_REAL_SHARE * held.is_real + (1 - _REAL_SHARE) / rows_in_example)[::step] * step

    def cost(sharpness: float) -> float:
        misses = -_log_softmax(sharpness * scores)[np.arange(len(classes)), classes]
        return float(
            weights @ np.minimum(misses, _MOST_LOSS) + _PRIOR_WEIGHT * np.log(sharpness / _USUAL_SHARPNESS) ** 2
        )

    return float(min(_SHARPNESSES_TRIED, key=cost))


def _synthetic_weight(lessons: Sequence[Lesson]) -> float:
    augmented = [lesson for lesson in lessons if len(lesson.synthetic)]
    if not augmented:
        return 0.0
    if sum(len(lesson.examples) - lesson.prompted for lesson in augmented) < _ENOUGH_TO_VALIDATE:
        return SYNTHETIC_WEIGHT
    names = [lesson.name for lesson in lessons]
    weights = (SYNTHETIC_WEIGHT, *_SYNTHETIC_WEIGHTS_TRIED)
    return max(weights, key=lambda weight: macro_f1(*_real_pairs(cross_validate(lessons, weight), names)))
