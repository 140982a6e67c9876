import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from llmaug_edge.web.app import create_app, serve
from tests.stream.flowgraph import listening, publishing
from tests.support import COMMAND, band, require, running, save, wait_until

NAME = '<img src=x onerror="document.title=1">'


@contextmanager
def review_page(site, **context):
    require(browser_path := shutil.which("chromium"), "Chromium")
    command = [*COMMAND, "review", "--port", "0", "--augmenter", "gaussian", "--site", site.folder]
    with running(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        url, problems = server.stdout.readline().split()[1], []
        page = playwright.chromium.launch(executable_path=browser_path).new_context(**context).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url.startswith(url) or problems.append(request.url))
        expect.set_options(timeout=30_000)
        page.goto(url)
        yield page
        assert not problems


def test_the_whole_walk(taught):
    iq = band(["doorbell", "rain gauge"] * 40, 4).iq
    with (
        publishing(iq, speed=2) as address,
        listening(address, taught, "--rate", "250k", "--freq", "433.92M") as listener,
        review_page(taught) as page,
    ):
        expect(page.locator("#waterfall")).to_be_visible()
        group = page.locator("#unknown .group").first
        expect(group.locator("h3")).to_contain_text("OOK · 433.9")
        wait_until(lambda: taught.groups()[0]["kept"] >= 6)
        group.locator("summary").click()
        group.locator(".members input").first.uncheck()
        shown = group.locator(".members input").count()
        page.locator("h1").click()
        page.keyboard.press("/")
        page.keyboard.type(NAME)
        page.keyboard.press("Enter")
        expect(page.locator("#summary")).to_contain_text("model 2")
        assert len(taught.examples(NAME)) == shown - 1
        wait_until(lambda: listener.signals[-1]["label"] == NAME)
        expect(page.locator("#classes")).to_contain_text(NAME)
        expect(page.locator("#map circle[fill=none]").first).to_be_visible()
        assert page.title() == "llmaug-edge review"

        page.locator("#timeline li", has_text="Model 1").get_by_text("Use").click()
        wait_until(lambda: listener.signals[-1]["model"] == 1)
        page.locator("#undo").click()
        expect(page.locator("#classes")).not_to_contain_text(NAME)

        page.locator("#known .group", has_text="doorbell").first.locator(".ignore").click()
        expect(page.locator("#ignored")).to_contain_text("433.8")
        expect(page.locator("#known .group", has_text="doorbell")).to_have_count(0)
        assert wait_until(lambda: all(each["label"] != "doorbell" for each in listener.signals[-4:]))


def test_correcting_a_collected_replay_on_a_phone(taught, tmp_path):
    with review_page(taught, viewport={"width": 375, "height": 700}, color_scheme="dark") as page:
        expect(page.locator("#no-unknown")).to_be_visible()
        list(taught.replay(save(tmp_path / "x_250k.cf32", band(["doorbell"] * 3, 4).iq), collect=True))
        field = page.locator("#known input[name]").first
        last_button = page.locator("#known .ignore").first.bounding_box()
        assert last_button["x"] + last_button["width"] <= 375
        field.fill("unknown")
        field.press("Enter")
        expect(page.locator("#message")).to_contain_text("choose another name")
        field.fill("back door")
        field.press("Enter")
        expect(page.locator("#classes")).to_contain_text("back door")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "rebound.invalid"}, 403),
        ({"Origin": "http://localhost:81"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_hosts_and_pages_are_kept_out(taught, headers, status):
    client = create_app(taught).test_client()
    assert client.get("/api/status", headers=headers).status_code == status
    assert client.post("/api/ignored", json={"lower": "1", "upper": "2"}, headers=headers).status_code == status
    assert client.post("/api/undo", data="x", headers=headers).status_code in (403, 415)
    assert (len(taught.status()["ignored"]), taught.status()["examples"]) == (status == 200, 15)


def test_a_token_is_needed_when_there_is_one(taught):
    client = create_app(taught, "secret").test_client()
    assert [client.get(path).status_code for path in ("/", "/?token=wrong", "/api/status", "/static/page.js")] == [
        401
    ] * 4
    assert client.get("/api/status", headers={"Authorization": "Bearer secret"}).status_code == 200
    assert client.get("/?token=secret").status_code == 302
    assert client.get("/api/status").status_code == 200


def test_any_address_but_loopback_gets_a_token(taught, monkeypatch):
    class Unbound:
        effective_port, run = 1, staticmethod(lambda: None)

    monkeypatch.setattr("llmaug_edge.web.app.create_server", lambda *_, **__: Unbound)
    urls = []
    for host in ("127.0.0.1", "0.0.0.0", ""):
        serve(taught, host, 1, urls.append)
    assert ["?token=" in url for url in urls] == [False, True, True]
