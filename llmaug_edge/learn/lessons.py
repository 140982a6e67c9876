"""What a classifier is taught from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from llmaug_edge.bits.outline import Outline
from llmaug_edge.encoder.kinds import has_kind, without_kind
from llmaug_edge.learn.kernel import WeightedRows

_COPIES_SHARE = 0.6
# What a recipe gives. Each real example halves those in use, so that none is left once there are five.
RENDERED_EXAMPLES = 24


@dataclass(frozen=True)
class Lesson:
    """One class. Each example is an array: its own embedding, then those of its impaired copies.

    `synthetic` rows were made from the first `prompted` examples alone. `outlines` has None for an
    example that is no packet, and `confirmed` numbers those that the user has vouched for.
    Dataset frames are not timed. `rendered` numbers those that were made from a recipe.
    """

    name: str
    examples: list[np.ndarray]
    synthetic: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    prompted: int = 0
    outlines: Sequence[Outline | None] = ()
    is_timed: bool = False
    is_unit: bool = False
    confirmed: Collection[int] = ()
    strays: Sequence[np.ndarray] = ()
    rendered: Sequence[int] = ()

    @property
    def given_way(self) -> Sequence[int]:
        """The rendered examples that real ones have displaced. No recipe describes one unit."""
        real_count = len(self.examples) - len(self.rendered)
        read = [(number in self.rendered, each) for number, each in enumerate(self.outlines) if each]
        # Renderings of any length would let in the strangers that a real packet's length keeps out.
        is_settled = any(each.is_firm and not is_rendered for is_rendered, each in read)
        is_vague = any(each.is_any_length for _, each in read)
        if self.is_unit or (is_settled and is_vague):
            return self.rendered
        return self.rendered[len(self.rendered) // 2**real_count :]

    def with_strays(self, numbers: Collection[int]) -> Lesson:
        """Those examples teach nothing, but their embeddings are kept. Those that have given way go too."""
        rest = self.without(numbers)
        return replace(rest.without(rest.given_way), strays=[self.examples[number][0] for number in numbers])

    def without(self, numbers: Collection[int]) -> Lesson:
        """Synthetic rows go too, since any example may have had a part in them."""
        kept = [number for number in range(len(self.examples)) if number not in numbers]
        return Lesson(
            self.name,
            [self.examples[number] for number in kept],
            outlines=[outline for number, outline in enumerate(self.outlines) if number not in numbers],
            is_timed=self.is_timed,
            is_unit=self.is_unit,
            confirmed={place for place, number in enumerate(kept) if number in self.confirmed},
            rendered=[place for place, number in enumerate(kept) if number in self.rendered],
        )

    def weighted(self, synthetic_weight: float) -> WeightedRows:
        """With `synthetic_weight` at 1, a synthetic row counts for as much as a real example."""
        sizes = np.array([len(example) for example in self.examples])
        weights = np.repeat(_COPIES_SHARE / np.maximum(sizes - 1, 1), sizes)
        weights[np.cumsum(sizes) - sizes] = np.where(sizes > 1, 1 - _COPIES_SHARE, 1)
        rows = np.concatenate(self.examples, dtype=np.float32)
        # In a weak signal of this class, the kind may go unrecognised.
        if (has_one := has_kind(rows)).any():
            rows, weights = np.concatenate([rows, without_kind(rows[has_one])]), np.append(weights, weights[has_one])
        if not synthetic_weight or not len(self.synthetic):
            return WeightedRows(rows, weights)
        each = synthetic_weight * min(len(self.examples) / len(self.synthetic), 1)
        rows = np.concatenate([rows, self.synthetic], dtype=np.float32)
        return WeightedRows(rows, np.append(weights, np.full(len(self.synthetic), each)))

    def split(self, fold: int, fold_count: int, keep_prompted: bool) -> tuple[Lesson, list[np.ndarray]]:
        """A lesson without this fold's examples, and those examples. Copies stay with their original.

        Synthetic rows would give a prompted example away, so either it is never held out or they are dropped.
        """
        first = self.prompted if keep_prompted else 0
        held = range(first + fold, len(self.examples), fold_count) if len(self.examples) > 1 else range(0)
        kept = [example for index, example in enumerate(self.examples) if index not in held]
        rest = replace(self, examples=kept) if keep_prompted else Lesson(self.name, kept)
        return rest, [self.examples[index] for index in held]
