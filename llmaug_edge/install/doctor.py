"""Check each part that a sensor depends on, and say how to mend it."""

import os
import shutil
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from llmaug_edge.api import Site
from llmaug_edge.augment.ollama_client import Llm
from llmaug_edge.core.clipping import is_clipped
from llmaug_edge.core.dsp import decibels, power
from llmaug_edge.core.errors import InputError, LlmaugError, SiteError
from llmaug_edge.core.samples import Block
from llmaug_edge.core.wording import counted
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.install import companion
from llmaug_edge.sources.live import live_source
from llmaug_edge.sources.pace import rate_text
from llmaug_edge.sources.zmq_stream import ZmqStream
from llmaug_edge.store.settings import Settings

_USUAL_ADDRESS = "tcp://127.0.0.1:5555"
_STREAM_WAIT_S, _STREAM_LOOK_S = 3.0, 0.5
_LEAST_FREE_BYTES = 100e6


def _gnuradio() -> str:
    if not (program := shutil.which("gnuradio-config-info")):
        raise LlmaugError("GNU Radio is not on the PATH; install it, for instance with `sudo apt install gnuradio`")
    version = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=20).stdout.strip()
    if version.lstrip("v").startswith(("3.7", "3.8")):
        raise LlmaugError(f"GNU Radio {version} is too old for the blocks; install 3.10")
    return f"version {version}"


def _blocks() -> str:
    if not companion.blocks_are_installed():
        raise LlmaugError("the Companion blocks are missing or out of date; run `llmaug-edge install-blocks`")
    return "installed"


def _stream(address: str, options: ReadOptions) -> str:
    stream, stop = live_source(address, options), threading.Event()
    timer = threading.Timer(_STREAM_WAIT_S, stop.set)
    timer.start()
    latest, is_silent, has_clipped, lost = None, True, False, 0
    try:
        for item in stream.read(stop, _STREAM_LOOK_S):
            if isinstance(item, Block):
                latest, is_silent = item, is_silent and not np.any(item.iq)
                has_clipped = has_clipped or is_clipped(item.iq)
            else:
                lost += item.sample_count
    finally:
        timer.cancel()
    if latest is None:
        raise InputError(f"nothing came from {address}; start the flowgraph or server, and check the address")
    if is_silent:
        raise InputError(f"{address} sends only zeros; check the source block and its gain")
    if lost:
        raise InputError(f"{lost} samples from {address} were lost in {_STREAM_LOOK_S} s; lower the sample rate")
    level = f"{decibels(float(power(latest.iq).mean())):.0f} dBFS"
    level += " and clipping; lower the gain" if has_clipped else ""
    lacks_tags = isinstance(stream, ZmqStream) and latest.flowgraph_sample is None
    tags = "; set Pass Tags on the sink, so that losses can be counted" if lacks_tags else ""
    return f"{rate_text(latest.tuning.rate_hz)} at {level}{tags}"


def _ollama(settings: Settings) -> str:
    llm = Llm(settings.ollama_host, settings.llm, settings.llm_timeout_s)
    llm.generate("1,2,", seed=0, max_tokens=1, raw=True)
    return f"{llm.name} answers at {llm.host}"


def _site(site: Site) -> str:
    with site.database.reading() as db:
        if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise SiteError(f"{site.database.path} is damaged ({verdict:.80}); restore it from a backup")
    nearest = next(folder for folder in (site.folder.absolute(), *site.folder.absolute().parents) if folder.exists())
    if not os.access(nearest, os.W_OK):
        raise SiteError(f"{nearest} is read-only; make it writable, or choose another --site")
    if shutil.disk_usage(nearest).free < _LEAST_FREE_BYTES:
        raise SiteError(f"the disk that holds {nearest} is nearly full; free some space")
    status = site.status()
    next_step = "; run `llmaug-edge retrain`" if status["needs_retrain"] else ""
    classes, models = counted(len(status["classes"]), "class"), counted(len(status["models"]), "model")
    return f"{site.folder} has {classes} and {models}{next_step}"


def examine(folder: Path | None, address: str | None, options: ReadOptions, **overrides: Any) -> list[dict[str, str]]:
    """A check that fails is a "fault" if the sensor needs that part, and "missing" if it can do without."""
    settings = Settings().updated(**overrides)

    def site() -> str:
        nonlocal settings
        opened = Site(folder, **overrides)
        settings = opened.settings
        return _site(opened)

    checks: list[tuple[str, Callable[[], str], str]] = [
        ("site", site, "fault"),
        ("GNU Radio", _gnuradio, "missing"),
        ("blocks", _blocks, "missing"),
        (
            "stream",
            lambda: _stream(address or _USUAL_ADDRESS, options.with_defaults(settings.rate, settings.freq)),
            "fault" if address else "missing",
        ),
        ("Ollama", lambda: _ollama(settings), "missing"),
    ]
    results = []
    for name, check, failure in checks:
        try:
            results.append({"check": name, "state": "ok", "detail": check()})
        except LlmaugError as error:
            results.append({"check": name, "state": failure, "detail": str(error)})
    return results
