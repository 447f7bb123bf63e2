from medprobe.checks.paths.run import check_reference
from medprobe.claims import Claim, Term
from medprobe.reference.catalogue import open_reference


def table(*rows):
    return {"edges.tsv": "\n".join("\t".join(row) for row in [("subject", "relation", "object"), *rows])}


def check(pairs, reference="test", relation="causes", nodes=(), synonyms=None, **options):
    claims = [Claim(Term(subject), relation, Term(object_)) for subject, object_ in pairs]
    checked, report = check_reference(
        claims,
        [Term(node) for node in nodes],
        reference,
        names=lambda term: [term.text, *(synonyms or {}).get(term.text, ())],
        **options,
    )
    return [claim.reference for claim in checked], report


def stated_edges(name="test"):
    """The most telling relation of each linked pair, as (subject, relation, object)."""
    graph = open_reference(name)
    steps = (graph.step(start, int(end)) for start in range(len(graph)) for end in graph.links.of(start))
    return {(step.start, step.relation, step.end) for step in steps if step.forward}
