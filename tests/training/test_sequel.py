"""Under `auto`, the LLM holds up no model that is wanted at once."""

import json
import random
import threading
from contextlib import contextmanager

from llmaug_edge import Site
from llmaug_edge.stream.adapter import Adapter
from llmaug_edge.web.retraining import Retrainer
from tests.augment.test_augmenters import stand_in
from tests.support import captures, wait_until


@contextmanager
def held_llm(site):
    """The site under `auto`, with an LLM that answers only once the event is set."""
    released, rng = threading.Event(), random.Random(0)

    def answer(handler):
        released.wait(120)
        rows = "".join(",".join(rng.choices("3456", k=4)) + "\n" for _ in range(12))
        handler.reply(json.dumps({"response": rows, "done": True, "done_reason": "stop"}))

    with stand_in(answer) as (host, seen):
        yield Site(site.folder, augmenter="auto", ollama_host=host, llm_timeout_s=900), released, seen
        released.set()


def active(site):
    return next((each["model"], each["augmenter"]) for each in site.status()["models"] if each["active"])


def test_the_pages_retrain_and_the_llms_model_are_one_step(taught):
    with held_llm(taught) as (site, released, seen):
        (retrainer := Retrainer(site)).request(is_own_action=True)
        wait_until(lambda: seen and not retrainer.state["running"], 120)
        assert active(site) == (2, "gaussian")
        released.set()
        wait_until(lambda: active(site) == (3, "ollama"), 120)
    assert site.rollback()["model"] == 1
    site.undo(), site.undo()
    assert active(site)[0] == 1


def test_adapting_takes_new_labels_while_the_llm_is_at_work(taught, tmp_path):
    with held_llm(taught) as (site, released, seen), Adapter(site.database, site.settings).running():
        site.label(captures(tmp_path / "gauge", ["rain gauge"], 2), "rain")
        wait_until(lambda: seen, 180)
        assert active(site) == (2, "gaussian")
        site.label(captures(tmp_path / "tyre", ["tyre sensor"], 2), "tyre")
        wait_until(lambda: active(site) == (3, "gaussian"), 180)
        released.set()
        wait_until(lambda: active(site) == (4, "ollama"), 180)
