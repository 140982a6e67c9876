import threading

import pytest

from llmaug_edge.core.ahead import prefetched


def test_items_and_then_the_error_come_in_order():
    def items():
        yield from range(10)
        raise OSError("gone")

    taken = []
    with pytest.raises(OSError, match="gone"):
        taken.extend(prefetched(items(), 3))
    assert taken == list(range(10))


def test_closing_stops_the_thread_within_its_lead():
    made, before = [], threading.active_count()
    ahead = prefetched((made.append(number) or number for number in range(100)), 3)
    assert next(ahead) == 0
    ahead.close()
    assert len(made) <= 4
    assert threading.active_count() == before
