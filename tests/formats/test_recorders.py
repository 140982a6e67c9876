"""What particular programs write, also when they are killed."""

import json
import struct
import subprocess
import zlib

import numpy as np
import pytest
import sigmf
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Gap
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.sources.files import expand, open_file
from tests.formats.test_recordings import IQ, PARTS, assert_reads, encoded, opened, pair, samples
from tests.support import SYSTEM_PYTHON

SHORTS = encoded("ci16_le")
SETTINGS = {"default_rate_hz": 1e6, "default_centre_hz": 1e8}
TRAILER = b"LIST" + struct.pack("<I", 5) + b"INFOx\0"


def chunk(name, body, size=None):
    return name + struct.pack("<I", len(body) if size is None else size) + body


def wav(path, body, riff_size=None):
    form = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 2, 250_000, 1_000_000, 4, 16))
    path.write_bytes(chunk(b"RIFF", b"WAVE" + form + body, riff_size))
    return path


@pytest.mark.parametrize("trailer", [b"", TRAILER])
@pytest.mark.parametrize("size", [0, 100, 4001, len(SHORTS), 10**6, 2**31 - 1, 2**32 - 1])
def test_a_wav_is_read_whole_whatever_size_it_claims(tmp_path, size, trailer):
    assert_reads(opened(wav(tmp_path / "x_433.92M.wav", chunk(b"data", SHORTS, size) + trailer, 36)))


@pytest.mark.parametrize("trailer", [b"TAG" + bytes(125), b"ID3\x03" + bytes(60), chunk(b"mine", b"abc"), b"\0"])
def test_what_follows_a_wavs_samples_is_not_read_as_samples(tmp_path, trailer, caplog):
    assert_reads(opened(wav(tmp_path / "x_433.92M.wav", chunk(b"data", SHORTS) + trailer)))
    assert not caplog.text


def test_a_wav_over_four_gibibytes(tmp_path):
    path = wav(tmp_path / "x.wav", chunk(b"data", b"", len(SHORTS)))
    with path.open("r+b") as file:
        file.seek(44 + 2**32)
        file.write(SHORTS + TRAILER)
    assert opened(path).sample_count == 2**30 + len(IQ)
    np.testing.assert_array_equal(next(opened(path).read(2**30)).iq, IQ)


@pytest.mark.parametrize("subtype", ["PCM_24", "PCM_32", "DOUBLE"])
@pytest.mark.parametrize(("container", "endian"), [("WAVEX", "FILE"), ("WAV", "BIG"), ("RF64", "FILE")])
def test_other_forms_of_wav(tmp_path, container, endian, subtype):
    soundfile.write(tmp_path / "x_433.92M.wav", PARTS.reshape(-1, 2), 250_000, subtype, endian, container)
    assert_reads(opened(tmp_path / "x_433.92M.wav"))


@pytest.mark.parametrize(
    "auxi",
    [
        struct.pack("<8H16xI", 2026, 1, 5, 2, 12, 30, 1, 0, 433_920_000) + bytes(128),
        '<?xml version="1.0"?><Definition RadioCenterFreq="433920000" UTCSeconds="1767357001"/>'.encode("utf-16-le"),
    ],
    ids=["SpectraVue", "SDR Console"],
)
@pytest.mark.parametrize("order", [1, -1])
def test_auxi_comes_before_the_name_and_the_settings(tmp_path, auxi, order):
    path = wav(tmp_path / "x_100M.wav", b"".join([chunk(b"auxi", auxi), chunk(b"data", SHORTS)][::order]))
    assert_reads(recording := opened(path, **SETTINGS))
    assert recording.segments[0].time_s == 1767357001
    assert_reads(opened(path, centre_hz=5.0), centre_hz=5.0)


def test_kiwisdr_chunks_with_one_dropped(tmp_path):
    body = b"".join(
        chunk(b"kiwi", struct.pack("<BBII", 1, 0, 1000, (number + (number > 1)) * 2_000_000))
        + chunk(b"data", SHORTS[2000 * number :][:2000])
        for number in range(4)
    )
    recording = opened(wav(tmp_path / "20260102T123001Z_7020000_iq.wav", body))
    assert_reads(recording, centre_hz=7.02e6)
    assert [item for item in recording.read() if isinstance(item, Gap)] == [Gap(1000, 500)]
    np.testing.assert_array_equal(next(recording.read(499, 502)).iq, IQ[499:502])


@pytest.mark.parametrize("note", ["BBD_0001.TXT", "BBD_0001.txt"])
def test_portapack(tmp_path, note):
    (tmp_path / note).write_bytes(b"\xef\xbb\xbfcenter_frequency=433920000\r\nsample_rate=250000\r\nlatitude=1.5\r\n")
    (tmp_path / "BBD_0001.C16").write_bytes(SHORTS)
    assert_reads(opened(*expand([tmp_path], ReadOptions()), **SETTINGS))


def sdriq(bits=16, start=1767357001):
    header = struct.pack("<IQQII", 250_000, 433_920_000, start, bits, 0)
    values = (PARTS * 2 ** (bits - 1)).astype("<i2" if bits == 16 else "<i4")
    return header + struct.pack("<I", zlib.crc32(header)) + values.tobytes()


@pytest.mark.parametrize(("bits", "start"), [(16, 1767357001), (24, 1767357001000)])
def test_sdrangel(tmp_path, bits, start):
    (path := tmp_path / "x.sdriq").write_bytes(sdriq(bits, start))
    assert_reads(recording := opened(path, **SETTINGS))
    assert recording.segments[0].time_s == 1767357001
    path.write_bytes(b"\1" + sdriq(bits, start)[1:])
    with pytest.raises(InputError, match="damaged header"):
        opened(path)


META_SINK = """
import os, sys, numpy, pmt
from gnuradio import blocks, gr
def tag(at, key, value):
    return gr.python_to_tag((at, pmt.intern(key), value, pmt.PMT_F))
def stamp(fraction):
    return pmt.make_tuple(pmt.from_uint64(1767357001), pmt.from_double(fraction))
tags = [tag(0, "rx_freq", pmt.from_double(433.92e6)), tag(0, "rx_time", stamp(0)), tag(450, "burst", pmt.PMT_T)]
tags += [tag(1000, "rx_time", stamp(1300 / 250e3)), tag(1500, "rx_freq", pmt.from_double(315e6))]
kept = []
for name in ("inline.dat", "detached", "killed.cf32", "killed-detached.bin"):
    graph, source = gr.top_block(), blocks.vector_source_c(numpy.fromfile("iq", "c8"), False, 1, tags)
    sink = blocks.file_meta_sink(8, "out/" + name, 250e3, 1, blocks.GR_FILE_FLOAT, True, 300, pmt.make_dict(),
                                 "detached" in name)
    sink.set_unbuffered(True)
    graph.connect(source, sink)
    graph.run()
    kept.append((graph, sink))
    if "killed" not in name:
        sink.close()
os._exit(0)
"""


def test_what_the_real_file_meta_sink_writes(tmp_path, gnuradio_env):
    IQ.astype("c8").tofile(tmp_path / "iq")
    (tmp_path / "out").mkdir()
    subprocess.run([SYSTEM_PYTHON, "-c", META_SINK], cwd=tmp_path, env=gnuradio_env, check=True)
    paths = expand([tmp_path / "out"], ReadOptions())
    assert len(paths) == 4
    for path in [*paths, tmp_path / "out/detached.hdr"]:
        assert_reads(recording := opened(path, **SETTINGS))
        found = [(s.sample_start, s.tuning.centre_hz, s.samples_lost_before) for s in recording.segments]
        assert found == [(0, 433.92e6, 0), (1000, 433.92e6, 300), (1500, 315e6, 0)]
        assert recording.segments[2].time_s == pytest.approx(1767357001 + 1800 / 250e3, abs=1e-5)


def meta_header(marker=b"\x09", is_complex=True):
    """GNU Radio before 3.9 had the marker 07."""
    values = {
        b"strt": struct.pack(">BQ", 11, 150),
        b"bytes": struct.pack(">BQ", 11, 8 * len(IQ)),
        b"cplx": b"\0" if is_complex else b"\1",
        b"type": struct.pack(">Bi", 3, 5),
        b"size": struct.pack(">Bi", 3, 8),
        b"rx_time": struct.pack(">BIBQBd", 12, 2, 11, 0, 4, 0),
        b"rx_rate": struct.pack(">Bd", 4, 250e3),
        b"version": struct.pack(">Bi", 3, 0),
    }
    return b"".join(marker + b"\7\2" + struct.pack(">H", len(k)) + k + v for k, v in values.items()) + b"\6\6"


def test_an_old_file_meta_sink_and_one_of_real_values(tmp_path):
    (path := tmp_path / "x_433.92M.dat").write_bytes(meta_header(b"\7") + encoded("cf32_le"))
    assert_reads(recording := opened(path))
    assert recording.segments[0].time_s is None
    path.write_bytes(meta_header(is_complex=False) + encoded("cf32_le"))
    with pytest.raises(InputError, match="real values"):
        opened(path)


def test_a_sigmf_collection_in_both_of_its_forms(tmp_path):
    pair(tmp_path)
    sigmf.SigMFCollection(["rec.sigmf-meta"], base_path=tmp_path).tofile(tmp_path / "new")
    (tmp_path / "old.sigmf-collection").write_text(json.dumps({"collection": {"core:streams": [["rec", "hash"]]}}))
    for path in (tmp_path / "new.sigmf-collection", tmp_path / "old.sigmf-collection", tmp_path):
        assert expand([path], ReadOptions()) == [tmp_path / "rec.sigmf-meta"]


@given(st.sampled_from(["wav", "sdriq", "dat"]), st.integers(0, 160), st.binary(max_size=4), st.integers(0, 9000))
def test_damaged_headers(tmp_path_factory, suffix, position, damage, length):
    path = tmp_path_factory.getbasetemp() / f"damaged.{suffix}"
    body = chunk(b"auxi", bytes(range(40))) + chunk(b"kiwi", bytes(range(10))) + chunk(b"data", SHORTS)
    whole = {"wav": wav(path, body).read_bytes(), "sdriq": sdriq(), "dat": meta_header() + encoded("cf32_le")}[suffix]
    path.write_bytes((whole[:position] + damage + whole[position + len(damage) :])[: length or None])
    try:
        (recording,) = open_file(path, ReadOptions())
        assert len(samples(recording)) == recording.sample_count
    except InputError as error:
        assert str(path) in str(error)


def test_a_shells_star_gives_each_recording_once(tmp_path):
    pair(tmp_path)
    sigmf.SigMFCollection(["rec.sigmf-meta"], base_path=tmp_path).tofile(tmp_path / "all")
    for name, content in {"a.C16": SHORTS, "a.TXT": b"", "b.dat": SHORTS, "b.dat.hdr": meta_header()}.items():
        (tmp_path / name).write_bytes(content)
    expanded = expand(sorted(tmp_path.iterdir()), ReadOptions())
    assert [path.name for path in expanded] == ["a.C16", "b.dat", "rec.sigmf-meta"]
