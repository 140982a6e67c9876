"""Retrain in the background, one job at a time, with progress that the page can poll."""

import logging
import threading
from typing import Any

from llmaug_edge.api import Site
from llmaug_edge.core import progress
from llmaug_edge.core.errors import LlmaugError
from llmaug_edge.store.examples import class_counts
from llmaug_edge.store.settings import Settings
from llmaug_edge.stream.adapter import beside_a_stream
from llmaug_edge.stream.waterfall import view
from llmaug_edge.training.sequel import at_once, follow, is_followed
from llmaug_edge.training.trainer import catch_up, retrain

log = logging.getLogger(__name__)


def settings_now(site: Site) -> Settings:
    return beside_a_stream(site.settings) if view(site.folder) else site.settings


class Retrainer:
    """A request that comes during a job starts another after it, so no new label is left out."""

    def __init__(self, site: Site) -> None:
        self._site, self._lock, self._following = site, threading.Lock(), threading.Lock()
        self._requests: list[bool] = []
        self.state: dict[str, Any] = {"running": False, "finished_count": 0}

    def request(self, is_own_action: bool = False) -> None:
        """The Retrain button is an action of its own. The retrain after Teach is part of that, and undone with it."""
        with self._lock:
            self._requests.append(is_own_action)
            if not self.state["running"]:
                self._show("retraining", 0, None)
                threading.Thread(target=self._run, daemon=True).start()

    def _show(self, stage: str, done: int, total: float | None) -> None:
        self.state = self.state | {"running": True, "stage": stage, "done": done, "total": total}

    def _run(self) -> None:
        progress.watcher.set(self._show)
        outcome: dict[str, Any] = {}
        while requests := self._take_requests(outcome):
            try:
                outcome = self._retrain(any(requests))
            except LlmaugError as error:
                outcome = {"error": f"retraining failed: {error}"}
            except Exception:
                log.exception("retraining failed")
                outcome = {"error": "retraining failed; the terminal has the details"}

    def _retrain(self, is_own_action: bool) -> dict[str, Any]:
        with self._site.database.reading() as db:
            if not class_counts(db):  # What was taught has been undone already.
                return {}
        record = (retrain if is_own_action else catch_up)(self._site.database, at_once(self._site.settings))
        if record["active"] and is_followed(self._site.settings, record):
            threading.Thread(target=self._follow, args=(record["model"],), daemon=True).start()
        return {"model": record["model"]} if record["active"] else {}

    def _follow(self, version: int) -> None:
        """It holds up no later retrain. Of those that wait here, all but the latest find nothing to do."""
        with self._following:
            try:
                follow(self._site.database, settings_now(self._site), version)
            except LlmaugError as error:
                log.warning("model %d stays, with no rows from an LLM: %s", version, error)

    def _take_requests(self, outcome: dict[str, Any]) -> list[bool]:
        with self._lock:
            requests, self._requests = self._requests, []
            if not requests:
                self.state = {"running": False, "finished_count": self.state["finished_count"] + 1} | outcome
            return requests
