"""The page's box for teaching from words."""

import json

from playwright.sync_api import expect

from llmaug_edge import Site
from tests.augment.test_augmenters import stand_in
from tests.site.test_drafts import GATE, capture
from tests.support import save, wait_until
from tests.web.test_review import NAME, browser, counts, look, press, review_page  # noqa: F401

TEXT = f"{NAME} OOK. A pulse of 300 us, then a gap of 600 us or a gap of 1200 us. A message is 44 bits."


def test_a_text_is_read_corrected_and_taught_with_the_group_that_fits(browser, tmp_path):  # noqa: F811
    site = Site(tmp_path / "site")
    list(site.replay(save(tmp_path / "yard_250k.cf32", capture(GATE)), collect=True))
    with stand_in(lambda handler: handler.reply(json.dumps({"response": ""}))) as (host, _):
        (site.folder / "config.yaml").write_text(f"ollama_host: {host}\nllm: fake\n")
        with review_page(browser, site) as page:
            page.get_by_text("Teach from words").click()
            page.get_by_label("Description").fill(TEXT)
            press(page.get_by_text("Read it"))
            expect(page.locator("#draft-notes")).to_contain_text("varied: repeats")
            expect(page.locator("#draft-notes input")).to_have_count(0)
            recipe = page.get_by_label("Recipe")
            recipe.fill(recipe.input_value().replace("bits: 44", "bits: 30"))
            press(page.locator("#draft-check"))
            page.get_by_label("group 1 fits").check()
            page.get_by_label("Name of the described signal").fill("gate")
            look(page, "words")
            page.get_by_text("Add class").dblclick()
            wait_until(lambda: counts(site) == {"gate": 25})
            expect(page.locator("#classes")).to_contain_text("24 rendered")
