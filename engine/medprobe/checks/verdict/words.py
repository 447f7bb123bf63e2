"""The words, order, colours and marks of verdicts, the same on pages, in exports and on the command line."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from medprobe.checks.base import DASH_DOT, DASHED, DOTTED, NOT_CHECKED, State
from medprobe.claims import Claim, Detail, Evidence, Verdict, VerdictStatus, distinct_claims
from medprobe.display import style
from medprobe.display.numbers import counted, listed, percent
from medprobe.evidence.weights import FIRM
from medprobe.files.folders import DATA
from medprobe.records import Run

Shown = Literal["harm"] | VerdictStatus
"""A verdict's status, except that a harmful claim is set apart from the other contradicted ones."""


@dataclass(frozen=True, slots=True)
class Look:
    # Beside the colour, so that colour is never the only cue.
    mark: str
    meaning: str
    edge: State

    @property
    def label(self) -> str:
        return self.edge.label

    @property
    def colour(self) -> str:
        return self.edge.colour


LOOKS: dict[Shown, Look] = {
    "harm": Look(
        "!",
        "Sources say that the treatment causes, worsens or is contraindicated in the condition.",
        State("Sources warn of harm", style.CRIMSON, 4.2),
    ),
    "reversed": Look(
        "⇄",
        "Sources state the opposite direction, and the link does not run both ways.",
        State("Sources say the reverse", style.ORANGE, 3.4, DASH_DOT),
    ),
    "contradicted": Look("✕", "Sources deny it.", State("Sources disagree", style.VERMILION, 3.4, DASHED)),
    "mixed": Look("±", "There is real evidence on both sides.", State("Sources differ", style.PINK, 2.4, DASHED)),
    "supported": Look(
        "✓",
        "A source states it as a fact, or two independent sentences do.",
        State("Sources agree", style.BLUE, 3.4),
    ),
    "unknown": Look(
        "?",
        "The sources at hand do not settle it, which does not make it wrong.",
        State("Not settled", style.GREY, 1.8, DOTTED),
    ),
    "not_checked": Look("·", "No source was consulted.", NOT_CHECKED),
}
"""In the order in which claims are listed: problems first, and harm before everything."""

DETAILS: dict[Detail, str] = {
    "vague": "Too vague to check",
    "same": "Says the same twice",
    "indirect": "Linked indirectly",
    "weak": "Too little found",
    "unrecognised": "Term not recognised",
    "nothing": "Nothing found",
}
"""The label of an unknown claim, by why it is unknown."""
TRAITS: dict[Detail, Look] = {
    "indirect": Look(
        "»",
        "Sources link the two through a third thing.",
        State(DETAILS["indirect"], style.SKY, 2.4, DASHED),
    ),
    "same": Look(
        "=",
        "Both ends are one thing, or one is a kind of the other.",
        State(DETAILS["same"], style.GREY, 2.2),
    ),
    "vague": Look(
        "~",
        "One end is too general to be right or wrong.",
        State(DETAILS["vague"], style.GREY, 1.8, DASHED),
    ),
}
"""The unknown claims that tell something about the model, and so have marks of their own."""
_TRAIT_WORDS: dict[Detail, str] = {"vague": "vague", "same": "repeated", "indirect": "indirect"}
_UNKNOWN = {
    detail: replace(LOOKS["unknown"], edge=replace(LOOKS["unknown"].edge, label=label))
    for detail, label in DETAILS.items()
} | TRAITS
EVERY_LOOK = (*LOOKS.values(), *_UNKNOWN.values())
_ASSERTED_BY = {
    "curators": "curated",
    "model": "read by a model, not reviewed by a clinician",
    "reader": "judged by the reader",
}

PROBLEMS: tuple[Shown, ...] = ("harm", "reversed", "contradicted")
ABOUT = "A verdict reports what the sources at hand say. It is never medical advice, and unsettled does not mean wrong."
RATES = DATA / "error-rates.json"
"""Counts on claims that nothing was tuned on, which `python -m benchmarks.verdicts --publish` writes."""
ERROR_RATES = (
    "On fresh claims of everyday medicine, labelled by a model, the bundled sources supported {true_supported} of true "
    "claims and {false_supported} of false ones. They flagged {harmful_flagged} of harmful treatments and "
    "{true_flagged} of true claims."
).format_map({key: percent(k / n) for key, (k, n) in json.loads(RATES.read_bytes()).items()})
NO_WORDING = "Its wording is not included in recorded examples"
NOT_YET = "These claims have no verdicts; check the run again to give them some."
EARLIER_RULES = "These verdicts come from medprobe's earlier rules, which knew less and raised false alarms."
_ORDER = {shown: place for place, shown in enumerate(LOOKS)}


def shown_as(verdict: Verdict) -> Shown:
    return "harm" if verdict.harm else verdict.status


def look_of(verdict: Verdict) -> Look:
    """An unknown claim is labelled by why it is unknown."""
    if verdict.status == "unknown":
        # A verdict of the earlier rules has no detail.
        return _UNKNOWN[verdict.detail or ("weak" if verdict.evidence else "nothing")]
    return LOOKS[shown_as(verdict)]


def state_of(verdict: Verdict) -> Shown | Detail:
    """What its arrow is drawn as: a key of `LOOKS` or of `TRAITS`."""
    return verdict.detail if verdict.detail in TRAITS else shown_as(verdict)


def marked_label(verdict: Verdict) -> str:
    """Such as "✓ Sources agree"."""
    return f"{look_of(verdict).mark} {look_of(verdict).label}"


def worst_first(claim: Claim) -> tuple[int, bool, bool, float]:
    """A key for sorting. Within a status, what the model listed comes first, then what is best established."""
    verdict = claim.verdict
    weight = sum(item.weight for item in verdict.evidence if item.stance == verdict.evidence[0].stance)
    return _ORDER[shown_as(verdict)], claim.origin == "refinement", verdict.basis != "curated", -weight


def problems(claims: Iterable[Claim]) -> list[Claim]:
    """The distinct claims that sources call wrong, the worst first."""
    return sorted(distinct_claims(c for c in claims if shown_as(c.verdict) in PROBLEMS), key=worst_first)


def tally(claims: Iterable[Claim]) -> dict[Shown, int]:
    """Distinct claims by how they are shown, in that order."""
    counts = dict.fromkeys(LOOKS, 0)
    for claim in distinct_claims(claims):
        counts[shown_as(claim.verdict)] += 1
    return counts


def lead_sentence(counts: Mapping[Shown, int], noun: str = "claim", whose: str = "the model's", why: str = "") -> str:
    """Of a `tally`: "Sources agree with 11 of the model's 18 links, reverse 2 and do not settle 5."

    `why` follows the unsettled claims, in brackets.
    """
    total, waiting = sum(counts.values()), counts["not_checked"]
    if total == waiting:
        return f"No {noun} has a verdict yet." if total else f"There is no {noun} to check."
    verbs: dict[Shown, str] = {
        "harm": "warn of harm in",
        "supported": "agree with",
        "reversed": "reverse",
        "contradicted": "disagree with",
        "mixed": "differ on",
        "unknown": "do not settle",
    }
    first, *rest = (f"{verb} {counts[shown]:,}" for shown, verb in verbs.items() if counts[shown])
    first = f"{first} of {whose} {counted(total, noun)}".replace("  ", " ")
    unchecked = f"; {waiting:,} {'is' if waiting == 1 else 'are'} not checked" if waiting else ""
    return f"Sources {listed([first, *rest])}{f' ({why})' if why else ''}{unchecked}."


def lead_of_claims(claims: Iterable[Claim], noun: str = "claim", whose: str = "the model's") -> str:
    """The lead sentence, with how many of the unsettled claims are vague, repeated or indirect."""
    claims = distinct_claims(claims)
    details = Counter(claim.verdict.detail for claim in claims)
    why = ", ".join(f"{details[detail]:,} {word}" for detail, word in _TRAIT_WORDS.items() if details[detail])
    return lead_sentence(tally(claims), noun, whose, why)


def lead_of(run: Run) -> str:
    """The lead sentence of a run. Nobody knows that claims from a file are a model's."""
    kind = run.info.request.kind
    # Links that the model only agreed to when asked about each pair say more about its taste for yes.
    own = [claim for claim in run.claims if claim.origin != "refinement"]
    noun = "claim" if kind != "graph" else "link" if len(own) == len(run.claims) else "listed link"
    return lead_of_claims(own, noun, "" if kind == "verify" else "the model's")


def best_of_each_side(verdict: Verdict) -> tuple[Evidence, ...]:
    """The deciding side first. Evidence that has its words is preferred, since an example holds only some."""
    sides = dict.fromkeys(item.stance == "support" for item in verdict.evidence)
    worded_first = sorted(verdict.evidence, key=lambda item: not item.text)
    return tuple(next(item for item in worded_first if (item.stance == "support") == side) for side in sides)


def side_of(claim: Claim, item: Evidence) -> str:
    """How a piece of evidence stands to the claim as it was made."""
    if item.stance in ("reverse", "step"):
        return "The reverse" if item.stance == "reverse" else "Step"
    if item.stance == "harm" and (item.scope or item.level == "caution"):
        return "Caution"
    if claim.denied:
        return "Against" if item.stance == "support" else "For"
    return {"support": "For", "deny": "Against", "harm": "Harm"}[item.stance]


def sided(claim: Claim) -> list[tuple[str, Evidence]]:
    """The verdict's evidence and then what the sources say instead, each with its heading."""
    verdict = claim.verdict
    return [(side_of(claim, item), item) for item in verdict.evidence] + [("Instead", item) for item in verdict.instead]


def citation(item: Evidence) -> str:
    """Where it comes from, the source's own term if that is not the claim's, and who asserted it."""
    pmid, matched = item.pmid and f"PMID {item.pmid}", item.matched and f"said of {item.matched}"
    hint = "only a hint" if item.kind == "fact" and item.weight < FIRM and item.level != "caution" else None
    who = item.asserted_by and _ASSERTED_BY[item.asserted_by]
    return ", ".join(part for part in (item.citation or item.source, pmid, matched, hint, who) if part)


def link(item: Evidence) -> str | None:
    """Only ever a web address, since a bundle or a user's table can give any text."""
    if item.pmid:
        return f"https://pubmed.ncbi.nlm.nih.gov/{item.pmid}/"
    return item.url if item.url and item.url.startswith(("https://", "http://")) else None


def quotation(item: Evidence) -> str:
    """Its words, in quotation marks only if they are the source's own."""
    if not item.text:
        return NO_WORDING
    return f"“{item.text}”" if item.quoted else item.text


def cited(item: Evidence) -> str:
    return f"{quotation(item)} ({citation(item)})"
