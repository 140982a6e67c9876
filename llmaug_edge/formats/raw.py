"""Raw IQ files, NumPy arrays and standard input."""

import math
import sys
from contextlib import nullcontext
from pathlib import Path
from tokenize import TokenError

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.binary import BinaryRecording, Opener, file_opener, whole_samples
from llmaug_edge.formats.filenames import VAGUE_SUFFIXES, name_hints
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import ENDLESS, Recording, Segment
from llmaug_edge.formats.sample_types import SampleType, sample_type


def open_raw(path: Path, options: ReadOptions) -> Recording:
    name = options.sample_type or name_hints(path.name).sample_type
    if name is None and path.suffix[1:].lower() not in VAGUE_SUFFIXES and str(path) != "-":
        raise InputError(
            f"{path} is in no known format; use SigMF, WAV, .npy, RadioML or raw IQ, "
            "or give a raw file's type with --sample-type"
        )
    if name is None:
        raise InputError(f"{path} does not say its sample type; give it with --sample-type cu8, cs8, cs16 or cf32")
    kind = sample_type(name, str(path))
    if str(path) == "-":
        return _recording(path, options, kind, 0, ENDLESS, lambda: nullcontext(sys.stdin.buffer))
    count = whole_samples(str(path), path.stat().st_size, kind.byte_count) if path.is_file() else ENDLESS
    recording = _recording(path, options, kind, 0, count, file_opener(path))
    if path.is_file():
        recording.as_sigmf = (path, {"global": {"core:datatype": kind.sigmf_name}})
    return recording


def open_npy(path: Path, options: ReadOptions) -> Recording:
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, TokenError, OverflowError) as error:
        raise InputError(f"{path} is not a whole NumPy array of numbers ({error}); save it again") from error
    is_complex = array.dtype.kind == "c" and array.dtype.itemsize <= 16 and array.size == max(array.shape, default=0)
    is_pairs = array.dtype.kind in "fiu" and array.shape[1:] == (2,) and array.flags.c_contiguous
    if not is_complex and not is_pairs:
        raise InputError(
            f"{path} holds {array.dtype} of shape {array.shape}, not IQ; "
            "save one complex vector, or I and Q as the two columns of a C-ordered array"
        )
    kind = SampleType(array.real.dtype)
    count = whole_samples(str(path), math.prod(array.shape) * array.itemsize, kind.byte_count)
    return _recording(path, options, kind, array.offset, count, file_opener(path))


def _recording(
    path: Path, options: ReadOptions, kind: SampleType, position: int, count: int, opener: Opener
) -> Recording:
    hints = name_hints(path.name)
    tuning = options.tuning(str(path), hints.rate_hz, hints.centre_hz, kind.step)
    recording = BinaryRecording(str(path), opener, kind, [Segment(0, count, tuning, position)])
    recording.can_seek = count < ENDLESS
    return recording
