"""GNU Radio's wire format, against bytes recorded from the real program."""

import json
import struct
import time

import numpy as np
import pytest

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.pmt import Pair, PmtReader, _serialise, serialise_dict
from llmaug_edge.sources.pace import Pace
from llmaug_edge.sources.stream_decoder import StreamDecoder
from tests.support import shared


def entries(*kinds):
    return [entry for entry in json.loads(shared("wire/index.json").read_text())["entries"] if entry["kind"] in kinds]


def message(first_item, payload, *tags):
    """Each tag is (item, key, serialised value, sender)."""
    packed = b"".join(
        struct.pack("<Q", item) + _serialise(key) + value + _serialise(by) for item, key, value, by in tags
    )
    return struct.pack("<3sQQ", b"\xf0\x5f\x01", first_item, len(tags)) + packed + bytes(payload)


def clock(seconds, fraction):
    return struct.pack(">BIBQBd", 0x0C, 2, 0x0B, seconds, 0x04, fraction)


def decode(messages, **options):
    decoder = StreamDecoder("stream", ReadOptions(**options))
    return [item for each in messages for item in decoder.decode(each)]


def assert_same(value, expected):
    match expected["type"]:
        case "nil":
            assert value is None
        case "pair":
            assert isinstance(value, Pair)
            assert_same(value.car, expected["car"])
            assert_same(value.cdr, expected["cdr"])
        case "dict":
            assert list(value or {}) == [key["value"] for key, _ in expected["items"]]
            for key, item in expected["items"]:
                assert_same(value[key["value"]], item)
        case "tuple" | "vector":
            for each, item in zip(value, expected["value"], strict=True):
                assert_same(each, item)
        case "double":
            np.testing.assert_equal(value, float(expected["value"]))
        case _ if np.iscomplexobj(value):
            np.testing.assert_array_equal(np.stack([np.real(value), np.imag(value)], -1), expected["value"])
        case _:
            np.testing.assert_array_equal(value, expected["value"])


def test_every_recorded_pmt():
    for entry in entries("pmt", "message"):
        reader = PmtReader(data := shared(f"wire/{entry['file']}").read_bytes())
        assert_same(reader.value(), entry["expected"])
        assert reader.position == len(data)


def test_every_recorded_complex_stream():
    streams = [entry for entry in entries("stream") if entry["dtype"] == "<c8"]
    assert len(streams) > 10
    for entry in streams:
        items = decode([shared(f"wire/{each['files'][-1]}").read_bytes() for each in entry["messages"]], rate_hz=1e6)
        iq = np.concatenate([item.iq for item in items if isinstance(item, Block)])
        assert iq.view("f4").reshape(-1, 2).tolist() == [
            s for each in entry["messages"] for s in each["expected"]["samples"]
        ]
        lost = [item for item in items if isinstance(item, Gap)]
        assert lost == [Gap(8, 8)] * (entry["name"] == "stream_gap") or entry["name"] == "stream_retune"


def test_a_dictionary_is_written_as_gnu_radio_writes_it():
    assert serialise_dict({"a": 1, "left out": None}) == shared("wire/pmt_dict_one.bin").read_bytes()
    assert bytes(PmtReader(serialise_dict({"a": "x" * 2000})).value()["a"]) == b"x" * 2000


def test_a_retune_splits_a_message_at_its_tag():
    tags = [(0, "rx_rate", _serialise(1e6), "usrp"), (3, "rx_freq", _serialise(9e8), "usrp")]
    before, after = decode([message(0, np.ones(8, "c8"), *tags)], centre_hz=1e8)
    assert (len(before.iq), before.tuning.centre_hz, after.sample_start, after.tuning.centre_hz) == (3, 1e8, 3, 9e8)


def test_a_radio_overflow_shows_only_in_its_clock():
    first = message(0, np.ones(1000, "c8"), (0, "rx_time", clock(1_700_000_000, 0.0), "usrp"))
    second = message(1000, np.ones(1000, "c8"), (1000, "rx_time", clock(1_700_000_000, 0.005), "usrp"))
    _, gap, block = decode([first, second], rate_hz=1e6)
    assert gap == Gap(1000, 4000)
    assert (block.sample_start, block.flowgraph_sample, block.time_s) == (5000, 1000, 1_700_000_000.005)


def test_the_radios_rounding_of_the_blocks_rate_is_kept():
    tags = [(0, "rx_rate", _serialise(999_999.0), "usrp"), (4, "rx_rate", _serialise(1e6), "tags_strobe2")]
    assert {block.tuning.rate_hz for block in decode([message(0, np.ones(8, "c8"), *tags)])} == {999_999}


def test_samples_wait_for_a_late_rate_tag():
    blocks = decode(
        [message(50, np.ones(8, "c8")), message(58, np.ones(8, "c8"), (60, "rx_rate", _serialise(1e6), "x"))]
    )
    assert [(block.sample_start, block.tuning.rate_hz) for block in blocks] == [(0, 1e6), (8, 1e6), (10, 1e6)]


def test_shorts_joined_and_split_between_i_and_q():
    parts = np.arange(20, dtype="<i2")
    blocks = decode([message(1, parts[1:5]), message(5, parts[5:])], rate_hz=1e6, sample_type="cs16")
    np.testing.assert_array_equal(np.concatenate([block.iq for block in blocks]).view("f4") * 32768, parts[2:])


def test_a_loss_is_counted_in_samples_whatever_the_vector_length():
    four_items = np.ones(4 * 16, "c8")
    assert Gap(128, 32) in [
        i for i in decode([message(n, four_items) for n in (0, 4, 10)], rate_hz=1e6) if isinstance(i, Gap)
    ]


def test_a_restart_is_a_break_and_not_a_loss():
    _, gap, block = decode([message(900, np.ones(8, "c8")), message(0, np.ones(8, "c8"))], rate_hz=1e6)
    assert (gap, block.sample_start) == (Gap(8, 0), 8)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bytes(12), "whole number of samples"),
        (struct.pack("<3sQQ", b"\xf0\x5f\x01", 0, 10**6), "limit"),
        (struct.pack("<3sQQQ", b"\xf0\x5f\x01", 0, 1, 0) + b"\x07" * 999, "nested"),
        (struct.pack("<3sQQQ", b"\xf0\x5f\x01", 0, 1, 0) + b"\x0a\x0b\xff\xff\xff\xff\x01\x00", "cut short"),
    ],
    ids=["size", "tags", "depth", "vector"],
)
def test_bytes_that_do_not_fit_are_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        decode([data], rate_hz=1e6)


def radio(item, rate_hz=None, centre_hz=None, stamp=None, by="soapy_source0"):
    values = {"rx_time": stamp and clock(*stamp), "rx_freq": centre_hz and _serialise(centre_hz)}
    values["rx_rate"] = rate_hz and _serialise(rate_hz)
    return [(item, key, value, by) for key, value in values.items() if value]


def block(item, rate_hz, centre_hz):
    return [(item, key, _serialise(v), "tags_strobe1") for key, v in (("rx_rate", rate_hz), ("rx_freq", centre_hz))]


def thousands(first_item, *tags):
    """A message of 1000 samples for each list of tags, which lie at its start."""
    starts = range(first_item, first_item + 1000 * len(tags), 1000)
    return [
        message(start, np.ones(1000, "c8"), *((start, *tag[1:]) for tag in own))
        for start, own in zip(starts, tags, strict=True)
    ]


def tunings(messages, **options):
    return [(each.tuning.rate_hz, each.tuning.centre_hz) for each in decode(messages, **options)]


def test_options_outrank_tags_that_passed_a_filter_and_later_tags_move_them():
    messages = thousands(0, radio(0, 2e6, 433e6), radio(0, 2e6, 433e6), radio(0, 2e6, 868e6), radio(0, 1e6))
    expected = [(250e3, 433.5e6), (250e3, 433.5e6), (250e3, 868.5e6), (125e3, 868.5e6)]
    assert tunings(messages, rate_hz=250e3, centre_hz=433.5e6) == expected
    assert tunings(messages, default_rate_hz=250e3, default_centre_hz=1e8)[0] == (2e6, 433e6)


@pytest.mark.parametrize("order", [1, -1])
def test_the_block_outranks_the_radio_and_a_retune_of_both_counts_once(order):
    retune = [radio(0, 2e6, 868e6), block(0, 250e3, 868.5e6)][::order]
    messages = thousands(0, radio(0, 2e6, 433e6) + block(0, 250e3, 433.5e6), *retune, radio(0, 2e6, 915e6))
    assert tunings(messages) == [(250e3, hertz) for hertz in (433.5e6, 868.5e6, 868.5e6, 915.5e6)]


def test_the_blocks_default_frequency_says_nothing():
    assert tunings(thousands(0, block(0, 1e6, 0.0)), centre_hz=4e8) == [(1e6, 4e8)]
    assert tunings(thousands(0, block(0, 1e6, 0.0)), default_centre_hz=4e8) == [(1e6, 4e8)]
    assert tunings(thousands(0, block(0, 1e6, 0.0) + radio(0, 1e6, 9e8))) == [(1e6, 9e8)]


def test_a_late_listener_tells_a_filters_offset_from_a_retune():
    for radio_hz, expected_hz in ((433e6, 433.5e6), (868e6, 868e6)):
        messages = thousands(10**6, [], radio(0, 2e6, radio_hz))
        assert tunings(messages, rate_hz=250e3, centre_hz=433.5e6)[-1] == (250e3, expected_hz)


def test_a_clock_that_counts_from_zero_gives_losses_but_no_dates():
    first, gap, second = decode(thousands(0, radio(0, stamp=(0, 0.0)), radio(0, stamp=(0, 0.005))), rate_hz=1e6)
    assert (gap, first.time_s) == (Gap(1000, 4000), pytest.approx(time.time(), abs=5))
    assert second.time_s - first.time_s == pytest.approx(0.005, abs=1e-6)


@pytest.mark.parametrize(("before", "after"), [(3, 1_700_000_000), (1_700_000_000, 0), (3, 1000)])
def test_setting_the_radios_clock_loses_nothing(before, after):
    _, gap, last = decode(thousands(0, radio(0, stamp=(before, 0.0)), radio(0, stamp=(after, 0.0))), rate_hz=1e6)
    assert gap == Gap(1000, 0)
    assert last.time_s == pytest.approx(after if after > 1e9 else time.time(), abs=5)


def test_a_late_listeners_first_overflow(monkeypatch):
    now_s = 100.0
    monkeypatch.setattr("time.monotonic", lambda: now_s)
    for stamp, by, is_exact in (((5, 0.301), "soapy_source0", True), ((1_700_000_000, 0.0), "usrp_source0", False)):
        decoder = StreamDecoder("stream", ReadOptions(rate_hz=1e6))
        before, after = thousands(5 * 10**6, [], radio(0, stamp=stamp, by=by))
        list(decoder.decode(before))
        now_s += 0.3
        assert next(decoder.decode(after)) == Gap(1000, 300_000)
        assert decoder.counts_losses == is_exact


def test_losses_are_counted_only_once_the_radio_has_sent_a_stamp():
    for tags in ([], block(0, 1e6, 1e8), radio(0, stamp=(0, 0.0))):
        decoder = StreamDecoder("stream", ReadOptions(rate_hz=1e6))
        list(decoder.decode(*thousands(0, tags)))
        assert decoder.counts_losses == any(tag[1] == "rx_time" for tag in tags)


@pytest.mark.parametrize(("share", "warning"), [(1, None), (0.125, "120 kS/s"), (4, "4 MS/s")])
def test_a_stream_at_another_rate_than_it_claims_is_pointed_out_once(monkeypatch, caplog, share, warning):
    pace = Pace("stream")
    for step in range(100):
        monkeypatch.setattr("time.monotonic", lambda step=step: step / 10)
        pace.note_arrival(round(step * 1e5 * share), 1e6, was_awaited=True)
    assert [warning in record.message for record in caplog.records] == [True] * bool(warning)
