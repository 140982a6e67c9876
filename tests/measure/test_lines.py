import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.measure.lines import find_lines


@given(st.integers(0, 2**32), st.lists(st.integers(1, 90), unique=True, max_size=6), st.integers(1, 4))
def test_the_highest_lines_are_found_in_order(seed, tens, most):
    powers = np.random.default_rng(seed).gamma(64, 1 / 64, 1000).astype(np.float32)
    places = [10 * each for each in tens]
    powers[places] = 1e4 / 2.5 ** np.arange(len(places))
    found = find_lines(powers, 64, 0, 1000, 30, most)
    assert [line.place for line in found] == pytest.approx(places[:most], abs=0.1)
