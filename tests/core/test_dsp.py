"""The array operations that stand in for SciPy's, against SciPy's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, signal

from llmaug_edge.core.dsp import moving_mean, without_peaks
from llmaug_edge.detect.channel import Channel, tune
from llmaug_edge.detect.parts.patches import find_patches
from llmaug_edge.synth.channel import smooth_noise

VALUES = np.random.default_rng(0).normal(size=100)


@given(st.integers(1, 40))
def test_moving_mean(width):
    np.testing.assert_allclose(
        moving_mean(VALUES, width), signal.convolve(VALUES, np.ones(width) / width, "same"), atol=1e-6
    )


@given(st.integers(1, 40), st.integers(1, 100))
def test_without_peaks(width, count):
    expected = ndimage.grey_opening(VALUES[:count], width, mode="nearest")
    np.testing.assert_array_equal(without_peaks(VALUES[:count], width), expected)


@pytest.mark.parametrize("decimation", [1, 2, 4, 8, 16, 64])
def test_tuning_is_a_mixer_a_filter_and_a_decimator(decimation):
    count, time = 2**15, np.arange(2**15)
    channels = [
        Channel(0.25, 0.6 / decimation, decimation, 0, count),
        Channel(-0.375, 0.3 / decimation, decimation, 1024, 30720),
    ]
    for channel in channels:
        narrow = smooth_noise(np.random.default_rng(0), count, 0.5 * channel.share)
        iq = (narrow * np.exp(2j * np.pi * channel.offset * time) + 3).astype(np.complex64)
        tuned = tune(np.split(iq, [64, 1024]), channels, dc=3)[channels.index(channel)]
        expected = signal.resample(narrow, count // decimation)[
            channel.start // decimation : channel.stop // decimation
        ]
        np.testing.assert_allclose(np.abs(tuned[40:-40]), np.abs(expected[40:-40]), atol=0.02)


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(0, 6), st.floats(0, 0.5))
def test_patches_are_the_connected_parts(seed, slot_count, pause_slots, density):
    active = np.random.default_rng(seed).random((slot_count, 32)) < density**2
    held = np.any([np.pad(active, ((lag, 0), (0, 0)))[:slot_count] for lag in range(pause_slots + 1)], axis=0)
    labels = ndimage.label(held, np.ones((3, 3)))[0] * active
    expected = {
        (7 + box[0].start, box[1].start, (labels[box] == number).tobytes(), (labels[box] > 0).tobytes())
        for number, box in enumerate(ndimage.find_objects(labels), 1)
    }
    found = find_patches(active, 7, pause_slots)
    assert len(found) == len(expected)
    assert {(p.first_slot, p.first_cell, p.cells.tobytes(), (p.owners > 0).tobytes()) for p in found} == expected
