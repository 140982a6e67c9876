import pickle
import tracemalloc

import h5py
import numpy as np
import pytest

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.sources.files import open_file
from tests.support import shared

RNG = np.random.default_rng(0)
GROUPS = {(name, snr_db): RNG.normal(size=(9, 2, 128)).astype("f4") for name in ("QPSK", "AM") for snr_db in (-4, 10)}


def read(path, **options):
    (dataset,) = open_file(path, ReadOptions(**options))
    batches = list(dataset.read())
    return [np.concatenate([getattr(batch, part) for batch in batches]) for part in ("iq", "indices", "names")]


def as_iq(groups):
    rows = np.concatenate(list(groups.values()))
    return rows[:, 0] + 1j * rows[:, 1]


@pytest.mark.parametrize("protocol", range(6))
def test_any_pickle_protocol(tmp_path, protocol):
    awkward = {(np.str_(name), np.int64(snr_db)): np.asfortranarray(rows) for (name, snr_db), rows in GROUPS.items()}
    transposed = {key: rows.transpose(2, 0, 1).copy().transpose(1, 2, 0) for key, rows in GROUPS.items()}
    for groups in (GROUPS, awkward, transposed):
        (tmp_path / "RML2016.10b.dat").write_bytes(pickle.dumps(groups, protocol))
        iq, indices, names = read(tmp_path / "RML2016.10b.dat")
        np.testing.assert_array_equal(iq, as_iq(GROUPS))
        assert (indices.tolist(), names.tolist()) == (list(range(36)), ["QPSK"] * 18 + ["AM"] * 18)


def test_python_2_text_pickle_as_distributed(tmp_path):
    rows = GROUPS["AM", 10]
    (tmp_path / "x.pkl").write_bytes(
        b"(dp0\n(S'AM'\np1\nI10\ntp2\ncnumpy.core.multiarray\n_reconstruct\np3\n(cnumpy\nndarray\np4\n(I0\ntp5\nS'b'\n"
        b"p6\ntp7\nRp8\n(I1\n(I9\nI2\nI128\ntp9\ncnumpy\ndtype\np10\n(S'f4'\np11\nI0\nI1\ntp12\nRp13\n(I3\nS'<'\np14\n"
        b"NNNI-1\nI-1\nI0\ntp15\nbI00\nS" + repr(rows.tobytes())[1:].encode() + b"\np16\ntp17\nbs."
    )
    np.testing.assert_array_equal(read(tmp_path / "x.pkl")[0], rows[:, 0] + 1j * rows[:, 1])


def test_choosing_frames_keeps_their_numbers(tmp_path):
    (tmp_path / "x.pkl").write_bytes(pickle.dumps(GROUPS))
    iq, indices, names = read(tmp_path / "x.pkl", classes=("AM",), snr_range_db=(0, 20), per_class=4)
    assert len(iq) == 4
    assert set(names) == {"AM"}
    assert indices.min() >= 27
    np.testing.assert_array_equal(iq, as_iq(GROUPS)[indices])


def test_a_pickle_cannot_run_code(tmp_path):
    marker = tmp_path / "ran"
    (tmp_path / "x.pkl").write_bytes(f"cbuiltins\nopen\n(V{marker}\nVw\ntR.".encode())
    with pytest.raises(InputError, match=r"builtins\.open"):
        read(tmp_path / "x.pkl")
    assert not marker.exists()


@pytest.mark.parametrize(
    "content",
    [pickle.dumps(GROUPS)[:-900], pickle.dumps([1]), pickle.dumps({"a": np.zeros(3)})],
    ids=["cut", "list", "keys"],
)
def test_other_pickles_are_refused(tmp_path, content):
    (tmp_path / "x.pkl").write_bytes(content)
    with pytest.raises(InputError, match="RadioML"):
        read(tmp_path / "x.pkl")


def test_a_pickle_is_not_held_in_memory(tmp_path):
    (tmp_path / "x.pkl").write_bytes(pickle.dumps({("a", n): np.ones((1000, 2, 128), "f4") for n in range(60)}, 2))
    tracemalloc.start()
    count = sum(len(batch.iq) for batch in open_file(tmp_path / "x.pkl", ReadOptions())[0].read())
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 60_000
    assert peak_bytes < 20e6


def test_real_2016_file_equals_what_pickle_reads():
    path = shared("data/radioml/RML2016.04C-part.pkl")
    np.testing.assert_array_equal(read(path)[0], as_iq(pickle.loads(path.read_bytes(), encoding="latin1")))


def test_real_2018_file_has_the_corrected_class_order():
    path = shared("data/radioml/RML2018.01A-part.hdf5")
    iq, _, names = read(path)
    with h5py.File(path) as file:
        np.testing.assert_array_equal(iq.imag, file["X"][:, :, 1])
    assert (names[0], names[210], names[-1]) == ("OOK", "FM", "OQPSK")
    assert np.abs(iq[219]).std() < 0.1 * np.abs(iq[219]).mean(), "FM has a steady envelope"
