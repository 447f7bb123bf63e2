"""The verdict on an id that a model gave for a text."""

import re

from medprobe.claims import IdVerdict, Term
from medprobe.parsing.folding import tidy
from medprobe.progress import Progress
from medprobe.vocabulary.entries import Entry
from medprobe.vocabulary.grounding.grounder import Grounder
from medprobe.vocabulary.grounding.matching import domain_of
from medprobe.vocabulary.index import Index
from medprobe.vocabulary.library import Library
from medprobe.vocabulary.links import find_counterpart
from medprobe.vocabulary.releases.parsed import compact_id
from medprobe.vocabulary.sources import SOURCES, source_of

_SPACED_COLON = re.compile(r"\s*:\s*")
_BARE_MESH = re.compile(r"[CD](?:[0-9]{6}|[0-9]{9})", re.IGNORECASE)
# Real registries that medprobe does not carry: their ids cannot be judged, which is not the same as malformed.
_OTHER_REGISTRY = re.compile(
    r"(?:OMIM|MIM|ORPHA|ORPHANET|ORDO|ICD-?(?:9|10|11)?(?:-?CM)?|UMLS|SNOMED(?:[ _-]?CT)?(?:_US)?|SCTID|NCIT?|EFO"
    r"|MEDDRA|MEDGEN|DRUGBANK|RXNORM|RXCUI|ATC|PUBCHEM|CID|CHEMBL|UNII|CAS|KEGG|REACTOME|NCBI_?GENE"
    r"|ENTREZ(?:GENE)?|GENEID|ENSEMBL|UNIPROT(?:KB)?|UBERON|CL|PR|MP|NCBITAXON)[:_]\S+"
    r"|ENSG[0-9]{11}|DB[0-9]{5}|CHEMBL[0-9]+|C[0-9]{7}",
    re.IGNORECASE,
)


def parse_id(given: str) -> str | None:
    """The id in its standard form, if it is well formed for a known vocabulary. Case is ignored."""
    text = _SPACED_COLON.sub(":", tidy(given)[:300])
    term_id = compact_id(f"MESH:{text}" if _BARE_MESH.fullmatch(text) else text)
    source = source_of(term_id) if term_id else None
    return term_id if term_id and source and re.fullmatch(source.local_id, term_id.partition(":")[2]) else None


def judge_id(term: Term, given: str, library: Library, progress: Progress) -> tuple[IdVerdict, str]:
    """The verdict on the id given for a grounded term, and a sentence that explains it."""
    term_id = parse_id(given)
    source = source_of(term_id) if term_id else None
    shown = tidy(given)[:60]
    if term_id is None or source is None:
        if _OTHER_REGISTRY.fullmatch(_SPACED_COLON.sub(":", shown)):
            return "not_checked", _sentence(
                f"{shown} belongs to a registry that medprobe does not check", term, term.id
            )
        return "malformed", _sentence(f"{shown} is not a well-formed id{_proper_form(shown, term)}", term, term.id)
    if library.release(source.name) is None:
        return "not_checked", _sentence(f"{term_id} was not checked, as {source.label} is not installed", term, term.id)

    index = library.index(source.name, progress)
    meant = _meant(term, index, library, progress)
    right_id = meant[0] if len(meant) == 1 else term.id
    entry = index.get(term_id)
    if entry is None:
        if term_id.startswith("MESH:C"):
            return "not_checked", _sentence(
                f"{term_id} is a supplementary concept, which is not checked", term, right_id
            )
        caveat = "" if index.release.lists_obsolete else ", which lists no obsolete ids"
        return "unknown", _sentence(f"{term_id} is not in {index.release.title}{caveat}", term, right_id)
    if entry.obsolete:
        return "obsolete", _sentence(_obsolete(entry), term, right_id)
    named = (
        f"{term_id} is {entry.name}" if entry.id == term_id else f"{term_id} is another id of {entry.name} ({entry.id})"
    )
    if entry.id in meant:
        return "correct", f"{named}."
    if term.match == "approximate" and not term.corrected and not set(meant).isdisjoint(entry.parents):
        return "undecided", f"{named}, a kind of {term.name}; it may be just what “{term.text}” means."
    if len(meant) == 1 or (term.id and _another_sort(term.id, entry, index, library)):
        return "other_term", _sentence(named, term, right_id)
    if term.id:
        return "undecided", f"{named}; {term.text} is {term.id}, and nothing links or separates the two."
    fit = "fits several other terms" if meant or term.match == "ambiguous" else "matches no term"
    return "undecided", f"{named}; “{term.text}” {fit}, so compare the two yourself."


def _meant(term: Term, index: Index, library: Library, progress: Progress) -> list[str]:
    """The ids that the text may mean in the given id's own vocabulary, which need not be the one that grounded it."""
    if term.vocabulary == index.source.name:
        return [term.id] if term.id else [candidate.id for candidate in term.candidates]
    if not term.corrected and (found := Grounder(library, "concept", (index.source.name,), progress).ground(term.text)):
        return [entry.id for entry in found.entries]
    if term.id and term.vocabulary in SOURCES and (grounded := library.entry(term.id, progress)):
        link = find_counterpart(grounded, library.index(term.vocabulary), index)
        return [link.entry.id] if link else []
    return []


def _another_sort(grounded_id: str, entry: Entry, index: Index, library: Library) -> bool:
    """Whether the id names, say, a process where the text names a gene."""
    source, grounded = source_of(grounded_id), library.entry(grounded_id)
    if source is None or grounded is None:
        return False
    sorts = {domain_of(grounded, library.index(source.name)), domain_of(entry, index)}
    return len(sorts) == 2 and "mixed" not in sorts


def _proper_form(shown: str, term: Term) -> str:
    source = source_of(shown.upper()) or SOURCES.get(term.vocabulary or "")
    return f" ({source.label} ids are {source.prefix}:{source.id_shape})" if source else ""


def _obsolete(entry: Entry) -> str:
    name = entry.name.removeprefix("obsolete ")
    replacement = f", replaced by {' and '.join(entry.replaced_by)}" if entry.replaced_by else ""
    return f"{entry.id} is {f'the obsolete term {name}' if name else 'obsolete'}{replacement}"


def _sentence(finding: str, term: Term, right_id: str | None) -> str:
    if right_id is None:
        return f"{finding}."
    return f"{finding}; {term.text} is {'probably ' if term.match == 'approximate' else ''}{right_id}."
