"""OBO Graphs JSON. Everything but a node's id is optional."""

import json
from typing import Any

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.errors import InputError
from medprobe.vocabulary.entries import EXACT, LOOSE, RELATED, Entry
from medprobe.vocabulary.releases.obo import synonym_scope
from medprobe.vocabulary.releases.parsed import Parsed, compact_id, known_id

_SCOPES = {"hasExactSynonym": EXACT, "hasBroadSynonym": LOOSE, "hasNarrowSynonym": LOOSE}
_PART_OF = "BFO_0000050"
_HAS_ROLE = ("RO_0000087", "has_role")


def read_obographs(text: str, parsed: Parsed, prefix: str) -> None:
    """Collect the classes whose ids have `prefix`."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"The JSON is broken or cut off at line {error.lineno}; download the file again.") from error
    except (RecursionError, ValueError) as error:
        raise InputError(
            "The JSON is nested too deeply or holds absurd numbers; check that it is the right file."
        ) from error
    graphs = _objects(document, "graphs")
    if not graphs:
        raise InputError('The JSON has no "graphs", so it is not in the OBO Graphs format; use the publisher\'s file.')
    if version := _text(graphs[0].get("meta"), "version"):
        parsed.name_release(version)
    parsed.name_ontology(_text(graphs[0], "id"))
    for graph in graphs:
        nodes = graph.get("nodes")
        for number, node in enumerate(nodes if isinstance(nodes, list) else [], 1):
            if not _text(node, "id"):
                parsed.warn(f"Node {number}", "it has no id")
            elif node.get("type", "CLASS") == "CLASS" and (term_id := compact_id(node["id"][:MAX_TERM_LENGTH])):
                parsed.add(_entry(term_id, node), prefix, f"Node {number}")
    for graph in graphs:
        for edge in _objects(graph, "edges"):
            _read_edge(edge, parsed)


def _entry(term_id: str, node: dict[str, Any]) -> Entry:
    meta = node["meta"] if isinstance(node.get("meta"), dict) else {}
    entry = Entry(term_id, [_text(node, "lbl")], obsolete=meta.get("deprecated") is True)
    entry.definition = _text(meta.get("definition"), "val")
    entry.xrefs = list(filter(None, (known_id(_text(xref, "val")) for xref in _objects(meta, "xrefs"))))
    for synonym in _objects(meta, "synonyms"):
        if scope := synonym_scope(_SCOPES.get(_text(synonym, "pred"), RELATED), _text(synonym, "synonymType")):
            entry.add_synonyms([_text(synonym, "val")], scope)
    for annotation in _objects(meta, "basicPropertyValues"):
        predicate, value = _text(annotation, "pred"), _text(annotation, "val")
        if predicate.endswith("#hasOBONamespace"):
            entry.group = value
        elif predicate.endswith("IAO_0100001") and (other := known_id(value)):
            entry.replaced_by.append(other)
        elif predicate.endswith("#hasAlternativeId") and (other := known_id(value)):
            entry.alt_ids.append(other)
    return entry


def _read_edge(edge: dict[str, Any], parsed: Parsed) -> None:
    entry, target = parsed.entries.get(known_id(_text(edge, "sub")) or ""), known_id(_text(edge, "obj"))
    if entry is None or target is None:
        return
    predicate = _text(edge, "pred")
    if predicate == "is_a" or (predicate.endswith(_PART_OF) and target.startswith("GO:")):
        entry.parents.append(target)
    elif predicate.endswith(_HAS_ROLE):
        entry.roles.append(target)


def _text(holder: object, key: str) -> str:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, str) else ""


def _objects(holder: object, key: str) -> list[dict[str, Any]]:
    values = holder.get(key) if isinstance(holder, dict) else None
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []
