"""Whatever the input, our own parsers give a sound value or their own error. HYPOTHESIS_PROFILE=long fuzzes."""

import json
import math
import pickle
import struct
from contextlib import suppress
from pathlib import PurePosixPath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.augment.prompts import STYLES
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import class_name, file_stem, printable
from llmaug_edge.core.samples import Block
from llmaug_edge.core.units import parse_hz
from llmaug_edge.formats.filenames import name_hints
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.pmt import PmtReader, serialise_dict
from llmaug_edge.sinks.mqtt import topic_level
from llmaug_edge.sources.files import open_file
from llmaug_edge.sources.stream_decoder import StreamDecoder

pmt_like = st.lists(
    st.one_of(st.integers(0, 13).map(lambda n: bytes([n])), st.binary(max_size=9), st.just(bytes(3)))
).map(b"".join)
tag_keys = st.sampled_from([b"\x02\x00\x07rx_rate", b"\x02\x00\x07rx_freq", b"\x02\x00\x07rx_time", b""])
json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.integers(0, 70) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["vectors", "a"]), inner),
    max_leaves=10,
)


@given(
    st.dictionaries(
        st.text(max_size=20),
        st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False) | st.text(max_size=50),
        min_size=1,
    )
)
def test_pmt_round_trip(fields):
    assert PmtReader(serialise_dict(fields)).value() == fields


@given(
    st.lists(
        st.tuples(st.integers(0, 2**61), st.integers(0, 2), st.integers(0, 2**64 - 1), tag_keys, pmt_like), max_size=4
    ),
    st.sampled_from(["cf32", "cs16", "cu8"]),
)
def test_stream_messages(messages, sample_type):
    decoder, position = StreamDecoder("fuzz", ReadOptions(rate_hz=1e6, sample_type=sample_type)), 0
    with suppress(InputError):
        for first, tag_count, tag_item, key, rest in messages:
            for item in decoder.decode(struct.pack("<3sQQQ", b"\xf0\x5f\x01", first, tag_count, tag_item) + key + rest):
                assert item.sample_start == position
                assert not isinstance(item, Block) or np.isfinite(item.iq).all()
                position += len(item.iq) if isinstance(item, Block) else item.sample_count


@given(st.text() | st.from_regex(r"[a-z_.,\-\d]{0,9}(\d{1,30}[kMG]?(Hz|sps)?[_.-]){1,3}cu8", fullmatch=True))
def test_file_names(name):
    hints = name_hints(name)
    assert hints.rate_hz is None or 100 <= hints.rate_hz <= 1e10
    assert hints.centre_hz is None or math.isfinite(hints.centre_hz)


@given(st.integers(1, 60_000), st.integers(1, 9999))
def test_rtl_433_names_round_trip(hundredths_mhz, rate_khz):
    hints = name_hints(f"g001_{hundredths_mhz / 100}M_{rate_khz}k.cu8")
    assert (hints.centre_hz, hints.rate_hz) == (hundredths_mhz * 1e4, rate_khz * 1e3)


@given(
    st.sampled_from(list(STYLES)), st.text() | st.text("0123456789,\n .-e") | json_values.map(json.dumps), st.booleans()
)
def test_llm_replies(style, text, complete):
    assert all(row is None or row.shape == (2,) for row in STYLES[style].read(text, complete, 2))


_KEYS = (
    "datatype sample_rate num_channels offset trailing_bytes dataset sample_start sample_count "
    "header_bytes global_index frequency datetime label freq_lower_edge freq_upper_edge"
)
_fields = st.dictionaries(st.sampled_from([f"core:{key}" for key in _KEYS.split()]), json_values, max_size=3)


@given(_fields, st.lists(_fields, max_size=3), st.lists(_fields, max_size=2))
def test_sigmf_metadata(tmp_path_factory, header, captures, annotations):
    stem = tmp_path_factory.getbasetemp() / "fuzz"
    stem.with_suffix(".sigmf-data").write_bytes(bytes(256))
    document = {
        "global": {"core:datatype": "ci8", "core:sample_rate": 1e6} | header,
        "captures": captures,
        "annotations": annotations,
    }
    stem.with_suffix(".sigmf-meta").write_text(json.dumps(document))
    with suppress(InputError):
        for recording in open_file(stem, ReadOptions()):
            assert (
                sum(len(item.iq) for item in recording.read() if isinstance(item, Block))
                == recording.sample_count
                <= 128
            )


@given(st.integers(0, 5), st.integers(0, 330), st.binary(max_size=3))
def test_damaged_pickles(tmp_path_factory, protocol, position, damage):
    whole, path = (
        pickle.dumps({("a", 1): np.ones((1, 2, 16), "f4")}, protocol),
        tmp_path_factory.getbasetemp() / "fuzz.pkl",
    )
    path.write_bytes(whole[:position] + damage + whole[position + 1 :])
    with suppress(InputError):
        assert all(np.isfinite(batch.iq).all() for batch in open_file(path, ReadOptions())[0].read())


@given(st.text())
def test_users_text_stays_text(text):
    assert len(PurePosixPath(stem := file_stem(text)).parts) <= 1
    assert not stem.startswith(".")
    assert not set(topic_level(text)) & set("/+#\0")
    assert not set(printable(text)) & set("\n\r\x1b\x9b")


@pytest.mark.parametrize(
    ("text", "hertz"), [("250000", 250e3), ("2e6", 2e6), ("250k", 250e3), ("433.92M", 433.92e6), (" 2.4 MS/s", 2.4e6)]
)
def test_frequencies(text, hertz):
    assert parse_hz(text) == hertz


@pytest.mark.parametrize("text", ["", "fast", "1,024k", "nan", "1e999"])
def test_unclear_frequencies_are_refused(text):
    with pytest.raises(InputError):
        parse_hz(text)


def test_class_names():
    assert class_name(" Tu\u0308r 門 ") == "Tür 門"
    for text in ("", "Unknown", "a\nb", "x" * 201):
        with pytest.raises(InputError):
            class_name(text)
