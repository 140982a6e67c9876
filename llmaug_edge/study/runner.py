"""Run the study into a folder. Each finished piece is a file there, so a rerun takes up where it stopped."""

import hashlib
import io
import json
import logging
import multiprocessing
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from llmaug_edge.augment.llm import LlmAugmenter
from llmaug_edge.augment.ollama_client import Llm
from llmaug_edge.augment.synthesis import synthesise
from llmaug_edge.core.atomic import write_atomically
from llmaug_edge.core.cores import core_count
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.progress import progress
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.classifier import SYNTHETIC_WEIGHT
from llmaug_edge.study import trials
from llmaug_edge.study.plan import ENCODERS, Plan, Prompting
from llmaug_edge.study.scoring import Space, score
from llmaug_edge.study.tasks import Task
from llmaug_edge.study.trials import Result

log = logging.getLogger(__name__)

# A server started with OLLAMA_NUM_PARALLEL answers this many at once; any other queues them.
_ASKS_AT_ONCE = 8
_MOST_PROCESSES = 4
# Raise this when a method changes, so that a resumed study does not mix the old with the new.
_REVISION = 3


@dataclass(frozen=True)
class Study:
    task: Task
    plan: Plan
    folder: Path

    @property
    def encoders(self) -> tuple[str, ...]:
        return ENCODERS if self.task.pool.cutouts else ENCODERS[:1]

    def piece(self, *key: object) -> Path:
        return self.folder / "pieces" / f"{'_'.join(map(str, key))}.npz"

    def save(self, path: Path, results: object, **arrays: np.ndarray) -> None:
        np.savez(packed := io.BytesIO(), allow_pickle=False, results=np.array(json.dumps(results)), **arrays)
        write_atomically(path, packed.getvalue())

    def load(self, *key: object) -> tuple[Any, dict[str, np.ndarray]]:
        with np.load(self.piece(*key)) as packed:
            return json.loads(packed["results"].item()), dict(packed)

    def space(self, encoder: str, shots: int, seed: int) -> tuple[Space, np.ndarray]:
        arrays = self.load(encoder, shots, seed)[1]
        return Space(*(arrays[key] for key in Space.__dataclass_fields__)), arrays["copies"]

    def prompted_shots(self, encoder: str, shots: int) -> int:
        """Under a fixed encoder every D from k up shows the same prompt, so the largest one's rows serve all."""
        return max(self.plan.shots) if encoder == "pretrained" and shots >= self.plan.prompting.shown else shots

    def llm_rows(self, encoder: str, shots: int, seed: int, prompting: Prompting) -> tuple[Result, list[np.ndarray]]:
        cost, arrays = self.load(encoder, self.prompted_shots(encoder, shots), seed, prompting)
        return cost, [rows[np.isfinite(rows[:, 0])][:shots] for rows in arrays["rows"]]


_study: Study


def _adopt(study: Study) -> None:
    """Each worker gets the data once, not with every job."""
    global _study
    _study = study


def _trial_job(encoder: str, shots: int | str, seed: int) -> None:
    path = _study.piece(encoder, shots, seed)
    if isinstance(shots, str):
        _study.save(path, {"oracle": trials.run_oracle(_study.task, _study.plan, encoder, seed)})
        return
    outcome = trials.run_trial(_study.task, _study.plan, encoder, shots, seed)
    _study.save(path, outcome.results, **vars(outcome.space), copies=outcome.copies, **outcome.rows)


def _run_missing(
    title: str, study: Study, pool: Executor, job: Callable[..., None], keys: Iterable[tuple[Any, ...]]
) -> None:
    futures = [pool.submit(job, *key) for key in dict.fromkeys(keys) if not study.piece(*key).exists()]
    log.info("%s: %d to run", title, len(futures))
    try:
        with progress(title, len(futures), " trials") as advance:
            for future in as_completed(futures):
                future.result()
                advance(1)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def run_study(study: Study, llm: Llm | None) -> list[Result]:
    """A record for each encoder, method, D and seed."""
    plan = study.plan
    _claim_folder(study, llm)
    workers = min(core_count(), _MOST_PROCESSES)
    processes = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _adopt, (study,))
    _run_missing(
        "networks", study, processes, _trial_job, product(study.encoders, [*plan.shots[::-1], "oracle"], plan.seeds)
    )
    records = [
        {"encoder": encoder, "method": method, "shots": shots, "seed": seed} | result
        for encoder, shots, seed in product(study.encoders, [*plan.shots, "oracle"], plan.seeds)
        for method, result in study.load(encoder, shots, seed)[0].items()
    ]
    return records + (_llm_records(study, llm) if llm else [])


def _llm_records(study: Study, llm: Llm) -> list[Result]:
    task, plan = study.task, study.plan

    def ask(encoder: str, shots: int, seed: int, prompting: Prompting) -> None:
        augmenter = LlmAugmenter(llm, prompting.style, prompting.shown, prompting.dimensions)
        lessons, requests = trials.requests_for(
            task, study.space(encoder, shots, seed)[0], prompting.shown, shots, seed
        )
        lessons, tally = synthesise(lessons, requests, augmenter)
        cost = {
            "accepted_share": tally.accepted / max(tally.asked, 1),
            "tokens_per_sample": (augmenter.prompt_tokens + augmenter.reply_tokens) / max(tally.accepted, 1),
        }
        study.save(
            study.piece(encoder, shots, seed, prompting),
            cost,
            rows=trials.padded([each.synthetic for each in lessons], shots),
        )

    main = [(*key, plan.prompting) for key in product(study.encoders, plan.shots[::-1], plan.seeds)]
    ablated = list(product(study.encoders[-1:], [plan.ablation_shots], plan.seeds, plan.ablations))
    asks = [
        (encoder, study.prompted_shots(encoder, shots), seed, prompting)
        for encoder, shots, seed, prompting in main + ablated
    ]
    _run_missing(f"asking {llm.name}", study, ThreadPoolExecutor(_ASKS_AT_ONCE), ask, asks)
    timing = {"seconds_per_sample": _seconds_per_row(study, llm)}
    records = []
    for encoder, shots, seed, prompting in main + ablated:
        space, copies = study.space(encoder, shots, seed)
        cost, rows = study.llm_rows(encoder, shots, seed, prompting)
        key, is_main = {"encoder": encoder, "shots": shots, "seed": seed}, prompting == plan.prompting
        records.append(
            key
            | {"method": "llm" if is_main else f"llm {prompting}"}
            | score(task, space, rows)
            | cost
            | (timing if is_main else {})
        )
        if is_main and encoder == "pretrained":
            records.append(
                key | {"method": "product"} | trials.product_score(task, space, copies, rows, SYNTHETIC_WEIGHT)
            )
    return records


def _seconds_per_row(study: Study, llm: Llm) -> float:
    """Timed on its own, as `retrain` would ask: the other requests overlap."""
    plan, path = study.plan, study.piece("timing")
    if not path.exists():
        space, prompting = study.space(study.encoders[-1], plan.ablation_shots, plan.seeds[0])[0], plan.prompting
        lessons, requests = trials.requests_for(study.task, space, prompting.shown, 5, seed=2**20)
        started_s = time.perf_counter()
        tally = synthesise(
            lessons, requests[:3], LlmAugmenter(llm, prompting.style, prompting.shown, prompting.dimensions)
        )[1]
        study.save(path, (time.perf_counter() - started_s) / max(tally.accepted, 1))
    return study.load("timing")[0]


def _claim_folder(study: Study, llm: Llm | None) -> None:
    """Pieces of one study must not be taken for another's. An LLM may be added to a study that had none."""
    data = hashlib.sha256(study.task.pool.pictures.tobytes()).hexdigest()[:16]
    identity = json.loads(
        json.dumps({"revision": _REVISION, "data": data, "encoder": encoder_id(), "plan": asdict(study.plan)})
    )
    path, digest = study.folder / "pieces" / "identity.json", llm and llm.digest
    if path.exists():
        earlier = json.loads(path.read_bytes())
        earlier_digest = earlier.pop("llm")
        if earlier != identity or (digest and earlier_digest not in (None, digest)):
            raise InputError(f"{study.folder} holds a different study; choose another --out")
        digest = digest or earlier_digest
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(identity | {"llm": digest}).encode())
