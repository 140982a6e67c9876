"""Labelled arrays, in files and in memory, and embeddings on their way out."""

import re

import h5py
import numpy as np
import pytest

from llmaug_edge import LlmaugError, ReadOptions, Signal, Site
from llmaug_edge.sources.files import expand, open_file
from tests.support import KNOWN, RATE_HZ, ROOT, band, refusal, run, save, shared

RNG = np.random.default_rng(0)
NUMBERS = np.arange(24) % 2
NAMES = np.array(["tone", "qpsk"])[NUMBERS]
QPSK = np.exp(0.5j * np.pi * RNG.integers(4, size=(24, 32))).repeat(8, axis=1)
TONES = np.exp(1j * RNG.uniform(-0.1, 0.1, (24, 1)) * np.arange(256))
X = (np.where(NUMBERS[:, None], QPSK, TONES) + RNG.normal(0, 0.05, (24, 512)).view(complex)).astype(np.complex64) / 2
PAIRS = np.stack([X.real, X.imag], axis=1)
LAYOUTS = [X, X.astype(">c16"), PAIRS, np.asfortranarray(PAIRS), PAIRS.transpose(0, 2, 1), (PAIRS * 2**15).astype("i2")]


def hdf5(path, **arrays):
    with h5py.File(path, "w") as file:
        file.update({f"set/{key}": np.char.encode(a) if a.dtype.kind == "U" else a for key, a in arrays.items()})


WRITERS = {"npz": np.savez_compressed, "h5": hdf5}


def read(path, **options):
    frames = list(open_file(path, ReadOptions(**options))[0].read())
    np.testing.assert_allclose(np.concatenate([each.iq for each in frames]), X, atol=1e-4)
    return [name for each in frames for name in each.names]


@pytest.mark.parametrize("layout", range(len(LAYOUTS)))
def test_every_layout_in_every_file(tmp_path, layout):
    for suffix, write in WRITERS.items():
        write(tmp_path / f"x.{suffix}", X=LAYOUTS[layout], y=NAMES)
        assert read(tmp_path / f"x.{suffix}") == NAMES.tolist()
    np.save(tmp_path / "x.npy", LAYOUTS[layout])
    np.save(tmp_path / "y.npy", NAMES)
    assert read(tmp_path / "x.npy", labels=tmp_path / "y.npy") == NAMES.tolist()


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("labels", [NUMBERS, NUMBERS[:, None].astype("f4"), np.eye(2)[NUMBERS]], ids=["a", "b", "hot"])
def test_numbered_labels_with_and_without_names(tmp_path, suffix, labels):
    WRITERS[suffix](path := tmp_path / f"x.{suffix}", mine=X, Labels=labels)
    assert read(path) == NUMBERS.astype(str).tolist()
    WRITERS[suffix](path := tmp_path / f"named.{suffix}", iq=X, y=labels, classes=NAMES[:2])
    assert read(path) == NAMES.tolist()


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"X": X, "y": NAMES.astype(object)}, "astype"),
        ({"X": X, "y": NAMES[1:]}, "one for each"),
        ({"X": X, "y": NUMBERS + 0.5}, "whole numbers"),
        ({"X": X, "y": np.ones((24, 2))}, "one-hot"),
        ({"X": X, "y": NUMBERS + 1, "classes": NAMES[:2]}, "from 0 to 1"),
        ({"X_train": X, "X_test": X}, "several arrays"),
        ({"X": X.real}, "not frames of IQ"),
        ({"X": X[:, :8]}, "of 16 to"),
        ({"X": X}, "no labels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unclear_arrays_are_refused_by_cause(tmp_path, arrays, cause):
    np.savez(tmp_path / "x.npz", **arrays)
    with pytest.raises(LlmaugError, match=cause):
        Site(tmp_path / "site").label(tmp_path / "x.npz")


def test_arrays_in_memory_are_taught_scored_and_embedded(tmp_path):
    site = Site(tmp_path, augmenter="none")
    assert site.label(PAIRS[:10], NAMES[:10].tolist())["added"] == 10
    site.retrain()
    assert site.evaluate(list(X[10:]), NAMES[10:])["macro_f1_nearest"] == 1
    np.testing.assert_allclose(site.embed(X)[3], site.embed(PAIRS[3:4])[0], atol=0.01)
    assert site.label(X[10:12], "other")["added"] == 2
    assert site.label(band(["doorbell"]).iq, "doorbell", options=ReadOptions(rate_hz=RATE_HZ))["added"] == 1


@pytest.mark.parametrize(
    "arguments", [(X,), (X.real, NAMES), (X, NAMES[1:]), ([X[0], X[1, 1:]], "a"), (X[0], "a"), (None,), ("x", NAMES)]
)
def test_mistakes_in_memory_are_our_own_errors(tmp_path, arguments):
    with pytest.raises(LlmaugError):
        Site(tmp_path).label(*arguments)


def test_embed_writes_what_replay_reports(taught, tmp_path):
    path, out = save(tmp_path / "in" / "x_433.92M_250k.cf32", band(KNOWN).iq), tmp_path / "in" / "out.npz"
    for _ in range(2):
        run("embed", path.parent, "--out", out, "--site", taught.folder)
    table, signals = np.load(out), [event for event in taught.replay(path) if isinstance(event, Signal)]
    np.testing.assert_allclose(table["embeddings"], [signal.embedding for signal in signals], atol=1e-5)
    assert table["label"].tolist() == list(KNOWN)
    assert table["sample_start"].tolist() == [signal.sample_start for signal in signals]
    assert table["transmission"].tolist() == [1, 2, 3]
    assert {len(array) for array in table.values()} == {3}
    assert expand([path.parent], ReadOptions()) == [path]


def test_embed_never_overwrites_a_dataset(tmp_path):
    np.savez(path := tmp_path / "x.npz", X=X, y=NAMES)
    assert "choose another name" in refusal("embed", path, "--out", path)
    assert read(path)


def test_the_manuals_lines_of_scikit_learn(tmp_path, monkeypatch, capsys):
    pytest.importorskip("sklearn")
    monkeypatch.chdir(tmp_path)
    frames = shared("data/radioml/RML2016.04C-part.pkl")
    run("embed", frames, "--snr", "10:", "--per-class", "20", "--out", "frames.npz")
    exec(re.search(r"```python\n(import numpy.*?)```", (ROOT / "docs/research.md").read_text(), re.DOTALL)[1])
    assert float(capsys.readouterr().out) > 0.6
