"""Find the examples that are unlike all their fellows: most are a neighbour's device, caught by mistake."""

import numpy as np

from llmaug_edge.bits.outline import DIFFERENT, SAME, Outlines
from llmaug_edge.learn.classifier import reach_for
from llmaug_edge.learn.forms import ClassForms
from llmaug_edge.learn.lessons import Lesson

# Of two examples, neither is the odd one; and where many are odd, the class is simply varied.
_LEAST_EXAMPLES, _MOST_STRAY_SHARE = 3, 0.45
# A stray lies this many of its class's reaches from every fellow, and no nearer than the distance.
_STRAY_REACHES, _LEAST_STRAY_DISTANCE = 1.5, 0.35
# So few samples give an embedding that wanders.
_LEAST_FRAME_STRAY_DISTANCE = 0.6
# In a large class, only those that are far from a sample of this size are compared with all.
_SAMPLE_SIZE = 256
# Each costs a key of its own.
_MOST_UNIT_EXAMPLES = 32


def find_strays(lesson: Lesson) -> list[int]:
    """Indices of its examples. One that the user has confirmed is never a stray."""
    if lesson.rendered:  # A recipe may be wrong, so it is no evidence against a capture.
        real = [index for index in range(len(lesson.examples)) if index not in lesson.rendered]
        return [real[place] for place in find_strays(lesson.without(lesson.rendered))]
    if len(lesson.examples) < _LEAST_EXAMPLES:
        return []
    is_odd = _far_by_embedding(lesson)
    if len(lesson.examples) <= _SAMPLE_SIZE:
        _amend_by_outline(lesson, is_odd)
    if lesson.is_unit and len(lesson.examples) <= _MOST_UNIT_EXAMPLES:
        is_odd[_other_units(lesson, is_odd)] = True
    if is_odd.mean() > _MOST_STRAY_SHARE:
        return []
    return [index for index in is_odd.nonzero()[0].tolist() if index not in lesson.confirmed]


def _far_by_embedding(lesson: Lesson) -> np.ndarray:
    """Impaired copies count as their original, so that a weak capture of the right device is no stray."""
    owners = np.arange(len(lesson.examples)).repeat([len(example) for example in lesson.examples])
    rows, is_real = np.concatenate(lesson.examples, dtype=np.float32), np.diff(owners, prepend=-1) > 0

    def distances(examples: np.ndarray, step: int) -> np.ndarray:
        cosines = rows[is_real][examples] @ rows[::step].T
        cosines[examples[:, None] == owners[::step]] = -1
        return 1 - cosines.max(axis=1)

    nearest = distances(np.arange(len(lesson.examples)), len(rows) // _SAMPLE_SIZE + 1)
    least = _LEAST_STRAY_DISTANCE if lesson.is_timed else _LEAST_FRAME_STRAY_DISTANCE
    limit = max(_STRAY_REACHES * reach_for(float(np.median(nearest).clip(0))), least)
    far = (nearest > limit).nonzero()[0][:_SAMPLE_SIZE]
    is_odd = np.zeros(len(nearest), bool)
    is_odd[far] = distances(far, 1) > limit
    return is_odd


def _amend_by_outline(lesson: Lesson, is_odd: np.ndarray) -> None:
    read = {index: outline for index, outline in enumerate(lesson.outlines) if outline}
    table = Outlines(list(read.values()))
    unlikeness = table.unlikeness(table).kin
    np.fill_diagonal(unlikeness, np.inf)
    nearest = unlikeness.min(axis=1, initial=np.inf)
    # Only where every example was read can it be known that none is like it.
    are_settled = len(read) == len(lesson.examples) and (nearest <= SAME).mean() >= 1 - _MOST_STRAY_SHARE
    for (index, outline), least in zip(read.items(), nearest, strict=True):
        is_odd[index] = least > SAME and (is_odd[index] or (are_settled and least > DIFFERENT and outline.is_firm))


def _other_units(lesson: Lesson, is_odd: np.ndarray) -> list[int]:
    read = {index: outline for index, outline in enumerate(lesson.outlines) if outline and not is_odd[index]}
    found = []
    for index, outline in read.items() if len(read) > _LEAST_EXAMPLES else ():
        keys = ClassForms.of([other for number, other in read.items() if number != index]).keys()
        verdicts = [key.is_surely_another(outline) for key in keys if len(key.ones) == len(outline.bits)]
        if verdicts and all(verdicts):
            found.append(index)
    return found
