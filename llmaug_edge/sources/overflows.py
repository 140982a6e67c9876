"""When a radio overflows, the item count runs on and only its clock jumps."""

import logging
import time

from llmaug_edge.formats.radio_clock import Stamp, samples_late

log = logging.getLogger(__name__)

# A jump that is this much longer than the wait for it was no overflow: someone has set the radio's clock.
_SLACK_S = 10.0
# A smaller step of the clock changes no signal's time enough to matter.
_LEAST_SETTING_S = 1.0
# Samples are this late for many reasons, so this machine's clock cannot show a shorter loss.
_LEAST_WAIT_S = 0.05
# The radio's clock and this machine's drift apart by less than this share.
_DRIFT_SHARE = 0.01


class Overflows:
    """`are_counted` once the radio has shown that it stamps its samples, and while each stamp could be checked."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._expected: Stamp | None = None
        # How far the stream has fallen behind this machine's clock since the last stamp, and lately at least.
        self._lag_s = self._least_lag_s = 0.0
        self._host_s: float | None = None
        self._has_stamps = self._has_missed = False

    @property
    def are_counted(self) -> bool:
        return self._has_stamps and not self._has_missed

    def restart(self) -> None:
        self._expected = self._host_s = None
        self._lag_s = self._least_lag_s = 0.0

    def advance(self, seconds: float) -> None:
        """The stream has gone on by this much, received or known to be lost."""
        self._wait()
        self._lag_s -= seconds
        self._least_lag_s = min(self._lag_s, self._least_lag_s + seconds * _DRIFT_SHARE)
        self._expected = self._expected and self._expected.after(seconds)

    def _wait(self) -> None:
        now_s = time.monotonic()
        self._lag_s, self._host_s = self._lag_s + now_s - (self._host_s or now_s), now_s

    def follow(self, stamp: Stamp, rate_hz: float, flowgraph_s: float, is_at_start: bool, sender: str) -> int | None:
        """The samples lost before this stamp. It is 0 for a break of unknown length, and None if all is in order.

        `flowgraph_s` is the stamp's place by the flowgraph's own count.
        """
        self._wait()
        expected, waited_s = self._expected, max(self._lag_s - self._least_lag_s, 0)
        self._expected, self._has_stamps, self._least_lag_s = stamp, True, self._lag_s
        if expected is None and (is_at_start or not rate_hz):
            return None
        lost = samples_late(stamp, expected or Stamp(0, flowgraph_s), rate_hz) if rate_hz else 0
        is_loss = 0 <= lost <= (waited_s + _SLACK_S) * rate_hz
        if expected and is_loss:
            return lost or None
        if expected:
            return 0 if abs(lost) > _LEAST_SETTING_S * rate_hz else None
        # A late listener's first stamp. A Soapy radio's clock starts with its stream, so that it shows all that was
        # lost since; a USRP's starts some seconds before.
        is_loss = is_loss and "usrp" not in sender.lower()
        if not is_loss or lost > (waited_s + _LEAST_WAIT_S) * rate_hz:
            self._has_missed = True
            log.warning("the radio behind %s overflowed or retuned; what it lost can only be estimated", self._source)
        if is_loss:
            return lost or None
        return round(waited_s * rate_hz) if waited_s > _LEAST_WAIT_S else 0
