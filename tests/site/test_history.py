"""The names that come out follow the site's one history."""

import shutil
import tempfile
import threading
from dataclasses import dataclass, field, replace

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine

from llmaug_edge import LlmaugError, Signal, Site, Summary
from llmaug_edge.stream.namer import Namer
from llmaug_edge.training import augmentation, trainer
from tests.site.probes import labels
from tests.support import KNOWN, RATE_HZ, band, captures, save

DEVICES = (*KNOWN, "rain gauge")
NAMES = st.sampled_from("abcde")


@dataclass(frozen=True)
class Expected:
    """By device: what a site should hold."""

    names: dict = field(default_factory=dict)
    waiting: frozenset = frozenset()
    aside: dict = field(default_factory=dict)
    ignored: frozenset = frozenset()
    model: int | None = None

    def in_use(self):
        return {device: name for device, name in self.names.items() if self.model and device not in self.waiting}


def history_machine(folder, signals):
    class History(RuleBasedStateMachine):
        """Each device has the same two captures throughout, so that its examples move together."""

        def __init__(self):
            super().__init__()
            self.site = Site(tempfile.mkdtemp(dir=folder), augmenter="none")
            self.now, self.past, self.future, self.models = Expected(), [], [], {}
            # One that runs all along, as in `listen`.
            self.listener = Namer(self.site.database, Summary(), follows_site=True)

        def teardown(self):
            shutil.rmtree(self.site.folder)

        def did(self, renamed=None, **changes):
            self.past.append((self.now, renamed or {}))
            self.now, self.future = replace(self.now, **changes), []

        def walk(self, source, target):
            state, renamed = source.pop()
            target.append((self.now, {version: self.models[version] for version in renamed}))
            self.now, self.models = state, self.models | renamed

        def some_class(self, data):
            return data.draw(st.sampled_from(sorted(set(self.now.names.values()))))

        @initialize()
        def begin(self):
            self.label(DEVICES[0], "a")
            self.label(DEVICES[1], "b")
            self.retrain()

        @rule(device=st.sampled_from(DEVICES), name=NAMES)
        def label(self, device, name):
            self.site.label(folder / "captures" / device, name)
            if self.now.names.get(device) != name:
                is_new = device not in self.now.names
                waiting = self.now.waiting - {device} if is_new else self.now.waiting
                if is_new and device not in self.models.get(self.now.model, ()):
                    waiting |= {device}
                aside = {key: value for key, value in self.now.aside.items() if key != device}
                self.did(names=self.now.names | {device: name}, waiting=waiting, aside=aside)

        @precondition(lambda self: self.now.names)
        @rule()
        def retrain(self):
            version = self.site.retrain()["model"]
            self.models[version] = self.now.names
            self.did(model=version, waiting=frozenset())

        @precondition(lambda self: self.now.names)
        @rule(data=st.data(), new=NAMES)
        def rename_or_merge(self, data, new):
            self.site.rename(old := self.some_class(data), new)

            def moved(names):
                return {device: new if name == old else name for device, name in names.items()}

            if old != new:
                is_merge = new in self.now.names.values()
                earlier = {v: names for v, names in self.models.items() if not is_merge and new not in names.values()}
                self.models |= {version: moved(names) for version, names in earlier.items()}
                self.did(earlier, names=moved(self.now.names), aside=moved(self.now.aside))

        @precondition(lambda self: self.now.names)
        @rule(data=st.data())
        def forget(self, data):
            self.site.forget(old := self.some_class(data))
            names, aside = ({d: n for d, n in each.items() if n != old} for each in (self.now.names, self.now.aside))
            self.did(names=names, aside=aside)

        @rule(device=st.sampled_from(DEVICES))
        def ignore(self, device):
            self.site.ignore(signals[device].freq_lower_hz, signals[device].freq_upper_hz)
            if device not in self.now.ignored:
                self.did(ignored=self.now.ignored | {device})

        @precondition(lambda self: self.models)
        @rule(data=st.data())
        def rollback(self, data):
            kept = self.models[version := data.draw(st.sampled_from(sorted(self.models)))]
            with self.site.database.reading() as db:
                sources = [source for (source,) in db.execute("SELECT source FROM examples")]
            kept = {device: name for device, name in kept.items() if any(device in source for source in sources)}
            self.site.rollback(version)
            rejected = {device: name for device, name in self.now.in_use().items() if device not in kept}
            self.did(
                model=version,
                names={device: name for device, name in self.now.names.items() if device not in rejected} | kept,
                waiting=frozenset(self.now.names) - set(rejected) - set(kept),
                aside={device: name for device, name in self.now.aside.items() if device not in kept} | rejected,
            )

        @precondition(lambda self: self.now.aside)
        @rule()
        def restore(self):
            self.site.restore()
            self.did(names=self.now.names | self.now.aside, aside={}, waiting=self.now.waiting - set(self.now.aside))

        @rule(verb=st.sampled_from(["undo", "undo", "redo"]))
        def undo_or_redo(self, verb):
            source, target = (self.past, self.future) if verb == "undo" else (self.future, self.past)
            if not source:
                with pytest.raises(LlmaugError, match=f"nothing to {verb}"):
                    getattr(self.site, verb)()
                return
            promised = self.site.status()[verb]["description"]
            assert getattr(self.site, verb)()["done"].endswith(promised)
            self.walk(source, target)

        @invariant()
        def the_names_that_come_out(self):
            audible, in_use = [each for each in DEVICES if each not in self.now.ignored], self.now.in_use()
            self.listener._follow()
            for namer in (self.listener, Namer(self.site.database, Summary(), follows_site=False)):
                named = [e for e in namer.take([replace(signals[d]) for d in DEVICES]) if isinstance(e, Signal)]
                assert [(s.label, s.model) for s in named] == [
                    (in_use.get(d, "unknown"), self.now.model) for d in audible
                ]

        @invariant()
        def the_status(self):
            status = self.site.status()
            for listed, names in ((status["classes"], self.now.names), (status["set_aside"], self.now.aside)):
                counts = {name: 2 * list(names.values()).count(name) for name in names.values()}
                assert {each["name"]: each["examples"] for each in listed} == counts
            assert status["needs_retrain"] == (self.now.in_use() != self.now.names)

    return History


def test_any_sequence_of_actions(tmp_path):
    captures(tmp_path / "captures", DEVICES, 2)
    signals = {}
    # Each is heard on a band of its own, away from the captures, so that a range hides one and spoils no lesson.
    for index, device in enumerate(DEVICES):
        iq = band([device], [0, index, 0]).iq
        (signals[device],) = Site(tmp_path / "none").classify(iq, RATE_HZ, (index + 1) * 1e8)
    # Shrinking a failure would take many minutes.
    quick = settings(max_examples=12, stateful_step_count=25, phases=[Phase.generate])
    run_machine(history_machine(tmp_path, signals), settings=quick)


@pytest.fixture
def slowly(monkeypatch):
    """Runs a retrain, and something else while its augmenter is at work."""

    def run(retrain, meanwhile):
        augment = augmentation.augment

        def held_up(*arguments):
            (thread := threading.Thread(target=meanwhile)).start()
            thread.join()
            return augment(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(augmentation, "augment", held_up)
            return retrain()

    return run


@pytest.fixture
def with_gauge(taught, tmp_path):
    taught.label(captures(tmp_path / "more", ["rain gauge"]), by_folder=True)
    return taught


def test_undo_during_a_slow_retrain_means_the_retrain(with_gauge, slowly):
    assert not slowly(with_gauge.retrain, with_gauge.undo)["active"]
    assert (labels(with_gauge, DEVICES)[-1], with_gauge.status()["examples"]) == ("unknown", 20)
    with_gauge.redo()
    assert (labels(with_gauge, DEVICES)[-1], with_gauge.status()["model"]) == ("rain gauge", 2)


@pytest.mark.parametrize(("action", "label"), [("undo", "unknown"), ("rename", "gauge")])
def test_a_model_that_arrives_late_does_not_bring_the_past_back(with_gauge, slowly, action, label):
    meanwhile = with_gauge.undo if action == "undo" else lambda: with_gauge.rename("rain gauge", "gauge")
    assert slowly(lambda: trainer.catch_up(with_gauge.database, with_gauge.settings), meanwhile)["active"]
    assert labels(with_gauge, DEVICES) == [*KNOWN, label]


def test_a_rollback_during_a_slow_retrain_stands(with_gauge, slowly):
    with_gauge.retrain()
    assert not slowly(with_gauge.retrain, with_gauge.rollback)["active"]
    assert (with_gauge.status()["model"], labels(with_gauge, DEVICES)[-1]) == (1, "unknown")


def test_undo_reaches_past_a_model_that_the_site_made_by_itself(taught):
    taught.forget("doorbell")
    trainer.catch_up(taught.database, taught.settings)
    taught.undo()
    assert labels(taught, KNOWN) == list(KNOWN)


def test_an_interrupted_retrain_is_not_in_the_history(with_gauge, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(augmentation, "augment", interrupt)
    with pytest.raises(KeyboardInterrupt):
        with_gauge.retrain()
    assert with_gauge.status()["undo"]["description"] == "labelled examples"


def test_counts_follow_a_class(taught, tmp_path):
    def heard():
        return {each["name"]: each["heard"] for each in taught.status()["classes"]}

    list(taught.replay(save(tmp_path / "x_250k.cf32", band([*KNOWN, "doorbell"], 5).iq), collect=True))
    taught.rename("doorbell", "bell")
    taught.forget(examples=[taught.examples("bell")[0]["id"]])
    assert heard() == {"bell": 2, "thermometer": 1, "power meter": 1}
    taught.rename("thermometer", "bell")
    assert heard() == {"bell": 3, "power meter": 1}
    assert all(each["last_heard"] and each["freq_hz"] for each in taught.status()["classes"])
    taught.undo()
    assert heard() == {"bell": 2, "thermometer": 1, "power meter": 1}
    list(taught.replay(save(tmp_path / "y_250k.cf32", band([*KNOWN, "doorbell"], 6).iq), collect=True))
    assert sorted((group["label"], group["heard"]) for group in taught.groups())[0] == ("bell", 4)
