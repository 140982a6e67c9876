"""Divide examples by the recording that they came from.

Parts of one recording share its gain, noise and channel, so a test on some after teaching others would flatter.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Dataset, Recording
from llmaug_edge.sources.files import Input
from llmaug_edge.sources.inputs import Inputs
from llmaug_edge.store.examples import Example

log = logging.getLogger(__name__)

_TEST_SHARE = 0.5


def recordings_of(
    examples: Sequence[Example], files: Sequence[Input], options: ReadOptions, is_windowed: bool
) -> list[Hashable]:
    """A dataset's frame or an export's cutout is a recording of its own, unless the file says otherwise."""
    opened = {source.source: source for file in Inputs(files, options).opened() for source in file.sources}
    recordings = [_recording(example, opened.get(example.source)) for example in examples]
    if is_windowed or len(set(recordings)) != 1 or not isinstance(recordings[0], str):
        return recordings
    log.warning("all the signals are from one recording, so they are divided one by one and the scores flatter")
    return list(range(len(examples)))


def _recording(example: Example, source: Recording | Dataset | None) -> Hashable:
    if isinstance(source, Dataset) and source.recordings is not None:
        return example.source, str(source.recordings[example.sample_start // len(example.cutout.iq)])
    if isinstance(source, Dataset) or (source and any(note.ready_cut for note in source.annotations[:1])):
        return example.source, example.sample_start
    return example.source.partition("#channel")[0]  # The channels of a recording heard the same transmissions.


def tested(names: Sequence[str], recordings: Sequence[Hashable]) -> np.ndarray:
    """Which examples are for the test: about half of each class, in whole recordings."""
    contents: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for name, recording in zip(names, recordings, strict=True):
        contents[recording][name] += 1
    totals, taken, chosen, rng = Counter(names), Counter[str](), set(), np.random.default_rng(0)
    for name in totals:
        own = [recording for recording, counts in contents.items() if name in counts]
        for recording in (own[index] for index in rng.permutation(len(own))):
            after = {each: taken[each] + count for each, count in contents[recording].items()}
            is_wanted = not taken[name] or after[name] <= _TEST_SHARE * totals[name]
            if is_wanted and recording not in chosen and all(after[each] < totals[each] for each in after):
                chosen.add(recording)
                taken.update(contents[recording])
        if not taken[name]:
            raise InputError(
                f"{name!r} cannot be taught and tested on different recordings; give it at least two of its own"
            )
    return np.array([recording in chosen for recording in recordings])
