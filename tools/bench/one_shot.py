"""Classes taught from one synthetic recording, and heard from other transmitters: `python -m tools.bench.one_shot`."""

import json
from collections.abc import Callable

import click
import numpy as np

from llmaug_edge.augment.impairments import impaired_copies
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.learn.classifier import fit_classifier
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.synth.channel import log_uniform
from tools.pretrain.relatives import Forms, catalogue_class, plain_class, sped_up
from tools.pretrain.signal_data import recipe_emitter

_TAUGHT, _STRANGERS, _TESTS = 15, 5, 3


def _uncatalogued(rng: np.random.Generator) -> Forms:
    if rng.random() < 0.5:
        return plain_class(log_uniform(rng, 1e3, 5e6), rng)
    return sped_up(catalogue_class(rng), log_uniform(rng, 1.2, 5))


def _draw(make: Callable[[np.random.Generator], Forms], rng: np.random.Generator) -> dict[str, float]:
    classes: dict[str, Forms] = {}
    while len(classes) < _TAUGHT + _STRANGERS:
        forms = make(rng)
        classes[forms[0].name or f"class {len(classes)}"] = forms
    lessons: list[Lesson] = []
    tests, truth, families = [], [], []
    for name, forms in classes.items():
        emitter = recipe_emitter(forms, rng)
        cutouts = [cutout for _ in range(1 + _TESTS) if (cutout := emitter.record(rng))]
        if is_taught := bool(cutouts) and len(lessons) < _TAUGHT:
            example = cutouts.pop()
            rows = encode([example, *impaired_copies(example, rng)]).embeddings
            lessons.append(Lesson(name, [rows], is_timed=True))
        tests += cutouts
        truth += [name if is_taught else UNKNOWN] * len(cutouts)
        families += [emitter.family] * len(cutouts)
    heard, is_stranger = encode(tests), np.array(truth) == UNKNOWN
    is_right = np.array(fit_classifier(lessons).classifier.predict(heard.embeddings).labels) == truth
    return {
        "named": float(is_right[~is_stranger].mean()),
        "strangers_rejected": float(is_right[is_stranger].mean()),
        "family": float(np.mean(np.array(heard.families) == families)),
    }


@click.command()
@click.option("--draws", default=4, help="Each takes about 15 s.")
def main(draws: int) -> None:
    for name, make in (("catalogue", catalogue_class), ("uncatalogued", _uncatalogued)):
        results = [_draw(make, np.random.default_rng([7, draw])) for draw in range(draws)]
        print(name, json.dumps({key: round(float(np.mean([each[key] for each in results])), 3) for key in results[0]}))


if __name__ == "__main__":
    main()
