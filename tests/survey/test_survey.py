"""The survey, from samples to its table, log and alerts."""

import csv
import io
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from llmaug_edge import LlmaugError, NewEmitter, Signal, Site
from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.recipes.files import load_recipes
from llmaug_edge.survey import trimming
from llmaug_edge.survey.census import Census
from llmaug_edge.survey.database import SurveyDatabase
from llmaug_edge.synth.transmitter import Transmitter
from tests.support import hiss, place, refusal, run, run_json, save, snapshot
from tests.survey.air import MONDAY, TUESDAY, air, offsets_khz, packet, recording, seconds_of, two_days, voice
from tools.bench.steady_band import simulated_signals

KINDS = Path(__file__).parents[2] / "llmaug_edge/recipes/kinds"


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    return two_days(tmp_path_factory.mktemp("days"))


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site", learn_s=5, augmenter="none")


def collect(site, *paths):
    return list(site.replay(paths, collect=True))


def emitters_of(*signals):
    census = Census(learn_s=5)
    census.numbers.extend(range(1, 10))
    census.take([replace(signal) for signal in signals])
    return list(census.register)


def alerts(events):
    return [event.as_dict() for event in events if isinstance(event, NewEmitter)]


def test_files_are_surveyed_with_no_site_in_every_form(days, tmp_path):
    rows = run_json("survey", *days, "--site", tmp_path / "none", "--html", tmp_path / "out.html")
    assert offsets_khz(rows) == [-70, -10, 60, 90] and [row["transmissions"] for row in rows] == [8, 8, 5, 3]
    assert rows[0]["occupancy"] == pytest.approx(8 * len(packet("doorbell")) / 250e3 / 12, rel=0.1)
    assert rows[0]["interval_s"] == pytest.approx(1.5, abs=0.02)
    assert rows[0]["transmissions_by_hour"][9:12] == [4, 2, 2]
    assert seconds_of(rows[3]["first_seen"]) == pytest.approx(seconds_of(TUESDAY) + 1, abs=0.02)
    assert not (tmp_path / "none").exists() and (tmp_path / "out.html").read_text().count('class="signal"') == 4
    table = list(csv.DictReader(io.StringIO(run("survey", *days, "--format", "csv", "--jobs", 1).stdout)))
    assert [list(each) for each in table] == [list(row) for row in rows]


def test_what_is_new_and_gone_and_the_one_alert(site, days):
    assert not alerts(collect(site, days[0]))
    events = collect(site, days[1])
    (alert,) = alerts(events)
    twins = [event for event in events if isinstance(event, Signal) and event.emitter == alert["emitter"]]
    assert offsets_khz([alert]) == [90] and alert["sample_start"] == twins[1].sample_start
    rows = site.survey(since="2024-03-05T00:00Z")["emitters"]
    assert [(row["change"], row["transmissions"]) for row in rows] == [(None, 4), (None, 4), ("gone", 0), ("new", 3)]
    assert rows[0]["listened_s"] == pytest.approx(6)
    assert "1 new, 1 gone" in run("survey", "--site", site.folder, "--since", "2024-03-05").stdout


def test_a_known_class_is_news_on_another_channel_and_nothing_is_on_a_strange_band(taught, days, tmp_path):
    site = Site(taught.folder, learn_s=5)
    assert [alert["label"] for alert in alerts(collect(site, *days))] == ["doorbell"]
    elsewhere = recording(tmp_path / "far", air(3, (packet("doorbell"), 0, [0.5, 2])), TUESDAY, 868e6)
    assert not alerts(collect(site, elsewhere))
    assert site.survey(since="2024-03-05T00:00Z", band=("860M", "870M"))["emitters"][0]["change"] is None


def test_a_recording_counts_once_under_any_name_and_by_its_own_time(taught, tmp_path):
    iq = air(4, (packet("doorbell"), -70e3, [0.5, 1.5, 2.5, 3.5]))
    first = save(tmp_path / "a_433.92M_250k.cf32", iq[: len(iq) // 2])
    os.utime(first, (seconds_of(MONDAY),) * 2)
    collect(taught, first, shutil.copy(first, tmp_path / "copy_433.92M_250k.cf32"))
    again = [event.emitter for event in collect(taught, first) if isinstance(event, Signal)]
    (row,), bell = taught.survey()["emitters"], taught.status()["classes"][0]
    assert (again, row["transmissions"], row["listened_s"], bell["heard"]) == ([1, 1], 2, 2, 2)
    assert row["last_seen"][:16] == bell["last_heard"][:16] == taught.groups()[0]["last_heard"][:16] == MONDAY[:16]
    collect(taught, save(first, iq))
    assert [(row["transmissions"], row["listened_s"]) for row in taught.survey()["emitters"]] == [(4, 4)]


def test_a_long_call_is_one_transmission_and_occupancy_is_of_its_own_band(site, tmp_path):
    calls = air(8, (voice(4), 25e3, [1]), (voice(2, 1), 37.5e3, [5.5]))
    collect(site, recording(tmp_path / "a", calls), recording(tmp_path / "b", air(8), TUESDAY, 145e6))
    rows = site.survey()["emitters"]
    assert [row["transmissions"] for row in rows] == [1, 1]
    assert [row["occupancy"] for row in rows] == pytest.approx([0.5, 0.25], abs=0.02)
    assert [row["duration_s"] for row in site.transmissions()] == pytest.approx([4, 2], abs=0.05)
    under_way = site.survey(since="2024-03-04T11:00:01Z")["emitters"][0]
    assert (under_way["transmissions"], under_way["airtime_s"]) == (1, pytest.approx(1, abs=0.05))


def test_the_pauses_between_bursts_of_no_one_length_are_not_airtime(site, tmp_path):
    rng, iq = np.random.default_rng(0), hiss(0.5, 2.4e6)
    aircraft = Transmitter.of(load_recipes(KINDS / "adsb.yaml")[0], rng)
    starts_s = 0.05 + 0.004 * np.arange(100) + rng.uniform(0, 0.003, 100)
    for start_s in starts_s:
        place(iq, aircraft.transmit(2.4e6, 120e-6, rng), start_s, 50e3, 20, 2.4e6)
    (row,) = site.survey(save(tmp_path / "sky_1090M_2400k.cf32", iq), jobs=1)["emitters"]
    assert row["occupancy"] == pytest.approx(len(starts_s) * 120e-6 / 0.5, rel=0.3)


@pytest.mark.parametrize(("clipped", "power_dbfs", "count"), [(True, -35, 0), (False, -35, 1), (True, -5, 1)])
def test_a_faint_signal_under_anothers_overload_makes_no_emitter(clipped, power_dbfs, count):
    usual = next(simulated_signals(1, np.random.default_rng(0)))
    faint = replace(usual, label="unknown", modulation="fsk", symbol_rate_hz=4800, sample_count=130_000, snr_db=4)
    assert len(emitters_of(replace(faint, clipped=clipped, power_dbfs=power_dbfs))) == count


def test_a_syllable_that_passes_for_keying_is_its_speakers():
    usual, other = (replace(each, label="unknown") for each in simulated_signals(2, np.random.default_rng(0)))
    speech = replace(usual, modulation="ssb", kind="ssb", sample_count=300_000)
    syllable = replace(usual, modulation="ook", sample_start=10**7, sample_count=50_000, embedding=other.embedding)
    assert len(emitters_of(speech, syllable)) == 1 and len(emitters_of(speech, replace(syllable, code="{8}a5"))) == 2


def test_a_band_that_was_not_listened_to_is_not_passed_off_as_empty(site, days, caplog):
    assert site.survey(days[0], band=(433, 434), jobs=1)["emitters"] == []
    assert "nothing from 433 Hz to 434 Hz has been listened to" in caplog.text


def test_a_hopper_is_one_emitter_and_one_alert(site, tmp_path):
    burst, channels_hz = packet("rain gauge"), np.random.default_rng(0).permutation(np.tile(np.arange(-3, 4) * 30e3, 3))
    hops = [(burst, channel_hz, [5.5 + 0.15 * turn]) for turn, channel_hz in enumerate(channels_hz)]
    events = collect(site, recording(tmp_path / "a", air(9, *hops)))
    (row,), (alert,) = site.survey()["emitters"], alerts(events)
    assert (row["transmissions"], len(row["channels_hz"]), alert["emitter"]) == (21, 7, row["emitter"])
    assert [each["emitter"] for each in site.transmissions(emitter=row["emitter"] + 1)] == [row["emitter"]] * 21


def test_an_emitter_in_the_overlap_of_two_tunings_is_one(site, tmp_path):
    """The second tuning cuts the wide one in half."""
    bell, wide_fm = packet("doorbell"), voice(0.3, deviation_hz=5e3)
    lower = air(3, (bell, 100e3, [0.3, 1.8]), (wide_fm, 50e3, [1.0, 2.5]))
    wide = np.fft.fft(air(3, (bell, 25e3, [0.3, 1.8]), (wide_fm, -25e3, [1.0, 2.5]), seed=1) - air(3, seed=1))
    upper = np.fft.ifft(np.roll(wide * (np.fft.fftfreq(len(wide)) > -0.1), round(-0.4 * len(wide)))) + air(3, seed=2)
    collect(site, recording(tmp_path / "b", upper, MONDAY, 434.095e6), recording(tmp_path / "a", lower, TUESDAY))
    rows = site.survey()["emitters"]
    assert [row["transmissions"] for row in rows] == [4, 4] and rows[0]["bandwidth_hz"] > 25e3


def test_the_log_can_be_asked(taught, days):
    collect(taught, *days)
    taught.rename("doorbell", "=bell")

    def count(**choice):
        return len(list(taught.transmissions(**choice)))

    assert (count(), count(label="=bell"), count(kind="FSK"), count(band=("433.97M", "433.99M"))) == (24, 11, 8, 5)
    assert count(since="2024-03-04T11:00Z", until=TUESDAY, label="=bell") == 2
    assert (
        run("survey", "--log", "--emitter", 4, "--site", taught.folder, "--format", "csv").stdout.count("'=bell") == 3
    )
    with pytest.raises(LlmaugError, match="did you mean '=bell'"):
        count(label="bell")


def test_a_class_is_taught_from_an_emitter_and_outlasts_a_new_encoder(site, days):
    collect(site, days[0])
    with closing(sqlite3.connect(site.folder / "survey.db")) as db, db:
        db.execute("UPDATE emitters SET encoder = 'old', centre = zeroblob(10)")
        db.execute("UPDATE specimens SET encoder = 'old', embedding = zeroblob(10)")
    assert site.name_emitter(3, "gauge")["done"] == "added 5 examples of gauge"
    site.retrain()
    assert len(alerts(collect(site, days[1]))) == 1
    assert [(row["emitter"], row["label"]) for row in site.survey()["emitters"]][1:3] == [(2, "unknown"), (3, "gauge")]
    site.ignore(433.97e6, 433.99e6)
    assert [row["emitter"] for row in site.survey(since=TUESDAY)["emitters"]] == [1, 2, 4]


def test_it_is_bounded_by_size_and_age_and_leaves_the_examples_alone(taught, days, monkeypatch):
    collect(taught, *days)
    before, database = snapshot(taught.folder)[taught.database.path], SurveyDatabase(taught.folder)
    columns = "start_s + 1e5, duration_s, airtime_s, emitter, 0, 0, 0, 0, kind, code, source, 0, added_day"
    with database.writing() as db:
        for _ in range(11):
            db.execute(f"INSERT INTO log SELECT NULL, {columns} FROM log")
        trimming.trim_by_size(db, 1e6)
        assert 0.8e6 < trimming._used_bytes(db) <= 1e6
    assert [row["transmissions"] for row in taught.survey()["emitters"]] == [8, 8, 5, 3]
    day = trimming.today()
    for days_later, count in ((90, 4), (91, 0)):
        monkeypatch.setattr(trimming, "today", lambda later=days_later: day + later)
        with database.writing() as db:
            trimming.trim_by_age(db, 90)
        assert len(taught.survey()["emitters"]) == count
    assert not list(taught.transmissions()) and taught.database.path.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--since", "last tuesday"], "is not a time"),
        (["--html", "capture.cu8"], "ends in .html"),
        (["--as", "bell"], "--emitter 7 --as"),
        (["--emitter", 9, "--as", "bell"], "no emitter 9"),
    ],
)
def test_mistakes_are_explained(arguments, words):
    assert words in refusal("survey", *arguments)


def test_a_packet_whose_rate_is_mismeasured_is_known_by_its_bits_and_length():
    usual, other = (replace(each, label="unknown") for each in simulated_signals(2, np.random.default_rng(0)))
    first = replace(usual, modulation="ook", line_code="manchester", code="{103}3f", symbol_rate_hz=4000)
    skewed = replace(first, sample_start=10**7, symbol_rate_hz=5070, embedding=other.embedding)
    assert len(emitters_of(first, skewed)) == 1 and len(emitters_of(first, replace(skewed, sample_count=7900))) == 2


def test_an_emitter_of_sparks_does_not_swallow_a_packet():
    usual = replace(next(simulated_signals(1, np.random.default_rng(0))), label="unknown", modulation="ook")
    sparks = [replace(usual, sample_start=number * 10**6, sample_count=500, snr_db=4) for number in range(6)]
    packet = replace(usual, sample_start=10**7, sample_count=35_000, code="{36}48", line_code="ppm", symbol_rate_hz=2e3)
    related = unit_rows(usual.embedding + np.roll(usual.embedding, 1))
    assert (len(emitters_of(*sparks)), len(emitters_of(*sparks, replace(packet, embedding=related)))) == (1, 2)
