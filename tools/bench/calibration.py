"""Accuracy, novelty and calibration on synthetic five-shot tasks: `python -m tools.bench.calibration`."""

import json

import click
import numpy as np

from llmaug_edge.bits.outline import outlines_of
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.learn.classifier import fit_classifier
from llmaug_edge.learn.scores import calibration_error, macro_f1
from llmaug_edge.learn.strays import find_strays
from tools.synthetic_tasks import TASKS


@click.command()
@click.option("--tasks", default=8, help="Of each kind.")
def main(tasks: int) -> None:
    for kind, make in TASKS.items():
        figures, confidences, correct = [], [], []
        for seed in range(tasks):
            task = make(np.random.default_rng([2027, seed]))
            classifier = fit_classifier([each.without(find_strays(each)) for each in task.lessons]).classifier
            known, strangers = (
                classifier.predict(each.embeddings, outlines_of(each.packets)) for each in (task.tests, task.strangers)
            )
            named = np.mean(np.array(known.labels) == task.truth)
            rejected = np.mean(np.array(strangers.labels) == UNKNOWN)
            figures.append((macro_f1(task.truth, known.nearest), named, rejected))
            confidences.append(known.confidences)
            correct.append(np.array(known.nearest) == task.truth)
        means = dict(
            zip(("f1", "known_named", "unknown_rejected"), np.mean(figures, axis=0).round(3).tolist(), strict=True)
        )
        error = round(calibration_error(np.concatenate(confidences), np.concatenate(correct)), 3)
        print(json.dumps({"tasks": kind, **means, "calibration_error": error}), flush=True)


if __name__ == "__main__":
    main()
