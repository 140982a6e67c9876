"""Frames as researchers hold them: (N, L) complex, or (N, 2, L) or (N, L, 2) real, with a label for each."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.frames import UNLABELLED, FrameSet, Labels, check_shape
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Recording, Segment
from llmaug_edge.formats.sample_types import SampleType

# A NumPy array, or an HDF5 dataset, which is read only where it is sliced.
Array = Any

IN_MEMORY = "array"
_SHAPES = "(N, L) complex or (N, 2, L) real"
# What the arrays of a file are usually called, in lower case.
_SAMPLE_KEYS = ("x", "iq", "samples", "signals", "frames", "data")
_LABEL_KEYS = ("y", "labels", "label", "targets", "target", "arr_1")
_NAME_KEYS = ("class_names", "label_names", "classes", "names", "mods")
_SNR_KEYS = ("snr", "snrs", "snr_db", "z")
_RECORDING_KEYS = ("recording", "recordings", "group", "groups")
_ROWS_AT_ONCE = 65_536


def holds_frames(array: Array) -> bool:
    if array.dtype.kind == "c":
        return len(array.shape) == 2
    return array.dtype.kind in "fiu" and len(array.shape) == 3 and 2 in array.shape[1:]


class ArrayFrames(FrameSet):
    def __init__(self, source: str, arrays: Mapping[str, Array], options: ReadOptions) -> None:
        """`arrays` are found by their usual names, in any case."""
        named = {key.lower(): array for key, array in arrays.items()}
        self._samples = samples = _samples_among(source, named)
        length = samples.shape[2 if samples.shape[1] == 2 and len(samples.shape) == 3 else 1]
        check_shape(source, len(samples), length)
        snrs_db, self.recordings = (_column(source, named, keys, len(samples)) for keys in (_SNR_KEYS, _RECORDING_KEYS))
        if snrs_db is not None and snrs_db.dtype.kind not in "fiu":
            raise InputError(f"{source} gives SNRs that are not numbers; save them in dB")
        super().__init__(source, _labels(source, named, len(samples)), snrs_db, length, options)

    def _pairs(self, start: int, stop: int) -> np.ndarray:
        rows = np.asarray(self._samples[start:stop])
        if rows.dtype.kind == "c":
            return np.stack([rows.real, rows.imag], axis=-1)
        pairs = rows.transpose(0, 2, 1) if rows.shape[1] == 2 else rows
        if pairs.dtype.kind == "f" or pairs.itemsize == 8:  # No converter has 64 bits, so those have no full scale.
            return pairs
        return SampleType(pairs.dtype).decode(np.ascontiguousarray(pairs)).view(np.float32).reshape(pairs.shape)


def _samples_among(source: str, named: Mapping[str, Array]) -> Array:
    keys = [key for key, array in named.items() if holds_frames(array)]
    keys = [key for key in keys if key in _SAMPLE_KEYS] or keys
    if len(keys) > 1:
        raise InputError(f"{source} has several arrays of frames ({', '.join(keys):.80}); name the one to read X")
    if not keys:
        found = ", ".join(f"{array.dtype} of shape {array.shape}" for array in named.values()) or "no array"
        raise InputError(f"{source} holds {found:.120}, not frames of IQ; give {_SHAPES}")
    return named[keys[0]]


def _first(named: Mapping[str, Array], keys: tuple[str, ...]) -> Array | None:
    return next((named[key] for key in keys if key in named), None)


def _column(source: str, named: Mapping[str, Array], keys: tuple[str, ...], count: int) -> np.ndarray | None:
    if (array := _first(named, keys)) is None:
        return None
    if array.size not in (1, count):
        raise InputError(f"{source} has {count} frames but {array.size} values of {keys[0]}; give one for each")
    return np.broadcast_to(np.ravel(array[()]), count)


def _labels(source: str, named: Mapping[str, Array], count: int) -> Labels:
    """Labels are names, whole numbers or one-hot rows. Numbers index the class names, if there are any."""
    given, names = _first(named, _LABEL_KEYS), _first(named, _NAME_KEYS)
    if given is None and names is not None and names.size == count:
        given, names = names, None
    if given is None:
        return Labels([UNLABELLED], np.zeros(count, np.uint8))
    if given.shape[:1] != (count,) or len(given.shape) > 2 or not given.size:
        raise InputError(f"{source} has {count} frames but labels of shape {given.shape}; give one for each frame")
    values = np.ravel(given[()]) if given.size == count else _hot_columns(source, given)
    if values.dtype.kind == "O":
        values = np.array([_text(source, value) for value in values])
    distinct, classes = np.unique(values, return_inverse=True)
    if names is None or values.dtype.kind not in "fiu":
        return Labels([_text(source, value) for value in distinct.tolist()], classes)
    if not np.isin(distinct, np.arange(names.size)).all():
        raise InputError(f"{source} has {names.size} class names, so its labels must be from 0 to {names.size - 1}")
    return Labels([_text(source, name) for name in np.ravel(names[()]).tolist()], distinct.astype(int)[classes])


def _hot_columns(source: str, given: Array) -> np.ndarray:
    columns = []
    for first in range(0, len(given), _ROWS_AT_ONCE):
        rows = np.asarray(given[first : first + _ROWS_AT_ONCE])
        if rows.dtype.kind not in "fiub" or (np.count_nonzero(rows, axis=1) != 1).any():
            raise InputError(f"{source} has rows of labels that are not one-hot; give one label for each frame")
        columns.append(rows.argmax(axis=1))
    return np.concatenate(columns)


def _text(source: str, label: object) -> str:
    match label:
        case bytes():
            return label.decode(errors="replace")
        case float() | np.floating() if label.is_integer():
            return str(int(label))
        case str() | int() | np.integer():
            return str(label)
    raise InputError(f"{source} has the label {label!r:.40}; use names or whole numbers")


class VectorRecording(Recording):
    def __init__(self, iq: np.ndarray, options: ReadOptions) -> None:
        if not (options.rate_hz or options.default_rate_hz):
            raise InputError("one vector is a recording, which needs options=ReadOptions(rate_hz=...)")
        super().__init__(IN_MEMORY, [Segment(0, len(iq), options.tuning(IN_MEMORY, None, None, 0.0))])
        self._iq, self.can_seek = iq, False

    def _samples(self, segment: Segment, skip: int, count: int) -> Iterator[np.ndarray]:
        for start in range(skip, skip + count, segment.block_samples):
            yield self.clean(self._iq[start : min(start + segment.block_samples, skip + count)].astype(np.complex64))


def in_memory(samples: object, labels: object, options: ReadOptions) -> ArrayFrames | VectorRecording:
    """From anything that NumPy takes as an array, such as a list of rows or a tensor."""
    try:
        arrays = {key: np.asarray(value) for key, value in (("x", samples), ("y", labels)) if value is not None}
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"give paths, or frames of one length as {_SHAPES} ({error})") from error
    if "x" in arrays and arrays["x"].ndim == 1 and arrays["x"].dtype.kind == "c" and labels is None:
        return VectorRecording(arrays["x"], options)
    return ArrayFrames(IN_MEMORY, arrays, options)
