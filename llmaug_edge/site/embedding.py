"""The encoder's output for other people's classifiers."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from llmaug_edge.batch.dispatch import Dispatcher
from llmaug_edge.batch.replay import Annotating, file_batches
from llmaug_edge.core.atomic import write_atomically
from llmaug_edge.core.errors import InputError, writing_to
from llmaug_edge.core.events import Signal, Summary, field_names
from llmaug_edge.detect.finders import Method
from llmaug_edge.encoder.encoder import EMBEDDING_SIZE
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Dataset
from llmaug_edge.sources.files import Input
from llmaug_edge.sources.inputs import Inputs, OpenFile
from llmaug_edge.stream.model import Model
from llmaug_edge.stream.transmissions import Transmissions

type Table = dict[str, np.ndarray]


class _Inputs(Inputs):
    """Remembers its datasets, whose frames have labels of their own."""

    def __init__(self, files: Sequence[Input], options: ReadOptions) -> None:
        super().__init__(files, options)
        self.datasets: dict[str, Dataset] = {}

    def opened(self) -> Iterator[OpenFile]:
        for file in super().opened():
            self.datasets |= {each.source: each for each in file.sources if isinstance(each, Dataset)}
            yield file


def embed(files: Sequence[Input], options: ReadOptions, method: Method, model: Model, dispatcher: Dispatcher) -> Table:
    """A row for each signal, ignored or not, so that the rows of a dataset keep their places."""
    inputs, names, transmissions = _Inputs(files, options), field_names(Signal), Transmissions()
    columns: dict[str, list[Any]] = {name: [] for name in (*names, "true_label")}
    embeddings = [np.empty((0, EMBEDDING_SIZE), np.float32)]
    with file_batches(inputs, method, dispatcher, Annotating(None), Summary()) as batches:
        for signals in filter(None, ([event for event in batch if isinstance(event, Signal)] for batch in batches)):
            transmissions.take([*signals])
            model.name(signals)
            embeddings.append(np.stack([signal.embedding for signal in signals]))
            for name in names:
                columns[name] += [getattr(signal, name) for signal in signals]
            dataset, frames = inputs.datasets.get(signals[0].source), np.array([signal.frame for signal in signals])
            columns["true_label"] += dataset.names_of(frames) if dataset else [""] * len(signals)
    if inputs.failed:
        raise InputError(f"{inputs.failed[0]} could not be read, so rows would be missing; mend it or leave it out")
    texts = {"true_label", *(each.name for each in fields(Signal) if "str" in str(each.type))}
    return {"embeddings": np.concatenate(embeddings)} | {
        name: _texts(values) if name in texts else np.array([np.nan if value is None else value for value in values])
        for name, values in columns.items()
    }


def _texts(values: list[Any]) -> np.ndarray:
    return np.array([value or "" if isinstance(value, str | None) else json.dumps(value) for value in values], str)


def check_out(out: Path) -> None:
    """Only earlier embeddings are replaced: a dataset has the same suffix."""
    if out.suffix.lower() != ".npz":
        raise InputError(f"{out} is to be NumPy's format for several arrays; end its name in .npz")
    if out.exists() and not _holds_embeddings(out):
        raise InputError(f"{out} exists, and holds something other than embeddings; choose another name")


def _holds_embeddings(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return "embeddings.npy" in archive.namelist()
    except BadZipFile, OSError:
        return path.is_file() and not path.stat().st_size


def save_table(out: Path, table: Table) -> None:
    np.savez(packed := BytesIO(), allow_pickle=False, **table)
    with writing_to(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, packed.getvalue())
