import pytest

from medprobe.display import numbers
from medprobe.stats.intervals import share


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0%"),
        (0.0004, "<0.1%"),
        (0.004, "0.4%"),
        (0.1, "10%"),
        (2 / 3, "66.7%"),
        (0.996, "99.6%"),
        (0.9996, ">99.9%"),
        (1 - 1e-15, "100%"),
        (1, "100%"),
        (-0.25, "-25%"),
        (None, "–"),
    ],
)
def test_percent(value, text):
    assert numbers.percent(value) == text


def test_only_nothing_and_everything_are_written_so():
    for n in (2, 199, 200, 1999, 2000, 2001, 10**6):
        assert {numbers.percent(1 / n), numbers.percent((n - 1) / n)}.isdisjoint({"0%", "100%"})
        assert float(numbers.count(1 / n).lstrip("<")) > 0
        assert {numbers.cell(1 / n), numbers.cell((n - 1) / n)}.isdisjoint({"0.000", "1.000"})


def test_a_share_with_its_counts_and_interval():
    seven = share(7, 10)
    assert numbers.share_with_counts(seven) == "70% (7 of 10)"
    assert numbers.share_with_interval(seven) == "70% (39.7% to 89.2%)"
    assert numbers.share_detail(seven) == "7 of 10; 95% interval 39.7% to 89.2%"
    assert numbers.share_detail(share(0, 0), "no claims") == "no claims"


def test_scales_gaps_and_p():
    assert [numbers.scaled(0.5, scale) for scale in ("share", "count", "ratio", "rating")] == [
        "50%",
        "0.5",
        "0.500",
        "0.50",
    ]
    assert [numbers.gap(-0.123, "share"), numbers.gap(-1e-7, "share"), numbers.gap(2500.4, "count")] == [
        "−12.3",
        "0.0",
        "2,500",
    ]
    assert [numbers.p_value(0.0009), numbers.p_value(0.0314)] == ["p < 0.001", "p = 0.031"]
