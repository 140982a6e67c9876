import numpy as np
import pytest

from llmaug_edge.bits.outline import Outline
from llmaug_edge.core.packet import Coding, Packet, Pulse
from llmaug_edge.learn.forms import ClassForms
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.learn.strays import find_strays
from llmaug_edge.learn.units import UnitKey
from tests.bits.keyer import random_bits


def outline(bits, line_code="ppm", repeats=4):
    coding = Coding(line_code, Pulse(5e-4, 1e-3), Pulse(5e-4, 2e-3), 3e-3)
    return Outline.of(Packet("ook", coding, (), bits, repeats, (), 4e-3, True))


def reading(identity, temperature, humidity=50):
    return f"{identity:012b}0010{temperature:012b}{humidity:08b}{(identity + 29 * temperature + humidity) % 256:08b}"


def flipped(bits, place):
    return bits[:place] + "10"[int(bits[place])] + bits[place + 1 :]


@pytest.mark.parametrize("temperatures", [[210] * 5, range(208, 213)])
def test_a_sensor_is_known_through_any_one_error_and_other_weather(temperatures):
    key, own = UnitKey.of([outline(reading(0x5A3, each)) for each in temperatures]), reading(0x5A3, 210)
    assert all(key.cost(outline(flipped(own, place))) < 1 for place in range(len(own)))
    assert key.cost(outline(reading(0x5A3, 167, 81))) < 1 <= key.cost(outline(reading(0x5C7, 210)))


def test_a_remote_control_must_match_in_every_bit_but_its_buttons():
    address = "01101001110100100011"
    key = UnitKey.of([outline(address + button, "pwm") for button in ("00010", "00100", "10000")])
    assert key.cost(outline(address + "10100", "pwm")) < 1 <= key.cost(outline(flipped(address, 7) + "00010", "pwm"))
    assert key.cost(outline(flipped(address, 7) + "00010", "pwm", repeats=1)) < 1


@pytest.mark.parametrize("example_count", [3, 5])
def test_the_serial_number_beside_a_rolling_code_is_enough(example_count):
    rng = np.random.default_rng(0)

    def presses(serial, count):
        return [outline(random_bits(rng, 32) + serial, "pwm") for _ in range(count)]

    key = UnitKey.of(presses(serial := random_bits(rng, 34), example_count))
    assert all(key.cost(each) < 1 for each in presses(serial, 30))
    assert np.mean([key.cost(presses(random_bits(rng, 34), 1)[0]) >= 1 for _ in range(30)]) > 0.9


def test_a_preamble_of_another_length_is_no_matter():
    key = UnitKey.of([outline("10" * (16 - each % 2) + reading(0x5A3, 200 + each), "nrz") for each in range(5)])
    own, other = (outline("10" * 13 + reading(identity, 207) + "00", "nrz") for identity in (0x5A3, 0x2D6))
    assert key.cost(own) < 1 <= key.cost(other)


def test_a_neighbour_among_a_units_examples_is_a_stray():
    outlines = [*(outline(reading(0x5A3, 200 + each)) for each in range(5)), outline(reading(0x2D6, 203))]
    alike = [np.ones((1, 1))] * 6
    assert [find_strays(Lesson("a", alike, outlines=outlines, is_unit=unit)) for unit in (True, False)] == [[5], []]


def test_a_large_class_keeps_a_rare_form():
    outlines = [outline(reading(1, each)) for each in range(500)]
    outlines[77] = outline(reading(1, 1) + "0110")
    kept = ClassForms.of(outlines).outlines
    assert len(kept) < 64
    assert outlines[77] in kept
