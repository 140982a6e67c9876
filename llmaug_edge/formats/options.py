"""What the user says about the input."""

import os
from dataclasses import dataclass, replace
from typing import Self

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Tuning


@dataclass(frozen=True)
class ReadOptions:
    """`rate_hz` and `centre_hz` override a file's own; the `default_` ones serve when it has none.

    `classes`, `snr_range_db` and `per_class` choose among a dataset's frames; `labels` is a .npy file that names them.
    `gain_db` sets an rtl_tcp dongle. `scan` holds frequencies or ranges such as "430M:440M", each heard for `dwell_s`;
    a flowgraph is retuned through the address `tuner`.
    """

    rate_hz: float | None = None
    centre_hz: float | None = None
    sample_type: str | None = None
    classes: tuple[str, ...] = ()
    snr_range_db: tuple[float, float] | None = None
    per_class: int | None = None
    default_rate_hz: float | None = None
    default_centre_hz: float | None = None
    labels: str | os.PathLike[str] | None = None
    gain_db: float | None = None
    scan: tuple[str | float, ...] = ()
    dwell_s: float | None = None
    tuner: str | None = None

    def with_defaults(self, rate_hz: float | None, centre_hz: float | None) -> Self:
        return replace(self, default_rate_hz=rate_hz, default_centre_hz=centre_hz)

    def tuning(self, source: str, rate_hz: float | None, centre_hz: float | None, step: float) -> Tuning:
        """Settle the tuning, given what the source itself says."""
        rate_hz = self.rate_hz or rate_hz or self.default_rate_hz
        if rate_hz is None:
            raise InputError(f"{source} does not say its sample rate; give it with --rate, such as --rate 250k")
        centres = (self.centre_hz, centre_hz, self.default_centre_hz)
        return Tuning(rate_hz, next((centre for centre in centres if centre is not None), None), step)
