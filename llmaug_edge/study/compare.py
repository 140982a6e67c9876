"""From a path to a finished report."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from llmaug_edge.api import Site
from llmaug_edge.augment.ollama_client import Llm
from llmaug_edge.core.errors import LlmError
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.study.plan import Prompting, make_plan
from llmaug_edge.study.report import write_report
from llmaug_edge.study.runner import Study, run_study
from llmaug_edge.study.tasks import load_task
from llmaug_edge.study.trials import Result

log = logging.getLogger(__name__)

_LLM_DEADLINE_S = 24 * 3600


def compare(
    site: Site,
    path: Path,
    options: ReadOptions,
    out: Path,
    quick: bool,
    shots: Sequence[int] = (),
    seed_count: int | None = None,
    skipped: Collection[str] = (),
) -> Result:
    settings, llm = site.settings, None
    if settings.augmenter in ("auto", "ollama"):
        try:
            llm = Llm(settings.ollama_host, settings.llm, _LLM_DEADLINE_S, settings.llm_threads)
        except LlmError as error:
            if settings.llm or settings.augmenter == "ollama":
                raise
            log.warning("leaving the LLM out: %s", error)
    task = load_task(site, path, options)
    prompting = Prompting(settings.llm_prompt, settings.llm_examples, settings.llm_dimensions)
    most_shots = int(np.bincount(task.pool.classes).min())
    plan = make_plan(most_shots, settings.seed, prompting, quick, shots, seed_count, skipped)
    study = Study(task, plan, out)
    return write_report(study, run_study(study, llm), llm.name if llm else None)
