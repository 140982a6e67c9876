import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from llmaug_edge.core.traces import crossings, smoothed


@given(st.lists(st.sampled_from([0, 2, 4]), min_size=1, max_size=70))
def test_crossings_bound_the_stretches_that_reach_the_top(levels):
    trace = np.array(levels, np.float32)
    stretches = [span for (span,) in ndimage.find_objects(ndimage.label(trace > 1)[0]) if trace[span].max() > 3]
    rises, falls = crossings(trace, 1.0, 3.0)
    assert np.floor(rises).tolist() == [span.start for span in stretches]
    assert np.floor(falls).tolist() == [span.stop for span in stretches]


@given(st.integers(0, 2**32), st.integers(200, 6000), st.integers(1, 90))
def test_smoothing_is_a_centred_mean(seed, count, reach):
    trace, width = np.random.default_rng(seed).random(count, np.float32), 2 * reach + 1
    np.testing.assert_allclose(smoothed(trace, width), np.convolve(trace, np.ones(width) / width, "same"), atol=1e-5)
