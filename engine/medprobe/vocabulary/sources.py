"""The vocabularies that medprobe knows, and which sort of term each one judges."""

from dataclasses import dataclass
from typing import Literal

from medprobe.claims import Kind
from medprobe.errors import InputError

Domain = Literal["condition", "chemical", "process", "gene", "mixed"]


@dataclass(frozen=True, slots=True)
class Source:
    """One vocabulary, whatever release of it is in use."""

    name: str
    label: str
    title: str
    prefix: str
    # The part of an id after the colon, as a regular expression and in words.
    local_id: str
    id_shape: str
    domain: Domain
    page: str


_OBO_PAGE = "https://purl.obolibrary.org/obo/{prefix}_{local}"
_MESH_PAGE = "https://meshb.nlm.nih.gov/record/ui?ui={local}"
_HGNC_PAGE = "https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:{local}"

# In the order that settles a tie between vocabularies.
SOURCES = {
    source.name: source
    for source in (
        Source("doid", "DOID", "Human Disease Ontology", "DOID", "[0-9]+", " and digits", "condition", _OBO_PAGE),
        Source(
            "mondo", "MONDO", "Mondo Disease Ontology", "MONDO", "[0-9]{7}", " and 7 digits", "condition", _OBO_PAGE
        ),
        Source("hpo", "HPO", "Human Phenotype Ontology", "HP", "[0-9]{7}", " and 7 digits", "condition", _OBO_PAGE),
        Source("symp", "SYMP", "Symptom Ontology", "SYMP", "[0-9]{7}", " and 7 digits", "condition", _OBO_PAGE),
        Source(
            "mesh",
            "MeSH",
            "Medical Subject Headings",
            "MESH",
            "[CD][0-9]{6,9}",
            "D and 6 or 9 digits",
            "mixed",
            _MESH_PAGE,
        ),
        Source(
            "chebi",
            "ChEBI",
            "Chemical Entities of Biological Interest",
            "CHEBI",
            "[0-9]+",
            " and digits",
            "chemical",
            _OBO_PAGE,
        ),
        Source("go", "GO", "Gene Ontology", "GO", "[0-9]{7}", " and 7 digits", "process", _OBO_PAGE),
        Source("hgnc", "HGNC", "Human gene symbols and names", "HGNC", "[0-9]+", " and digits", "gene", _HGNC_PAGE),
    )
}
BY_PREFIX = {source.prefix: source for source in SOURCES.values()}

# Gene-to-process annotations are installed and versioned like a vocabulary, but hold no terms.
ANNOTATIONS = "go-annotations"
LABELS = {name: source.label for name, source in SOURCES.items()} | {ANNOTATIONS: "GO annotations"}
TITLES = {name: source.title for name, source in SOURCES.items()} | {ANNOTATIONS: "Human genes and their GO processes"}

KIND_VOCABULARY: dict[Kind, str] = {
    "disease": "doid",
    "drug": "chebi",
    "symptom": "symp",
    "gene": "hgnc",
    "process": "go",
}
WITHOUT_SYMP = ("hpo", "mesh")
# Where a term is looked for when the vocabulary of its kind lacks it.
FALLBACKS: dict[Kind, tuple[str, ...]] = {
    "concept": (),
    "disease": ("mondo", "hpo", "symp", "mesh"),
    "drug": ("mesh",),
    "symptom": ("hpo", "mesh", "doid", "mondo"),
    "gene": (),
    "process": ("mesh",),
}

# Whose synonyms a vocabulary may borrow through cross-references.
LENDERS = {
    "doid": ("mondo", "mesh", "hpo"),
    "mondo": ("doid", "mesh", "hpo"),
    "hpo": ("mesh", "symp", "mondo"),
    "symp": ("hpo", "mesh"),
    "mesh": ("mondo", "doid", "hpo", "symp", "chebi"),
    "chebi": ("mesh",),
    "go": (),
    "hgnc": (),
}

_ALIASES = {"hp": "hpo", "do": "doid", "goa": ANNOTATIONS, "gaf": ANNOTATIONS, "goa-human": ANNOTATIONS}


def resolve_name(name: str, *, annotations: bool = False) -> str:
    """The vocabulary that a user means; `annotations` admits the GO annotations too."""
    typed = name.strip().lower().replace("_", "-")
    resolved = _ALIASES.get(typed, typed)
    known = LABELS if annotations else SOURCES
    if resolved not in known:
        raise InputError(f"There is no vocabulary called {name!r}; choose one of {', '.join(known)}.")
    return resolved


def source_of(term_id: str) -> Source | None:
    """The vocabulary of a well-formed id."""
    return BY_PREFIX.get(term_id.partition(":")[0])
