"""The survey's page and its report, in a real browser."""

import subprocess

from playwright.sync_api import expect

from llmaug_edge import Site
from tests.sources.dongle import serving
from tests.support import COMMAND, band, running
from tests.survey.air import two_days
from tests.web.test_review import NAME, PHONE, browser, counts, look, press, review_page  # noqa: F401


def test_an_alert_leads_to_its_emitter_which_can_be_taught_and_untaught(browser, tmp_path):  # noqa: F811
    site = Site(tmp_path / "roof", learn_s=5)
    list(site.replay(two_days(tmp_path), collect=True))
    with review_page(browser, site) as page:
        expect(page.locator("#alerts li")).to_contain_text("New emitter 4")
        look(page, "new-emitter")
        page.locator("#alerts a").click()
        row, other = page.locator("tr:target"), page.locator("tbody tr").nth(1).locator("input[name=name]")
        expect(row).to_contain_text("434.0")
        other.fill("half typed")
        row.locator("input[name=name]").fill(NAME)
        row.locator("input[name=name]").press("Enter")
        page.keyboard.press("Enter")
        expect(page.locator("b.label")).to_have_text([NAME, NAME])
        expect(other).to_have_value("half typed")
        assert counts(site) == {NAME: 3} and page.title() == "Survey of roof"
        look(page, "survey")
        press(page.locator("#undo"))
        expect(page.locator("b.label")).to_have_count(0)
        page.goto(page.url.split("/survey")[0] + "/survey?since=2024-03-05")
        expect(page.locator("#changes li")).to_contain_text(["ev1527", "last seen 2024-03-04"])
        with page.expect_download() as download:
            press(page.get_by_text("Download the report"))
        download.value.save_as(tmp_path / "report.html")

    with browser.new_context(offline=True, **PHONE) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        assert page.locator("img.signal").evaluate_all("all => all.map(each => each.naturalWidth)") == [150] * 4
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert len([url for url in requests if not url.startswith("data:")]) == 1
        look(page, "report-phone")


def test_a_scan_has_a_waterfall_for_each_tuning(browser, tmp_path):  # noqa: F811
    site, bands = Site(tmp_path / "site"), {433.92e6: band(["doorbell"]).iq, 868.3e6: band(["power meter"]).iq}
    with serving(lambda centre_hz: bands.get(centre_hz, bands[868.3e6])) as dongle:
        scan = ["--rate", "250k", "--scan", "433.92M,868.3M", "--dwell", "1", "--site", site.folder]
        listen = running([*COMMAND, "listen", dongle.address, *scan], stdout=subprocess.DEVNULL)
        with listen, review_page(browser, site) as page:
            expect(page.locator("#waterfall canvas")).to_have_count(2)
            expect(page.locator("#waterfall figcaption").first).to_have_text("listening here now")
            expect(page.locator("#waterfall figcaption").first).to_contain_text("left")
            look(page, "scan")
