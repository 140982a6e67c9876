"""The report's plots, as PNG bytes."""

import io
import math

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from llmaug_edge.study.plan import METHODS
from llmaug_edge.study.runner import Study
from llmaug_edge.study.trials import Result

_COLOURS = dict(
    zip(
        dict.fromkeys(method for each in METHODS.values() for method in each),
        colormaps["tab10"](range(10)),
        strict=False,
    )
)
_MAPPED_PER_CLASS, _PICTURES_ACROSS = 40, 24
_MAPS_ACROSS = 3
_NUDGE = 0.25


def _png(figure: Figure) -> bytes:
    figure.savefig(packed := io.BytesIO(), format="png", dpi=100)
    return packed.getvalue()


def learning_curves(study: Study, rows: list[Result], figure_name: str) -> bytes:
    figure = Figure((5.4 * len(study.encoders), 4.4), layout="constrained")
    for axes, encoder in zip(
        figure.subplots(1, len(study.encoders), squeeze=False, sharey=True)[0], study.encoders, strict=True
    ):
        # Side by side, or the error bars would hide one another.
        nudges = np.linspace(-_NUDGE, _NUDGE, len(METHODS[encoder]))
        for method, nudge in zip(METHODS[encoder], nudges, strict=True):
            if own := [row for row in rows if (row["encoder"], row["method"]) == (encoder, method)]:
                shots, means, spreads = (
                    [row.get(key, 0) for row in own] for key in ("shots", figure_name, f"{figure_name}_interval")
                )
                places = [study.plan.shots.index(count) + nudge for count in shots]
                axes.errorbar(
                    places,
                    means,
                    spreads,
                    marker="o",
                    markersize=4,
                    capsize=2,
                    label=method,
                    color=_COLOURS[method],
                )
        oracle = next(row for row in rows if (row["encoder"], row["method"]) == (encoder, "oracle"))
        axes.axhline(oracle[figure_name], color="black", linestyle=":", label=f"oracle ({oracle['shots']} per class)")
        axes.set(
            title=f"{encoder} encoder",
            xlabel="real examples per class",
            ylabel="macro-F1",
            ylim=(0, 1.02),
        )
        axes.set_xticks(range(len(study.plan.shots)), map(str, study.plan.shots))
        axes.legend(fontsize=8, ncols=4, loc="upper center", bbox_to_anchor=(0.5, -0.16), frameon=False)
    return _png(figure)


def _shown_trial(study: Study) -> tuple[int, int]:
    return min(study.plan.shots, key=lambda count: abs(count - 15)), study.plan.seeds[0]


def generated_pictures(study: Study) -> bytes:
    """A row of real spectrograms, class by class, above a row from each generator."""
    shots, seed = _shown_trial(study)
    arrays, real = study.load("learnt", shots, seed)[1], study.task.pool[study.task.taught(shots, seed).ravel()]
    sets = {"real": real.pictures} | {method: arrays[f"{method}_pictures"] for method in study.plan.generators}
    chosen = np.linspace(0, len(real.pictures) - 1, min(_PICTURES_ACROSS, len(real.pictures))).astype(int)
    figure = Figure((10.8, 2.4), layout="constrained")
    for axes, (name, pictures) in zip(figure.subplots(len(sets)), sets.items(), strict=True):
        axes.imshow(np.hstack(list(pictures[chosen])), vmin=-1, vmax=1)
        axes.set(ylabel=name, xticks=[], yticks=[])
    return _png(figure)


def embedding_maps(study: Study, encoder: str, has_llm: bool) -> bytes:
    """One t-SNE for all panels: held-out real rows as dots, and a method's synthetic rows as crosses."""
    shots, seed = _shown_trial(study)
    arrays, classes = study.load(encoder, shots, seed)[1], study.task.test.classes
    sets = {"real": [arrays["test"][classes == index][:_MAPPED_PER_CLASS] for index in range(len(study.task.names))]}
    sets |= {
        method: [rows[np.isfinite(rows[:, 0])] for rows in arrays[method]]
        for method in METHODS[encoder]
        if method in arrays and method != "copies"
    }
    if has_llm:
        sets["llm"] = study.llm_rows(encoder, shots, seed, study.plan.prompting)[1]
    every = [rows for by_class in sets.values() for rows in by_class]
    places = TSNE(perplexity=min(30, (sum(map(len, every)) - 1) / 3), random_state=0).fit_transform(
        np.concatenate(every)
    )
    parts, count = np.split(places, np.cumsum([len(rows) for rows in every])), len(study.task.names)
    maps_down = math.ceil((len(sets) - 1) / _MAPS_ACROSS)
    figure = Figure((10.8, 3.4 * maps_down), layout="constrained")
    for number, method in enumerate(list(sets)[1:], 1):
        axes = figure.add_subplot(maps_down, _MAPS_ACROSS, number, title=method, xticks=[], yticks=[])
        for index, name in enumerate(study.task.names):
            colour = colormaps["tab10" if count <= 10 else "tab20"](index % 20)
            real, made = parts[index], parts[number * count + index]
            axes.scatter(real[:, 0], real[:, 1], s=9, alpha=0.3, color=colour, linewidths=0)
            axes.scatter(made[:, 0], made[:, 1], s=22, marker="x", color=colour, label=" " + name.replace("$", r"\$"))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", fontsize=8)
    return _png(figure)
