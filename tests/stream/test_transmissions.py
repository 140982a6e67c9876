import pytest

from llmaug_edge import Site
from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.detect.finders import ByDetection
from llmaug_edge.stream.search import signals_in
from tests.detect.scenes import plateau, wave
from tests.support import RATE_HZ, hiss, place, save


@pytest.mark.parametrize("jobs", [1, 2])
def test_pieces_share_a_number_until_the_sender_stops(tmp_path, jobs):
    iq = hiss(40)
    for start_s, seconds, offset_hz in [(1, 36, 50e3), (2, 4, -40e3), (8, 0.2, -40e3)]:
        place(iq, wave("gfsk", 10e3, seconds), start_s, offset_hz, 5)
    pieces = {}
    for event in Site(tmp_path).replay(save(tmp_path / "a_250k.cf32", iq), jobs=jobs):
        if event.type == "signal":
            pieces.setdefault(event.transmission, []).append(event)
    assert sorted(round(sum(each.sample_count for each in own) / RATE_HZ, 1) for own in pieces.values()) == [0.2, 4, 36]
    for own in pieces.values():
        assert [each.continues for each in own] == [True] * (len(own) - 1) + [False]


def test_a_scan_knows_the_floor_when_it_returns():
    """Noise at the centre is a channel filter's, unless the band was seen without it."""
    here, there = Tuning(RATE_HZ, 100e6), Tuning(RATE_HZ, 200e6)
    busy = Block(place(hiss(1, seed=2), plateau(1, -0.1, 0.1), 0, 0, 15), 500_000, here)
    before = [Block(hiss(1), 0, here), Block(hiss(1, seed=1), 250_000, there)]
    (signal,) = signals_in("scan", [*before, busy], ByDetection())
    assert signal.middle_hz == pytest.approx(100e6, abs=3e3)
    assert not list(signals_in("scan", [busy], ByDetection()))
