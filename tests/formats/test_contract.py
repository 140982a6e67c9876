"""What every source of samples must do, whatever holds them."""

import json
import os
import pickle
import tarfile
import threading
import zipfile

import h5py
import numpy as np
import pytest
import soundfile
import zmq

from llmaug_edge.core.samples import Block, Frames
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.sources.files import open_file
from llmaug_edge.sources.zmq_stream import ZmqStream
from tests.support import hiss, save

IQ = hiss(1)[: 128 * 1500]
OPTIONS = ReadOptions(rate_hz=250e3, centre_hz=433.92e6)


def raw(folder):
    return save(folder / "x.cf32", IQ)


def npy(folder):
    np.save(folder / "x.npy", IQ)
    return folder / "x.npy"


def wav(folder):
    soundfile.write(folder / "x.wav", IQ.view("f4").reshape(-1, 2), 250_000, "FLOAT")
    return folder / "x.wav"


def sigmf_pair(folder):
    captures = [{"core:sample_start": start} for start in (0, 70_001)]
    (folder / "x.sigmf-meta").write_text(json.dumps({"global": {"core:datatype": "cf32_le"}, "captures": captures}))
    return save(folder / "x.sigmf-data", IQ)


def sigmf_tar(folder, name="x.sigmf", mode="w"):
    with tarfile.open(folder / name, mode) as tar:
        for path in (sigmf_pair(folder), folder / "x.sigmf-meta"):
            tar.add(path, path.name)
    return folder / name


def sigmf_gzip(folder):
    return sigmf_tar(folder, "x.sigmf.gz", "w:gz")


def sigmf_zip(folder):
    with zipfile.ZipFile(folder / "x.sigmf.zip", "w") as zipped:
        for path in (sigmf_pair(folder), folder / "x.sigmf-meta"):
            zipped.write(path, path.name)
    return folder / "x.sigmf.zip"


def pipe(folder):
    os.mkfifo(path := folder / "x.cf32")
    threading.Thread(target=path.write_bytes, args=[IQ.tobytes()], daemon=True).start()
    return path


def radioml_2016(folder):
    (folder / "x.pkl").write_bytes(pickle.dumps({("AM", 0): IQ.view("f4").reshape(-1, 128, 2).transpose(0, 2, 1)}))
    return folder / "x.pkl"


def radioml_2018(folder):
    with h5py.File(folder / "x.hdf5", "w") as file:
        file.update(X=IQ.view("f4").reshape(-1, 128, 2), Y=np.eye(24)[[0] * 1500], Z=np.zeros((1500, 1)))
    return folder / "x.hdf5"


def stream(folder):
    address, stop = f"ipc://{folder}/stream", threading.Event()
    with zmq.Context() as context, context.socket(zmq.PUSH) as socket:
        socket.bind(address)
        threading.Thread(target=lambda: [socket.send(part) for part in np.split(IQ, 30)], daemon=True).start()
        for item in ZmqStream(address, OPTIONS).read(stop):
            yield item
            if item.sample_start + len(item.iq) == len(IQ):
                stop.set()


RECORDINGS = [raw, npy, wav, sigmf_pair, sigmf_tar, sigmf_gzip, sigmf_zip]


@pytest.mark.parametrize("make", [*RECORDINGS, pipe, stream, radioml_2016, radioml_2018])
def test_samples_come_whole_in_order_and_in_bounded_parts(tmp_path_factory, make):
    folder = tmp_path_factory.mktemp("s")
    items, position = list(stream(folder) if make is stream else open_file(make(folder), OPTIONS)[0].read()), 0
    for item in items:
        assert item.iq.dtype == np.complex64
        assert item.iq.flags.c_contiguous
        assert 0 < item.iq.size <= 2**18
        if isinstance(item, Frames):
            assert item.indices[0] * 128 == position
        else:
            assert (item.sample_start, item.tuning.rate_hz, item.tuning.centre_hz) == (position, 250e3, 433.92e6)
        position += item.iq.size
    np.testing.assert_array_equal(np.concatenate([item.iq.ravel() for item in items]), IQ)


@pytest.mark.parametrize("make", RECORDINGS)
@pytest.mark.parametrize(("start", "stop"), [(0, 1), (5, 70_001), (69_000, 150_000), (100_000, len(IQ))])
def test_any_part_of_a_recording_can_be_read_from_elsewhere(tmp_path, monkeypatch, make, start, stop):
    monkeypatch.chdir(tmp_path)
    (recording,) = open_file(make(tmp_path).relative_to(tmp_path), OPTIONS)
    sent = pickle.dumps(recording.excerpt(start, stop))
    monkeypatch.chdir(tmp_path.parent)
    blocks = [item for item in pickle.loads(sent).read(start, stop) if isinstance(item, Block)]
    assert blocks[0].sample_start == start
    np.testing.assert_array_equal(np.concatenate([block.iq for block in blocks]), IQ[start:stop])
