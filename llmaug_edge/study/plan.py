"""What the study runs, and at what size."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass

log = logging.getLogger(__name__)

ENCODERS = ("learnt", "pretrained")
GENERATORS = ("gan", "vae", "ddpm")
# The generators make spectrograms, which the pretrained encoder, reading IQ, cannot take.
# "product" is what `retrain` does: impaired copies, and the LLM's rows at a modest weight.
METHODS = {
    "learnt": ("none", "traditional", "gaussian", *GENERATORS, "llm"),
    "pretrained": ("none", "traditional", "gaussian", "llm", "copies", "product"),
}


@dataclass(frozen=True)
class Prompting:
    style: str
    shown: int
    dimensions: int

    def __str__(self) -> str:
        return f"{self.style}-k{self.shown}-d{self.dimensions}"


@dataclass(frozen=True)
class Plan:
    """`shots` are the numbers of real examples per class, D. `effort` scales every network's training steps."""

    shots: tuple[int, ...]
    seeds: tuple[int, ...]
    effort: float
    generators: tuple[str, ...]
    prompting: Prompting
    ablations: tuple[Prompting, ...]
    ablation_shots: int


def make_plan(
    most_shots: int,
    first_seed: int,
    prompting: Prompting,
    quick: bool,
    wanted_shots: Sequence[int] = (),
    seed_count: int | None = None,
    skipped: Collection[str] = (),
) -> Plan:
    if max(wanted_shots, default=0) > most_shots:
        log.warning("the smallest class has %d examples to teach from, so that is the most shots", most_shots)
    shots = tuple(sorted({min(count, most_shots) for count in wanted_shots or ((5,) if quick else (1, 5, 15, 50))}))
    style, shown, dimensions = prompting.style, prompting.shown, prompting.dimensions
    # Five examples span only four dimensions, so no more can be tried.
    varied = [Prompting(style, k, dimensions) for k in (1, 3)] + [Prompting(style, shown, d) for d in (1, 2)]
    varied.append(Prompting("instruction" if style == "rows" else "rows", shown, dimensions))
    return Plan(
        shots=shots,
        seeds=tuple(range(first_seed, first_seed + (seed_count or (2 if quick else 5)))),
        effort=0.25 if quick else 1.0,
        generators=() if "generators" in skipped else GENERATORS,
        prompting=prompting,
        ablations=() if quick or "prompts" in skipped else tuple(each for each in varied if each != prompting),
        ablation_shots=min(shots, key=lambda count: abs(count - 5)),
    )
