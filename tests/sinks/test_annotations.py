"""Annotations and saved signals never lose or mix up what is on disk."""

import errno
import json
import os
import shutil

import numpy as np
import pytest
import sigmf
import soundfile

from llmaug_edge import LlmaugError, ReadOptions, Signal, Site
from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.formats import sigmf_meta
from llmaug_edge.sinks.snippets import SnippetSink
from llmaug_edge.sources.files import expand, open_file
from llmaug_edge.stream.recorder import record
from tests.support import KNOWN, RATE_HZ, band, save


def write(path, iq):
    save(path, iq)
    if path.suffix == ".wav":
        soundfile.write(path, iq.view("f4").reshape(-1, 2), 250_000, "FLOAT")
    return path


def load(meta):
    return json.loads(meta.read_text())


def labels(meta):
    return [note["core:label"] for note in load(meta)["annotations"]]


def full_disk(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("suffix", [".wav", ".cf32"])
def test_recordings_of_one_name_keep_their_own_annotations(taught, tmp_path, suffix):
    days = [write(tmp_path / name / f"x_250k{suffix}", band([name]).iq) for name in KNOWN[:2]]
    for path in [*days, *days[::-1]]:
        list(taught.replay(path, annotate=tmp_path / "out"))
    found = {meta.stem: labels(meta) for meta in tmp_path.glob("out/*meta")}
    assert found == {"x_250k": [KNOWN[0]], "x_250k-2": [KNOWN[1]]}


def test_a_copy_that_was_cut_short_is_made_again(taught, tmp_path):
    path = write(tmp_path / "x.wav", iq := band(KNOWN).iq)
    list(taught.replay(path, annotate=tmp_path / "out"))
    os.truncate(tmp_path / "out/x.sigmf-data", 100_003)
    list(taught.replay(path, annotate=tmp_path / "out"))
    np.testing.assert_array_equal(sigmf.fromfile(tmp_path / "out/x").read_samples(), iq)


@pytest.mark.parametrize("step", ["pathlib.Path.replace", "os.fsync"])
def test_a_full_disk_is_named_and_leaves_nothing_half_made(taught, tmp_path, monkeypatch, step):
    path = write(tmp_path / "x.wav", band(KNOWN).iq)
    monkeypatch.setattr(step, full_disk)
    with pytest.raises(LlmaugError, match=r"cannot write .*out.*No space"):
        list(taught.replay(path, annotate=tmp_path / "out"))
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize("suffix", [".wav", ".cf32"])
@pytest.mark.parametrize("is_in_place", [True, False])
def test_a_corrected_tuning_replaces_the_wrong_one_and_moves_a_persons_edges(taught, tmp_path, suffix, is_in_place):
    path, place = write(tmp_path / f"x{suffix}", band(KNOWN).iq), is_in_place or tmp_path / "out"
    list(taught.replay(path, annotate=place, options=ReadOptions(500e3, 100e6)))
    (meta,) = tmp_path.rglob("*.sigmf-meta")
    edges = {"core:freq_lower_edge": 100.02e6, "core:freq_upper_edge": 100.04e6}
    document = load(meta)
    document["annotations"].append({"core:sample_start": 0, "core:label": "mine"} | edges)
    meta.write_text(json.dumps(document))
    list(taught.replay(path, annotate=place, options=ReadOptions(250e3, 433e6)))
    document = load(meta)
    assert (document["global"]["core:sample_rate"], document["captures"][0]["core:frequency"]) == (250e3, 433e6)
    assert labels(meta) == ["mine", *KNOWN]
    assert [document["annotations"][0][key] for key in edges] == [433.01e6, 433.02e6]


def test_a_note_on_a_guess_stays_and_teaches_nothing(taught, tmp_path):
    list(taught.replay(write(tmp_path / "x_250k.cf32", band(KNOWN).iq), annotate=True))
    document = load(meta := tmp_path / "x_250k.sigmf-meta")
    document["annotations"][0]["core:comment"] += " (by the gate?)"
    document["annotations"][1]["core:description"] = "weak today"
    meta.write_text(json.dumps(document))
    list(taught.replay(meta, annotate=True))
    assert load(meta)["annotations"] == document["annotations"]
    with pytest.raises(LlmaugError, match="no labels of its own"):
        taught.label(meta)


@pytest.mark.parametrize("suffix", [".wav", ".cf32"])
def test_a_file_annotated_in_place_is_read_once_until_it_is_recorded_anew(taught, tmp_path, suffix):
    path = write(tmp_path / "in" / f"x_250k{suffix}", band(KNOWN).iq)
    for _ in range(3):
        assert list(taught.replay(path.parent, annotate=True))[-1].signals == 3
    path.unlink()
    write(path, band(KNOWN, 1).iq)
    assert len(expand([path.parent], ReadOptions())) == 2


def test_no_more_annotations_are_written_than_can_be_read(taught, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(sigmf_meta, "MAX_METADATA_BYTES", 3000)
    list(taught.replay(write(tmp_path / "x_250k.cf32", band(KNOWN * 4).iq), annotate=True))
    assert 0 < len(open_file(tmp_path / "x_250k", ReadOptions())[0].annotations) < 12
    assert "of 12 signals fit" in caplog.text


def test_a_recording_is_true_at_every_moment_and_never_outgrows_the_reader(tmp_path, monkeypatch):
    class Hopper:
        source, counts_losses = "hopper", True

        def read(self, *_):
            for hop in range(40):
                yield Block(np.full(10, hop, "c8"), 10 * hop, Tuning(1e6, 1e8 + hop))
                recordings = [open_file(path, ReadOptions())[0] for path in expand([tmp_path / "out"], ReadOptions())]
                heard = [(b.iq[0].real, b.tuning.centre_hz) for recording in recordings for b in recording.read()]
                assert sorted(heard) == [(each, 1e8 + each) for each in range(hop + 1)]

    monkeypatch.setattr(sigmf_meta, "MAX_METADATA_BYTES", 2000)
    assert list(record(Hopper(), tmp_path / "out/x", None, None))[-1].samples == 400
    sigmf.fromfile(tmp_path / "out/x-3").validate()


@pytest.fixture
def signal(taught) -> Signal:
    return taught.classify(band(["doorbell"]).iq, RATE_HZ)[0]


def test_saved_signals_come_back_under_their_own_names(signal, tmp_path):
    sink, names = SnippetSink(tmp_path / "saved"), ["../up", "Tür: 1/2", "garden sensor"]
    for name in names:
        signal.label = name
        sink.write(signal)
    assert (tmp_path / "saved/garden sensor").is_dir()
    for number, folder in enumerate(sorted(tmp_path.glob("saved/*"))):
        (report,) = Site(tmp_path / str(number)).label(folder, by_folder=True)["classes"]
        names.remove(report["name"])
    assert not names


def test_saving_pauses_at_its_limit_or_on_a_full_disk_and_resumes(signal, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("llmaug_edge.sinks.snippets._RETRY_S", 0)
    sink = SnippetSink(tmp_path / "saved", limit_mb=2.5 * (signal.cutout.iq.nbytes + 4096) / 1e6)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full_disk)
        sink.write(signal)
    assert not list(tmp_path.glob("saved/*/*"))
    for _ in range(4):
        sink.write(signal)
    assert len(list(tmp_path.glob("saved/*/*"))) == 2 * 2
    shutil.rmtree(tmp_path / "saved")
    sink.write(signal)
    sink.close()
    assert len(list(tmp_path.glob("saved/*/*"))) == 2
    causes = ["No space", "--save-mb", "3 signals were not saved"]
    assert all(cause in record.message for cause, record in zip(causes, caplog.records, strict=True))


def test_the_sigmf_library_reads_an_exported_archive_rightly(taught, tmp_path):
    frames = np.exp(1j * np.random.default_rng(0).normal(size=(2, 128))).astype("c8")
    taught.label(frames, "frames")
    taught.export_classes(tmp_path / "out.sigmf")
    archive = sigmf.fromfile(tmp_path / "out.sigmf")
    archive.validate()
    notes = archive.get_annotations()
    assert sorted(note["core:label"] for note in notes) == sorted([*KNOWN * 5, "frames", "frames"])
    marked = [note for note in notes if note["core:label"] == "frames"]
    read = [archive.read_samples(note["core:sample_start"], note["core:sample_count"]) for note in marked]
    np.testing.assert_array_equal(read, frames)
    assert taught.import_classes(tmp_path / "out.sigmf")["already_there"] == 17
