"""Judge packets by their outlines, which know a model across units where an embedding sees only a likeness."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from llmaug_edge.bits.outline import DIFFERENT, SAME, Outline, Outlines
from llmaug_edge.bits.strings import differing_bits
from llmaug_edge.learn.units import UnitKey

# A class refuses other outlines only if this share of its examples are packets that were read for sure.
_SETTLED_SHARE = 0.75
_MOST_SAMPLED = 32
# Beyond this distance of embeddings, a like outline is chance.
MOST_MATCHED_DISTANCE = 0.85
# What is added to a class's score, which runs from 0 to 1: for its outline, for the very bits of one of its
# examples, and for being the very unit.
_MATCH_SCORE, _BITS_SCORE, _UNIT_SCORE = 0.5, 0.5, 1.0
_COST_PER_BIT = 0.2


@dataclass(frozen=True)
class ClassForms:
    """The outlines of a class's examples. `example_count` includes those that have none."""

    outlines: list[Outline]
    example_count: int
    is_unit: bool = False

    @classmethod
    def of(cls, outlines: Sequence[Outline | None], is_unit: bool = False) -> Self:
        """A large class keeps a sample, and whatever rare forms that misses."""
        sample = outlines[:: len(outlines) // _MOST_SAMPLED + 1]
        kept = [each for each in sample if each]
        left = [each for each in outlines if each] if len(sample) < len(outlines) else []
        example_count, new = len(sample), kept
        while left and len(kept) < 2 * _MOST_SAMPLED:
            least = Outlines(left).unlikeness(Outlines(new)).whole.min(axis=1, initial=np.inf)
            left = list(compress(left, least > SAME))
            new = left[:1]
            kept, example_count = kept + new, example_count + len(new)
        return cls(kept, example_count, is_unit)

    def traits(self) -> np.ndarray:
        """Three flags for each outline.

        They say that the class is known to send only packets, that its messages have several lengths, and that this
        outline's length is borne out, by a repeat or by another example.
        """
        own = Outlines(self.outlines)
        whole, kin, _ = own.unlikeness(own)
        is_firm = np.array([each.is_firm for each in self.outlines], bool)
        is_settled = is_firm.sum() >= _SETTLED_SHARE * self.example_count
        is_varied = ((whole > DIFFERENT) & (kin <= SAME))[is_firm][:, is_firm].any()
        is_borne_out = ((whole <= SAME).sum(axis=1) > 1) | (np.array([each.repeats for each in self.outlines]) > 1)
        return np.array(np.broadcast_arrays(is_settled, is_varied, is_borne_out & is_firm & ~is_varied))

    def keys(self) -> list[UnitKey]:
        """One for each form of message."""
        own = Outlines(self.outlines)
        is_near, keys, is_left = own.unlikeness(own).whole <= DIFFERENT, [], np.ones(len(self.outlines), bool)
        while is_left.any():
            members = is_near[(is_near[:, is_left].sum(axis=1) * is_left).argmax()] & is_left
            keys.append(UnitKey.of([self.outlines[index] for index in members.nonzero()[0]]))
            is_left &= ~members
        return keys

    def unit_warnings(self) -> list[str]:
        """What stands in the way of knowing the one transmitter. None of them names the class."""
        keys = self.keys()
        if not any(key.is_usable for key in keys):
            cause = keys[0].caveat if keys else "no bits could be read from its examples"
            return [f"{cause}, so it cannot be one unit, and answers to its whole model"]
        return [keys[0].caveat] if keys[0].caveat else []


class Forms:
    """Those of every class, in the classifier's order."""

    def __init__(self, classes: Sequence[ClassForms], traits: np.ndarray | None = None) -> None:
        self._classes = classes
        self._outlines = [outline for each in classes for outline in each.outlines]
        self._table = Outlines(self._outlines)
        sizes = np.array([len(each.outlines) for each in classes])
        self._owners, self._keyed = np.arange(len(classes)).repeat(sizes), sizes.nonzero()[0]
        self._firsts = (sizes.cumsum() - sizes)[self._keyed]
        vague = [all(outline.is_any_length for outline in each.outlines) for each in classes if each.outlines]
        self._is_vague: np.ndarray = np.array(vague, bool)
        self._traits = np.hstack([each.traits() for each in classes]) if traits is None else traits
        self._keys = _keys_among_rivals({index: each.keys() for index, each in enumerate(classes) if each.is_unit})

    def arrays(self) -> dict[str, np.ndarray]:
        rows = [each.row() for each in self._outlines]
        table = np.zeros((len(rows), max(map(len, rows), default=0)), np.float32)
        for padded, row in zip(table, rows, strict=True):
            padded[: len(row)] = row
        sizes = np.array([(len(each.outlines), each.example_count, each.is_unit) for each in self._classes])
        return {"outlines": table, "outline_counts": sizes, "outline_traits": self._traits}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        outlines = map(Outline.from_row, arrays["outlines"])
        classes = [
            ClassForms([next(outlines) for _ in range(count)], example_count, bool(is_unit))
            for count, example_count, is_unit in arrays["outline_counts"].tolist()
        ]
        return cls(classes, arrays["outline_traits"])

    def judge(
        self,
        outlines: Sequence[Outline | None],
        scores: np.ndarray,
        distances: np.ndarray,
        cosine_distances: np.ndarray,
        is_kin: np.ndarray,
    ) -> None:
        """Amend the embedding's verdicts in place. Each matrix has a row for a signal and a column for a class.

        `distances` are in units of each class's reach, and `cosine_distances` are the embeddings' own.
        Where `is_kin`, both are of one kind in the catalogue, whose messages may have any length.
        """
        if self._outlines and (read := {row: outline for row, outline in enumerate(outlines) if outline}):
            cells = np.array(list(read))[:, None], self._keyed
            unlikeness, refusals = self._compare(list(read.values()))
            refusals[is_kin[cells]] = 0
            fits = np.maximum(self._least(unlikeness) / SAME, cosine_distances[cells] / MOST_MATCHED_DISTANCE)
            kept = np.where(fits <= 1, np.minimum(distances[cells], fits), distances[cells])
            distances[cells] = np.where(refusals > 1, np.maximum(kept, np.minimum(refusals, 2)), kept)
            scores[cells] += _MATCH_SCORE * (np.where(fits <= 1, 1 - fits / 2, 0) - (refusals > 1))
            # A class that allows any length yields to one whose length fits.
            is_claimed = ((fits <= 1) & ~self._is_vague).any(axis=1, keepdims=True)
            scores[cells] -= _UNIT_SCORE * 2 * (is_claimed & self._is_vague)
            for (row, outline), own, fit in zip(read.items(), unlikeness, fits, strict=True):
                if np.count_nonzero(fit <= 1) > 1:
                    scores[row] += _BITS_SCORE * self._agreements(outline, (own <= SAME).nonzero()[0])
        if self._keys:
            self._single_out(outlines, scores, distances)

    def _least(self, by_outline: np.ndarray) -> np.ndarray:
        """A column for each class that has outlines."""
        return np.minimum.reduceat(by_outline, self._firsts, axis=1)

    def _compare(self, outlines: list[Outline]) -> tuple[np.ndarray, np.ndarray]:
        """How unlike each taught outline they are; and for each class, a figure that is over 1 if it refuses them."""
        is_settled, is_varied, is_borne_out = self._traits
        whole, kin, timing = Outlines(outlines).unlikeness(self._table)
        is_firm = np.array([[outline.is_firm] for outline in outlines], bool)
        refusals = np.where(is_firm & is_settled, np.where(is_borne_out, whole, timing), 0)
        return np.where(is_varied, kin, whole), self._least(refusals) / DIFFERENT

    def _single_out(self, outlines: Sequence[Outline | None], scores: np.ndarray, distances: np.ndarray) -> None:
        """A unit comes before its model, and its model before another unit."""
        is_refused = np.zeros(scores.shape, bool)
        for column, keys in self._keys.items():
            for row in (distances[:, column] <= 1).nonzero()[0].tolist():
                cost, bit_distance = _best_fit(keys, outlines[row])
                if cost < 1:
                    scores[row, column] += _UNIT_SCORE * max(3 - cost - _COST_PER_BIT * bit_distance, 1)
                else:
                    distances[row, column], is_refused[row, column] = min(1 + cost / 2, DIFFERENT), True
        scores -= _UNIT_SCORE * 2 * is_refused * (distances <= 1).any(axis=1, keepdims=True)

    def _agreements(self, outline: Outline, alike: np.ndarray) -> np.ndarray:
        """Two models may differ in nothing but their bits."""
        agreements = np.zeros(len(self._classes))
        for index in alike.tolist():
            count = min(len(outline.bits), len(bits := self._outlines[index].bits))
            agreement = 1 - 2 * differing_bits(outline.bits[:count], bits[:count]) / count
            agreements[self._owners[index]] = max(agreements[self._owners[index]], agreement)
        return agreements


def _are_comparable(one: Outline, other: Outline) -> bool:
    is_as_long = abs(one.length - other.length) <= max(2, 0.2 * other.length * (other.preamble > 0))
    return is_as_long and one.line_code == other.line_code


def _best_fit(keys: list[UnitKey], outline: Outline | None) -> tuple[float, float]:
    """Its cost and its distance."""
    fits = [
        (key.cost(outline), key.distance(outline)) for key in keys if outline and _are_comparable(outline, key.outline)
    ]
    return min(fits, default=(np.inf, np.inf))


def _keys_among_rivals(keys_by_class: dict[int, list[UnitKey]]) -> dict[int, list[UnitKey]]:
    """A class that has no usable key is left out, and so answers to its whole model."""
    owned = [(owner, key) for owner, keys in keys_by_class.items() for key in keys if key.is_usable]
    table = Outlines([key.outline for _, key in owned])
    amended: dict[int, list[UnitKey]] = {}
    for (owner, key), unlikeness in zip(owned, table.unlikeness(table).whole, strict=True):
        rivals = [owned[index][1] for index in (unlikeness <= SAME).nonzero()[0] if owned[index][0] != owner]
        amended.setdefault(owner, []).append(key.among(rivals))
    return amended
