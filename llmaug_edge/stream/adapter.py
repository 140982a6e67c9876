"""Decide when a running `listen` should retrain itself: after new labels, or after a drift alarm."""

import json
import logging
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, replace

import numpy as np

from llmaug_edge.augment.impairments import channel_snr_db
from llmaug_edge.core.cores import core_count
from llmaug_edge.core.events import Drift, Event, Signal
from llmaug_edge.store import journal, models
from llmaug_edge.store.database import Database
from llmaug_edge.store.roster import whole_roster
from llmaug_edge.store.settings import Settings
from llmaug_edge.stream.chores import repeating
from llmaug_edge.stream.loop import Consumer

log = logging.getLogger(__name__)

# An alarm takes at least this many changed signals, so the last ones show the new conditions.
_RECENT_SIGNALS = 12
# Signals this far beyond every class's reach are clicks and strangers, whose SNR says nothing.
_RELEVANT_DISTANCE = 3.0
_STEP_S = 0.5


def conditions(snrs_db: Sequence[float]) -> list[float]:
    """The SNRs at which to copy each example."""
    return np.quantile(snrs_db, [0.05, 0.25, 0.5, 0.75]).round().tolist()


def beside_a_stream(settings: Settings) -> Settings:
    """On every core, a local LLM would starve the stream, and crawl as its threads wait for each other."""
    is_free = settings.llm_threads is None and settings.ollama_host is None
    return replace(settings, llm_threads=max(core_count() // 2, 1)) if is_free else settings


class Adapter(Consumer):
    """It measures the stream but never learns from it: only labelled examples train a model."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, beside_a_stream(settings)
        self._snrs_db: deque[float] = deque(maxlen=_RECENT_SIGNALS)
        self._alarm: str | None = None
        self._stamp: int | None = None
        self._handled_stamp: int | None = None
        self._job: subprocess.Popen[str] | None = None
        self._follows: int | None = None

    def running(self) -> AbstractContextManager[object]:
        return repeating(self._step, _STEP_S, last=self._close)

    def take(self, batch: list[Event]) -> list[Event]:
        for event in batch:
            if isinstance(event, Signal) and (event.distance < _RELEVANT_DISTANCE or event.nearest is None):
                self._snrs_db.append(channel_snr_db(event.cutout))
            elif isinstance(event, Drift):
                self._alarm = f"drift: {event.cause}"
        return batch

    def _step(self) -> None:
        if self._job and self._job.poll() is not None:
            self._conclude(self._job)
        elif (not self._job or self._follows) and (reason := self._reason()):
            self._close()  # New labels do not wait for the LLM.
            log.info("retraining in the background (%s)", reason)
            self._start(reason)

    def _start(self, reason: str, follows: int | None = None) -> None:
        """With `follows`, the job is to make that model again with the LLM's rows."""
        snrs_db, self._follows = list(self._snrs_db), follows
        job = {
            "site": str(self._database.site),
            "settings": asdict(self._settings),
            "heard_snrs_db": conditions(snrs_db) if len(snrs_db) == _RECENT_SIGNALS else None,
            "reason": reason,
            "follows": follows,
        }
        command = [sys.executable, "-P", "-m", "llmaug_edge.training.trial"]
        # A file, since nothing reads it until the end: a full pipe would stall the job.
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._job = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors, text=True
        )
        assert self._job.stdin
        with self._job.stdin as pipe:
            pipe.write(json.dumps(job))

    def _reason(self) -> str | None:
        with self._database.reading() as db:
            previous, self._stamp = self._stamp, journal.stamp(db)
            # Wait for a pause in the labelling.
            if self._stamp != previous or (self._stamp == self._handled_stamp and not self._alarm):
                return None
            self._handled_stamp, alarm, self._alarm = self._stamp, self._alarm, None
            roster, records, force = whole_roster(db), models.model_records(db), models.in_force(db)
        # Examples that some model was made from are not new, even if that retrain was refused or undone.
        is_new = force.waiting and all(record["examples_digest"] != roster.key for record in records.values())
        return None if not roster.digests else "new labels" if is_new else alarm

    def _conclude(self, job: subprocess.Popen[str]) -> None:
        assert job.stdout
        with job.stdout as pipe, self._errors as errors:
            errors.seek(0)
            last_words = "".join(errors.read().strip().splitlines()[-1:]) or f"status {job.returncode}"
            outcome = json.loads(pipe.read() or "{}") or {"error": f"its process ended early ({last_words})"}
        self._job = None
        if outcome.get("is_followed"):
            self._start("", outcome["model"])
        elif outcome.get("error") and self._follows:
            log.warning("used the Gaussian sampler in place of an LLM: %s", outcome["error"])
        elif outcome.get("error"):
            log.warning("retraining failed: %s", outcome["error"])
        elif outcome.get("refused"):
            log.warning("model %s was not taken up: %s", outcome["model"], outcome["refused"])

    def _close(self) -> None:
        if self._job:
            with self._job, self._errors:
                self._job.terminate()
