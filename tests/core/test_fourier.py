import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

from llmaug_edge.core.fourier import fast_length, fast_length_within, fft, ifft, rfft
from llmaug_edge.core.spectra import frame_powers
from llmaug_edge.core.statistics import highest, ranked
from llmaug_edge.synth.channel import noise

LENGTHS = sorted({fast_length(round(1.05**step)) for step in range(275)})


@given(st.integers(1, 10**8))
def test_a_fast_length_is_near(count):
    assert count <= fast_length(count) <= max(1.2 * count, count + 48)
    assert fast_length_within(count) <= max(count, 16) < fast_length(fast_length_within(count) + 1)


def test_every_fast_length_agrees_with_numpy():
    for length in LENGTHS:
        iq = noise(np.random.default_rng(length), length)
        np.testing.assert_allclose(fft(iq), np.fft.fft(iq.astype(complex), norm="ortho"), atol=2e-5)
        np.testing.assert_allclose(ifft(fft(iq)), iq, atol=2e-5)


@settings(deadline=None)
@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 3), st.booleans())
def test_rows_are_cut_or_filled_to_any_size(length, size, row_count, is_strided):
    rows = noise(np.random.default_rng(0), 2 * row_count * length).reshape(row_count, 2 * length)
    rows = rows[:, ::2] if is_strided else rows[:, :length].copy()
    for each in (size, fast_length(size)):
        np.testing.assert_allclose(fft(rows, each), np.fft.fft(rows, each, norm="ortho"), atol=2e-5)
        np.testing.assert_allclose(rfft(rows.real, each), np.fft.rfft(rows.real, each, norm="ortho"), atol=2e-5)


@settings(deadline=None)
@given(st.integers(0, 700), st.sampled_from([16, 48, 64]), st.integers(1, 70), st.sampled_from([64, 80]))
def test_frame_powers_takes_every_whole_frame(count, length, hop, size):
    iq, window = noise(np.random.default_rng(0), count), noise(np.random.default_rng(1), length)
    frames = np.array([iq[first : first + length] for first in range(0, count - length + 1, hop)]).reshape(-1, length)
    expected = abs(np.fft.fft((frames - 0.3j) * window, size, norm="ortho")) ** 2
    np.testing.assert_allclose(frame_powers(iq, window, hop, size, 0.3j), expected, atol=1e-4)


def test_a_window_that_the_loop_would_overrun_is_refused():
    with pytest.raises(ValueError, match="fast length"):
        frame_powers(np.zeros(100, np.complex64), np.ones(17, np.complex64), 1)


@njit
def rank_and_top(values, rank):
    return ranked(values, rank), highest(values)


@settings(deadline=None)
@given(st.lists(st.floats(allow_nan=False, width=32), min_size=1, max_size=40), st.data())
def test_ranks_are_those_of_a_sort(values, data):
    rank = data.draw(st.integers(0, len(values) - 1))
    assert rank_and_top(np.array(values, np.float32), rank) == (sorted(values)[rank], max(*values, 0))
