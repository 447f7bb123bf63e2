"""Look every claim up in the sources of facts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from medprobe.checks.facts.bearing import bearings_on
from medprobe.checks.facts.edges import GO, ReferenceEdges, annotation_evidence
from medprobe.checks.facts.known import Group, Knowledge, groups_of
from medprobe.checks.facts.matching import Matcher, evidence_of
from medprobe.checks.facts.records import FactsReport, Missed
from medprobe.claims import CAUSES, Claim, Evidence, Findings, Kind, Term
from medprobe.evidence.facts.records import Node, installed_labels, node_of, open_sources
from medprobe.evidence.weights import HINT
from medprobe.progress import Progress, silent

_STAGE = "Looking up facts"
_STEP = 500
_INSTEAD = 3
_MISSED = 5
# A table on more diseases than this is a data set, not an answer about them.
_MOST_CONCEPTS = 25


def _as_claimed(item: Evidence, claim: Claim) -> Evidence:
    """A term that is only close to its concept is named; what holds of asthma need not hold of severe asthma."""
    close = [term for term in (claim.subject, claim.object) if term.match == "approximate" and not term.corrected]
    if not close:
        return item
    # A warning about a condition covers its every form.
    warning = item.stance == ("support" if claim.assertion == "should_avoid" else "harm")
    general = any(term.broader and not (warning and term is claim.subject) for term in close)
    weight = min(item.weight, HINT) if general or item.matched else item.weight
    return replace(item, weight=weight, matched=item.matched or close[0].name)


class _Lookup:
    def __init__(self, relations: Iterable[str], progress: Progress) -> None:
        wanted = {each for relation in relations for each, _ in bearings_on(relation)}
        self.sources, self.problems = open_sources(wanted, progress)
        self.matcher = Matcher(self.sources)
        self.knowledge = Knowledge(self.sources, self.matcher)
        self._nodes: dict[tuple[str, str | None, bool], Node] = {}
        self.instead = cache(self._instead)

    def node(self, term: Term, kind: Kind) -> Node:
        if (node := self._nodes.get(key := (term.text, term.id, kind == "gene"))) is None:
            node = self._nodes[key] = node_of(term, kind)
        return node

    def ends(self, claim: Claim) -> tuple[Node, Node]:
        kinds = claim.kinds
        return self.node(claim.subject, kinds[0]), self.node(claim.object, kinds[1])

    def _instead(self, node: Node, group: Group) -> tuple[Evidence, ...]:
        best = (evidence_of(known.matches[0]) for known in self.knowledge.about(node, group)[: 3 * _INSTEAD])
        return tuple({item.text: item for item in best}.values())[:_INSTEAD]

    def missed(self, concept: Term, claims: Sequence[Claim]) -> Iterator[Missed]:
        node = self.node(concept, "concept")
        given = {end.concept for claim in claims if not claim.denied for end in self.ends(claim) if end.concept}
        groups = [
            group for relation in dict.fromkeys(each.assertion for each in claims) for group in groups_of(relation)
        ]
        listed: set[str] = set()
        # Symptoms are effects too, and are listed once.
        for group in sorted(groups, key=lambda group: group == "effects"):
            lacking = self.knowledge.lacking(node, group, given - {node.concept})
            for known in islice((known for known in lacking if known.name not in listed), _MISSED):
                listed.add(known.name)
                best = evidence_of(known.matches[0])
                yield Missed(
                    concept=concept.text,
                    group=group,
                    name=known.name,
                    sources=[match.source.label for match in known.matches],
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
    """The grounded claims with their facts, and what they leave out about `root`.

    `more_to_come` says that sentences may yet show a claim wrong, so that it needs its `instead` in advance.
    """
    relations = dict.fromkeys(claim.assertion for claim in claims)
    lookup = _Lookup(relations, progress)
    blank = {}
    for relation in relations:
        further = [GO] * (relation == "involved_in") + ([edges.title] if edges else [])
        blank[relation] = Findings(True, searched=(*lookup.matcher.searched(relation), *further))
    checked = []
    for done, claim in enumerate(claims):
        if done % _STEP == 0:
            progress(_STAGE, done, len(claims))
        relation, (subject, object_) = claim.assertion, lookup.ends(claim)
        found = [*map(evidence_of, lookup.matcher.matches(subject, relation, object_)), *annotation_evidence(claim)]
        evidence = [_as_claimed(item, claim) for item in found] + (list(edges.evidence(claim)) if edges else [])
        findings = replace(blank[relation], evidence=tuple(evidence)) if evidence else blank[relation]
        stances = {item.stance for item in evidence if item.weight >= 1}
        if (stances or more_to_come) and "support" not in stances and (groups := groups_of(relation)):
            findings = replace(findings, instead=lookup.instead(object_ if relation == CAUSES else subject, groups[0]))
        checked.append(replace(claim, facts=findings))
    return checked, FactsReport(
        installed=installed_labels(),
        missed=[each for concept, own in _topics(claims, root) for each in lookup.missed(concept, own)],
        versions={f"{each.source.label} facts": each.version for each in lookup.sources},
        warnings=lookup.problems,
    )
