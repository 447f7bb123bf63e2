"""The atlas as a reference graph: every fact that holds without a limit."""

from medprobe.files import atlas
from medprobe.progress import Progress
from medprobe.reference.builder import UNREADABLE, GraphBuilder, Numbering
from medprobe.relations import RELATIONS

_STAGE = "Indexing the atlas as a reference graph (first use only)"


def read_atlas(builder: GraphBuilder, progress: Progress) -> None:
    """Add its edges. Vague terms are left out: "pain" would join everything to everything."""
    rows = {name: row for row in atlas.term_rows() for name in _names(row)}

    def add_term(name: str) -> int:
        own_name, ids, kind, *_ = row = rows[name]
        if kind == "vague":
            return UNREADABLE
        if name != own_name:
            return terms[own_name]
        concept = builder.concept(own_name, ids.partition(" ")[0])
        for synonym in _names(row)[1:]:
            builder.add_label(concept, synonym)
        return concept

    terms = Numbering(add_term)
    facts = (entry.triple for entry in atlas.entries(progress, _STAGE) if not entry.scope)
    subjects, relations, objects = zip(*(triple for triple in facts if triple[1] in RELATIONS), strict=True)
    # The graph's own label for "should_avoid" starts from the drug.
    labels = ["has contraindication" if relation == "should_avoid" else relation for relation in relations]
    builder.add_edges(terms.column(subjects), builder.relations.column(labels), terms.column(objects))


def _names(row: list[str]) -> list[str]:
    return [row[0], *(row[3].split("; ") if row[3:] and row[3] else ())]
