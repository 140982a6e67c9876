"""Classes taught from words, against real captures: python -m tools.bench.words DATA/protocols --llm NAME"""

import argparse
import json
import pickle
import re
import tempfile
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import yaml

from llmaug_edge import ReadOptions, Site
from llmaug_edge.augment.ollama_client import Llm
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.core.samples import Cutout
from llmaug_edge.learn.classifier import fit_classifier
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.learn.likeness import Specimens
from llmaug_edge.recipes.files import format_recipes
from llmaug_edge.site.drafts import teach_recipe
from llmaug_edge.site.rendered import plain_recipe
from llmaug_edge.store.examples import Example, editing
from llmaug_edge.store.roster import whole_roster
from llmaug_edge.training.embeddings import embed_examples
from llmaug_edge.words.cues import pattern_odds
from llmaug_edge.words.reader import Description, Judge, judge_with

DESCRIPTIONS = yaml.safe_load(Path(__file__).with_name("descriptions.yaml").read_bytes())
FOLDS, DRAWS = 3, 3
type Lessons = dict[str, Lesson]


def captures(data: Path, kept: Path) -> list[Example]:
    """The one signal that `evaluate` takes from each capture."""
    if not kept.exists():
        site, found = Site(kept.parent / "empty"), list[Example]()
        for name in DESCRIPTIONS:
            files = site.labelled_files(sorted((data / name).glob("*/*.cu8")), name, False, ReadOptions(), True)
            found += files
        kept.write_bytes(pickle.dumps(found))
    return pickle.loads(kept.read_bytes())


def _lesson(teach: Callable[[Site], object]) -> Lesson:
    with tempfile.TemporaryDirectory() as folder:
        teach(site := Site(folder))
        with site.database.reading() as db:
            roster = whole_roster(db)
        return embed_examples(site.database, roster, ()).lessons[0]


@cache
def rendered_lesson(recipe: str) -> Lesson:
    return _lesson(lambda site: teach_recipe(site.database, "class", recipe))


def captured_lesson(cutout: Cutout) -> Lesson:
    def teach(site: Site) -> None:
        with site.database.writing() as db, editing(db, "") as edit:
            edit.add(Example("class", cutout, "", 0))

    return _lesson(teach)


def from_texts(texts: dict[str, str], judge: Judge) -> Lessons:
    """A text that is refused gives no class, and so all its captures are missed."""
    lessons = {}
    for name, text in texts.items():
        try:
            lessons[name] = rendered_lesson(format_recipes(Description(text).read(judge).forms))
        except InputError:
            continue
    return lessons


def joined(rendered: Lesson | None, real: Lesson) -> Lesson:
    if rendered is None:
        return real
    both = replace(rendered, examples=rendered.examples + real.examples, outlines=[*rendered.outlines, *real.outlines])
    return both.with_strays(())


def score(lessons: Lessons, tests: Specimens, truth: np.ndarray, is_tested: np.ndarray) -> np.ndarray:
    """For each model: the share named with all taught, and the share left unknown when its third is not taught."""

    def labels(names: list[str]) -> np.ndarray:
        taught = [replace(lessons[name], name=name) for name in names if name in lessons]
        return np.array(fit_classifier(taught).classifier.predict(tests.embeddings, tests.outlines).labels)

    names = list(DESCRIPTIONS)
    whole, parts = labels(names), [labels([n for n in names if n not in names[f::FOLDS]]) for f in range(FOLDS)]
    own = [(truth == name) & is_tested for name in names]
    return np.array(
        [(np.mean(whole[own[i]] == n), np.mean(parts[i % FOLDS][own[i]] == UNKNOWN)) for i, n in enumerate(names)]
    )


def interval(by_model: np.ndarray) -> str:
    """The mean over models, with its 95% interval when they are drawn again."""
    means = np.random.default_rng(0).choice(by_model, (4000, len(by_model))).mean(axis=1)
    return "{:.2f} ({:.2f} to {:.2f})".format(by_model.mean(), *np.quantile(means, [0.025, 0.975]))


def remembered(llm: Llm, path: Path) -> Callable[[str], dict[str, float]]:
    answers = json.loads(path.read_text()) if path.exists() else {}

    def next_tokens(prompt: str) -> dict[str, float]:
        if prompt not in answers:
            answers[prompt] = llm.next_tokens(prompt)
            path.write_text(json.dumps(answers))
        return answers[prompt]

    return next_tokens


def written_texts(key: str) -> list[dict[str, str]]:
    """For each style, the text of each model."""
    styles = zip(*(np.atleast_1d(each[key]).tolist() for each in DESCRIPTIONS.values()), strict=True)
    return [dict(zip(DESCRIPTIONS, style, strict=True)) for style in styles]


def decoder_texts(source: Path) -> list[dict[str, str]]:
    """What rtl_433's own authors wrote: each decoder's longest comment, and its first table of timings."""
    texts = {}
    for name, each in DESCRIPTIONS.items():
        if "decoder" in each:
            code = (source / "src" / "devices" / each["decoder"]).read_text()
            comment = max(re.findall(r"/\*(.*?)\*/", code, re.DOTALL), key=len)
            texts[name] = comment + re.findall(r"\nr_device .*?};", code, re.DOTALL)[0]
    return [texts]


def sources(judges: dict[str, Judge], named: list[dict[str, str]]) -> dict[str, list[Lessons]]:
    """For each way to get a recipe, the lessons of each style of text."""
    recipes = {name: plain_recipe(yaml.safe_dump(each["recipe"])) for name, each in DESCRIPTIONS.items()}
    found = {"recipe": [{name: rendered_lesson(recipe) for name, recipe in recipes.items()}]}
    return found | {way: [from_texts(each, judge) for each in named] for way, judge in judges.items()}


def report(found: dict[str, list[Lessons]], real: list[Example], described: Collection[str]) -> None:
    """Over the models that are `described`."""
    tests, truth = Specimens.of([each.cutout for each in real]), np.array([each.class_name for each in real])
    rng, rows = np.random.default_rng(0), {}
    for way, styles in found.items():
        rows[way] = np.mean([score(each, tests, truth, truth != "") for each in styles], axis=0)
    shots: dict[str, list[np.ndarray]] = {}
    ways: dict[str, list[Lessons]] = {"nothing": [{}], **found}
    for _ in range(DRAWS):
        chosen = {name: rng.choice(np.flatnonzero(truth == name)) for name in DESCRIPTIONS}
        one = {name: captured_lesson(real[index].cutout) for name, index in chosen.items()}
        is_tested = ~np.isin(np.arange(len(real)), list(chosen.values()))
        for way, styles in ways.items():
            both = ({name: joined(each.get(name), one[name]) for name in one} for each in styles)
            shots.setdefault(f"one capture + {way}", []).extend(score(each, tests, truth, is_tested) for each in both)
    rows |= {way: np.mean(scores, axis=0) for way, scores in shots.items()}
    rows = {way: row[np.isin(list(DESCRIPTIONS), list(described))] for way, row in rows.items()}
    for way, row in rows.items():
        print(f"{way:32} named {interval(row[:, 0])}  unknown {interval(row[:, 1])}  {row[:, 0].round(1).tolist()}")
    if "llm" in rows:
        print("llm, less patterns: named", interval(rows["llm"][:, 0] - rows["patterns"][:, 0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--llm", help="Without it, only the patterns read the texts.")
    parser.add_argument("--texts", choices=("chatty", "plain", "tuning"), default="chatty")
    parser.add_argument("--rtl-433", type=Path, metavar="SOURCE", help="Take the texts from rtl_433's source.")
    parser.add_argument("--keep", type=Path, help="A folder that keeps the cutouts, and one LLM's answers.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept, judges = arguments.keep or Path(scratch), dict[str, Judge](patterns=pattern_odds)
        if arguments.llm:
            next_tokens = remembered(Llm(None, arguments.llm, 86_400, 1), kept / "answers.json")
            judges["llm"] = judge_with(next_tokens)
        texts = decoder_texts(arguments.rtl_433) if arguments.rtl_433 else written_texts(arguments.texts)
        report(sources(judges, texts), captures(arguments.data, kept / "captures.pickle"), texts[0])


if __name__ == "__main__":
    main()
