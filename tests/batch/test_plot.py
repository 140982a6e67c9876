import numpy as np
from PIL import Image

from llmaug_edge import Site
from llmaug_edge.batch import plot
from tests.detect.scenes import wave
from tests.support import hiss, place, run, save


def recording(path):
    return save(path, place(hiss(1), wave("qpsk", 25e3, 0.25), 0.5, 62.5e3, 10))


def test_a_box_lies_where_its_signal_is(tmp_path):
    run("replay", recording(tmp_path / "a_433.92M_250k.cf32"), "--plot", tmp_path / "out.PNG", "--site", tmp_path)
    pixels = np.asarray(Image.open(tmp_path / "out.PNG"))[28:540, 110:1390]
    is_box = (pixels == (0xFF, 0xB0, 0x30)).all(axis=2)
    rows, columns = np.flatnonzero(is_box.sum(axis=1) > 200) / 512, np.flatnonzero(is_box.sum(axis=0) > 40) / 1280
    np.testing.assert_allclose([*columns, rows.mean()], [0.5, 0.75, 0.25], atol=0.01)
    assert pixels[128, 700:900].mean() > 3 * pixels[384, 700:900].mean()


def test_each_readable_recording_has_a_panel_up_to_the_limit(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(plot, "MOST_PANELS", 2)
    paths = [save(tmp_path / "tiny_250k.cf32", np.ones(5)), tmp_path / "missing.cu8"]
    paths += [recording(tmp_path / f"{name}_250k.cf32") for name in ("b", "c")]
    *_, summary = Site(tmp_path).replay(paths, plot=tmp_path / "out.png")
    assert summary.failed
    assert Image.open(tmp_path / "out.png").height == 2 * 570
    assert "not the other 1" in caplog.text


def test_what_cannot_be_drawn_is_refused_at_once(tmp_path):
    path = recording(tmp_path / "a_250k.cf32")
    Site(tmp_path).status()
    before = path.read_bytes()
    assert "ends in .png" in run("replay", path, "--plot", path, "--site", tmp_path, status=1).stderr
    assert path.read_bytes() == before
    with path.open("rb") as pipe:
        arguments = "replay", "-", "--rate", "250k", "--sample-type", "cf32", "--plot", tmp_path / "out.png"
        assert "pipe" in run(*arguments, "--site", tmp_path, stdin=pipe, status=1).stderr
