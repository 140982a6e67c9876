import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge import LlmaugError, ReadOptions, Site
from llmaug_edge.study import split
from tests.support import hiss, save


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 7)), min_size=1, max_size=40))
def test_no_recording_falls_on_both_sides_and_every_class_does(examples):
    names, recordings = map(np.array, zip(*examples, strict=True))
    try:
        is_test = split.tested(names.tolist(), recordings.tolist())
    except LlmaugError as error:
        assert "different recordings" in str(error)
        return
    assert set(recordings[is_test]).isdisjoint(recordings[~is_test])
    assert set(names[is_test]) == set(names[~is_test]) == set(names)


def test_windows_and_frames_stay_with_their_recording(tmp_path):
    pytest.importorskip("PIL")
    from llmaug_edge.study.tasks import load_task

    levels = 2.0 ** np.arange(8)
    for number, level in enumerate(levels):
        save(tmp_path / "data" / "ab"[number % 2] / f"{number}_250k.cf32", hiss(0.1, seed=number) * level)
    frames = hiss(1)[: 80 * 1024].reshape(80, 1024) * levels.repeat(10)[:, None]
    np.savez(tmp_path / "x.npz", X=frames, y=np.arange(80) // 10 % 2, recording=np.arange(80) // 10)
    site = Site(tmp_path / "site", window=0.01)
    for path in (tmp_path / "data", tmp_path / "x.npz"):
        task = load_task(site, path, ReadOptions())
        pool, test = ({round(np.log2(c.iq.std() / 0.01)) for c in part.cutouts} for part in (task.pool, task.test))
        assert (len(pool), len(test), pool & test) == (4, 4, set())
    for path in sorted(tmp_path.glob("data/a/*"))[1:]:
        path.unlink()
    with pytest.raises(LlmaugError, match="'a' cannot be taught and tested on different recordings"):
        load_task(site, tmp_path / "data", ReadOptions())
