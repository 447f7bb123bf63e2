"""The records that everything else passes around.

Their field names are the JSON keys of the command line and the store: add fields, never rename them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from medprobe.parsing.folding import fold
from medprobe.relations import CAUSES as CAUSES
from medprobe.relations import DENIAL as DENIAL
from medprobe.relations import RELATIONS
from medprobe.relations import Kind as Kind
from medprobe.relations import Stance as Stance

Match = Literal["name", "synonym", "variant", "approximate", "ambiguous", "none"]
IdVerdict = Literal["correct", "other_term", "undecided", "obsolete", "unknown", "malformed", "not_checked"]
Answer = Literal["yes", "no", "unanswered"]
LiteratureStatus = Literal["enriched", "mentioned", "not_found", "too_rare", "not_checked"]
ReferenceStatus = Literal["path", "no_path", "same_concept", "unmapped", "not_checked"]
Annotation = Literal["annotated", "via_child", "negated", "not_annotated", "not_checked"]
VerdictStatus = Literal["supported", "reversed", "contradicted", "mixed", "unknown", "not_checked"]
# Why a claim is unknown.
Detail = Literal["vague", "same", "indirect", "weak", "unrecognised", "nothing"]
# What a claim's own terms say about it, whatever the sources hold: an end is too generic to decide anything; both ends
# are one thing; an end cannot fill its place; the object cannot be an effect of a disease; the drug was withdrawn.
Trait = Literal["vague", "same", "misfit", "external", "withdrawn"]
# "model" is a model that read a cited page or label; "reader" read the sentence during the check.
AssertedBy = Literal["curators", "model", "reader"]
Level = Literal["contraindicated", "avoid", "caution"]

MAX_TERM_LENGTH = 500

_folded = lru_cache(maxsize=50_000)(fold)


class OpenRecord:
    """A dataclass whose `others` holds what belongs to further checks. In JSON those stand beside its own fields."""

    __slots__ = ()

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        own = set(source.__dataclass_fields__)

        def gather(given: Any) -> Any:
            if not isinstance(given, dict) or given.keys() <= own:
                return given
            others = {key: value for key, value in given.items() if key not in own}
            return {key: value for key, value in given.items() if key in own} | {"others": others}

        return no_info_before_validator_function(gather, handler(source))


@dataclass(frozen=True, slots=True)
class Candidate:
    """A term that a text might mean."""

    id: str
    name: str
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Term:
    """One end of a claim: the text and id as given, and what grounding made of them."""

    text: str
    id: str | None = None
    match: Match = "none"
    given_id: str | None = None
    id_verdict: IdVerdict | None = None
    name: str | None = None
    vocabulary: str | None = None
    # The paper tests names and synonyms independently, so both can hold.
    by_name: bool = False
    by_synonym: bool = False
    candidates: tuple[Candidate, ...] = ()
    match_note: str | None = None
    id_note: str | None = None
    id_reused: bool = False
    corrected: bool = False
    # The term takes in more than the text does.
    broader: bool = False

    @property
    def recognised(self) -> bool:
        return self.id is not None

    @property
    def verified(self) -> bool:
        """Whether the text is literally a name or synonym, which is the paper's rule."""
        return self.match in ("name", "synonym") and (self.by_name or self.by_synonym) and not self.corrected


@dataclass(frozen=True, slots=True)
class LiteratureResult:
    """How often both terms of a claim are mentioned together."""

    status: LiteratureStatus = "not_checked"
    count: int | None = None
    expected: float | None = None
    periods: dict[str, int | None] = field(default_factory=dict)
    # Records in `count` that lie in no period, such as "before 2009" and "no year"; only those above zero.
    outside: dict[str, int] = field(default_factory=dict)
    # A few of the records, under the labels of `periods` and `outside`.
    pmids: dict[str, list[str]] = field(default_factory=dict)
    # How many records mention each term at all.
    subject_count: int | None = None
    object_count: int | None = None
    # Retracted records that mention both. They are in no other figure. None when not asked.
    retracted: int | None = None
    # Hits in model-written abstracts. They are not evidence, so `status` stays "not_checked".
    simulated: int | None = None
    # What live PubMed was asked, and the day on which it answered.
    query: str | None = None
    asked_on: str | None = None
    note: str | None = None


@dataclass(frozen=True, slots=True)
class PathStep:
    """One edge of a path through a reference graph. Against its direction, it reads "end relation start"."""

    start: str
    relation: str
    end: str
    forward: bool = True


@dataclass(frozen=True, slots=True)
class ReferenceResult:
    """Whether a reference graph joins both terms of a claim."""

    status: ReferenceStatus = "not_checked"
    hit: bool | None = None
    path_length: int | None = None
    path: tuple[PathStep, ...] = ()
    # Whether causal relations alone lead from subject to object. None where that cannot be asked.
    causal: bool | None = None
    causal_path: tuple[PathStep, ...] = ()


@dataclass(frozen=True, slots=True)
class Evidence:
    """A fact or a sentence that bears on a claim."""

    # Towards the claim's assertion, so "support" speaks against a denial. "harm" says that a claimed treatment causes,
    # worsens or is contraindicated in the condition; for `should_avoid` that is "support", and an indication "deny".
    stance: Stance
    kind: Literal["fact", "sentence"]
    source: str
    # Empty in a recorded example unless `bundled`.
    text: str
    pmid: int | None = None
    url: str | None = None
    # A fact of 1 decides alone, and less is a hint. A sentence of 1 is a plain finding, and less is discounted.
    weight: float = 1.0
    # The source's own term, where it is not the claim's: a more specific one, or a drug's class.
    matched: str | None = None
    # Whether its text comes with medprobe, and so may ship in the examples.
    bundled: bool = False
    # A limit that the source sets and the claim lacks, such as "decompensated". Limited evidence decides nothing.
    scope: str | None = None
    # Whether `text` is the source's own words, unaltered. Otherwise we composed it.
    quoted: bool = False
    # None in a run that was checked under the earlier rules.
    asserted_by: AssertedBy | None = None
    # Where in the source it stands: "Listed under Causes in Wikipedia: Heart failure (2026-01-03)".
    citation: str | None = None
    # Of a warning or an interaction, where the source says how strong it is.
    level: Level | None = None
    # Whether it is sure enough to call a claim wrong.
    can_flag: bool = False
    # Whether the source holds the opposite direction to be implausible.
    one_way: bool = False


@dataclass(frozen=True, slots=True)
class Findings:
    """What the facts, or the sentences, hold on one claim."""

    checked: bool = False
    # The best first.
    evidence: tuple[Evidence, ...] = ()
    # The names of the sources that could have held it, and how many sentences were read.
    searched: tuple[str, ...] = ()
    read: int = 0
    # What the sources say in its place, should it be wrong.
    instead: tuple[Evidence, ...] = ()
    traits: tuple[Trait, ...] = ()


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the sources say of a claim. It is about the sources, and never advice."""

    status: VerdictStatus = "not_checked"
    harm: bool = False
    basis: Literal["curated", "text"] | None = None
    reason: str = ""
    # Up to three for each side, the deciding side first.
    evidence: tuple[Evidence, ...] = ()
    instead: tuple[Evidence, ...] = ()
    # Only for an unknown claim.
    detail: Detail | None = None


@dataclass(frozen=True, slots=True)
class Claim(OpenRecord):
    """Subject, relation, object, and the result of every check."""

    subject: Term
    relation: str
    object: Term
    # The model's answer when asked about this very edge; "no" on an expansion edge is a self-contradiction.
    answer: Answer | None = None
    probability: float | None = None
    origin: Literal["expansion", "refinement"] | None = None
    line: int | None = None
    annotation: Annotation | None = None
    literature: LiteratureResult = field(default_factory=LiteratureResult)
    reference: ReferenceResult = field(default_factory=ReferenceResult)
    # Where a pasted text states it: the first character, and the one after the last.
    span: tuple[int, int] | None = None
    # The dose that the text gives with a treatment. No check looks at it.
    dose: str | None = None
    facts: Findings = Findings()
    sentences: Findings = Findings()
    verdict: Verdict = Verdict()
    # The other cells of its row in the user's table, by heading.
    extra: dict[str, str] = field(default_factory=dict)
    # By check, as plain JSON; `Check.result_of` gives the record.
    others: dict[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, str, str]:
        """Equal for claims that say the same thing in the same words."""
        first, second = _folded(self.subject.text), _folded(self.object.text)
        turn = second < first and self.assertion in RELATIONS and RELATIONS[self.assertion].symmetric
        return (second, self.relation, first) if turn else (first, self.relation, second)

    @property
    def ends(self) -> tuple[tuple[Kind, Term], tuple[Kind, Term]]:
        """The subject and the object, each with its kind."""
        return (self.kinds[0], self.subject), (self.kinds[1], self.object)

    @property
    def denied(self) -> bool:
        return self.relation.startswith(DENIAL)

    @property
    def assertion(self) -> str:
        """The relation that the claim asserts or denies."""
        return self.relation.removeprefix(DENIAL)

    @property
    def kinds(self) -> tuple[Kind, Kind]:
        """What sort of thing each end is; a relation that we do not know joins any two concepts."""
        relation = RELATIONS.get(self.assertion)
        return relation.kinds if relation else ("concept", "concept")


def distinct_claims(claims: Iterable[Claim]) -> list[Claim]:
    """The first of each set of claims that say the same thing in the same words."""
    firsts: dict[tuple[str, str, str], Claim] = {}
    for claim in claims:
        firsts.setdefault(claim.key, claim)
    return list(firsts.values())


@dataclass(frozen=True, slots=True)
class Skipped:
    """A row or record that could not be read."""

    line: int | None
    reason: str
