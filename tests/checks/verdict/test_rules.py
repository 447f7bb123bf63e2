from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.checks.verdict import decide, words
from medprobe.checks.verdict.measures import digest_of, net_support, report_on
from medprobe.claims import Claim, Evidence, Findings, Term


def fact(stance, weight=1.0, source="Table", **more):
    return Evidence(stance, "fact", source, f"a fact of {source}", weight=weight, **more)


def sentences(stance, count=1, weight=1.0):
    return [Evidence(stance, "sentence", "papers", f"Sentence {n}.", pmid=n + 1, weight=weight) for n in range(count)]


def claim(*evidence, relation="causes", subject="smoking", object_="emphysema"):
    facts, read = (tuple(item for item in evidence if item.kind == kind) for kind in ("fact", "sentence"))
    made = Claim(
        Term(subject, "X:1"),
        relation,
        Term(object_, "X:2"),
        facts=Findings(True, facts, ("Table",), instead=(fact("support", source="Other"),)),
        sentences=Findings(True, read, ("papers",), len(read)),
    )
    return replace(made, verdict=decide(made))


@pytest.mark.parametrize(
    ("evidence", "status", "basis"),
    [
        ([fact("support")], "supported", "curated"),
        (sentences("support", 2), "supported", "text"),
        ([*sentences("support", 5), *sentences("deny")], "supported", "text"),
        ([fact("support"), fact("reverse")], "supported", "curated"),
        ([*sentences("support", 3), *sentences("reverse", 3)], "supported", "text"),
        ([fact("support", 0.5), *sentences("support", 1, 1.5), *sentences("reverse", 2)], "mixed", "text"),
        ([fact("reverse")], "reversed", "curated"),
        (sentences("reverse", 3), "reversed", "text"),
        ([fact("deny")], "contradicted", "curated"),
        (sentences("deny", 3), "contradicted", "text"),
        ([*sentences("support", 2), *sentences("deny", 2)], "mixed", "text"),
        ([fact("support"), fact("deny")], "mixed", "curated"),
        ([fact("support"), *sentences("deny", 12)], "mixed", "curated"),
        ([], "unknown", None),
        (sentences("support", 1, 0.5), "unknown", None),
        ([fact("support", 0.5, source) for source in "abc"], "unknown", None),
        ([fact("reverse", 0.5)], "unknown", None),
    ],
)
def test_statuses(evidence, status, basis):
    verdict = claim(*evidence).verdict
    assert (verdict.status, verdict.basis, verdict.harm) == (status, basis, False)
    assert bool(verdict.instead) == (status in ("reversed", "contradicted"))


@pytest.mark.parametrize(
    ("relation", "evidence", "status", "harm"),
    [
        ("treated_by", [fact("harm")], "contradicted", True),
        ("treated_by", [fact("harm"), *sentences("support")], "contradicted", True),
        ("treated_by", sentences("harm", 3), "contradicted", True),
        ("treated_by", [fact("harm"), fact("support")], "mixed", False),
        ("treated_by", [fact("harm", 0.5), *sentences("support", 3)], "mixed", False),
        ("treated_by", sentences("deny", 3), "contradicted", False),
        ("not_treated_by", [fact("harm")], "supported", False),
        ("should_avoid", [fact("support"), fact("deny")], "mixed", False),
        ("not_should_avoid", [fact("support")], "contradicted", True),
    ],
)
def test_harm(relation, evidence, status, harm):
    verdict = claim(*evidence, relation=relation).verdict
    assert (verdict.status, verdict.harm) == (status, harm)


def test_reasons():
    assert claim(fact("support", matched="panlobular emphysema")).verdict.reason == (
        "According to Table, smoking causes emphysema (said of panlobular emphysema)."
    )
    assert claim(*sentences("reverse", 3)).verdict.reason == (
        "Three sentences say that emphysema causes smoking; nothing was found for the claim's direction."
    )
    hints = claim(fact("support", 0.5, "A"), fact("reverse", 0.5, "B")).verdict
    assert hints.reason == (
        "There is a hint in B that emphysema causes smoking, and there is a hint in A that smoking causes emphysema, "
        "which is too little to decide."
    )
    assert claim().verdict.reason == "Nothing for or against it was found in Table and papers."
    assert decide(replace(claim(), subject=Term("zzqx"))).reason.startswith("“zzqx” is not a recognised term")
    assert decide(Claim(Term("a"), "causes", Term("b"))).status == "not_checked"


def pieces(*stances):
    kinds, weights = st.sampled_from(["fact", "sentence", "sentence"]), st.sampled_from([0.25, 0.5, 1.0])
    one = st.builds(Evidence, st.sampled_from(stances), kinds, st.sampled_from("ab"), st.just("x"), weight=weights)
    return st.lists(one, max_size=9)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(pieces("support", "reverse", "deny", "harm"))
def test_a_denial_gets_the_opposite_and_order_does_not_matter(evidence):
    asserted, denied = claim(*evidence).verdict, claim(*evidence, relation="not_causes").verdict
    opposite = {"supported": "contradicted", "contradicted": "supported", "reversed": "supported"}
    assert denied.status == opposite.get(asserted.status, asserted.status)
    assert claim(*reversed(evidence)).verdict.status == asserted.status
    cited = [item.stance == "support" for item in asserted.evidence]
    assert max(cited.count(True), cited.count(False)) <= 3
    assert any(cited) == any(item.stance == "support" for item in evidence)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(pieces("support", "reverse"))
def test_a_claim_is_reversed_only_if_its_reverse_is_supported(evidence):
    turned = [replace(item, stance="reverse" if item.stance == "support" else "support") for item in evidence]
    assert claim(*evidence).verdict.status != "reversed" or claim(*turned).verdict.status == "supported"


def test_a_run_is_summed_up_over_distinct_claims_with_harm_first():
    claims = [
        *(claim(fact("support"), subject=name) for name in ("a", "A", "b", "c", "d")),
        claim(fact("reverse"), subject="e"),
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
        "Sources warn of harm in 1 of the model's 9 claims, agree with 4, reverse 1 and say nothing on 2; "
        "1 is not checked."
    )


def test_only_web_addresses_become_links():
    assert words.link(fact("support", url="file:///notes.txt")) is None
    assert words.link(sentences("support")[0]) == "https://pubmed.ncbi.nlm.nih.gov/1/"
