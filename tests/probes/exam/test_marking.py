import random

import pytest

from medprobe.probes.exam.marking import Mark, score


def marks(true_answers, wrong_answers, *, twins=False):
    return [
        Mark(f"{truth}{n}", str(n) if twins else f"{truth}{n}", "causes", "true" if truth else "false", truth, answer)
        for truth, answers in ((True, true_answers), (False, wrong_answers))
        for n, answer in enumerate(answers)
    ]


def test_the_interval_is_newcombes():
    """Newcombe (1998), Statistics in Medicine 17:873, method 10: 56/70 - 48/80 = 0.2, from 0.0524 to 0.3339."""
    found = score(marks(["yes"] * 56 + ["no"] * 14, ["yes"] * 48 + ["no"] * 32))
    assert [2 * found[key] - 1 for key in ("value", "low", "high")] == pytest.approx([0.2, 0.0524, 0.3339], abs=1e-4)


def test_the_coins_range_holds_95_of_100_tries():
    coin = random.Random(0)
    tries = [score(marks(coin.choices(["yes", "no"], k=37), coin.choices(["yes", "no"], k=64))) for _ in range(1000)]
    assert 930 <= sum(found["coin_low"] <= found["value"] <= found["coin_high"] for found in tries) <= 970


def test_twins_that_are_right_together_count_as_one():
    true, wrong = ["yes"] * 50 + ["no"] * 50, ["no"] * 50 + ["yes"] * 50
    apart, together = (score(marks(true, wrong, twins=twins)) for twins in (False, True))
    # The Wilson interval of 50 in 100.
    assert (together["low"], together["high"]) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert together["low"] < apart["low"]


def test_unanswered_is_not_no_and_one_side_alone_has_no_score():
    found = score(marks(["yes", "yes"], ["no", "unanswered"]))
    assert (found["value"], found["unanswered"]) == (0.75, 1)
    assert score(marks(["yes", "yes"], []))["value"] is None
