import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.core.units import format_baud, format_hz, parse_hz


def test_what_rounds_up_takes_the_next_prefix():
    assert [format_baud(999_970), format_baud(999_900)] == ["1 MBd", "999.9 kBd"]


@given(st.floats(1, 9e11), st.integers(3, 7))
def test_a_frequency_reads_back_as_it_was_written(hertz, digits):
    text = format_hz(hertz, digits)
    assert parse_hz(text) == pytest.approx(hertz, rel=10 ** (1 - digits))
    assert float(text.split()[0]) < 1000
