"""Retrain in the background, one job at a time, with progress that the page can poll."""

import threading
from typing import Any

from llmaug_edge.api import Site
from llmaug_edge.core import progress
from llmaug_edge.core.errors import LlmaugError


class Retrainer:
    """A request that comes during a job starts another after it, so no new label is left out."""

    def __init__(self, site: Site) -> None:
        self._site, self._lock, self._wanted = site, threading.Lock(), False
        self.state: dict[str, Any] = {"running": False}

    def request(self) -> None:
        with self._lock:
            self._wanted = True
            if not self.state["running"]:
                self._show("starting", 0, None)
                threading.Thread(target=self._run, daemon=True).start()

    def _show(self, stage: str, done: int, total: float | None) -> None:
        self.state = {"running": True, "stage": stage, "done": done, "total": total}

    def _run(self) -> None:
        progress.watcher.set(self._show)
        outcome: dict[str, Any] = {}
        try:
            while self._take_request(outcome):
                try:
                    outcome = {"model": self._site.retrain()["model"]}
                except LlmaugError as error:
                    outcome = {"error": str(error)}
        except Exception:
            self.state = {"running": False, "error": "retraining failed; the terminal has the details"}
            raise

    def _take_request(self, outcome: dict[str, Any]) -> bool:
        with self._lock:
            wanted, self._wanted = self._wanted, False
            if not wanted:
                self.state = {"running": False} | outcome
            return wanted
