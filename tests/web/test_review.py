"""The page in a real browser, beside a real `listen`."""

import os
import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from llmaug_edge import Site
from llmaug_edge.store import activity, notices
from tests.stream.flowgraph import listening, publishing
from tests.support import COMMAND, KNOWN, RATE_HZ, band, captures, free_address, require, running, save, wait_until

NAME = '<img src=x onerror="document.title=1">'
TUNING = ("--rate", "250k", "--freq", "433.92M")
PHONE = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def browser():
    require(path := shutil.which("chromium"), "Chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def review_page(browser, site, augmenter="gaussian", **options):
    command = [*COMMAND, "review", "--port", "0", "--augmenter", augmenter, "--site", site.folder]
    options = {"viewport": {"width": 1400, "height": 1000}} | options
    with running(command, stdout=subprocess.PIPE, text=True) as server, browser.new_context(**options) as context:
        url, problems, page = server.stdout.readline().split()[1], [], context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(url) or problems.append(request.url))
        page.server = server
        page.goto(url)
        yield page
        assert not problems
        expect(page.locator("#errors li")).to_have_count(0, timeout=100)


def look(page, name):
    """Keeps a picture of the page, if LLMAUG_EDGE_TEST_PICTURES names a folder."""
    if folder := os.environ.get("LLMAUG_EDGE_TEST_PICTURES"):
        page.wait_for_timeout(1500)
        page.screenshot(path=Path(folder, f"{name}.png"))


def press(locator):
    """As a person would: not so soon after the last click that it makes a double one."""
    locator.page.wait_for_timeout(550)
    locator.click()


def collect(site, tmp_path, names, seed=4):
    list(site.replay(save(tmp_path / "roof_433.92M_250k.cf32", band(names, seed).iq), collect=True))


def teach(card, name):
    card.locator("input[name]").fill(name)
    card.locator("input[name]").press("Enter")


def counts(site):
    return {each["name"]: each["examples"] for each in site.status()["classes"]}


def test_every_change_reaches_a_running_listen(browser, taught):
    with (
        publishing(band(["doorbell", "rain gauge"] * 40, 4).iq, speed=2) as address,
        listening(address, taught, *TUNING) as listener,
        review_page(browser, taught) as page,
    ):

        def hears(*labels):
            first = len(listener.signals)
            wait_until(lambda: {s["label"] for s in listener.signals[first:][-6:] if s["snr_db"] > 12} == set(labels))

        expect(page.locator("#state")).to_have_text("live")
        group = page.locator("#unknown .group", has_text="OOK · 433.9").first
        group.locator("summary").click()
        group.locator(".members input").first.uncheck()
        expect(group.locator("summary")).to_contain_text("16 kept; Teach takes the 15 ticked")
        expect(group.locator(".member")).to_have_count(16)
        look(page, "open group")
        page.keyboard.press("/")
        page.keyboard.type(NAME)
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        expect(page.locator("#summary")).to_contain_text("model 2")
        assert len(taught.examples(NAME)) == 15
        hears("doorbell", NAME)
        expect(page.locator("#classes tr", has_text=NAME)).to_contain_text(re.compile(r"433\.9\d*\sMHz[1-9]"))
        expect(page.locator("#map circle[fill=none]").first).to_be_visible()
        assert page.title() == "llmaug-edge review"

        expect(page.locator("#undo")).to_contain_text("named group")
        page.locator("#undo").dblclick()
        hears("doorbell", "unknown")
        assert counts(taught) == dict.fromkeys(KNOWN, 5)
        press(page.locator("#redo"))
        hears("doorbell", NAME)

        page.locator("#classes").get_by_text("doorbell").click()
        page.locator("dialog input").fill("front door")
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        expect(page.locator("dialog")).to_have_count(0)
        hears("front door", NAME)

        page.locator("#timeline li", has_text="Model 1").get_by_text("Use").click()
        hears("front door", "unknown")
        expect(page.locator("#set-aside")).to_contain_text("15 examples")
        look(page, "rolled back")
        press(page.locator("#set-aside").get_by_text("Restore"))
        hears("front door", NAME)

        page.locator("#waterfall canvas").scroll_into_view_if_needed()
        box = page.locator("#waterfall canvas").bounding_box()
        page.mouse.move(box["x"] + 0.15 * box["width"], box["y"] + 200)
        page.mouse.down()
        page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 200)
        page.mouse.up()
        expect(page.locator("dialog")).to_contain_text("would hide front door")
        look(page, "range")
        page.get_by_text("Ignore this range").click()
        hears(NAME)
        look(page, "ignored")

        page.locator("#classes .name", has_text=NAME).click()
        page.get_by_text("Remove class").click()
        hears("unknown")
        assert not [event for event in listener.events if event["type"] == "silence"]


def test_teaching_through_a_real_llm(browser, ollama, tmp_path):
    site = Site(tmp_path)
    (tmp_path / "config.yaml").write_text("synthetic_rows: 2\nllm_examples: 4")
    with (
        publishing(band(["rain gauge"] * 20, 4).iq, speed=1) as address,
        listening(address, site, *TUNING) as listener,
        review_page(browser, site, "ollama") as page,
    ):
        wait_until(lambda: site.groups() and site.groups()[0]["kept"] >= 4)
        teach(page.locator("#unknown .group").first, "rain")
        wait_until(lambda: listener.signals[-1]["label"] == "rain")
        expect(page.locator("#timeline")).to_contain_text(
            re.compile("1 class, .* from (?!the Gaussian)"), timeout=120_000
        )
        assert site.status()["models"][0]["augmenter"] == "ollama"
        wait_until(lambda: (listener.signals[-1]["label"], listener.signals[-1]["model"]) == ("rain", 1))


def test_it_says_what_is_missing(browser, tmp_path):
    site = Site(tmp_path / "my site")
    with review_page(browser, site) as page:
        expect(page.locator("#state")).to_have_text("listen is not running")
        expect(page.locator("#no-band")).to_contain_text(f"--site '{site.folder}'")
        expect(page.locator("#no-band")).to_contain_text("listen rtl_tcp://")
        look(page, "empty")
        with listening(free_address(), site, *TUNING):
            expect(page.locator("#state")).to_have_text("no samples are arriving")
        with ExitStack() as flowgraph:
            address = flowgraph.enter_context(publishing(band(KNOWN).iq, speed=1))
            with listening(address, site, *TUNING):
                expect(page.locator("#state")).to_have_text("live")
                flowgraph.close()
                expect(page.locator("#state")).to_have_text("no samples are arriving")
                expect(page.locator("#waterfall canvas")).to_be_hidden()
                look(page, "silent")
        expect(page.locator("#state")).to_have_text("listen is not running")
        page.server.kill()
        expect(page.locator("#state")).to_have_text("the review server is gone")


def test_a_double_click_acts_once_and_undo_means_the_last_action(browser, taught, tmp_path):
    collect(taught, tmp_path, ["rain gauge", "tyre sensor"] * 4)
    with review_page(browser, taught) as page:
        cards, count = page.locator("#unknown .group"), len(taught.groups())
        expect(cards).to_have_count(count)
        cards.first.locator(".ignore").dblclick(delay=120)
        expect(page.locator("#undo")).to_contain_text("ignored group")
        assert len(taught.groups()) == count - 1
        page.locator("#retrain").click()
        expect(page.locator("#undo")).to_contain_text("model 2")
        for _ in range(2):
            press(page.locator("#undo"))
        expect(cards).to_have_count(count)
        assert (counts(taught), taught.status()["model"]) == (dict.fromkeys(KNOWN, 5), 1)

        teach(cards.first, "Doorbell ")
        page.keyboard.press("Enter")
        expect(page.locator("dialog")).to_contain_text("already a class “doorbell”")
        page.get_by_text("Yes, use that class").click()
        expect(page.locator("#classes")).to_contain_text("9 examples")


def test_a_stray_example_is_confirmed_and_a_unit_is_taught(browser, taught, tmp_path):
    taught.label(captures(tmp_path / "slip", ["tyre sensor"], 1), "doorbell")
    taught.retrain()
    collect(taught, tmp_path, ["rain gauge"] * 5)
    with review_page(browser, taught) as page:
        page.locator(".stray .thumbnail").click()
        expect(page.locator("dialog .large")).to_be_visible()
        look(page, "enlarged")
        page.keyboard.press("Escape")
        look(page, "stray")
        page.get_by_text("It belongs").click()
        expect(page.locator(".stray")).to_have_count(0)
        assert Site(taught.folder).classify(band(["tyre sensor"], 9).iq, RATE_HZ)[0].label == "doorbell"
        page.locator("#unknown .unit input").first.check()
        teach(page.locator("#unknown .group").first, "my gauge")
        expect(page.locator("#classes tr", has_text="my gauge")).to_contain_text("one unit")


def test_alerts_errors_and_long_names_on_a_phone(browser, taught, tmp_path):
    drift = {"type": "drift", "cause": "unknowns_common", "label": None, "detail": "run `llmaug-edge review`"}
    silence = {"type": "silence", "label": "thermometer", "detail": "not heard for 50 s"}
    with taught.database.writing() as db:
        for event in [*[drift] * 4, silence]:
            anchor = activity.anchors(db).get(event["label"])
            notices.add_notice(db, event | {"time": "2026-01-01T00:00:00Z"}, anchor, False)
    taught.rename("power meter", "x" * 200)
    collect(taught, tmp_path, ["doorbell"] * 3 + ["power meter"])
    with review_page(browser, taught, **PHONE) as page:
        alerts = page.locator("#alerts li")
        expect(alerts).to_have_count(2)
        expect(alerts.last).to_be_in_viewport(ratio=1)
        expect(alerts.last).to_contain_text("4 times")
        expect(alerts.last).not_to_contain_text("review")
        look(page, "phone")
        alerts.last.get_by_text("Dismiss").click()
        collect(taught, tmp_path, ["thermometer"])
        expect(alerts).to_have_count(0)

        card = page.locator("#known .group", has_text="doorbell ·")
        card.locator("summary").click()
        expect(card.locator(".member").first).to_contain_text(re.compile(r"433\.8\d*\sMHz.*at \d.*roof_433"))
        teach(card, "unknown")
        expect(page.locator("#errors")).to_contain_text("choose another name")
        look(page, "phone error")
        teach(card, "the bell at the back door of the garden shed")
        expect(page.locator("#classes")).to_contain_text("garden shed")
        assert "doorbell" not in counts(taught)
        page.locator("#errors").get_by_text("Close").click()
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.locator("#classes").scroll_into_view_if_needed()
        look(page, "phone classes")
