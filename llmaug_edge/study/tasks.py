"""Labelled data, split once into a pool to teach from and a test set that nothing else touches."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from llmaug_edge.api import Site
from llmaug_edge.augment.impairments import copies_at
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Cutout
from llmaug_edge.core.spectra import levels_db
from llmaug_edge.detect.windows import whole_band
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Dataset
from llmaug_edge.sources.files import Input, expand, open_file
from llmaug_edge.store.cutouts import digest_of
from llmaug_edge.store.examples import Example
from llmaug_edge.study.split import recordings_of, tested
from llmaug_edge.synth import uplink

SIDE = 32
INTERFERENCE = "interference"
_RANGE_DB = 40
_MOST_PER_CLASS = 500
_HIGH_SNR_DB, _LOW_SNR_DB = (6.0, 100.0), (-4.0, 0.0)
# Recordings are tested again with noise added to make this.
_NOISY_SNR_DB = 6.0
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Part:
    """`pictures` are spectrograms from -1 to 1. Data that came as images has no `cutouts`."""

    classes: np.ndarray
    pictures: np.ndarray
    cutouts: list[Cutout] | None

    @cached_property
    def embeddings(self) -> np.ndarray:
        """From the pretrained encoder, which is the same in every trial."""
        return encode(self.cutouts or []).embeddings

    def __getitem__(self, indices: np.ndarray) -> Part:
        return Part(self.classes[indices], self.pictures[indices], self.cutouts and [self.cutouts[i] for i in indices])


@dataclass(frozen=True)
class Task:
    """`shifted` is a second test set, at low SNR."""

    title: str
    names: list[str]
    pool: Part
    test: Part
    shifted: Part | None

    def taught(self, shots: int, seed: int) -> np.ndarray:
        """Pool indices as (class, shot). For one seed, a larger D holds the smaller."""
        rng = np.random.default_rng(seed)
        return np.array(
            [rng.permutation(np.flatnonzero(self.pool.classes == c))[:shots] for c in range(len(self.names))]
        )


def spectrogram(cutout: Cutout) -> np.ndarray:
    """A row for each step of time, from the lowest frequency up."""
    levels = levels_db(cutout.iq, SIDE, SIDE)[::-1].T
    return np.clip(1 + 2 * (levels - levels.max()) / _RANGE_DB, -1, 1).astype(np.float32, order="C")


def part_of(classes: Sequence[int] | np.ndarray, cutouts: list[Cutout]) -> Part:
    return Part(np.array(classes), np.array([spectrogram(cutout) for cutout in cutouts]), cutouts)


def load_task(site: Site, path: Path, options: ReadOptions) -> Task:
    if str(path) == INTERFERENCE and not path.exists():
        return _interference()
    images = sorted(each for each in path.glob("*/*") if each.suffix.lower() in _IMAGE_SUFFIXES and each.name[0] != ".")
    if images:
        return _images(path, images)
    files = expand([path], options)
    dataset = open_file(path, options)[0] if files == [path] else None
    if isinstance(dataset, Dataset):
        files = [dataset]
    if isinstance(dataset, Dataset) and dataset.has_snrs:
        high = replace(
            options, snr_range_db=options.snr_range_db or _HIGH_SNR_DB, per_class=options.per_class or _MOST_PER_CLASS
        )
        names, whole, recordings = _labelled(site, path, files, high)
        task, pooled = _split(path.name, names, whole, recordings)
        try:
            low_options = replace(high, snr_range_db=_LOW_SNR_DB, per_class=_MOST_PER_CLASS // 2)
            low_names, low, low_recordings = _labelled(site, path, files, low_options)
        except InputError:  # The file has no frames at so low an SNR.
            return task
        lowest_db, highest_db = high.snr_range_db or _HIGH_SNR_DB
        low = low[np.flatnonzero([recording not in pooled for recording in low_recordings])]
        is_apart = lowest_db > _LOW_SNR_DB[1] or highest_db < _LOW_SNR_DB[0]
        return replace(task, shifted=low if low_names == names and is_apart and len(low.classes) else None)
    task, rng = _split(path.name, *_labelled(site, path, files, options))[0], np.random.default_rng(0)
    noisy = [(copies_at(cutout, [_NOISY_SNR_DB], rng) or [cutout])[0] for cutout in task.test.cutouts or []]
    return replace(task, shifted=part_of(task.test.classes, noisy))


def _labelled(
    site: Site, path: Path, files: list[Input], options: ReadOptions
) -> tuple[list[str], Part, list[Hashable]]:
    """The classes, their examples, and the recording of each.

    An example that occurs twice is kept once, so that it cannot lie on both sides of the split. Of too many, a random
    share is kept, since the first might all be from one recording.
    """
    by_name: dict[str, list[Example]] = defaultdict(list)
    by_folder, seen = path.is_dir() and any(each.is_dir() for each in path.iterdir()), set()
    most, counts, rng = options.per_class or _MOST_PER_CLASS, Counter[str](), np.random.default_rng(0)
    for example in site.labelled_files(path, None, by_folder, options):
        if (digest := digest_of(example.cutout)) in seen:
            continue
        seen.add(digest)
        counts[example.class_name] += 1
        if len(kept := by_name[example.class_name]) < most:
            kept.append(example)
        elif (place := rng.integers(counts[example.class_name])) < most:
            kept[place] = example
    names = sorted(by_name)
    classes = [index for index, name in enumerate(names) for _ in by_name[name]]
    examples = [example for name in names for example in by_name[name]]
    recordings = recordings_of(examples, files, options, is_windowed=bool(site.settings.window))
    return names, part_of(classes, [example.cutout for example in examples]), recordings


def _split(title: str, names: list[str], whole: Part, recordings: Sequence[Hashable]) -> tuple[Task, set[Hashable]]:
    """The task, and the recordings in its pool."""
    counts = np.bincount(whole.classes.astype(int), minlength=len(names))
    if len(names) < 2 or counts.min() < 2:
        raise InputError(f"{title} is too small to compare on; give at least two classes with two examples each")
    is_test = tested([names[index] for index in whole.classes], recordings)
    pool = np.flatnonzero(~is_test)
    return Task(title, names, whole[pool], whole[np.flatnonzero(is_test)], None), {recordings[i] for i in pool.tolist()}


def _images(folder: Path, paths: list[Path]) -> Task:
    names, classes = np.unique([path.parent.name for path in paths], return_inverse=True)
    pictures = np.array([_picture(path) for path in paths])
    return _split(folder.name, names.tolist(), Part(classes, pictures, None), paths)[0]


def _picture(path: Path) -> np.ndarray:
    try:
        with Image.open(path) as image:
            return np.asarray(image.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX), np.float32) / 127.5 - 1
    except OSError as error:
        cause = error.strerror or "it is not a whole PNG or JPEG image"
        raise InputError(f"cannot read {path}: {cause}; mend it or take it out") from error


def _interference() -> Task:
    rng = np.random.default_rng(0)

    def windows(count: int, low_db: float, high_db: float) -> Part:
        classes = np.arange(len(uplink.CLASSES)).repeat(count)
        signals = (uplink.uplink_window(uplink.CLASSES[c], rng.uniform(low_db, high_db), rng) for c in classes)
        return part_of(classes, [whole_band(iq, uplink.RATE_HZ).cutout for iq in signals])

    return Task(
        "interference (synthetic)", list(uplink.CLASSES), windows(200, 15, 25), windows(100, 15, 25), windows(100, 0, 5)
    )
