"""Recognise radio signals at the edge, and teach new ones from about five examples. Start with `Site`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from llmaug_edge.api import Site
    from llmaug_edge.core.errors import LlmaugError
    from llmaug_edge.core.events import Drift, DriftEnd, Event, Loss, NewEmitter, Signal, Silence, Summary
    from llmaug_edge.formats.options import ReadOptions

__all__ = [
    "Drift",
    "DriftEnd",
    "Event",
    "LlmaugError",
    "Loss",
    "NewEmitter",
    "ReadOptions",
    "Signal",
    "Silence",
    "Site",
    "Summary",
]

_MODULES = {"Site": "api", "LlmaugError": "core.errors", "ReadOptions": "formats.options"}


def __getattr__(name: str) -> object:
    # Lazily, so that the command line can start, and set up NumPy's threads, before NumPy loads.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"llmaug_edge.{_MODULES.get(name, 'core.events')}"), name)
