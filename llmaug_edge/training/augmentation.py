"""Choose the augmenter that the settings ask for, run it, and fall back if they allow."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from llmaug_edge.augment.gaussian import GaussianAugmenter
from llmaug_edge.augment.request import Request
from llmaug_edge.augment.synthesis import Tally, fingerprint, scarce_requests, synthesise
from llmaug_edge.core.errors import LlmError
from llmaug_edge.core.progress import progress
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.store import cache
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import Settings

log = logging.getLogger(__name__)

KEY_PREFIX = "llm/"


@dataclass
class Augmented:
    """`record` describes the run for the model's record. `llm_rows` are cache entries."""

    lessons: list[Lesson]
    record: dict[str, Any]
    llm_rows: dict[str, np.ndarray] = field(default_factory=dict)


def augment(lessons: list[Lesson], settings: Settings, database: Database) -> Augmented:
    requests = scarce_requests(lessons, settings.llm_examples, settings.synthetic_rows, settings.seed)
    fallback = {}
    if settings.augmenter == "ollama" or (settings.augmenter == "auto" and requests):
        try:
            return _with_llm(lessons, requests, settings, database)
        except LlmError as error:
            if settings.augmenter == "ollama":
                raise
            log.warning("using the Gaussian sampler in place of an LLM: %s", error)
            fallback = {"fallback": str(error)}
    if settings.augmenter == "none" or not requests:
        return Augmented(lessons, _record("none", Tally()))
    lessons, tally = synthesise(lessons, requests, GaussianAugmenter(requests))
    return Augmented(lessons, _record("gaussian", tally) | fallback)


def check_available(settings: Settings) -> None:
    """Fail early where the settings allow no fallback."""
    if settings.augmenter == "ollama":
        from llmaug_edge.augment.ollama_client import Llm

        Llm(settings.ollama_host, settings.llm, settings.llm_timeout_s)


def _record(augmenter: str, tally: Tally) -> dict[str, Any]:
    counts = {f"rows_{name}": getattr(tally, name) for name in ("asked", "accepted", "reused")}
    return {
        "augmenter": augmenter,
        **counts,
        "rows_rejected": dict(tally.rejected),
        "augment_s": tally.seconds,
    }


def _with_llm(lessons: list[Lesson], requests: Sequence[Request], settings: Settings, database: Database) -> Augmented:
    # The HTTP client takes a third of a second to load.
    from llmaug_edge.augment.llm import LlmAugmenter
    from llmaug_edge.augment.ollama_client import RECOMMENDED_MODEL, Llm

    llm = Llm(settings.ollama_host, settings.llm, settings.llm_timeout_s, settings.llm_threads)
    method = (settings.llm_prompt, settings.llm_examples, settings.llm_dimensions)
    augmenter = LlmAugmenter(llm, *method)
    keys = {r.name: "/".join(map(str, (KEY_PREFIX + llm.digest, *method, fingerprint(r)))) for r in requests}

    def earlier_rows(request: Request) -> np.ndarray | None:
        with database.reading() as db:
            return cache.load_rows(db, keys[request.name])

    with progress(f"asking {llm.name}", len(requests), " classes") as advance:
        lessons, tally = synthesise(lessons, requests, augmenter, earlier_rows, advance)
    if tally.asked and not tally.accepted + tally.reused:
        raise LlmError(
            f"{llm.name} gave no usable row in {tally.asked} tries; choose another, such as {RECOMMENDED_MODEL}"
        )
    record = _record("ollama", tally) | {
        "llm": llm.name,
        "llm_digest": llm.digest,
        "llm_prompt": settings.llm_prompt,
        "prompt_tokens": augmenter.prompt_tokens,
        "reply_tokens": augmenter.reply_tokens,
    }
    return Augmented(lessons, record, {keys[each.name]: each.synthetic for each in lessons if each.name in keys})
