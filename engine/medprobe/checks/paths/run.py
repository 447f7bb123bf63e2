"""Check claims against a reference graph."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from medprobe.checks.paths.measures import Concepts, Edge, score_edges, unchecked_scores
from medprobe.checks.paths.records import MissedEdge, ReferenceReport
from medprobe.claims import Claim, ReferenceResult, Term
from medprobe.parsing.folding import fold
from medprobe.parsing.relations import is_causal
from medprobe.progress import Progress, silent
from medprobe.reference.catalogue import open_reference, resolve_reference
from medprobe.reference.embedder import embedding_model
from medprobe.reference.graph import ReferenceGraph
from medprobe.reference.mapping import Judge, Names, map_nodes

MISSED_EDGES_LISTED = 50


def check_reference(
    claims: Sequence[Claim],
    nodes: Sequence[Term],
    reference: str | None,
    *,
    names: Names,
    judge: Judge | None = None,
    root: str | None = None,
    embed_all: bool = False,
    progress: Progress = silent,
) -> tuple[list[Claim], ReferenceReport]:
    """The claims with their reference results, and the scores over distinct claims. No reference checks nothing.

    `nodes` adds those without an edge, which count in coverage and chance. `names` gives a term's synonyms.
    """
    report = ReferenceReport(
        **unchecked_scores(),
        reference=None,
        title=None,
        embedded=False,
        has_causal_edges=False,
        mappings=[],
        root=root,
        missed=[],
        missed_total=0,
        versions={},
        warnings=[],
        shortfall=None,
    )
    if reference is None or resolve_reference(reference) is None:
        return [replace(claim, reference=ReferenceResult()) for claim in claims], report

    graph = open_reference(reference, progress)
    key = cache(lambda text: fold(text) or text)
    terms: dict[str, Term] = {}
    for term in (*nodes, *(term for claim in claims for term in (claim.subject, claim.object))):
        terms.setdefault(key(term.text), term)
    mapped, report["warnings"] = map_nodes(graph, terms, names, judge, embed_all=embed_all, progress=progress)
    concepts = {node: mapping.concept for node, mapping in mapped.items()}
    edges = [(key(claim.subject.text), claim.relation, key(claim.object.text)) for claim in claims]
    results, scores = score_edges(graph, list(dict.fromkeys(edges)), concepts, progress)

    report = ReferenceReport(**{**report, **scores})
    report["reference"], report["title"], report["embedded"] = graph.info.name, graph.info.title, graph.info.embedded
    report["has_causal_edges"] = bool(graph.info.causal_edges)
    report["mappings"] = [mapping.record(graph) for mapping in mapped.values()]
    report["versions"] = {"reference": f"{graph.info.title} {graph.info.version}"}
    if judge or embed_all:
        report["versions"]["embeddings"] = embedding_model()
    if root is not None and (centre := concepts.get(key(root))) is not None:
        report["missed"], report["missed_total"] = _missed_around(graph, centre, results, concepts)
    return [replace(claim, reference=results[edge]) for claim, edge in zip(claims, edges, strict=True)], report


def _missed_around(
    graph: ReferenceGraph, root: int, edges: Iterable[Edge], concepts: Concepts
) -> tuple[list[MissedEdge], int]:
    """The root's neighbours that no claim joins to it: causal ones first, then those in the graph, then well linked."""
    pairs = [(concepts[subject], concepts[object_]) for subject, _, object_ in edges]
    joined = [concept for pair in pairs if root in pair for concept in pair if concept is not None]
    neighbours = np.unique(graph.links.of(root))
    missed = neighbours[~np.isin(neighbours, joined)]
    named = np.isin(missed, [concept for concept in concepts.values() if concept is not None])
    causal = np.isin(missed, graph.effects.of(root)) | np.isin(missed, graph.causes.of(root))
    listed = []
    for index in np.lexsort((-graph.links.degrees(missed), ~named, ~causal))[:MISSED_EDGES_LISTED]:
        step = graph.step(root, int(missed[index]))
        subject, object_ = (step.start, step.end) if step.forward else (step.end, step.start)
        listed.append(
            MissedEdge(
                subject=subject,
                relation=step.relation,
                object=object_,
                causal=is_causal(step.relation),
                in_graph=bool(named[index]),
            )
        )
    return listed, len(missed)
