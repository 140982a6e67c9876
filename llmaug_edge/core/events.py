"""What `replay` and `listen` report."""

from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cache
from operator import attrgetter
from time import time as time_now
from typing import Any, ClassVar

import numpy as np

from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.packet import Packet
from llmaug_edge.core.samples import Cutout, energy_of

# Fields that travel with an event inside the program but are never written out.
_INTERNAL = (
    "cutout",
    "embedding",
    "centre_hz",
    "rate_hz",
    "distance",
    "packet",
    "measurements",
    "heard_s",
    "is_counted",
)
# Fields that are left out when they are None. Any other is written as null.
OPTIONAL_FIELDS = ("time", "frame", "flowgraph_sample")
_NO_EMBEDDING = np.empty(0, np.float32)


def iso_time(time_s: float) -> str:
    return datetime.fromtimestamp(time_s, UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


@cache
def field_names(kind: type) -> list[str]:
    return [each.name for each in fields(kind) if each.name not in _INTERNAL]


@cache
def written_fields(kind: type) -> tuple[list[str], attrgetter]:
    """Their names, and what gets their values from an event."""
    names = ["type", *field_names(kind)]
    return names, attrgetter(*names)


@dataclass(slots=True)
class Event:
    type: ClassVar[str]

    def as_dict(self) -> dict[str, Any]:
        """The event as it is written in JSON."""
        kind: type = type(self)
        names, get = written_fields(kind)
        values = dict(zip(names, get(self), strict=True))
        for name in OPTIONAL_FIELDS:
            if values.get(name, "") is None:
                del values[name]
        return values


@dataclass(slots=True)
class Signal(Event):
    type: ClassVar[str] = "signal"
    source: str
    sample_start: int
    sample_count: int
    freq_lower_hz: float
    freq_upper_hz: float
    snr_db: float
    power_dbfs: float
    clipped: bool
    label: str = ""
    nearest: str | None = None
    confidence: float = 0.0
    modulation: str = ""
    model: int | None = None
    time: str | None = None
    frame: int | None = None
    flowgraph_sample: int | None = None
    line_code: str | None = None
    code: str | None = None
    kind: str | None = None
    symbol_rate_hz: float | None = None
    subcarrier_spacing_hz: float | None = None
    transmission: int | None = None
    continues: bool = False
    bursts: int = 1
    emitter: int | None = None
    cutout: Cutout = field(kw_only=True, repr=False, compare=False)
    embedding: np.ndarray = field(default_factory=lambda: _NO_EMBEDDING, repr=False, compare=False)
    packet: Packet | None = field(default=None, repr=False, compare=False)
    measurements: Measurements | None = field(default=None, repr=False, compare=False)
    rate_hz: float | None = field(default=None, repr=False)
    centre_hz: float | None = field(default=None, repr=False)
    # From the nearest class, as a multiple of the distance at which a signal becomes unknown.
    distance: float = field(default=np.inf, repr=False, compare=False)
    # When it was on the air, as far as can be told, and whether the site counted it in an earlier replay.
    heard_s: float = field(default_factory=time_now, repr=False, compare=False)
    is_counted: bool = field(default=False, repr=False, compare=False)

    @property
    def sample_stop(self) -> int:
        return self.sample_start + self.sample_count

    @property
    def middle_hz(self) -> float:
        return (self.freq_lower_hz + self.freq_upper_hz) / 2

    @property
    def bandwidth_hz(self) -> float:
        return self.freq_upper_hz - self.freq_lower_hz

    def shared_hz(self, lower_hz: float, upper_hz: float) -> float:
        """How much of that band it uses. Below zero if they are apart."""
        return min(self.freq_upper_hz, upper_hz) - max(self.freq_lower_hz, lower_hz)

    @property
    def duration_s(self) -> float:
        return self.sample_count / self.rate_hz if self.rate_hz else 0.0

    @property
    def energy(self) -> float:
        return energy_of(self.sample_count, self.bandwidth_hz, self.snr_db)


@dataclass(slots=True)
class Loss(Event):
    type: ClassVar[str] = "gap"
    source: str
    sample_start: int
    sample_count: int


@dataclass(slots=True)
class DriftNews(Event):
    """`label` names the class that changed, if it was one alone. `detail` is a sentence for the operator."""

    source: str
    sample_start: int
    cause: str
    label: str | None
    detail: str
    time: str | None = None
    emitter: int | None = None


@dataclass(slots=True)
class Drift(DriftNews):
    type: ClassVar[str] = "drift"


@dataclass(slots=True)
class DriftEnd(DriftNews):
    """The drift with this cause and label is over."""

    type: ClassVar[str] = "drift_end"


@dataclass(slots=True)
class NewEmitter(Event):
    """A transmitter that is new to a frequency which the site knows."""

    type: ClassVar[str] = "new_emitter"
    source: str
    sample_start: int
    freq_lower_hz: float
    freq_upper_hz: float
    emitter: int
    label: str
    kind: str | None
    modulation: str
    time: str
    detail: str


@dataclass(slots=True)
class Silence(Event):
    type: ClassVar[str] = "silence"
    source: str
    sample_start: int
    label: str
    detail: str


@dataclass(slots=True)
class Internal(Event):
    """It passes between the consumers of a stream, and is never reported."""

    type: ClassVar[str] = "internal"


@dataclass(slots=True)
class Tick(Internal):
    """The stream has advanced by `seconds`. Ticks drive clocks inside the program.

    Every signal that starts before `settled_sample` has been given. `origin_s` is the time that sample 0 would have
    had, where the input tells it. `heard_s` and `is_counted` are as for a signal.
    """

    type: ClassVar[str] = "tick"
    source: str
    sample_stop: int
    seconds: float
    rate_hz: float
    settled_sample: int = 0
    centre_hz: float | None = None
    origin_s: float | None = None
    heard_s: float = field(default_factory=time_now)
    is_counted: bool = False


@dataclass(slots=True)
class Summary(Event):
    """`loss_counted` is false for a stream in which some losses could not be seen.

    `failed` lists the files that could not be read.
    """

    type: ClassVar[str] = "summary"
    samples: int = 0
    samples_lost: int = 0
    signals: int = 0
    signals_skipped: int = 0
    signals_ignored: int = 0
    loss_counted: bool = True
    failed: list[str] = field(default_factory=list)
