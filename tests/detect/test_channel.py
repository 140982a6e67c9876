import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmaug_edge.core.dsp import oscillator
from llmaug_edge.detect.channel import Channel, tune
from llmaug_edge.detect.decimation import decimated

COUNT = 2**15
offsets = st.floats(-0.5, 0.5)
cuts = st.lists(st.integers(1, COUNT // 256 - 1), max_size=4, unique=True).map(
    lambda each: 256 * np.sort(each).astype(int)
)


def turns_of(iq):
    """In cycles per sample, away from the ends."""
    return np.angle(iq[21:-20] * iq[20:-21].conj()) / (2 * np.pi)


@settings(deadline=None)
@given(offsets, st.sampled_from([2, 4, 32]), cuts, st.integers(0, 60))
def test_a_tone_keeps_its_level_and_phase_however_the_stream_is_cut(offset, decimation, places, first):
    stream = oscillator(offset + 0.1 / decimation, COUNT) + np.complex64(0.3j)
    channels = [Channel(offset, 0.6 / decimation, decimation, 256 * first, COUNT), Channel(0.1, 0.1, 4, 0, 512)]
    iq, _ = tune(np.split(stream, places), channels, 0.3j)
    assert len(iq) == (COUNT - 256 * first) // decimation
    np.testing.assert_allclose(abs(iq[20:-20]), 1, atol=0.01)
    np.testing.assert_allclose(turns_of(iq), 0.1, atol=0.005)


@settings(deadline=None)
@given(offsets, st.sampled_from([16, 64]), cuts)
def test_decimation_keeps_its_band_and_lets_no_alias_in(offset, factor, places):
    def heard(cycles):
        stream = oscillator(offset + cycles / factor, COUNT) + np.complex64(0.2)
        return decimated(np.split(stream, places), offset, factor, 0.2)

    assert abs(heard(0.04)[20:-20]) == pytest.approx(1, abs=0.01)
    assert turns_of(heard(0.04)) == pytest.approx(0.04, abs=1e-4)
    assert abs(heard(1.04)[20:-20]).max() < 10 ** (-75 / 20)
