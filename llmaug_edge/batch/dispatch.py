"""Search shards on several workers, and hand over their findings in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from llmaug_edge.batch.shards import Batch, Shard
from llmaug_edge.batch.workers import cluster_workers, local_threads, local_workers, worker_errors
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Signal
from llmaug_edge.core.samples import Cutout, Frames
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.formats.recording import Recording
from llmaug_edge.recipes.recipe import Recipe

# Small shards travel together until they are about this much work, counted in samples of a recording.
_JOB_WORK, _LEAST_WORK, _WORK_PER_FRAME_SAMPLE = 2**22, 2**17, 16
_JOBS_AHEAD_PER_WORKER, MAX_JOBS = 2, 256
_NO_CUTOUT = Cutout(np.empty(0, np.complex64))


@dataclass
class _Findings:
    batches: list[Batch] = field(default_factory=list)
    error: Exception | None = None
    has_zeroed: bool = False


@dataclass(frozen=True)
class _Job:
    shards: list[Shard]
    keeps_cutouts: bool
    encoder: str
    own_kinds: tuple[Recipe, ...]


def _run(job: _Job) -> list[_Findings]:
    if job.encoder != encoder_id():
        raise ValueError("its encoder is another")
    return [_findings(shard, job) for shard in job.shards]


def _findings(shard: Shard, job: _Job) -> _Findings:
    findings, cleaner = _Findings(), shard.samples.clean if isinstance(shard.samples, Recording) else None
    if cleaner:
        cleaner.warns = False
    try:
        for batch in shard.search(job.own_kinds):
            for event in batch.events:
                if isinstance(event, Signal) and not job.keeps_cutouts:
                    event.cutout = _NO_CUTOUT
            findings.batches.append(batch)
    except (InputError, OSError) as error:
        findings.error = error
    findings.has_zeroed = bool(cleaner and cleaner.has_zeroed)
    return findings


def _received(job: Callable[[], list[_Findings]], index: int, shard: Shard) -> Iterator[Batch]:
    """As `shard.search()` would have gone here."""
    with worker_errors():
        findings = job()[index]
    if findings.has_zeroed and isinstance(shard.samples, Recording):
        shard.samples.clean.note_zeroing()
    yield from findings.batches
    if findings.error:
        raise findings.error


def _grouped[Tag](steps: Iterable[tuple[Tag, Shard | None]]) -> Iterator[list[tuple[Tag, Shard | None]]]:
    group, work = [], 0
    for tag, shard in steps:
        group.append((tag, shard))
        weight = _WORK_PER_FRAME_SAMPLE if shard and isinstance(shard.samples, Frames) else 1
        work += max((shard.stop - shard.start) * weight if shard else 0, _LEAST_WORK)
        if work >= _JOB_WORK:
            yield group
            group, work = [], 0
    if group:
        yield group


@dataclass(frozen=True)
class Dispatcher:
    """`jobs` processes here, or the cluster of `scheduler`. Cutouts are bulky, so they come back only if kept."""

    jobs: int = 1
    scheduler: str | None = None
    keeps_cutouts: bool = True
    own_kinds: tuple[Recipe, ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= self.jobs <= MAX_JOBS:
            raise InputError(f"{self.jobs} jobs is not a number to work with; choose from 1 to {MAX_JOBS}")

    def search[Tag](
        self, steps: Iterable[tuple[Tag, Shard | None]]
    ) -> Generator[tuple[Tag, Shard | None, Iterable[Batch]]]:
        """Each step with the batches of its shard."""
        kinds = self.own_kinds
        groups = _grouped(steps) if self.jobs > 1 or self.scheduler else ([step] for step in steps)
        leading = list(islice(groups, self.jobs))
        groups = chain(leading, groups)
        if len(leading) < 2 and not self.scheduler:
            for tag, shard in chain.from_iterable(groups):
                yield tag, shard, shard.search(kinds, self.jobs > 1) if shard else ()
            return
        shards = (shard for group in leading for _, shard in group if shard)
        if not self.scheduler and any(isinstance(shard.samples, Recording) for shard in shards):
            from llmaug_edge.stream.rehearsal import rehearse_compiled

            rehearse_compiled()  # Forked workers inherit the compiled code.
        workers = cluster_workers(self.scheduler) if self.scheduler else local_workers(len(leading))
        with workers as (submit, count), local_threads(len(leading) or 1) as submit_here:
            ahead: deque[list[tuple[Tag, Shard | None, Iterable[Batch]]]] = deque()
            for group in groups:
                sent = [shard for _, shard in group if shard and not shard.stays_here]
                # The network lets go of Python's lock, and sending a frame's signal back costs as much as making it.
                is_for_thread = not self.scheduler and all(isinstance(shard.samples, Frames) for shard in sent)
                start = submit_here if is_for_thread else submit
                with worker_errors():
                    job = start(_run, _Job(sent, self.keeps_cutouts, encoder_id(), kinds))
                awaited = iter([_received(job, index, shard) for index, shard in enumerate(sent)])
                ahead.append([])
                for tag, shard in group:
                    batches = () if shard is None else shard.search(kinds) if shard.stays_here else next(awaited)
                    ahead[-1].append((tag, shard, batches))
                if len(ahead) > _JOBS_AHEAD_PER_WORKER * count:
                    yield from ahead.popleft()
            yield from chain.from_iterable(ahead)
