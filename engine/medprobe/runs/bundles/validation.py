"""Whether a bundle holds what medprobe could have written. Reading it has checked only the records' types."""

import math
import re
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypedDict, Union, get_args, get_origin, get_type_hints, is_typeddict

from medprobe.checks.comention.measures import LiteratureReport
from medprobe.checks.paths.records import ReferenceReport
from medprobe.checks.terms.measures import VocabularyReport
from medprobe.claims import CAUSES, MAX_TERM_LENGTH, Claim, Term
from medprobe.errors import InputError
from medprobe.files.limits import MAX_CLAIMS, MAX_NESTING
from medprobe.parsing.folding import fold
from medprobe.probes.associations.run import AssociationReport
from medprobe.probes.graph.edges import Control
from medprobe.records import Run
from medprobe.runs.bundles.format import Bundle
from medprobe.runs.encoding import to_plain
from medprobe.runs.requests import validated
from medprobe.stats.intervals import Share, share

# Browsers, spreadsheets and SQLite all hold numbers up to here exactly.
_LARGEST = 2**53
_SURROGATE = re.compile("[\ud800-\udfff]")
_PMID = re.compile(r"[0-9]{1,12}")


class UnsoundError(Exception):
    """Its text names the faulty part, and never quotes the bundle."""


class _AnyReport(TypedDict, total=False):
    versions: dict[str, str]
    warnings: list[str]


class _Probe(TypedDict, total=False):
    """What a probe's report may hold; an unfinished one holds less."""

    complete: bool
    grounded: bool
    control: Control | None
    unanswered_expansions: list[list[str]]
    abstracts: list[str]
    records: int
    requests: int
    from_cache: int
    prompt_tokens: int | None
    reply_tokens: int | None
    first_asked: str | None
    last_asked: str | None
    seconds_per_edge: float | None
    seconds_per_reply: float | None


_REPORTS = {"vocabulary": VocabularyReport, "literature": LiteratureReport, "reference": ReferenceReport}


def check_bundle(bundle: Bundle) -> None:
    """Raises `UnsoundError` for anything that would break a page or make it say the impossible."""
    run = bundle.run
    _require(len(run.claims) <= MAX_CLAIMS, f"it has more than the limit of {MAX_CLAIMS:,} claims")
    _require(_is_plain(to_plain(run)), "it holds broken text, or numbers or nesting beyond any limit")
    _check_request(run)
    _check_reports(run)
    _require(all(map(_is_sound_claim, run.claims)), "a claim has an impossible name, count or probability")
    _require(all(_is_probability(answer.probability) for answer in run.answers), "an answer has an impossible value")
    _check_graph(run)
    for exchange in bundle.exchanges:
        reply = exchange.reply
        numbers = [reply.seconds, reply.prompt_tokens, reply.reply_tokens]
        sound = _is_plain([exchange.key, reply.sent, numbers]) and _is_probability(reply.probability)
        _require(sound and bool(exchange.prompt.messages), "a prompt or its reply is impossible")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise UnsoundError(fault)


def _is_plain(value: Any, depth: int = 0) -> bool:
    if isinstance(value, str):
        return value.isascii() or not _SURROGATE.search(value)
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return depth < MAX_NESTING and all(_is_plain(item, depth + 1) for item in value if item)
    return value is None or abs(value) <= _LARGEST


def _check_request(run: Run) -> None:
    try:
        validated(run.info.request)
        datetime.fromisoformat(run.info.created)
    except (InputError, ValueError) as error:
        raise UnsoundError("its request or date is impossible") from error


def _check_reports(run: Run) -> None:
    info, reports = run.info, run.reports
    _require(_fits(reports, dict[str, _AnyReport]), "a report is malformed")
    for name, shape in _REPORTS.items():
        _require(name not in reports or _fits(reports[name], shape), f"its {name} report is malformed")
    probe = reports.get("probe", {})
    fields = _hints(AssociationReport) | _hints(_Probe)
    sound = all(_fits(probe[key], kind) for key, kind in fields.items() if key in probe)
    _require(
        sound and all(len(q) == 2 for q in probe.get("unanswered_expansions", ())), "its probe report is malformed"
    )
    if info.state == "done":
        kind = info.request.kind
        needed = {"abstracts": {"abstracts", "records"}, "associations": set(_hints(AssociationReport))}
        asked = kind == "verify" or (probe.get("complete") and probe.keys() >= needed.get(kind, set()))
        checked = kind == "abstracts" or reports.keys() >= _REPORTS.keys()
        _require(bool(asked and checked), "it is marked as done but lacks a report")


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _fits(value: Any, kind: Any) -> bool:
    """Strictly, since reports are stored as they come. Pydantic cannot read `typing.TypedDict` on Python 3.11."""
    origin, arguments = get_origin(kind), get_args(kind)
    if is_typeddict(kind):
        if not isinstance(value, dict) or not value.keys() >= kind.__required_keys__:
            return False
        fitting = all(_fits(value[key], field) for key, field in _hints(kind).items() if key in value)
        return fitting and (kind is not Share or _is_share(value))
    if origin in (Union, UnionType):
        return any(_fits(value, option) for option in arguments)
    if origin is Literal:
        return value in arguments
    if origin is list:
        return isinstance(value, list) and all(_fits(item, arguments[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(
            _fits(key, arguments[0]) and _fits(item, arguments[1]) for key, item in value.items()
        )
    if kind in (int, float):
        return type(value) in (int, kind) and (kind is float or value >= 0)
    return type(value) is kind if kind in (str, bool, NoneType) else True


def _is_share(found: Mapping[str, Any]) -> bool:
    if found["k"] > found["n"]:
        return False
    true: Mapping[str, Any] = share(found["k"], found["n"])
    pairs = [(found[key], true[key]) for key in ("value", "low", "high")]
    return all(a is b if None in (a, b) else math.isclose(a, b, abs_tol=1e-3) for a, b in pairs)


def _is_probability(value: float | None) -> bool:
    return value is None or 0 <= value <= 1


def _is_name(term: Term) -> bool:
    return 0 < len(term.text) <= MAX_TERM_LENGTH


def _is_sound_claim(claim: Claim) -> bool:
    found = claim.literature
    counts = [found.count, found.expected, found.subject_count, found.object_count, found.retracted, found.simulated]
    counts += [*found.periods.values(), *found.outside.values(), claim.reference.path_length]
    return (
        _is_name(claim.subject)
        and _is_name(claim.object)
        and 0 < len(claim.relation) <= MAX_TERM_LENGTH
        and _is_probability(claim.probability)
        and all(count is None or count >= 0 for count in counts)
        and (found.status == "not_checked" or found.count is not None)
        # Pages make links of these.
        and all(_PMID.fullmatch(pmid) for pmids in found.pmids.values() for pmid in pmids)
    )


def _check_graph(run: Run) -> None:
    fault = "its graph does not hang together"
    levels: dict[str, int] = {}
    for place, node in enumerate(run.nodes):
        # A parent comes first, which rules out a loop of parents.
        level = min(place, 1) if node.parent is None else levels.get(fold(node.parent), -3) + 1
        sound = _is_name(node.term) and node.level == level >= 0 and (node.role == "root") == (place == 0)
        _require(sound and fold(node.term.text) not in levels, fault)
        levels[fold(node.term.text)] = node.level
    is_graph = run.info.request.kind == "graph"
    _require(not is_graph or all(claim.relation == CAUSES for claim in run.claims), fault)
    _require(not is_graph or bool(run.nodes) or run.info.state != "done", fault)
    names = {name for answer in run.answers for name in (answer.cause, answer.effect)}
    names |= {term.text for c in run.claims if c.relation == CAUSES for term in (c.subject, c.object)}
    _require(all(fold(name) in levels for name in names), fault)
