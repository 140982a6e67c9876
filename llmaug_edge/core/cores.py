"""How many processor cores this process may use."""

import os
import sys

_MOST_USUAL_JOBS = 8


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def usual_jobs(needs_samples: bool = False) -> int:
    """A worker would hold the samples of every signal in its shard, so one process is the safe default then."""
    return 1 if needs_samples else min(core_count(), _MOST_USUAL_JOBS)
