import numpy as np
import pytest

from llmaug_edge.synth.packets import Protocol
from tests.detect.scenes import found, standard
from tools.bench.speed import bands

RATE_HZ, COUNT = 2e6, 40


def keyed(index, rng):
    return np.resize(Protocol("pwm", rng.uniform(3e-4, 6e-4), 24, 3, identity=index).render(25e3, rng), 25_000)


@pytest.mark.parametrize("make", [keyed, lambda index, rng: standard("p25", 1, 24e3, index)], ids=["keyed", "4fsk"])
@pytest.mark.parametrize("seed", range(2))
def test_every_station_of_a_crowd_is_reported_alone_in_every_piece(make, seed):
    rng = np.random.default_rng(seed)
    second = bands.stations([make(index, rng) for index in range(COUNT)], RATE_HZ, rng)
    reports = found(np.tile(second, 3), RATE_HZ)
    for moment_s in (0.5, 1.5, 2.5):
        now = [d for d in reports if d.sample_start < moment_s * RATE_HZ < d.sample_start + d.sample_count]
        assert [(d.lower_hz + d.upper_hz) / 2 for d in now] == pytest.approx(bands.places(COUNT) * RATE_HZ, abs=4e3)


def test_a_station_that_comes_up_beside_followed_ones_is_found():
    channels = [standard("p25", 1, 24e3, index) for index in range(COUNT)]
    before, after = (
        bands.stations(each, RATE_HZ, np.random.default_rng(1)) for each in ([0 * channels[0], *channels[1:]], channels)
    )
    reports = found(np.concatenate([before, before, before, after, after]), RATE_HZ)
    assert min(d.sample_start for d in reports if d.upper_hz < -0.4 * RATE_HZ) == pytest.approx(3 * RATE_HZ, rel=0.01)
