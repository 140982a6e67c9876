"""Events as text, JSON Lines or CSV."""

import csv
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import TextIO

from llmaug_edge.core.events import Drift, DriftEnd, Event, Loss, NewEmitter, Signal, Silence, Summary, field_names
from llmaug_edge.core.names import UNKNOWN, printable
from llmaug_edge.core.packet import short_code
from llmaug_edge.core.units import format_baud, format_hz, format_place
from llmaug_edge.sinks import Sink
from llmaug_edge.sinks.json_text import json_text

log = logging.getLogger(__name__)

_LIVE_ADDRESS = re.compile(r"-|.*://.*|rtl_tcp:.*|(.*:)?\d+")


def csv_cells(values: Iterable[object]) -> list[object]:
    """A spreadsheet would run text that begins like a formula, so such text gets a leading apostrophe."""
    return [f"'{v}" if isinstance(v, str) and v[:1] in tuple("=+-@\t\r") and v != "-" else v for v in values]


def samples_text(summary: Summary) -> str:
    lost = f"{summary.samples_lost:,} lost"
    if not summary.loss_counted:
        lost = f"{lost}, and perhaps more" if summary.samples_lost else "losses unknown"
    return f"{summary.samples:,} samples ({lost})"


def summary_text(summary: Summary) -> str:
    extras = [
        f", {count:,} {word}"
        for word, count in (("skipped", summary.signals_skipped), ("ignored", summary.signals_ignored))
        if count
    ]
    signals = f"{summary.signals:,} signal{'s' * (summary.signals != 1)}"
    return f"{samples_text(summary)}; {signals}{''.join(extras)}"


class _Printer:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def close(self) -> None:
        self._stream.flush()


class LinePrinter(_Printer, ABC):
    """A line for each event."""

    @staticmethod
    @abstractmethod
    def _line(event: Event) -> str: ...

    def write(self, event: Event) -> None:
        self.write_all([event])

    def write_all(self, events: Iterable[Event]) -> None:
        """In one write: on a stream with no buffer, each is a call to the system."""
        self._stream.write("\n".join([*map(self._line, events), ""]))


class JsonPrinter(LinePrinter):
    _line = staticmethod(json_text)


class CsvPrinter(_Printer):
    """One table for every type of event but the summary, which goes to the log."""

    _COLUMNS = ("type", *field_names(Signal), "cause", "detail")

    def __init__(self, stream: TextIO) -> None:
        super().__init__(stream)
        self._writer, self._has_header = csv.writer(stream, lineterminator="\n"), False

    def write(self, event: Event) -> None:
        if not self._has_header:
            self._writer.writerow(self._COLUMNS)
            self._has_header = True
        if isinstance(event, Summary):
            log.info("%s", summary_text(event))
        else:
            self._writer.writerow(csv_cells(map(event.as_dict().get, self._COLUMNS)))


class TextPrinter(LinePrinter):
    @staticmethod
    def _line(event: Event) -> str:
        return printable(_event_line(event))


def _event_line(event: Event) -> str:
    match event:
        case Signal():
            return _signal_line(event)
        case Loss():
            return f"gap: {event.sample_count:,} samples lost at sample {event.sample_start:,}"
        case Drift() | DriftEnd():
            subject = event.label or (event.emitter and f"emitter {event.emitter}")
            ended = " ended" * isinstance(event, DriftEnd)
            return f"drift{f' in {subject}' if subject else ''}{ended}: {event.detail}"
        case NewEmitter():
            return f"new emitter {event.emitter}: {event.detail}" + f", named {event.label}" * (event.label != UNKNOWN)
        case Silence():
            return f"silence: {event.label} {event.detail}"
    assert isinstance(event, Summary)
    return summary_text(event)


def _signal_line(signal: Signal) -> str:
    name = f"{signal.label} {signal.confidence:.0%}"
    if signal.label == UNKNOWN:
        name = UNKNOWN + (f" (nearest {signal.nearest})" if signal.nearest else "")
    verdict = f"{signal.snr_db:5.1f} dB{'!' if signal.clipped else ' '} {signal.modulation:<5} {name}"
    if signal.kind:
        verdict += f"  kind {signal.kind}"
    if signal.subcarrier_spacing_hz:
        verdict += f"  subcarriers {format_hz(signal.subcarrier_spacing_hz, 4)} apart"
    elif signal.symbol_rate_hz and not signal.code:
        verdict += f"  {format_baud(signal.symbol_rate_hz)}"
    if signal.code:
        verdict += f"  {signal.line_code} {short_code(signal.code)}"
    if not signal.rate_hz:
        return f"{PurePath(signal.source).name} frame {signal.frame:<7} {verdict}"
    is_live = _LIVE_ADDRESS.fullmatch(signal.source)
    when = (
        f"{signal.time[11:23]}Z"
        if signal.time and is_live
        else f"{PurePath(signal.source).name} {signal.sample_start / signal.rate_hz:8.3f} s"
    )
    place = format_place(signal.middle_hz, bool(signal.centre_hz))
    return f"{when} {place:>13} {format_hz(signal.bandwidth_hz, 3):>9} wide {signal.duration_s * 1e3:7.1f} ms {verdict}"


PRINTERS: dict[str, Callable[[TextIO], Sink]] = {"text": TextPrinter, "jsonl": JsonPrinter, "csv": CsvPrinter}
