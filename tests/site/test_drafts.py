import json

import numpy as np
import pytest

from llmaug_edge import LlmaugError, Site
from llmaug_edge.recipes.files import parse_recipes
from llmaug_edge.synth.transmitter import Transmitter
from tests.support import RATE_HZ, hiss, place, refusal, run, save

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
    assert site.label(name="gate", recipe=GATE.replace("1200", "1.2 ms"))["already_there"] == 24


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
