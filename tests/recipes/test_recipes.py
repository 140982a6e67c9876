import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.core.errors import InputError
from llmaug_edge.recipes.files import (
    MAX_RECIPE_BYTES,
    format_recipes,
    load_own_kinds,
    load_recipes,
    parse_recipes,
)
from llmaug_edge.recipes.recipe import KEYS, Recipe
from llmaug_edge.recipes.symbols import bit_array, level_indices
from llmaug_edge.recipes.values import Values
from tests.support import ROOT

DOORBELL = """
family: OOK
line_code: pwm
short_us: 300..360
long_us: 1 ms
bits: [24, 25]
code: 0x00ff
"""


@pytest.mark.parametrize(
    ("line", "spans"),
    [
        ("symbol_rate_hz: 4.8k", [(4800, 4800)]),
        ("symbol_rate_hz: 1e6", [(1e6, 1e6)]),
        ("symbol_rate_hz: [1200 baud, 2400]", [(1200, 1200), (2400, 2400)]),
        ("short_us: 0.4 to 0.6 ms", [(400, 600)]),
        ("short_us: 400-600", [(400, 600)]),
        ("short_us: 480µs", [(480, 480)]),
        ("burst_s: 500 us..2 ms", [(5e-4, 2e-3)]),
        ("burst_s: 1e-3..2e-3", [(1e-3, 2e-3)]),
        ("guard_share: [1/4, 12.5%]", [(0.25, 0.25), (0.125, 0.125)]),
    ],
)
def test_numbers_are_read_as_people_write_them(line, spans):
    assert getattr(parse_recipes(line)[0], line.partition(":")[0]).spans == tuple(spans)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_named_after_itself_and_keeps_leading_zeros(tmp_path, encoding):
    (tmp_path / "bell.yaml").write_text(DOORBELL, encoding, newline="\r\n")
    (bell,) = load_recipes(tmp_path / "bell.yaml")
    assert (bell.name, bell.family, bell.code) == ("bell", ("ook",), ("0000000011111111",))
    assert bell.long_us == Values.of(1000) and not bell.repeats


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("wrapping", ["```yaml{}```", "\n``` YAML {}\n```\n\n", "~~~{}~~~\n", "```yml{}"])
def test_markdown_fences_change_nothing(tmp_path, wrapping, encoding):
    (tmp_path / "bell.yaml").write_text(wrapping.format(DOORBELL), encoding, newline="\r\n")
    clean = parse_recipes(DOORBELL, "bell")
    assert load_recipes(tmp_path / "bell.yaml") == parse_recipes(wrapping.format(DOORBELL), "bell") == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "key: value"),
        ("family:ook", "space after each colon"),
        ("title: a bell", "says nothing of the signal"),
        ("short: 400", "did you mean short_us"),
        ("family: morse", "not one of ook"),
        ("bits: 24\nbits: 25", "line 2"),
        ("```yaml\nbits: 24\nbits: 25\n```", "line 3"),
        (b"bits: \xff", "UTF-8"),
        ("bits: 2.5", "whole number"),
        ("bits: 1e9", "from 1 to 100000"),
        ("short_us: 4 kHz", "not a number like 480 us"),
        ("short_us: 1,200", "not a number"),
        ("short_us: 600..400", "backwards"),
        ("short_us: {min: 1, max: 2}", "a range like"),
        ("short_us: 900\nlong_us: 300", "must be less than long_us"),
        ("family: ook\ndeviation_hz: 5k", "does not go with family ook"),
        ("short_us: 400\nsubcarriers: 64", "does not go with short_us"),
        ("bits: 90000\nshort_us: 2000", "would take 180 s"),
        ("sync: 1010", "binary or hex"),
        ("sync: '{25}ff'", "digits for all"),
        ("a: &a [1]\nb: [*a, *a]", "no aliases"),
        pytest.param("[" * 8000 + "]" * 8000, "lists within lists|valid YAML", id="deep"),
        pytest.param("#" * (MAX_RECIPE_BYTES + 1), "over 16 KiB", id="long"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_recipes(text)


def test_forms_override_the_rest_and_survive_writing():
    text = DOORBELL + "forms:\n- form: old\n- {form: new, family: fsk, deviation_hz: 20k, code: null}"
    old, new = parse_recipes(text, "bell")
    assert old.short_us == new.short_us and old.code and not new.code and new.family == ("fsk",)
    assert parse_recipes(format_recipes([old, new])) == [old, new]
    assert Recipe().updated(json.loads(json.dumps(new.said()))) == new


def test_an_unsaid_family_follows_from_the_keys():
    assert parse_recipes("short_us: 100")[0].families == ("ook", "fsk")
    assert parse_recipes("short_us: 100\ndeviation_hz: 30k")[0].families == ("fsk",)


def test_values_are_drawn_from_what_is_allowed():
    values, rng = Values(((0, 1), (5, 5), (10, 20))), np.random.default_rng(0)
    drawn = [values.draw(rng) for _ in range(50)]
    assert all(values.nearest(each) == each for each in drawn) and 5 in drawn and len(set(drawn)) > 20
    assert (values.nearest(7), values.nearest(99)) == (5, 20)


def test_a_site_adds_kinds(tmp_path):
    (tmp_path / "kinds").mkdir()
    (tmp_path / "kinds/bell.yml").write_text(DOORBELL)
    (tmp_path / "kinds/._bell.yml").write_bytes(b"\0\5")
    (tmp_path / "kinds/still being written.yaml").touch()
    assert [kind.name for kind in load_own_kinds(tmp_path)] == ["bell"]


@given(st.dictionaries(st.sampled_from(list(KEYS)), st.text("0123456789.-/ekmsux{}[], ob", max_size=8), max_size=3))
def test_any_text_is_read_and_written_back_or_refused(values):
    try:
        recipes = parse_recipes("\n".join(f"{key}: {value}" for key, value in values.items()))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert format_recipes(parse_recipes(format_recipes(recipes))) == format_recipes(recipes)


def test_pairs_of_bits_are_the_levels_of_the_land_mobile_standards():
    assert level_indices(bit_array("11100001"), 4).tolist() == [0, 1, 2, 3]


def test_the_docs_list_every_key_and_their_recipes_load():
    page = (ROOT / "docs/recipes.md").read_text()
    assert [name for name in KEYS if f"| `{name}` |" not in page] == []
    assert [len(parse_recipes(block.partition("```")[0])) for block in page.split("```yaml")[1:3]] == [1, 2]
