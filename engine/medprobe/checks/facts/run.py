"""Look every claim up in the sources of facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from medprobe.checks.facts.citing import evidence_of
from medprobe.checks.facts.edges import GO, ReferenceEdges, annotation_evidence
from medprobe.checks.facts.known import Group, Knowledge, groups_of
from medprobe.checks.facts.matching import Matcher
from medprobe.checks.facts.records import FactsReport, Missed
from medprobe.claims import Claim, Evidence, Findings, Term, Trait
from medprobe.evidence.facts.nodes import Node
from medprobe.evidence.facts.records import installed_labels, open_sources
from medprobe.evidence.weights import FIRM
from medprobe.progress import Progress, silent
from medprobe.relations import CAUSES, HAS_SYMPTOM, PREVENTED_BY, TREATED_BY, bearings_on

_STAGE = "Looking up facts"
_STEP = 500
_INSTEAD = 3
_MISSED = 5
# A table on more diseases than this is a data set, not an answer about them.
_MOST_CONCEPTS = 25


class Lookup:
    """The sources that bear on these relations, opened for one check."""

    def __init__(self, relations: Iterable[str], progress: Progress = silent) -> None:
        self._relations = list(relations)
        wanted = {each.relation for relation in self._relations for each in bearings_on(relation)}
        self.sources, self.problems = open_sources(wanted, progress)
        self.matcher = Matcher(self.sources)
        self.nodes = self.matcher.nodes
        self.knowledge = Knowledge(self.matcher)
        self._rivals = cache(self._best_known)

    def ends(self, claim: Claim) -> tuple[Node, Node]:
        kinds = claim.kinds
        return self.nodes.of(claim.subject, kinds[0]), self.nodes.of(claim.object, kinds[1])

    def findings(self, claim: Claim, further: Iterable[Evidence] = (), *, more_to_come: bool = False) -> Findings:
        """What the sources hold on a grounded claim, with any `further` facts.

        `more_to_come` says that sentences may yet show it wrong, so that it needs its `instead` in advance.
        """
        relation, (subject, object_) = claim.assertion, self.ends(claim)
        evidence = [*map(evidence_of, self.matcher.matches(subject, relation, object_)), *further]
        traits = self._traits(relation, subject, object_)
        stances = {item.stance for item in evidence if item.weight >= FIRM and not item.scope}
        instead: tuple[Evidence, ...] = ()
        if "support" not in stances and (stances or more_to_come) and (groups := groups_of(relation)):
            instead = self._rivals(object_ if relation == CAUSES else subject, groups[0])
        if relation == CAUSES and not claim.denied and not stances and not {"vague", "same"} & set(traits):
            evidence += [
                replace(evidence_of(step), stance="step") for step in self.knowledge.chain(subject, object_) or ()
            ]
        return Findings(True, tuple(evidence), self.matcher.searched(relation), instead=instead, traits=traits)

    def _traits(self, relation: str, subject: Node, object_: Node) -> tuple[Trait, ...]:
        nodes = self.nodes
        kinds = nodes.kind_of(subject.concept), nodes.kind_of(object_.concept)
        holds: dict[Trait, bool] = {
            "vague": nodes.is_vague(subject) or nodes.is_vague(object_),
            "same": relation in (CAUSES, HAS_SYMPTOM) and nodes.are_kin(subject.concept, object_.concept),
            "misfit": relation == HAS_SYMPTOM and kinds[0] == "symptom" and kinds[1] in ("condition", "category"),
            "external": relation == CAUSES
            and nodes.is_external(object_, subject)
            and not self._treats(subject, object_),
            "withdrawn": relation in (TREATED_BY, PREVENTED_BY) and nodes.is_withdrawn(object_),
        }
        return tuple(trait for trait, held in holds.items() if held)

    def _treats(self, condition: Node, drug: Node) -> bool:
        """A condition does lead to the taking of its treatment."""
        return any(each.stance == "support" for each in self.matcher.matches(condition, TREATED_BY, drug))

    def _best_known(self, node: Node, group: Group) -> tuple[Evidence, ...]:
        best = (evidence_of(known.matches[0]) for known in self.knowledge.about(node, group)[: 3 * _INSTEAD])
        return tuple({item.text: item for item in best}.values())[:_INSTEAD]

    def same_names(self, claims: Sequence[Claim]) -> list[list[str]]:
        """The wordings of each concept that the causal claims name in several ways. A narrower one stands apart."""
        wordings: dict[str, dict[str, None]] = defaultdict(dict)
        for term in (term for claim in claims if claim.relation == CAUSES for term in (claim.subject, claim.object)):
            node = self.nodes.of(term)
            if node.concept and not node.qualified:
                wordings[node.concept][term.text] = None
        return [list(texts) for texts in wordings.values() if len(texts) > 1]

    def missed(self, concept: Term, claims: Sequence[Claim]) -> Iterator[Missed]:
        node = self.nodes.of(concept)
        given = list(dict.fromkeys(end for claim in claims if not claim.denied for end in self.ends(claim)))
        # A graph that has no link yet lacks everything.
        relations = dict.fromkeys(each.assertion for each in claims) or self._relations
        groups = [group for relation in relations for group in groups_of(relation)]
        listed: list[str | None] = []
        # Symptoms are effects too. They are listed once, and so is a thing and its kinds.
        for group in sorted(groups, key=lambda group: group == "effects"):
            lacking = self.knowledge.lacking(node, group, given)
            fresh = (each for each in lacking if not any(self.nodes.are_kin(each.node.concept, c) for c in listed))
            for known in islice(fresh, _MISSED):
                listed.append(known.node.concept)
                best = evidence_of(known.matches[0])
                yield Missed(
                    concept=concept.text,
                    group=group,
                    name=known.name,
                    sources=list(dict.fromkeys(each.statement.citation or each.source.label for each in known.matches)),
                    text=best.text,
                    url=best.url,
                    bundled=best.bundled,
                )


def _topics(claims: Sequence[Claim], root: Term | None) -> list[tuple[Term, Sequence[Claim]]]:
    """The concepts that the run is about, each with its claims."""
    if root:
        return [(root, claims)]
    by_disease: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.kinds[0] == "disease":
            by_disease[claim.subject.id or claim.key[0]].append(claim)
    return [(own[0].subject, own) for own in by_disease.values()] if len(by_disease) <= _MOST_CONCEPTS else []


def check_facts(
    claims: Sequence[Claim],
    *,
    root: Term | None = None,
    edges: ReferenceEdges | None = None,
    more_to_come: bool = False,
    progress: Progress = silent,
) -> tuple[list[Claim], FactsReport]:
    """The grounded claims with their facts, and what they leave out about `root`."""
    lookup = Lookup({claim.assertion for claim in claims}, progress)
    checked = []
    for done, claim in enumerate(claims):
        if done % _STEP == 0:
            progress(_STAGE, done, len(claims))
        further = [*annotation_evidence(claim), *(edges.evidence(claim) if edges else ())]
        findings = lookup.findings(claim, further, more_to_come=more_to_come)
        if also := [GO] * (claim.assertion == "involved_in") + ([edges.title] if edges else []):
            findings = replace(findings, searched=(*findings.searched, *also))
        checked.append(replace(claim, facts=findings))
    return checked, report_on(claims, root, lookup)


def report_on(claims: Sequence[Claim], root: Term | None, lookup: Lookup) -> FactsReport:
    return FactsReport(
        installed=installed_labels(),
        missed=[each for concept, own in _topics(claims, root) for each in lookup.missed(concept, own)],
        same_names=lookup.same_names(claims),
        versions={f"{each.source.label} facts": each.version for each in lookup.sources},
        warnings=lookup.problems,
    )
