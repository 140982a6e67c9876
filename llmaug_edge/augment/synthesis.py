"""Add synthetic rows to the scarce classes, and account for every row asked for."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from llmaug_edge.augment.gate import CAUSES, Gate
from llmaug_edge.augment.request import MIN_SYNTHETIC_ROWS, SCARCE_BELOW, Augmenter, Request
from llmaug_edge.learn.lessons import Lesson

# So many examples place a class's mean well enough.
_MOST_AVERAGED = 100


@dataclass
class Tally:
    """`reused` rows come from an earlier run, for classes that have not changed."""

    asked: int = 0
    accepted: int = 0
    reused: int = 0
    rejected: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(CAUSES, 0)))
    seconds: float = 0.0


def fingerprint(request: Request) -> str:
    """The same for as long as an augmenter would be asked the same."""
    asked = request.neighbourhood.tobytes() + f"{request.wanted} {request.seed}".encode()
    return hashlib.sha256(asked).hexdigest()[:32]


def scarce_requests(lessons: Sequence[Lesson], shown_count: int, wanted: int | None, seed: int) -> list[Request]:
    requests = []
    for lesson in lessons:
        if len(lesson.examples) < SCARCE_BELOW:
            shown = lesson.examples[:shown_count]
            rows = np.concatenate([each[:1] for each in shown] + [each[1:] for each in shown], dtype=np.float32)
            # A seed from the class's own rows: adding another class does not change this one's request.
            own_seed = int.from_bytes(hashlib.sha256(rows[0].tobytes() + str(seed).encode()).digest()[:6])
            count = wanted or max(len(lesson.examples), MIN_SYNTHETIC_ROWS)
            requests.append(Request(lesson.name, rows[: len(shown)], rows, count, own_seed))
    return requests


def synthesise(
    lessons: Sequence[Lesson],
    requests: Sequence[Request],
    augmenter: Augmenter,
    earlier_rows: Callable[[Request], np.ndarray | None] = lambda request: None,
    advance: Callable[[int], object] = lambda amount: None,
) -> tuple[list[Lesson], Tally]:
    started_s, tally, changed = time.monotonic(), Tally(), {}
    names = [lesson.name for lesson in lessons]
    means = np.array(
        [np.concatenate(each.examples[:_MOST_AVERAGED]).mean(axis=0, dtype=np.float32) for each in lessons]
    )
    for request in requests:
        index = names.index(request.name)
        gate = Gate(request.neighbourhood, np.delete(means, index, axis=0))
        if (earlier := earlier_rows(request)) is not None:
            # They pass the gate again, since a class added since then may lie nearer to them.
            for row in earlier.astype(np.float32):
                gate.offer(row)
            tally.reused += len(gate.accepted)
        else:
            augmenter.fill(request, gate)
            tally.asked += len(gate.accepted) + gate.rejected.total()
            tally.accepted += len(gate.accepted)
            tally.rejected.update(gate.rejected)
        rows = np.array(gate.accepted, np.float16).reshape(len(gate.accepted), means.shape[1])
        changed[request.name] = replace(lessons[index], synthetic=rows, prompted=len(request.examples))
        advance(1)
    tally.seconds = round(time.monotonic() - started_s, 3)
    return [changed.get(lesson.name, lesson) for lesson in lessons], tally
