import itertools
import math
import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from medprobe.stats.agreement import krippendorff_alpha, spearman
from medprobe.stats.differences import (
    NetScore,
    cluster_gaps,
    holm,
    net_difference,
    paired_t,
    share_difference,
    sign_flip_p,
    wilcoxon_p,
)
from medprobe.stats.intervals import share, spread

quick = settings(derandomize=True, deadline=None, max_examples=40)
counts = st.integers(1, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))
gaps = st.lists(st.integers(-6, 6), min_size=4, max_size=10).filter(lambda values: len(set(values) - {0}) > 1)


@quick
@given(counts)
def test_wilson_equals_scipy(pair):
    expected = stats.binomtest(*pair).proportion_ci(method="wilson")
    found = share(*pair)
    assert (found["low"], found["high"]) == pytest.approx((expected.low, expected.high))


def test_a_share_of_nothing_is_undefined():
    assert share(0, 0) == {"k": 0, "n": 0, "value": None, "low": None, "high": None}


@quick
@given(gaps)
def test_paired_tests_equal_scipy_and_plain_enumeration(values):
    expected, found = stats.ttest_1samp(values, 0), paired_t(values)
    assert (found.low, found.high, found.p) == pytest.approx((*expected.confidence_interval(), expected.pvalue))
    sums = [abs(sum(signed)) for signed in itertools.product(*((value, -value) for value in values))]
    assert sign_flip_p(values) == pytest.approx(sum(total >= abs(sum(values)) for total in sums) / len(sums))


def midranks(values):
    return [sum(other < value for other in values) + (values.count(value) + 1) / 2 for value in values]


@quick
@given(gaps)
def test_wilcoxon_equals_the_formula_and_rounding_error_breaks_no_tie(values):
    kept = [value for value in values if value]
    signed = [math.copysign(rank, value) for rank, value in zip(midranks(list(map(abs, kept))), kept, strict=True)]
    z = sum(signed) / math.hypot(*signed)
    noisy = [value + place * 1e-14 for place, value in enumerate(values)]
    assert wilcoxon_p(noisy) == pytest.approx(2 * statistics.NormalDist().cdf(-abs(z)))


def test_two_equal_differences_are_not_certainty():
    found = paired_t([1.0, 1.0])
    assert (found.p, found.low) == (0.5, None)
    assert paired_t([0.0, 0.0, 0.0]).p == 1.0


def test_one_value_has_no_interval():
    assert (spread([0.4]).sd, spread([0.4]).low, paired_t([0.4]).p) == (None, None, None)


@quick
@given(counts, counts)
def test_fisher_equals_counting_the_tables(a, b):
    hits = a[0] + b[0]
    ways = [math.comb(a[1], k) * math.comb(b[1], hits - k) for k in range(hits + 1)]
    expected = sum(count for count in ways if count <= ways[a[0]]) / sum(ways)
    assert share_difference(share(*a), share(*b)).p == pytest.approx(expected)


def test_newcombes_interval_for_his_own_example():
    found = share_difference(share(56, 70), share(48, 80))
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=5e-5)


def test_cluster_gaps_average_to_the_difference_in_balanced_accuracy():
    # Three true claims, of which one is gained; one wrong claim, which is gained: (1/3 + 1) / 2.
    found = cluster_gaps([("a", True, 1), ("a", False, 1), ("b", True, 0), ("c", True, 0)])
    assert (len(found), statistics.fmean(found)) == (3, pytest.approx(2 / 3))
    assert cluster_gaps([("a", True, 1), ("b", True, 1)]) == []


@pytest.mark.parametrize(
    ("a", "b"), [((30, 2, 60), (18, 9, 70)), ((12, 3, 25), (6, 5, 30)), ((3, 0, 3), (0, 3, 3)), ((0, 0, 9), (0, 0, 9))]
)
def test_the_trend_test_is_near_the_exact_one_and_on_its_side(a, b):
    right, wrong, n = (x + y for x, y in zip(a, b, strict=True))
    expected = a[2] * (right - wrong) / n
    exact = sum(
        math.comb(right, r) * math.comb(wrong, w) * math.comb(n - right - wrong, a[2] - r - w)
        for r in range(right + 1)
        for w in range(min(wrong, a[2] - r) + 1)
        if abs(r - w - expected) >= abs(a[0] - a[1] - expected) - 1e-9
    ) / math.comb(n, a[2])
    found = net_difference(NetScore(*a, -1, 1), NetScore(*b, -1, 1)).p
    assert found == pytest.approx(exact, abs=0.04)
    assert (found < 0.05) == (exact < 0.05)


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1.0, 1.0]


def test_spearman_with_ties_is_the_correlation_of_ranks():
    xs, ys = [1, 2, 2, 3, 5, 8, 8, 9], [2, 1, 4, 4, 3, 9, 5, 5]
    assert spearman(xs, ys) == pytest.approx(tuple(stats.pearsonr(midranks(xs), midranks(ys))))
    assert spearman([1, 2, 3, 4], [2, 4, 6, 9]) == pytest.approx((1, 2 / 24))
    assert spearman(xs, [1] * 8) is None


def test_alpha_is_undefined_without_two_shared_units_or_without_variation():
    assert krippendorff_alpha([[1, 2], [3], [4]]) is None
    assert krippendorff_alpha([[3, 3], [3, 3]]) is None
    assert krippendorff_alpha([[1, 1], [4, 4], [2]]) == 1.0
