import time
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.times import parse_time_s


@given(st.times())
def test_a_time_of_day_is_the_latest_that_has_come(clock):
    found_s = parse_time_s(f"{clock.hour}:{clock.minute:02}")
    assert 0 <= time.time() - found_s < 25 * 3600
    assert datetime.fromtimestamp(found_s).minute == clock.minute


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1M", "minutes or months; write 1min"),
        (" 3 M ago", "minutes or months; write 3min"),
        ("1mo", "months or years"),
        ("2 Years ago", "months or years"),
    ],
)
def test_what_may_be_months_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_time_s(text)


@pytest.mark.parametrize(("text", "ago_s"), [("1m", 60), ("1 MIN", 60), ("24H", 86_400)])
def test_other_units_are_read_in_either_case(monkeypatch, text, ago_s):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert parse_time_s(text) == 1e9 - ago_s
