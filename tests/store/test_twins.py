import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from llmaug_edge import Site
from llmaug_edge.core.samples import Cutout
from llmaug_edge.store import examples
from llmaug_edge.store.overlap import are_same_samples
from llmaug_edge.synth.channel import shift
from tests.support import KNOWN, RATE_HZ, band, captures, hiss, place, save

NOISE_POWER = 1e-4


def burst(name, seed, snr_db=15):
    """The same waveform whatever the seed, with its middle, in noise of its own."""
    scene = band([name], 3, snr_db=80)
    (found,) = Site().classify(band([name], 3).iq, RATE_HZ)
    iq = scene.iq / np.abs(scene.iq).max() * (NOISE_POWER * 10 ** (snr_db / 10)) ** 0.5
    return iq + hiss(len(iq) / RATE_HZ, seed=seed, power=NOISE_POWER), found


def cut(iq, found, decimation=2, early=0.0, late=0.0, mistuned_hz=0.0):
    first = max(found.sample_start - int(early * found.sample_count), 0)
    part = shift(
        iq[first : found.sample_stop + int(late * found.sample_count)], -(found.middle_hz + mistuned_hz) / RATE_HZ
    )
    filtered = signal.lfilter(signal.firwin(24 * decimation + 1, 0.7 / decimation), 1, part)[::decimation]
    return Cutout(filtered.astype(np.complex64), RATE_HZ / decimation, 0.7, NOISE_POWER * 0.7 / decimation)


@settings(max_examples=25)
@given(
    st.sampled_from(KNOWN),
    st.integers(5, 25),
    st.tuples(st.integers(1, 3), st.floats(-0.2, 0.3), st.floats(-0.2, 0.3), st.floats(-3e3, 3e3)),
)
def test_only_the_same_noise_makes_the_same_samples(name, snr_db, recut):
    (iq, found), (repeat, _) = burst(name, 0, snr_db), burst(name, 1, snr_db)
    assert are_same_samples(cut(iq, found), cut(iq, found, *recut))
    assert not are_same_samples(cut(iq, found), cut(repeat, found, *recut))


def test_the_same_time_at_another_frequency_is_another_signal():
    iq, found = burst("doorbell", 0)
    assert not are_same_samples(cut(iq, found, 4), cut(iq, found, 4, mistuned_hz=35e3))


@pytest.mark.parametrize(
    ("file_name", "name", "seed", "outcome"),
    [
        ("x_250k.cf32", "bell", 0, "already_there"),
        ("x_250k.cf32", "chime", 0, "relabelled"),
        ("moved/x_250k.cf32", "chime", 0, "relabelled"),
        ("renamed_250k.cf32", "bell", 0, "already_there"),
        ("x_250k.cf32", "bell", 1, "added"),
    ],
)
def test_a_capture_that_another_detector_cut(tmp_path, file_name, name, seed, outcome):
    site, (iq, found) = Site(tmp_path / "site"), burst("doorbell", 0)
    with site.database.writing() as db, examples.editing(db, "taught long ago") as edit:
        old = cut(iq, found, 3, early=0.1, late=-0.2, mistuned_hz=2e3)
        edit.add(examples.Example("bell", old, str(tmp_path / "x_250k.cf32"), found.sample_start - 900))
    assert site.label(save(tmp_path / file_name, burst("doorbell", seed)[0]), name)[outcome] == 1


def test_a_capture_gives_again_what_it_gave_before(tmp_path):
    """Alone it gives several examples; among five it would give one, and leave the others under the wrong name."""
    site, folder = Site(tmp_path / "site"), captures(tmp_path / "in", ["doorbell"])
    ring = band(["doorbell"], 8, snr_db=60).iq
    iq = hiss(7.5)
    for start_s in (0.1, 3, 6):
        place(iq, ring / np.abs(ring).max(), start_s, 0, 15)
    count = site.label(save(folder / "doorbell" / "long_250k.cf32", iq), "wrong")["added"]
    assert site.label(folder, by_folder=True)["relabelled"] == count > 1
