import pytest

from llmaug_edge.bits.report import packet_lines, packet_report, recipe_keys
from llmaug_edge.recipes.recipe import Recipe
from tests.bits.keyer import chips_of, keyed
from tests.bits.test_slicer import BITS, DESIGNS, packet_of


def test_the_report_shows_timings_sync_rows_and_a_decoder():
    packet = packet_of(keyed(["1" * 12 + "0" * 6 + chips_of(BITS, "pwm")] * 3, 300e-6))
    report = packet_report(packet)
    assert report["short_us"] + report["long_us"] == pytest.approx([300, 900, 900, 300], rel=0.05)
    assert report["sync_us"] == [pytest.approx([3600, 1800], rel=0.02)]
    lines = dict(packet_lines(report))
    assert lines["rows"] == "{40}2dd481e5b3 x3"
    assert lines["decode with"].startswith("rtl_433 -R 0 -X 'n=device,m=OOK_PWM,")


@pytest.mark.parametrize(("line_code", "bits", "chip_s", "tone_spacing_hz"), DESIGNS)
def test_every_packet_makes_a_valid_recipe(line_code, bits, chip_s, tone_spacing_hz):
    packet = packet_of(keyed([chips_of(bits, line_code)] * 3, chip_s, tone_spacing_hz=tone_spacing_hz))
    recipe = Recipe().updated(recipe_keys(packet))
    assert recipe.repeats.low == 3
    assert (recipe.pulse_us or recipe.short_us).low == pytest.approx(chip_s * 1e6, rel=0.08)
