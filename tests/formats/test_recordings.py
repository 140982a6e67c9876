"""The same samples in every form that a user may have them."""

import io
import json
import tarfile
import zipfile

import numpy as np
import pytest
import sigmf
import soundfile

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.sigmf_meta import Metadata
from llmaug_edge.sources.files import expand, open_file
from tests.support import shared

PARTS = np.random.default_rng(0).integers(-128, 128, 4000) / 128
IQ = PARTS.view(np.complex128)
DATATYPES = ["ci8", "cu8"] + [f"c{t}_{o}" for t in ("f32", "f64", "i16", "u16", "i32", "u32") for o in ("le", "be")]


def encoded(datatype):
    kind, bits = datatype[1], int(datatype[2:].partition("_")[0])
    scale = 1 if kind == "f" else 2 ** (bits - 1)
    return ((PARTS + (kind == "u")) * scale).astype(f"{'>' if 'be' in datatype else '<'}{kind}{bits // 8}").tobytes()


def meta(header=(), captures=None, annotations=()):
    fields = {"core:datatype": "cf32_le", "core:sample_rate": 250e3, "core:version": "1.2.0"} | dict(header)
    captures = captures or [{"core:sample_start": 0, "core:frequency": 433.92e6}]
    return json.dumps({"global": fields, "captures": captures, "annotations": list(annotations)})


def pair(folder, data=None, **parts):
    (folder / "rec.sigmf-data").write_bytes(encoded("cf32_le") if data is None else data)
    (folder / "rec.sigmf-meta").write_text(meta(**parts))
    return folder / "rec.sigmf-meta"


def opened(path, **options):
    (recording,) = open_file(path, ReadOptions(**options))
    return recording


def samples(recording):
    return np.concatenate([item.iq for item in recording.read() if isinstance(item, Block)])


def assert_reads(recording, centre_hz=433.92e6):
    # Unsigned types are centred half a step up.
    np.testing.assert_allclose(samples(recording), IQ, atol=0.006)
    assert (recording.segments[0].tuning.rate_hz, recording.segments[0].tuning.centre_hz) == (250e3, centre_hz)


@pytest.mark.parametrize("datatype", DATATYPES)
def test_every_sigmf_datatype(tmp_path, datatype):
    assert_reads(opened(pair(tmp_path, encoded(datatype), header={"core:datatype": datatype})))


@pytest.mark.parametrize("name", ["rec", "rec.sigmf-data", "rec.sigmf-meta"])
def test_sigmf_by_any_of_its_names(tmp_path, name):
    pair(tmp_path)
    assert_reads(opened(tmp_path / name))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_sigmf_with_a_byte_order_mark_and_numbers_as_text(tmp_path, encoding):
    text = meta({"core:sample_rate": "250000"}, [{"core:sample_start": "0", "core:frequency": "4.3392e8"}])
    pair(tmp_path).write_text(text, encoding)
    assert_reads(opened(tmp_path / "rec"))


def test_sigmf_headers_trailer_and_another_data_file(tmp_path):
    raw = encoded("cf32_le")
    (tmp_path / "other.bin").write_bytes(b"H" * 5 + raw[:8000] + b"H" * 7 + raw[8000:] + b"T" * 11)
    captures = [
        {"core:sample_start": 0, "core:header_bytes": 5, "core:frequency": 433.92e6},
        {"core:sample_start": 1000, "core:header_bytes": 7},
    ]
    (tmp_path / "rec.sigmf-meta").write_text(meta({"core:dataset": "other.bin", "core:trailing_bytes": 11}, captures))
    assert_reads(opened(tmp_path / "rec"))
    assert expand([tmp_path], ReadOptions()) == [tmp_path / "rec.sigmf-meta"]


def test_sigmf_offset_retune_and_lost_samples(tmp_path):
    captures = [
        {
            "core:sample_start": 500,
            "core:frequency": 1e8,
            "core:global_index": 0,
            "core:datetime": "2020-01-01T00:00:00Z",
        },
        {"core:sample_start": 1500, "core:frequency": 2e8, "core:global_index": 1300},
    ]
    first, gap, second = opened(pair(tmp_path, header={"core:offset": 500}, captures=captures)).read()
    assert (first.sample_start, first.tuning.centre_hz, first.time_s) == (500, 1e8, 1577836800)
    assert gap == Gap(1500, 300)
    assert (second.sample_start, second.tuning.centre_hz) == (1500, 2e8)
    np.testing.assert_array_equal(second.iq, IQ[1000:])


def test_sigmf_channels_are_separate_recordings(tmp_path):
    both = np.column_stack([IQ, -IQ]).astype(np.complex64).tobytes()
    left, right = open_file(pair(tmp_path, both, header={"core:num_channels": 2}), ReadOptions())
    assert_reads(left)
    np.testing.assert_array_equal(samples(right), -IQ)


def test_annotations_as_people_write_them(tmp_path):
    annotations = [
        {
            "core:sample_start": 10,
            "core:sample_count": 50,
            "core:label": " a ",
            "core:freq_lower_edge": 433.93e6,
            "core:freq_upper_edge": 433.94e6,
        },
        {"core:sample_start": 2.0e1, "core:comment": "b\nmore words"},
        {
            "core:sample_start": 30,
            "core:sample_count": 5,
            "core:label": "c",
            "core:freq_lower_edge": -5e3,
            "core:freq_upper_edge": 5e3,
        },
        {"core:sample_start": 40, "core:sample_count": 5},
    ]
    found = opened(pair(tmp_path, annotations=annotations)).annotations
    assert [(a.name, a.sample_start, a.sample_count, a.edges_hz) for a in found] == [
        ("a", 10, 50, (10e3, 20e3)),
        ("b", 20, 1980, None),
        ("c", 30, 5, (-5e3, 5e3)),
    ]


@pytest.mark.parametrize("suffix", [".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip"])
def test_an_archive_pairs_each_metadata_with_its_own_data_and_writes_nothing(tmp_path, suffix):
    members = {
        "a/a.sigmf-data": encoded("ci16_le"),
        "../b.sigmf-meta": meta({"core:datatype": "cu8"}).encode(),
        "../b.sigmf-data": encoded("cu8"),
        "a/a.sigmf-meta": meta({"core:datatype": "ci16_le"}).encode(),
    }
    (tmp_path / "in").mkdir()
    path = tmp_path / "in" / f"two{suffix}"
    if suffix.endswith("zip"):
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    else:
        with tarfile.open(path, f"w:{suffix[7:]}") as archive:
            for name, content in members.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    recordings = open_file(path, ReadOptions())
    assert len(recordings) == 2
    for recording in recordings:
        assert_reads(recording)
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [path]


def test_an_archive_from_the_sigmf_library(tmp_path):
    sigmf.fromfile(pair(tmp_path), skip_checksum=True).archive(tmp_path / "packed.sigmf")
    assert_reads(opened(tmp_path / "packed.sigmf"))


@pytest.mark.parametrize(
    ("container", "subtype"), [("WAV", s) for s in ("PCM_U8", "PCM_16", "PCM_24", "FLOAT")] + [("RF64", "PCM_16")]
)
def test_wav(tmp_path, container, subtype):
    path = tmp_path / "SDRSharp_20240101_120000Z_433920000Hz_IQ.WAV"
    soundfile.write(path, PARTS.reshape(-1, 2), 250_000, subtype, format=container)
    assert_reads(opened(path))


@pytest.mark.parametrize(
    ("name", "datatype"),
    [
        ("g001_433.92M_250k.cu8", "cu8"),
        ("À la porte_433.92MHz_250KSPS.CS16", "ci16_le"),
        ("gqrx_20240101_120000_433920000_250000_fc.raw", "cf32_le"),
        ("RTL-SDR-20240101_120000-433_92MHz-250KSps-1MHz.complex16s", "ci8"),
        ("USRP-20240101_120000-433_92MHz-250KSps-1MHz.complex32s", "ci16_le"),
        ("x_433920kHz_0.25Msps.cfile", "cf32_le"),
    ],
)
def test_raw_files_as_programs_name_them(tmp_path, name, datatype):
    (tmp_path / name).write_bytes(encoded(datatype))
    assert_reads(opened(tmp_path / name))


def test_options_override_the_name_and_settings_only_fill_in(tmp_path):
    path = tmp_path / "x_100M_1000k.cu8"
    path.write_bytes(encoded("ci16_le"))
    assert_reads(opened(path, rate_hz=250e3, centre_hz=433.92e6, sample_type="cs16"))
    assert opened(path, default_rate_hz=5e5).segments[0].tuning.rate_hz == 1e6


@pytest.mark.parametrize("array", [IQ, IQ.astype(">c8"), IQ[None], (PARTS * 128).astype("i1").reshape(-1, 2)])
def test_npy(tmp_path, array):
    np.save(tmp_path / "x_250k.npy", array)
    assert_reads(opened(tmp_path / "x_250k.npy"), centre_hz=None)


def test_stray_values_and_a_cut_sample_are_read_with_a_warning(tmp_path, caplog):
    spoilt = IQ.astype(np.complex64)
    spoilt[[3, 9]] = complex(np.nan, np.nan), complex(np.inf, -np.inf)
    (tmp_path / "x_250k.cf32").write_bytes(spoilt.tobytes() + b"abc")
    read = samples(opened(tmp_path / "x_250k.cf32"))
    assert read[3] == read[9] == 0
    np.testing.assert_array_equal(read[10:], IQ[10:])
    assert "NaN" in caplog.text
    assert "part of a sample" in caplog.text


def test_a_folder_gives_its_recordings_in_order_and_leaves_strays(tmp_path):
    for name in ("b.cu8", "a.cs8", "notes.txt", "._a.cs8", ".DS_Store"):
        (tmp_path / name).write_bytes(b"xx")
    pair(tmp_path)
    assert [path.name for path in expand([tmp_path], ReadOptions())] == ["a.cs8", "b.cu8", "rec.sigmf-meta"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x_250k.cu8", b"", "is empty"),
        ("x.cu8", b"abcd", "--rate"),
        ("x_250k_1000k.cu8", b"abcd", "--rate"),
        ("x_250k.bin", b"abcd", "--sample-type"),
        ("x.mp3", b"abcd", "no known format"),
        ("x_250k.cf32", np.random.default_rng(0).bytes(8000), "does not hold the floats"),
        ("x.sigmf-meta", meta().encode()[:50], "JSON"),
        ("x.sigmf-meta", b"[" * 200_000, "JSON"),
        ("x.sigmf-meta", b"{}", "not SigMF"),
        ("x.sigmf-meta", meta().encode(), "is missing"),
        ("x.sigmf-data", b"abcd", "no x.sigmf-meta"),
        ("x.sigmf", b"abcd" * 200, "not a whole SigMF archive"),
        ("x.wav", b"RIFF", "not a readable WAV"),
        ("x.npy", b"\x93NUMPY", "not a whole NumPy array"),
        ("x.hdf5", b"abcd", "not a whole HDF5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_by_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        samples(opened(tmp_path / name))


def test_mono_audio_is_refused_as_such(tmp_path):
    soundfile.write(tmp_path / "voice.wav", PARTS, 8000)
    with pytest.raises(InputError, match="mono audio"):
        opened(tmp_path / "voice.wav")


def test_real_sigmf_recordings():
    folder = shared("data/sigmf")
    oracle = samples(opened(folder / "oracle_slice.sigmf-meta"))
    np.testing.assert_allclose(oracle, np.fromfile(folder / "oracle_slice.sigmf-data", np.complex128), rtol=1e-6)
    beacon = opened(folder / "V16-beacon-NB-IoT-uplink")
    assert (beacon.sample_count, len(beacon.annotations)) == (512_000, 19)
    with pytest.raises(InputError, match="real-valued"):
        opened(folder / "sigmf_logo.sigmf-meta")
    with pytest.raises(InputError, match="has no samples"):
        opened(folder / "no_rate_no_data.sigmf-meta")


@pytest.mark.parametrize("key", ["core:frequency", "frequency"])
def test_edges_keep_their_place_under_another_centre_where_a_capture_states_none(tmp_path, key):
    captures = [{"core:sample_start": 0, key: 433.92e6}, {"core:sample_start": 1000}]
    edges = {"core:freq_lower_edge": 433.93e6, "core:freq_upper_edge": 433.94e6}
    annotations = [{"core:sample_start": start, "core:label": "bell"} | edges for start in (10, 1010)]
    path = pair(tmp_path, captures=captures, annotations=annotations)
    recording = opened(path, centre_hz=433.9e6)
    assert [each.edges_hz for each in recording.annotations] == [(10e3, 20e3)] * 2
    moved = Metadata(json.loads(path.read_text()), "rec").annotations_at(recording.segments)
    assert [[each[edge] for edge in edges] for each in moved] == [[433.91e6, 433.92e6]] * 2
