import numpy as np
import pytest

from llmaug_edge.core.events import Signal
from llmaug_edge.core.samples import Cutout
from llmaug_edge.stream.lasting_kinds import LastingKinds


def kinds_of(*pieces, numbers=(1, 1, 1)):
    signals = [
        Signal("x", 0, 1, 0, 1, 20, -20, False, cutout=Cutout(np.zeros(1)), transmission=number, continues=True)
        for number in numbers[: len(pieces)]
    ]
    for signal, piece in zip(signals, pieces, strict=True):
        signal.kind, signal.modulation, signal.symbol_rate_hz = piece
    return [signal.kind for signal in LastingKinds().take(signals)]


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        (("dmr", "fsk", 4800), (None, "fsk", 4801), "dmr"),
        (("dmr", "fsk", 4800), (None, "fsk", None), "dmr"),
        (("dmr", "fsk", 4800), (None, "fsk", 2400), None),
        (("dmr", "fsk", 4800), (None, "tone", None), None),
        (("dmr", "fsk", 4800), ("p25", "fsk", 4800), "p25"),
        (("nbfm", "fm", None), (None, "tone", None), "nbfm"),
        (("nbfm", "fm", None), (None, "fsk", 1200), None),
    ],
)
def test_a_piece_keeps_its_transmissions_kind_unless_it_differs(first, second, kind):
    assert kinds_of(first, second, second) == [first[0], kind, kind]


def test_another_transmission_gets_nothing():
    assert kinds_of(("dmr", "fsk", 4800), (None, "fsk", 4800), numbers=(1, 2)) == ["dmr", None]
