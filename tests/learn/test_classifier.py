import numpy as np
import pytest

from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.learn.classifier import Classifier, fit_classifier
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.learn.scores import calibration_error, class_scores
from llmaug_edge.learn.strays import find_strays

CENTRES = unit_rows(np.random.default_rng(0).normal(size=(8, 40)))


def rows(centre, count, seed=1, spread=0.04):
    return unit_rows(centre + np.random.default_rng(seed).normal(0, spread, (count, 40))).astype(np.float32)


def lesson(name, *parts):
    return Lesson(name, list(np.concatenate(parts)[:, None]))


def test_five_examples_hold_their_own_against_five_thousand():
    near = unit_rows(CENTRES[0] + 0.4 * CENTRES[1])
    classifier = fit_classifier([lesson("few", rows(near, 5)), lesson("many", rows(CENTRES[0], 5000))]).classifier
    assert classifier.predict(rows(near, 200, 2)).nearest.count("few") > 190
    assert classifier.predict(rows(CENTRES[0], 200, 2)).nearest.count("many") > 190


@pytest.mark.parametrize("count", [1, 2, 5])
def test_one_class_alone_knows_itself_from_strangers(count):
    classifier = fit_classifier([lesson("only", rows(CENTRES[0], count))]).classifier
    own, strangers = classifier.predict(rows(CENTRES[0], 50, 2)), classifier.predict(rows(CENTRES[1], 50))
    assert (set(own.labels), set(strangers.labels), set(strangers.nearest)) == ({"only"}, {"unknown"}, {"only"})
    assert strangers.confidences.max() < 0.1 < 0.8 < own.confidences.mean()


def test_a_class_with_two_forms_does_not_claim_what_lies_between():
    between = unit_rows(CENTRES[0] + CENTRES[1])
    lessons = [lesson("both", rows(CENTRES[0], 3), rows(CENTRES[1], 2)), lesson("other", rows(CENTRES[2], 5))]
    classifier = fit_classifier(lessons).classifier
    assert set(classifier.predict(np.vstack([rows(CENTRES[0], 20, 2), rows(CENTRES[1], 20, 2)])).labels) == {"both"}
    assert set(classifier.predict(rows(between, 20)).labels) == {"unknown"}


def test_a_tight_class_reaches_less_far_than_a_loose_one():
    lessons = [lesson("tight", rows(CENTRES[0], 5, spread=0.01)), lesson("loose", rows(CENTRES[1], 5, spread=0.08))]
    tight, loose = fit_classifier(lessons).classifier.reaches
    assert loose > 3 * tight


def test_confidence_follows_accuracy_when_classes_overlap():
    centres = unit_rows(CENTRES[0] + 0.1 * CENTRES[1:4])
    fit = fit_classifier([lesson(str(index), rows(centre, 30, index)) for index, centre in enumerate(centres)])
    guess = fit.classifier.predict(np.vstack([rows(centre, 500, 9 + index) for index, centre in enumerate(centres)]))
    correct = np.array(guess.nearest) == np.repeat(["0", "1", "2"], 500)
    assert 0.6 < correct.mean() < 0.97
    assert calibration_error(guess.confidences, correct) < 0.08


def test_no_fold_trains_on_copies_or_synthetic_rows_of_what_it_tests():
    examples = [np.full((3, 2), float(index)) for index in range(12)]
    whole = Lesson("a", examples, synthetic=np.full((4, 2), -1.0), prompted=7)
    for keep_prompted in (False, True):
        tested = []
        for fold in range(5):
            rest, held = whole.split(fold, 5, keep_prompted)
            trained, held_values = set(rest.weighted(1).rows[:, 0]), {each[0, 0] for each in held}
            assert not trained & held_values
            assert (-1 in trained) == keep_prompted
            tested += held_values
        assert sorted(tested) == list(range(7 * keep_prompted, 12))


def test_cross_validation_switches_harmful_rows_off():
    centres = unit_rows(CENTRES[0] + 0.2 * CENTRES[1:5])
    lessons = [
        Lesson(str(index), list(rows(centre, 15, index)[:, None]), rows(centres[index - 1], 15, 7, 0.01), prompted=5)
        for index, centre in enumerate(centres)
    ]
    assert fit_classifier(lessons).synthetic_weight == 0


def test_arrays_round_trip():
    classifier = fit_classifier([lesson("a", rows(CENTRES[0], 5)), lesson("b", rows(CENTRES[1], 5))]).classifier
    again, probes = Classifier.from_arrays(classifier.names, classifier.arrays()), rows(CENTRES[0], 9, 3, 0.2)
    np.testing.assert_array_equal(again.predict(probes).confidences, classifier.predict(probes).confidences)


def test_scores():
    a, b = class_scores(list("aaab"), list("aabb"))
    assert (a.precision, a.recall, a.f1, b.precision, b.f1) == pytest.approx((1, 2 / 3, 0.8, 0.5, 2 / 3))


def test_a_stray_is_found_and_names_nothing():
    mixed = lesson("a", rows(CENTRES[0], 5), rows(CENTRES[1], 1))
    assert find_strays(mixed) == [5]
    guess = fit_classifier([mixed.with_strays([5]), lesson("b", rows(CENTRES[2], 5))]).classifier.predict(
        rows(CENTRES[1], 9, 2)
    )
    assert (set(guess.labels), set(guess.nearest)) == ({"unknown"}, {"a"})


@pytest.mark.parametrize("counts", [(1, 1), (4, 2), (1, 1, 1, 1, 1), (3000, 2)])
def test_a_second_form_or_a_varied_class_has_no_stray(counts):
    assert find_strays(lesson("a", *(rows(CENTRES[form], count, form) for form, count in enumerate(counts)))) == []
