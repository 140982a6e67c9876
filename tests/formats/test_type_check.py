"""Samples of the wrong type are refused, and honest ones never are."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.sources.files import expand, open_file
from tests.support import hiss, shared

TYPES = ("cu8", "cs8", "cs16", "cf32", "cf64")
AT_A_RATE = ReadOptions(rate_hz=250e3)


def encoded(iq, name):
    parts = iq.astype(np.complex128).view(float)
    if name.startswith("cf"):
        return parts.astype(f"<f{int(name[2:]) // 8}").tobytes()
    bits, kind = int(name[2:]), name[1].replace("s", "i")
    levels = np.round((parts + (kind == "u")) * 2 ** (bits - 1) - 0.5 * (kind == "u"))
    limits = np.iinfo(dtype := np.dtype(f"<{kind}{bits // 8}"))
    return levels.clip(limits.min, limits.max).astype(dtype).tobytes()


def bursts(noise=0.03):
    iq = hiss(0.1, power=2 * noise**2)
    iq[8000:12000] += 0.4 * np.exp(0.7j * np.arange(4000))
    return iq


@pytest.mark.parametrize(("true", "declared"), list(itertools.permutations(TYPES, 2)))
def test_each_type_under_each_other_name_is_refused_by_its_own(tmp_path, true, declared):
    (path := tmp_path / f"x.{declared}").write_bytes(encoded(bursts(), true))
    with pytest.raises(InputError, match=f"not {declared}; give --sample-type {true}$"):
        open_file(path, AT_A_RATE)
    assert open_file(path, ReadOptions(250e3, sample_type=true))[0].sample_count == 25_000
    assert open_file(path, ReadOptions(250e3, sample_type=declared)), "the user may confirm the file's word"


@pytest.mark.parametrize("levels", [2**7, 2**15, 2**30])
def test_doubles_declared_as_singles_whatever_they_were_widened_from(tmp_path, levels):
    (tmp_path / "x.sigmf-data").write_bytes(encoded(np.round(bursts().astype(complex) * levels) / levels, "cf64"))
    (tmp_path / "x.sigmf-meta").write_text(json.dumps({"global": {"core:datatype": "cf32"}}))
    with pytest.raises(InputError, match="cf64"):
        open_file(tmp_path / "x", AT_A_RATE)


def test_a_guess_at_an_untyped_file_is_checked(tmp_path):
    (tmp_path / "x.bin").write_bytes(encoded(bursts(), "cs8"))
    with pytest.raises(InputError, match="cs8"):
        open_file(tmp_path / "x.bin", ReadOptions(250e3, sample_type="cu8"))


SHAPES = {
    "silence": lambda n, rng: np.zeros(n),
    "tone": lambda n, rng: np.exp(2j * np.pi * rng.choice([0.25, 0.125, rng.random()]) * np.arange(n)),
    "real tone": lambda n, rng: np.cos(rng.random() * np.arange(n)),
    "noise": lambda n, rng: rng.normal(size=n) + 1j * rng.normal(size=n),
    "keyed": lambda n, rng: rng.integers(0, 2, n).repeat(50)[:n] * np.exp(1j * rng.choice([0, 0.7]) * np.arange(n)),
    "bpsk": lambda n, rng: rng.choice([-1, 1], n).repeat(rng.choice([1, 8]))[:n] * rng.choice([1, 1j, 1 + 1j]),
    "qpsk": lambda n, rng: (rng.choice([-1, 1], n) + 1j * rng.choice([-1, 1], n)).repeat(rng.choice([4, 8]))[:n],
}


@given(
    st.sampled_from([*TYPES, "cu16"]),
    st.sampled_from(list(SHAPES)),
    st.sampled_from([1e-3, 0.05, 0.25, 0.47, 0.5, 0.78, 0.97, 1, 1.05, 2, 10, 1000]),
    st.sampled_from([0, 1e-5, 0.002, 0.008, 0.02, 0.1]),
    st.sampled_from([0, 0, 0.01, 0.1 - 0.06j, 0.47j, -0.5 + 0.5j, 0.9 + 0.9j]),
    st.sampled_from([1, 7, 300, 1100, 5000, 20_000]),
    st.sampled_from([None, None, "cu8", "cs8"]),
    st.integers(0, 99),
)
def test_no_honest_recording_is_refused(tmp_path_factory, name, shape, level, noise, offset, count, radio, seed):
    rng = np.random.default_rng(seed)
    iq = level * SHAPES[shape](count, rng) + noise * SHAPES["noise"](count, rng) + offset
    if radio:  # Widened from an 8-bit receiver.
        levels = np.frombuffer(encoded(iq, radio), "u1" if radio == "cu8" else "i1")
        iq = ((levels - 127.5) / 127.5 if radio == "cu8" else levels / 128).view(complex)
    (path := tmp_path_factory.getbasetemp() / f"honest.{name}").write_bytes(encoded(iq, name))
    assert open_file(path, AT_A_RATE)[0].sample_count == count


def test_no_real_recording_is_refused():
    paths = expand([shared("data/ism"), shared("data/protocols"), shared("data/wild")], AT_A_RATE)
    assert len([open_file(path, AT_A_RATE) for path in paths]) > 400
