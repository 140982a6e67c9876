import json
import os
import select
from contextlib import suppress

import numpy as np
import pytest

from llmaug_edge import LlmaugError, Site
from llmaug_edge.recipes.files import parse_recipes
from llmaug_edge.synth.transmitter import Transmitter
from tests.augment.test_augmenters import stand_in
from tests.support import COMMAND, RATE_HZ, hiss, place, refusal, run, running, save

GATE = "family: ook\nline_code: ppm\npulse_us: 300\nshort_us: 600\nlong_us: 1200\nbits: 30\nrepeats: 3\n"
LONGER, SLOWER = GATE.replace("bits: 30", "bits: 44"), GATE.replace("600", "900").replace("1200", "1800")


def capture(recipe, seed=0):
    rng = np.random.default_rng(seed)
    clean = Transmitter.of(parse_recipes(recipe)[0], rng).transmit(RATE_HZ, 0.4, rng)
    return place(hiss(0.5, seed=seed), clean, 0.05, 40e3, 20)


def heard(site, recipe):
    return max(site.classify(capture(recipe, 99), RATE_HZ), key=lambda signal: signal.energy).label


def counts(site):
    return {each["name"]: (each["examples"], each["rendered"]) for each in site.status()["classes"]}


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site", augmenter="none")
    site.label(name="gate", recipe=GATE)
    return site


def test_a_recipe_names_its_signal_and_no_other(site):
    (taught,) = site.retrain()["classes"]
    assert (taught["rendered"], taught["held_out_f1"]) == (24, None)
    assert [heard(Site(site.folder), each) for each in (GATE, LONGER, SLOWER)] == ["gate", "unknown", "unknown"]
    assert all(each["rendered"] and "short_us: 600" in each["recipe"] for each in site.examples("gate"))
    assert site.label(name="gate", recipe=GATE.replace(" 1200", "\N{NO-BREAK SPACE}1.2 ms"))["already_there"] == 24


def test_a_corrected_recipe_replaces_the_first_and_a_blank_length_allows_any(site):
    site.rename("gate", "door")
    site.label(name="door", recipe=GATE.replace("bits: 30\n", ""))
    site.retrain()
    assert counts(site) == {"door": (24, 24)}
    assert [heard(site, each) for each in (GATE, LONGER, SLOWER)] == ["door", "door", "unknown"]
    site.undo(), site.undo()
    assert all("bits: 30" in each["recipe"] for each in site.examples("door"))
    site.forget("door")
    assert counts(site) == {}


def test_a_class_of_any_length_yields_to_one_whose_length_fits(site):
    site.label(name="vague", recipe=GATE.replace("bits: 30\n", ""))
    site.retrain()
    assert [heard(site, each) for each in (GATE, LONGER)] == ["gate", "vague"]


def test_rendered_examples_give_way_to_real_ones_and_never_make_them_strays(site, tmp_path):
    in_use = []
    for seed in range(5):
        site.label(save(tmp_path / f"{seed}_250k.cf32", capture(SLOWER, seed)), "gate")
        (taught,) = site.retrain()["classes"]
        in_use.append(taught["rendered"])
        assert not taught["strays"]
        assert heard(site, SLOWER) == "gate"
    assert in_use == [12, 6, 3, 1, 0]
    assert heard(site, GATE) == "unknown"


@pytest.mark.parametrize("out", ["export", "export.sigmf"])
def test_an_export_carries_the_recipe(site, tmp_path, out):
    assert "1 recipe" in site.export_classes(tmp_path / out)["done"]
    for meta in (tmp_path / out).glob("*.sigmf-meta"):
        (note,) = json.loads(meta.read_text())["annotations"]
        assert "short_us: 600" in note["llmaug:recipe"]
    other = Site(tmp_path / "other")
    assert [other.import_classes(tmp_path / out)["added"] for _ in range(2)] == [24, 0]
    assert counts(other) == {"gate": (24, 24)}


def test_the_command_shows_the_blanks_and_offers_the_group_that_fits(tmp_path):
    site = Site(tmp_path / "site")
    paths = [save(tmp_path / f"{n}_250k.cf32", capture(each, n)) for n, each in enumerate([GATE, SLOWER])]
    list(site.replay(paths, collect=True))
    (wanted,) = [group["group"] for group in site.groups() if group["source"] == str(paths[0])]
    (tmp_path / "gate.yaml").write_text(GATE, encoding="utf-8-sig")
    said = run("label", "--as", "gate", "--recipe", tmp_path / "gate.yaml", "--site", site.folder).stdout
    assert "varied: repeat_gap_us\n" in said
    assert said.count(" fits") == said.count(f"group {wanted} fits") == 1
    assert "24 rendered examples added" in said


@pytest.mark.parametrize(("answer", "taught"), [(b"n\n", {}), (b"\n", {"gate": (24, 24)})], ids=["no", "yes"])
def test_a_terminal_is_asked_before_a_text_is_taught(tmp_path, answer, taught):
    site, text = Site(tmp_path), "OOK. A pulse of 300 us, then a gap of 600 us or a gap of 1200 us. 30 bits."
    (ours, theirs), shown = os.openpty(), b""
    with stand_in(lambda handler: handler.reply('{"response": ""}')) as (host, _):
        options = ("--as", "gate", "--text", text, "--llm", "fake", "--ollama-host", host, "--site", tmp_path)
        with running([*COMMAND, "label", *options], stdin=theirs, stdout=theirs, stderr=theirs) as process:
            os.close(theirs)
            while b"Teach this as gate? [Y/n]" not in shown:
                assert select.select([ours], [], [], 300)[0], shown
                shown += os.read(ours, 4096)
            assert b"long_us: 1200" in shown
            assert counts(site) == {}
            os.write(ours, answer)
            with suppress(OSError):  # The terminal closes when the command ends.
                while more := os.read(ours, 4096):
                    shown += more
            assert process.wait() == 0
    os.close(ours)
    assert counts(site) == taught
    assert (b"Nothing was taught" in shown) == (not taught)


def test_a_recipe_beside_one_capture_still_refuses_other_lengths(tmp_path):
    probe = "family: ook\nline_code: differential-manchester\nshort_us: 520\nbits: 72\n"
    site = Site(tmp_path / "site", augmenter="none")
    site.label(name="probe", recipe=probe)
    site.label(save(tmp_path / "one_250k.cf32", capture(probe)), "probe")
    site.retrain()
    assert [heard(site, probe.replace("72", bits)) for bits in ("72", "90")] == ["probe", "unknown"]


def test_a_capture_settles_a_length_that_the_recipe_left_blank(tmp_path):
    site = Site(tmp_path / "site", augmenter="none")
    site.label(name="gate", recipe=GATE.replace("bits: 30\n", ""))
    site.label(save(tmp_path / "one_250k.cf32", capture(GATE)), "gate")
    assert site.retrain()["classes"][0]["rendered"] == 0
    assert [heard(site, each) for each in (GATE, LONGER)] == ["gate", "unknown"]


def test_mistakes_are_refused_and_make_no_site(tmp_path):
    site = Site(tmp_path / "site")
    for arguments, cause in [
        ({"recipe": "shrot_us: 500"}, "did you mean short_us"),
        ({"recipe": tmp_path / "missing.yaml"}, "cannot be read"),
        ({"recipe": GATE, "unit": True}, "alone"),
        ({"recipe": GATE, "text": "500 us pulses"}, "either"),
        ({"text": "Bake for 20 minutes, and turn it 3 times."}, "no radio signal"),
    ]:
        with pytest.raises(LlmaugError, match=cause):
            site.label(name="gate", **arguments)
    assert "--as NAME" in refusal("label", "--recipe", "gate.yaml", "--site", site.folder)
    assert not site.folder.exists()
