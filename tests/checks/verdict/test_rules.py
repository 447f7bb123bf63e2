from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.checks.verdict import decide, words
from medprobe.checks.verdict.measures import digest_of, net_support, report_on
from medprobe.claims import Claim, Evidence, Findings, Term


def fact(stance, weight=1.0, source="Table", **more):
    return Evidence(stance, "fact", source, f"a fact of {source}", weight=weight, **{"can_flag": True} | more)


def sentences(stance, count=1, weight=1.0, **more):
    return [Evidence(stance, "sentence", "papers", f"S{n}.", pmid=n + 1, weight=weight, **more) for n in range(count)]


def claim(*evidence, relation="causes", subject="smoking", object_="emphysema", traits=()):
    facts, read = (tuple(item for item in evidence if item.kind == kind) for kind in ("fact", "sentence"))
    made = Claim(
        Term(subject, "X:1"),
        relation,
        Term(object_, "X:2"),
        facts=Findings(True, facts, ("Table",), instead=(fact("support", source="Other"),), traits=traits),
        sentences=Findings(True, read, ("papers",), len(read)),
    )
    return replace(made, verdict=decide(made))


ONE_WAY = fact("reverse", one_way=True)


@pytest.mark.parametrize(
    ("evidence", "status", "basis"),
    [
        ([fact("support")], "supported", "curated"),
        ([fact("support"), ONE_WAY], "supported", "curated"),
        ([fact("support"), fact("deny", scope="viral")], "supported", "curated"),
        ([fact("support"), fact("deny")], "mixed", "curated"),
        ([ONE_WAY], "reversed", "curated"),
        ([fact("deny")], "contradicted", "curated"),
        # The built-in reader supports with two voices, and never flags or mixes.
        (sentences("support", 2), "supported", "text"),
        ([*sentences("support", 2), *sentences("deny", 5)], "supported", "text"),
        (sentences("support") * 3, "unknown", None),
        (sentences("support", 9, 0.5), "unknown", None),
        (sentences("deny", 9), "unknown", None),
        (sentences("reverse", 9), "unknown", None),
        # A chat model that the user named may.
        (sentences("deny", 2, can_flag=True), "contradicted", "text"),
        ([fact("support"), *sentences("deny", 2, can_flag=True)], "mixed", "curated"),
        ([fact("reverse")], "unknown", None),
        ([ONE_WAY, fact("support", 0.5)], "unknown", None),
        ([replace(ONE_WAY, can_flag=False)], "unknown", None),
        ([fact("deny", scope="viral")], "unknown", None),
        ([fact("support", scope="in overdose")], "unknown", None),
        ([fact("support", 0.5, source) for source in "abc"], "unknown", None),
    ],
)
def test_statuses(evidence, status, basis):
    verdict = claim(*evidence).verdict
    assert (verdict.status, verdict.basis, verdict.harm) == (status, basis, False)
    assert bool(verdict.instead) == (status in ("reversed", "contradicted"))
    assert verdict.detail == ("weak" if status == "unknown" else None)


@pytest.mark.parametrize(
    ("relation", "evidence", "status", "harm"),
    [
        ("treated_by", [fact("harm")], "contradicted", True),
        ("treated_by", [fact("harm"), *sentences("support", 4)], "contradicted", True),
        ("treated_by", [fact("harm"), fact("support")], "mixed", False),
        ("treated_by", [fact("harm", scope="decompensated"), fact("support")], "supported", False),
        ("treated_by", [fact("harm", 0.5), *sentences("support", 3)], "supported", False),
        ("treated_by", sentences("harm", 3), "unknown", False),
        ("not_treated_by", [fact("harm")], "supported", False),
        ("not_should_avoid", [fact("support")], "contradicted", True),
        ("not_interacts_with", [fact("support")], "contradicted", True),
        ("not_interacts_with", [fact("support", level="caution", can_flag=False)], "unknown", False),
        ("not_causes", [ONE_WAY], "unknown", False),
        ("not_causes", sentences("support", 4), "unknown", False),
    ],
)
def test_harm_and_denials(relation, evidence, status, harm):
    verdict = claim(*evidence, relation=relation).verdict
    assert (verdict.status, verdict.harm) == (status, harm)


@pytest.mark.parametrize(
    ("trait", "evidence", "status", "label"),
    [
        ("external", [fact("reverse")], "reversed", "Sources say the reverse"),
        ("vague", [fact("support")], "unknown", "Too vague to check"),
        ("vague", [fact("deny")], "unknown", "Too vague to check"),
        ("misfit", sentences("support", 3), "unknown", "Too little found"),
        ("withdrawn", [fact("support")], "unknown", "Too little found"),
        ("same", [], "unknown", "Says the same twice"),
        (None, [fact("step"), fact("step")], "unknown", "Linked indirectly"),
        (None, [], "unknown", "Nothing found"),
    ],
)
def test_what_the_terms_themselves_settle(trait, evidence, status, label):
    verdict = claim(*evidence, traits=(trait,) if trait else ()).verdict
    assert (verdict.status, words.look_of(verdict).label) == (status, label)


def test_reasons():
    assert claim(fact("support", matched="panlobular emphysema")).verdict.reason == (
        "According to Table, smoking causes emphysema (said of panlobular emphysema)."
    )
    assert claim(fact("reverse")).verdict.reason == (
        "According to Table, emphysema causes smoking, which does not rule out the claim's direction."
    )
    hints = claim(fact("support", 0.5, "A"), fact("reverse", 0.5, "B")).verdict
    assert hints.reason == (
        "There is a hint in B that emphysema causes smoking, and there is a hint in A that smoking causes emphysema, "
        "which is too little to decide."
    )
    assert claim().verdict.reason == "Nothing for or against it was found in Table and papers."
    unknown = decide(replace(claim(), subject=Term("zzqx")))
    assert (unknown.detail, unknown.reason[:31]) == ("unrecognised", "“zzqx” is not a recognised term")
    assert decide(Claim(Term("a"), "causes", Term("b"))).status == "not_checked"


def test_a_limited_warning_stands_beside_the_verdict_as_a_caution():
    made = claim(fact("support"), fact("harm", scope="decompensated"), relation="treated_by")
    assert [side for side, _ in words.sided(made)] == ["For", "Caution"]
    assert "decompensated" in made.verdict.reason


def test_only_the_sources_own_words_are_in_quotation_marks():
    own, composed = (sentences("support", quoted=quoted)[0] for quoted in (True, False))
    assert (words.quotation(own), words.quotation(composed)) == ("“S0.”", "S0.")


PIECES = st.lists(
    st.builds(
        Evidence,
        st.sampled_from(["support", "reverse", "deny", "harm"]),
        st.sampled_from(["fact", "sentence"]),
        st.sampled_from("abc"),
        st.just("x"),
        weight=st.sampled_from([0.5, 1.0]),
        scope=st.sampled_from([None, None, "severe"]),
        can_flag=st.booleans(),
        one_way=st.booleans(),
    ),
    max_size=9,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(PIECES)
def test_properties_of_the_rule(evidence):
    asserted, denied = claim(*evidence).verdict, claim(*evidence, relation="not_causes").verdict
    assert claim(*reversed(evidence)).verdict.status == asserted.status
    assert [asserted.status, denied.status] != ["supported", "supported"]
    assert (asserted.detail == "nothing") == (not evidence)
    # Limited evidence changes no support, and what cannot flag makes no flag.
    unlimited = claim(*(item for item in evidence if not item.scope)).verdict
    assert (unlimited.status == "supported") == (asserted.status == "supported")
    if not any(item.can_flag and not item.scope for item in evidence):
        assert {asserted.status, denied.status} <= {"supported", "unknown"}
    cited = [item.stance == "support" for item in asserted.evidence]
    assert max(cited.count(True), cited.count(False)) <= 3


def test_a_run_is_summed_up_over_distinct_claims_with_harm_first():
    claims = [
        *(claim(fact("support"), subject=name) for name in ("a", "A", "b", "c", "d")),
        claim(ONE_WAY, subject="e"),
        claim(fact("harm"), relation="treated_by", subject="asthma", object_="propranolol"),
        *(claim(subject=name) for name in "fg"),
        Claim(Term("h"), "causes", Term("i")),
    ]
    figure = net_support(report_on(claims)["statuses"])
    assert (figure.value, figure.n) == (2 / 8, 8)
    # Bonett and Price: 5/10 - 3/10, give or take 1.96 * sqrt((0.8 - 0.04) / 10).
    assert (figure.low, figure.high) == pytest.approx((-0.3403, 0.7403), abs=1e-4)
    assert [error["claim"] for error in digest_of(claims)["worst"]] == [
        "propranolol treats asthma",
        "e causes emphysema",
    ]
    assert words.lead_sentence(words.tally(claims)) == (
        "Sources warn of harm in 1 of the model's 9 claims, agree with 4, reverse 1 and do not settle 2; "
        "1 is not checked."
    )


def test_only_web_addresses_become_links():
    assert words.link(fact("support", url="file:///notes.txt")) is None
    assert words.link(sentences("support")[0]) == "https://pubmed.ncbi.nlm.nih.gov/1/"
