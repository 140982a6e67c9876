"""Write SigMF metadata, and recordings of signals that were cut out."""

import json
import re
from itertools import accumulate
from pathlib import Path

from llmaug_edge.core.atomic import write_atomically
from llmaug_edge.core.errors import OutputError, writing_to
from llmaug_edge.core.events import Signal, iso_time
from llmaug_edge.core.samples import Cutout
from llmaug_edge.formats import sigmf_meta
from llmaug_edge.formats.sigmf import DATA, META
from llmaug_edge.formats.sigmf_meta import GUESS, NOISE_POWER, PASSBAND, RATE, UNTIMED, Fields, is_guess

SIGMF_VERSION, RECORDER = "1.2.0", "llmaug-edge"
# docs/llmaug.sigmf-ext.md describes it.
EXTENSION = {"name": "llmaug", "version": "1.1.0", "optional": True}
_MEASURED = ("kind", "symbol_rate_hz", "subcarrier_spacing_hz")
_GUESS_KEYS = {
    *(f"llmaug:{name}" for name in _MEASURED),
    *("core:sample_start", "core:sample_count", "core:freq_lower_edge", "core:freq_upper_edge"),
    *("core:label", "core:comment", "core:generator", GUESS),
}
_GUESS_COMMENT = re.compile(r"\w*, SNR [-\w.]+ dB(; nearest .*, confidence [-\de.]+)?")
# What indenting adds to an item of a list, and room for the extension's declaration.
_INDENT_BYTES, _SPARE_BYTES = 4, 1024


def recording_stem(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in (META, DATA, ".sigmf") else path


def new_document(rate_hz: float | None) -> Fields:
    header = {"core:datatype": "cf32_le", "core:version": SIGMF_VERSION, "core:recorder": RECORDER}
    return {
        "global": header | ({"core:sample_rate": rate_hz} if rate_hz else {}),
        "annotations": [],
        "captures": [],
    }


def capture_fields(sample_start: int, global_index: int, centre_hz: float | None, time_s: float | None) -> Fields:
    fields = {
        "core:sample_start": sample_start,
        "core:global_index": global_index,
        "core:frequency": centre_hz,
        "core:datetime": None if time_s is None else iso_time(time_s),
    }
    return {key: value for key, value in fields.items() if value is not None}


def _text(fields: Fields) -> str:
    return json.dumps(fields, indent=2)


def annotations_that_fit(document: Fields, annotations: list[Fields]) -> list[Fields]:
    """As many of the first as can be added with the metadata still small enough to be read."""
    room = sigmf_meta.MAX_METADATA_BYTES - len(_text(document)) - _SPARE_BYTES
    sizes = (len(_text(each)) + _INDENT_BYTES * (len(each) + 3) for each in annotations)
    return annotations[: sum(total <= room for total in accumulate(sizes))]


def save_document(path: Path, document: Fields) -> None:
    header = document["global"]
    extensions = header.get("core:extensions", [])
    parts = (header, *document["captures"], *document["annotations"])
    if isinstance(extensions, list) and any(key.startswith("llmaug:") for fields in parts for key in fields):
        others = [each for each in extensions if not isinstance(each, dict) or each.get("name") != EXTENSION["name"]]
        header["core:extensions"] = [*others, EXTENSION]
    if len(content := _text(document).encode()) > sigmf_meta.MAX_METADATA_BYTES:
        raise OutputError(f"{path.name} would be too large to read again; write less to one recording")
    with writing_to(path):
        write_atomically(path, content)


def guess_fields(signal: Signal) -> Fields:
    """An annotation's account of what the model made of a signal."""
    comment = f"{signal.modulation}, SNR {signal.snr_db} dB"
    comment += f"; kind {signal.kind}" if signal.kind else ""
    comment += f"; nearest {signal.nearest}, confidence {signal.confidence}" if signal.nearest else ""
    return {
        "core:freq_lower_edge": signal.freq_lower_hz,
        "core:freq_upper_edge": signal.freq_upper_hz,
        "core:label": signal.label,
        "core:comment": comment,
        "core:generator": RECORDER,
        GUESS: signal.label,
    } | {f"llmaug:{name}": value for name in _MEASURED if (value := getattr(signal, name))}


def is_untouched_guess(annotation: Fields) -> bool:
    """Nobody has corrected its label, typed in its comment or given it another field. Viewers add a UUID to all."""
    added = (value for key, value in annotation.items() if key not in _GUESS_KEYS and key != "core:uuid")
    comment = str(annotation.get("core:comment") or "").replace(f"; kind {annotation.get('llmaug:kind')}", "", 1)
    return is_guess(annotation) and not any(added) and (not comment or bool(_GUESS_COMMENT.fullmatch(comment)))


class CutoutRecording:
    """Cutouts end to end, each with a capture and an annotation that let it be read back exactly.

    SigMF has one rate to a recording, so where they differ each capture has its own.
    """

    def __init__(self, stem: Path) -> None:
        self.data_path, self.meta_path = Path(f"{stem}{DATA}"), Path(f"{stem}{META}")
        self._captures: list[Fields] = []
        self._annotations: list[Fields] = []
        self._written = 0

    def add(self, cutout: Cutout, annotation: Fields, capture: Fields | None = None) -> None:
        with writing_to(self.data_path), self.data_path.open("ab" if self._written else "xb") as file:
            file.write(cutout.iq.astype("<c8").tobytes())
        start = {"core:sample_start": self._written}
        own = {PASSBAND: cutout.passband, NOISE_POWER: cutout.noise_power} | ({} if cutout.rate_hz else {UNTIMED: True})
        self._captures.append(start | (capture or {}) | ({RATE: cutout.rate_hz} if cutout.rate_hz else {}))
        self._annotations.append(start | {"core:sample_count": len(cutout.iq)} | annotation | own)
        self._written += len(cutout.iq)

    def save(self) -> None:
        rates_hz = {capture.get(RATE) for capture in self._captures}
        shared_hz = rates_hz.pop() if len(rates_hz) == 1 else None
        captures = [{k: v for k, v in each.items() if k != RATE or not shared_hz} for each in self._captures]
        document = new_document(shared_hz) | {"captures": captures, "annotations": self._annotations}
        save_document(self.meta_path, document)
