"""The figures of one run that comparisons read, kept small enough to store beside its name.

A figure that is undefined or was not checked is absent, never zero.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from medprobe.claims import CAUSES, Claim, Kind, Term
from medprobe.compare.measures import breakdown_key
from medprobe.parsing.folding import fold
from medprobe.records import Run
from medprobe.stats.graphs import graph_attributes

Figures = dict[str, dict[str, Any] | None]

_RECOGNISED = ("name", "synonym", "variant", "approximate")


def measure(run: Run) -> dict[str, Any]:
    """`figures` by measure, the `relation` of the first claim, and the `setup` that the checks used."""
    if run.info.request.kind == "abstracts":
        return {}
    figures = _shape(run) | _questions(run)
    if "vocabulary" in run.reports:
        figures |= _terms(run)
    if (literature := run.reports.get("literature")) and literature["kind"] in ("corpus", "pubmed"):
        figures |= _literature(literature)
    if (reference := run.reports.get("reference")) and reference["reference"]:
        figures |= _reference(reference)
    return {
        "figures": {key: figure for key, figure in figures.items() if figure},
        "relation": run.claims[0].relation if run.claims else None,
        "setup": _setup(run),
    }


def _value(value: float | None, chance: float | None = None) -> dict[str, Any] | None:
    if value is None:
        return None
    return {"value": value} if chance is None else {"value": value, "chance": chance}


def _share(k: int, n: int, chance: float | None = None) -> dict[str, Any] | None:
    return {**(_value(k / n, chance) or {}), "k": k, "n": n} if n else None


def _share_of(outcomes: Iterable[bool]) -> dict[str, Any] | None:
    listed = list(outcomes)
    return _share(sum(listed), len(listed))


def _pair(claim: Claim) -> tuple[str, str]:
    return fold(claim.subject.text), fold(claim.object.text)


def _shape(run: Run) -> Figures:
    figures: Figures = {}
    if run.info.request.kind != "graph":
        distinct = len({(claim.relation, *_pair(claim)) for claim in run.claims})
        figures = {"claims": _value(len(run.claims)), "duplicates": _share(len(run.claims) - distinct, len(run.claims))}
        if not run.claims or any(claim.relation != CAUSES for claim in run.claims):
            return figures
    attributes = run.info.summary
    if "cycles" not in attributes:
        attributes = graph_attributes([fold(node.term.text) for node in run.nodes], list(map(_pair, run.claims)))
    figures |= {key: _value(attributes[key]) for key in ("nodes", "edges", "density", "reciprocity")}
    return figures | {"cycles": {"value": attributes["cycles"], "at_least": attributes["cycles_capped"]}}


def _questions(run: Run) -> Figures:
    probe = run.reports.get("probe", {})
    unanswered, questions = probe.get("unanswered", 0), probe.get("questions", 0)
    if run.info.request.kind == "graph":
        unanswered = len(probe.get("unanswered_expansions", ())) + sum(a.answer == "unanswered" for a in run.answers)
        questions = 2 * sum(node.level < run.info.request.depth for node in run.nodes) + len(run.answers)
    asked = [claim.answer for claim in run.claims if claim.origin == "expansion" and claim.answer in ("yes", "no")]
    return {
        "contradictions": _share_of(answer == "no" for answer in asked),
        "unanswered": _share(unanswered, questions),
    }


def _is_literal(term: Term) -> bool:
    """The paper's rule, which an ambiguous text passes too, and which a user's correction does not change."""
    return term.by_name or term.by_synonym


def _is_recognised(term: Term) -> bool:
    return _is_literal(term) or (term.match in _RECOGNISED and not term.corrected)


def _terms(run: Run) -> Figures:
    """Over distinct terms. The concept that the user typed is not the model's work, so it is left out."""
    ends: list[tuple[Kind, Term]] = [("concept", node.term) for node in run.nodes if run.info.request.kind == "graph"]
    ends += [end for claim in run.claims for end in zip(claim.kinds, (claim.subject, claim.object), strict=True)]
    typed = fold(run.info.request.concept or "")
    terms = {(kind, key): term for kind, term in reversed(ends) if (key := fold(term.text)) != typed}
    figures: Figures = {
        "term_accuracy": _share_of(map(_is_literal, terms.values())),
        "terms_recognised": _share_of(map(_is_recognised, terms.values())),
        "id_accuracy": _beside_chance(run.reports["vocabulary"]["ids_correct"], None),
    }
    for kind in dict.fromkeys(kind for kind, _ in ends):
        own = [term for (its_kind, _), term in terms.items() if its_kind == kind]
        figures[breakdown_key("terms", kind, "name")] = _share_of(term.by_name for term in own)
        figures[breakdown_key("terms", kind, "synonym")] = _share_of(term.by_synonym for term in own)
        figures[breakdown_key("terms", kind, "either")] = _share_of(map(_is_literal, own))
    return figures


def _beside_chance(found: Mapping[str, Any], chance: Mapping[str, Any] | None) -> dict[str, Any] | None:
    return _share(found["k"], found["n"], chance["value"] if chance else None)


def _literature(report: Mapping[str, Any]) -> Figures:
    overall = report["overall"]
    figures: Figures = {
        key: _beside_chance(overall[field], (overall["chance"] or {}).get(field))
        for key, field in (("coverage", "coverage"), ("testable_coverage", "testable"), ("enriched", "enriched"))
    }
    for relation, coverage in report["relations"].items():
        for period, own in coverage["periods"].items():
            figures[breakdown_key("coverage", relation, period)] = _beside_chance(own["coverage"], own["chance"])
            figures[breakdown_key("mentions", relation, period)] = _value(own["mean_count"])
    return figures


def _reference(report: Mapping[str, Any]) -> Figures:
    fields = {"precision": "paper_precision", "mapped_precision": "mapped_precision", "true_recall": "true_recall"}
    figures: Figures = {
        key: _share(report[field]["observed"]["k"], report[field]["observed"]["n"], report[field]["chance"])
        for key, field in fields.items()
    }
    return figures | {"recall": _value(report["recall"], report["recall_chance"])}


def _setup(run: Run) -> dict[str, str]:
    reports, setup = run.reports, {}
    if kinds := reports.get("vocabulary", {}).get("kinds"):
        setup["Vocabularies"] = ", ".join(dict.fromkeys(title for kind in kinds for title in kind["vocabularies"]))
    literature = reports.get("literature", {})
    if literature.get("kind") in ("corpus", "pubmed"):
        corpus = literature["kind"] == "corpus"
        size = f" ({literature['source']}, {literature['records']:,} records)" if corpus else ""
        setup["Literature"] = literature["description"].rstrip(".") + size
        setup["Periods"] = ", ".join(literature["period_records"])
        setup["Literature matching"] = "literal" if literature["literal"] else "with synonyms"
    if version := reports.get("reference", {}).get("versions", {}).get("reference"):
        setup["Reference"], setup["Judge"] = version, run.info.checks.judge or "none"
    return setup
