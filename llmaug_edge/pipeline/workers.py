"""Somewhere to run jobs: this machine's cores, or a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from llmaug_edge.errors import WorkerError

log = logging.getLogger(__name__)

MAX_JOBS = 256
_CONNECT_S = 10


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _begin_worker() -> None:
    """It ends without a word on Ctrl-C, and does not outlive a parent that is killed."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def local_workers(count: int) -> Iterator[tuple[Executor, int]]:
    from concurrent.futures import ProcessPoolExecutor

    # A forked worker has nothing to import, but only Linux forks safely.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(count, context, _begin_worker)
    try:
        yield pool, count
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(scheduler: str) -> Iterator[tuple[Executor, int]]:
    """Dask gives the jobs of a worker that dies to another."""
    try:
        from distributed import Client
    except ImportError as error:
        raise WorkerError("--scheduler needs Dask; install llmaug-edge with the extra `cluster`") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(
            f"no Dask scheduler answers at {scheduler}; start `dask scheduler` and give the address that it prints"
        ) from error
    with client:
        if not client.nthreads():
            log.warning("%s has no workers; waiting for `dask worker`", scheduler)
            client.wait_for_workers(1)
        yield client.get_executor(pure=False), sum(client.nthreads().values())
