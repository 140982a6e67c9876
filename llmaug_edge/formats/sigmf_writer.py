"""Write SigMF recordings: of a whole stream, and of signals that were cut out."""

import json
import time
from pathlib import Path
from typing import IO

from llmaug_edge.core.atomic import write_atomically
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Signal, iso_time
from llmaug_edge.core.samples import Block, Cutout, Tuning
from llmaug_edge.formats.sigmf import DATA, META
from llmaug_edge.formats.sigmf_meta import GUESS, NOISE_POWER, PASSBAND, UNTIMED, Fields

SIGMF_VERSION = "1.2.0"
EXTENSION = {"name": "llmaug", "version": "1.0.0", "optional": True}
_META_REFRESH_S = 1.0


def recording_stem(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (META, DATA, ".sigmf") else path


def new_document(rate_hz: float | None, datatype: str = "cf32_le") -> Fields:
    header = {"core:datatype": datatype, "core:version": SIGMF_VERSION, "core:recorder": "llmaug-edge"}
    return {
        "global": header | ({"core:sample_rate": rate_hz} if rate_hz else {}),
        "captures": [],
        "annotations": [],
    }


def save_document(path: Path, document: Fields) -> None:
    extensions = document["global"].get("core:extensions", [])
    is_extended = any(key.startswith("llmaug:") for annotation in document["annotations"] for key in annotation)
    if is_extended and isinstance(extensions, list) and EXTENSION not in extensions:
        document["global"]["core:extensions"] = [*extensions, EXTENSION]
    write_atomically(path, json.dumps(document, indent=2).encode())


def guess_fields(signal: Signal) -> Fields:
    """An annotation's account of what the model made of a signal."""
    comment = f"{signal.modulation}, SNR {signal.snr_db} dB"
    comment += f"; nearest {signal.nearest}, confidence {signal.confidence}" if signal.nearest else ""
    return {
        "core:freq_lower_edge": signal.freq_lower_hz,
        "core:freq_upper_edge": signal.freq_upper_hz,
        "core:label": signal.label,
        "core:comment": comment,
        "core:generator": "llmaug-edge",
        GUESS: signal.label,
    }


class StreamRecording:
    """Each retune or break begins a capture. The metadata is kept current, so a crash leaves a valid recording."""

    def __init__(self, stem: Path) -> None:
        self._data_path, self._meta_path = Path(f"{stem}{DATA}"), Path(f"{stem}{META}")
        if self._data_path.exists() or self._meta_path.exists():
            raise InputError(f"the recording {stem} exists; choose a new name, so that nothing is overwritten")
        stem.parent.mkdir(parents=True, exist_ok=True)
        self._file: IO[bytes] | None = None
        self._tuning: Tuning | None = None
        self._captures: list[Fields] = []
        self._written = self._captures_saved = 0
        self._saved_s = -_META_REFRESH_S
        self.rate_hz: float | None = None

    def note_break(self) -> None:
        self._tuning = None

    def write(self, block: Block) -> None:
        self._file = self._file or self._data_path.open("xb")
        if block.tuning != self._tuning:
            self._tuning, self.rate_hz = block.tuning, block.tuning.rate_hz
            capture = {
                "core:sample_start": self._written,
                "core:global_index": block.sample_start,
                "core:frequency": block.tuning.centre_hz,
                "core:datetime": None if block.time_s is None else iso_time(block.time_s),
            }
            self._captures.append({key: value for key, value in capture.items() if value is not None})
        self._file.write(block.iq.astype("<c8", copy=False).data)
        self._written += len(block.iq)
        if len(self._captures) > self._captures_saved and time.monotonic() - self._saved_s > _META_REFRESH_S:
            self._file.flush()
            self._save()

    def _save(self) -> None:
        save_document(self._meta_path, new_document(self.rate_hz) | {"captures": self._captures})
        self._captures_saved, self._saved_s = len(self._captures), time.monotonic()

    def close(self) -> None:
        if self._file and not self._file.closed:
            self._file.close()
            self._save()


class CutoutRecording:
    """Cutouts of one rate end to end, each with a capture and an annotation that lets it be read back exactly."""

    def __init__(self, stem: Path, rate_hz: float | None) -> None:
        self._stem, self._document, self._written = stem, new_document(rate_hz), 0

    def add(self, cutout: Cutout, annotation: Fields, capture: Fields | None = None) -> None:
        with Path(f"{self._stem}{DATA}").open("ab" if self._written else "xb") as file:
            file.write(cutout.iq.astype("<c8").tobytes())
        start = {"core:sample_start": self._written}
        own = {PASSBAND: cutout.passband, NOISE_POWER: cutout.noise_power} | ({} if cutout.rate_hz else {UNTIMED: True})
        self._document["captures"].append(start | (capture or {}))
        self._document["annotations"].append(start | {"core:sample_count": len(cutout.iq)} | annotation | own)
        self._written += len(cutout.iq)

    def save(self) -> None:
        save_document(Path(f"{self._stem}{META}"), self._document)
