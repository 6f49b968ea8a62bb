import pytest
from scipy.stats import binomtest

from app.evaluation import Outcome, Sample, summarise
from app.evaluation.det import det_curve


def probe(subject, admitted_as=None, reason=None, **candidates):
    return Outcome(Sample(subject, "", bytes), False, admitted_as, reason, candidates)


def stranger(subject, admitted_as=None, reason=None, **candidates):
    return Outcome(Sample(subject, "", bytes), True, admitted_as, reason, candidates)


def test_each_kind_of_outcome_is_counted_once():
    summary = summarise(
        [
            probe("Ada", "ada", ada=9),
            probe("ada", None, "below_threshold", ada=2, bo=1),
            probe("ada", "bo", bo=8, ada=1),
            probe("bo", None, "no_face"),
            stranger("cy", "ada", ada=7),
            stranger("cy", None, "no_face"),
        ]
    )
    assert {name: (rate.count, rate.total, rate.people) for name, rate in vars(summary).items()} == {
        "rank_1": (2, 4, 2),
        "admitted": (1, 4, 2),
        "missed": (3, 4, 2),
        "wrong_person": (1, 4, 2),
        "strangers_admitted": (1, 2, 1),
    }


@pytest.mark.parametrize(("admitted", "people"), [(0, 8), (0, 300), (1, 50), (20, 100), (30, 30)])
@pytest.mark.parametrize("photos_each", [1, 15])
def test_photos_that_fail_together_count_as_one_person(admitted, people, photos_each):
    outcomes = [stranger(str(number), "ada" if number < admitted else None) for number in range(people)]
    rate = summarise(outcomes * photos_each).strangers_admitted
    exact = binomtest(admitted, people).proportion_ci()
    assert (rate.low, rate.high) == pytest.approx(exact, rel=0.08, abs=2e-4)


def test_one_error_never_looks_safer_than_none():
    kept_out = [stranger(str(number)) for number in range(8)] * 15
    with_one = [stranger("0", "ada"), *kept_out[1:]]
    assert summarise(with_one).strangers_admitted.high > summarise(kept_out).strangers_admitted.high > 0.3


def test_no_strangers_is_not_a_rate_of_zero():
    rate = summarise([probe("ada", "ada", ada=9)]).strangers_admitted
    assert (rate.share, rate.low, rate.high, str(rate)) == (None, 0, 1, "not measured")


def test_the_curve_moves_only_what_the_threshold_decides():
    outcomes = [
        probe("ada", "ada", ada=9),
        probe("ada", None, "below_threshold", ada=2),
        probe("ada", "bo", bo=8),
        probe("ada", None, "covered", ada=7),
        stranger("cy", None, "below_threshold", ada=3),
        stranger("di", None, "no_face"),
    ]
    assert det_curve(outcomes) == [(0, 1), (0, 0.75), (0.5, 0.75), (0.5, 0.5)]
    assert det_curve(outcomes[:4]) == []
