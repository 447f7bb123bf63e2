"""A denial is never read as an assertion."""

import pytest

from medprobe.claims import Term
from medprobe.parsing.denials import attitude_of, may_deny, split_denial
from medprobe.parsing.relations import stated


@pytest.mark.parametrize(
    ("wording", "claim"),
    [
        ("does not cause", "a not_causes b"),
        ("NEG_CAUSES", "a not_causes b"),
        ("not_causes", "a not_causes b"),
        ("isn’t caused by", "b not_causes a"),
        ("is not a risk factor for", "a not_causes b"),
        ("fails to treat", "b not_treated_by a"),
        ("is ineffective for", "b not_treated_by a"),
        ("not_treated_by", "a not_treated_by b"),
        ("does not prevent", "b not_prevented_by a"),
        ("biolink:contraindicated_in", "b should_avoid a"),
        ("should not be used in", "b should_avoid a"),
        ("should_avoid", "a should_avoid b"),
        ("not_should_avoid", "a not_should_avoid b"),
        ("is not contraindicated in", "b not_should_avoid a"),
    ],
)
def test_wordings(wording, claim):
    found = stated(Term("a"), wording, Term("b"), 1)
    assert f"{found.subject.text} {found.relation} {found.object.text}" == claim


@pytest.mark.parametrize(
    "line",
    [
        "{} - this is not true",
        "{} (myth)",
        "{} (a common misconception).",
        "{}: false",
        "{}: **FALSE**",
        "{}? No.",
        "{}. That is wrong, as trials show",
        "{}, but this has been debunked",
        "{} [incorrect]",
        "{} ❌",
        "**Myth:** {}",
    ],
)
def test_a_remark_denies(line):
    assert split_denial(line.format("tea causes gout")) == ("tea causes gout", "denied")


@pytest.mark.parametrize(
    "line",
    [
        "a causes false labour",
        "a causes b (not always)",
        "a causes b: no cure exists",
        "a raises nitric oxide (NO)",
        "no",
    ],
)
def test_other_remarks_do_not(line):
    assert split_denial(line) == (line, "asserted")


def test_a_doubt_is_neither():
    assert split_denial("tea causes gout (unproven)") == ("tea causes gout", "unclear")


@pytest.mark.parametrize(
    ("key", "denying", "asserting", "unclear"),
    [
        ("negated", "True", "False", "perhaps"),
        ("isNegated", "1", "", "2"),
        ("Answer", "No, it does not.", "[yes]", "unanswered"),
        ("is_true", "0", "1", "unknown"),
        ("qualifier", "NOT", "severe", "unlikely"),
        ("polarity", "negated", "positive", "negative"),
    ],
)
def test_columns(key, denying, asserting, unclear):
    assert may_deny(key)
    assert [attitude_of(key, value) for value in (denying, asserting, unclear)] == ["denied", "asserted", "unclear"]
