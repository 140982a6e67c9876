import time
from datetime import datetime

from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.core.times import parse_time_s


@given(st.times())
def test_a_time_of_day_is_the_latest_that_has_come(clock):
    found_s = parse_time_s(f"{clock.hour}:{clock.minute:02}")
    assert 0 <= time.time() - found_s < 25 * 3600
    assert datetime.fromtimestamp(found_s).minute == clock.minute
