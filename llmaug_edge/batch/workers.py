"""Somewhere to run jobs: this machine's cores, or a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from llmaug_edge.core.errors import WorkerError

log = logging.getLogger(__name__)

# It takes a function and its argument, and gives a function that waits for the result.
type Submit = Callable[[Callable[[Any], Any], Any], Callable[[], Any]]

_CONNECT_S, _CHECK_S = 10, 0.5


@contextmanager
def worker_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise WorkerError(
            f"a worker failed or was lost ({error!r:.120}); "
            "check its memory, its version of llmaug-edge and any scheduler, or do without workers"
        ) from error


def _serve(parent: Connection) -> None:
    """Ctrl-C is the parent's to deal with, and a worker does not outlive a parent that is killed."""

    def follow_parent() -> None:
        if process := multiprocessing.parent_process():
            process.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            work, job = parent.recv()
            parent.send(work(job))


@contextmanager
def local_workers(count: int) -> Iterator[tuple[Submit, int]]:
    """Each has a pipe of its own: ProcessPoolExecutor's shared one hangs if a worker dies in mid-reply."""
    idle, processes = SimpleQueue[Connection](), []

    def on_a_worker(work: Callable[[Any], Any], job: object) -> Any:
        worker = idle.get()
        try:
            worker.send((work, job))
            return worker.recv()
        finally:
            idle.put(worker)

    # A forked worker has nothing to import, but only Linux forks safely.
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    threads = ThreadPoolExecutor(count)
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            with theirs:
                (process := context.Process(target=_serve, args=[theirs], daemon=True)).start()
            processes.append(process)
            idle.put(ours)
        yield lambda work, job: threads.submit(on_a_worker, work, job).result, count
    finally:
        for process in processes:
            process.kill()
        threads.shutdown(cancel_futures=True)
        for process in processes:
            process.join()


@contextmanager
def local_threads(count: int) -> Iterator[Submit]:
    threads = ThreadPoolExecutor(count)
    try:
        yield lambda work, job: threads.submit(work, job).result
    finally:
        threads.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(scheduler: str) -> Iterator[tuple[Submit, int]]:
    """Dask gives the jobs of a worker that dies to another."""
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise WorkerError("--scheduler needs Dask; install llmaug-edge with the extra `cluster`") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(
            f"no Dask scheduler answers at {scheduler}; start `dask scheduler` and give the address that it prints"
        ) from error
    connection, executor = client.scheduler_comm, client.get_executor(pure=False)

    def result(job: Future[Any]) -> Any:
        """Dask never ends a job that was submitted, or was being fetched, just as the connection broke."""
        while wait([job], _CHECK_S).not_done:
            if client.scheduler_comm is not connection or client.status != "running":
                raise ConnectionError("the scheduler was lost")
        return job.result()

    # Dask would print tracebacks beside our own one line about a failure.
    with silence_logging_cmgr(logging.CRITICAL + 1):
        try:
            if not client.nthreads():
                log.warning("%s has no workers; waiting for `dask worker`", scheduler)
                client.wait_for_workers(1)
            yield lambda work, job: partial(result, executor.submit(work, job)), sum(client.nthreads().values())
        finally:
            with suppress(OSError):
                client.close(_CONNECT_S)
