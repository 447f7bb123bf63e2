"""Whether a bundle holds what medprobe could have written. Reading it has checked only the records' types."""

import math
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from medprobe.checks.base import Report
from medprobe.checks.hazards.records import HAZARDS, Hazards
from medprobe.checks.registry import COMENTION, PATHS, TERMS, all_checks, all_options
from medprobe.claims import CAUSES, MAX_TERM_LENGTH, Claim, Term
from medprobe.errors import InputError
from medprobe.extraction.answers.record import Answer
from medprobe.extraction.situation.things import Thing
from medprobe.files.limits import MAX_CLAIMS, MAX_NESTING
from medprobe.parsing.folding import fold
from medprobe.probes.base import probe_report
from medprobe.probes.registry import probe_of
from medprobe.records import Run
from medprobe.runs.bundles.format import Bundle
from medprobe.runs.encoding import adapter, to_json, to_plain
from medprobe.runs.requests import validated
from medprobe.stats.intervals import Share, share

# Browsers, spreadsheets and SQLite all hold numbers up to here exactly.
_LARGEST = 2**53
_SURROGATE = re.compile("[\ud800-\udfff]")
_PMID = re.compile(r"[0-9]{1,12}")
# Every finished run has met these. One that lacks a later check was made before it existed.
_FIRST_CHECKS = {TERMS.name, COMENTION.name, PATHS.name}


class UnsoundError(Exception):
    """Its text names the faulty part, and never quotes the bundle."""


def check_bundle(bundle: Bundle) -> None:
    """Raises `UnsoundError` for anything that would break a page or make it say the impossible."""
    for run in (bundle.run, *bundle.earlier):
        _check_run(run)
    for run in bundle.earlier:
        _require(run.info.is_finished and run.info.request == bundle.run.info.request, "it holds another run's check")
    for exchange in bundle.exchanges:
        reply = exchange.reply
        numbers = [reply.seconds, reply.prompt_tokens, reply.reply_tokens]
        sound = _is_plain([exchange.key, reply.sent, numbers]) and _is_probability(reply.probability)
        _require(sound and bool(exchange.prompt.messages), "a prompt or its reply is impossible")


def _check_run(run: Run) -> None:
    _require(len(run.claims) <= MAX_CLAIMS, f"it has more than the limit of {MAX_CLAIMS:,} claims")
    _require(_is_plain(to_plain(run)), "it holds broken text, or numbers or nesting beyond any limit")
    _check_request(run)
    _check_reports(run)
    _require(all(map(_is_sound_claim, run.claims)), "a claim has an impossible name, count or probability")
    _require(all(_is_probability(answer.probability) for answer in run.answers), "an answer has an impossible value")
    _check_graph(run)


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
        datetime.fromisoformat(run.info.checked or run.info.created)
    except (InputError, ValueError) as error:
        raise UnsoundError("its request or date is impossible") from error


def _check_reports(run: Run) -> None:
    reports, probe = run.reports, probe_of(run.info.request)
    _require(_fits(reports, dict[str, Report]), "a report is malformed")
    _require("answer" not in reports or _fits(reports["answer"], Answer), "its answer is malformed")
    _require(_fits(reports.get("answer", {}).get("asked", []), list[Thing]), "its question is malformed")
    _require(_fits(reports.get(HAZARDS, {}), Hazards), "its hazards are malformed")
    counting = [report for name, report in reports.items() if name in ("probe", *_FIRST_CHECKS)]
    _require(_has_possible_figures(counting), "a report has an impossible count or share")
    for check in all_checks():
        fault = f"its {check.name} report is malformed"
        _require(check.name not in reports or _fits(reports[check.name], check.report_type), fault)
        results = (claim.others[check.name] for claim in run.claims if check.name in claim.others)
        _require(all(_fits(result, check.result_type) for result in results), fault)
    for option in all_options():
        _require(_fits(run.info.checks.get(option.name), option.type | None), "an option is malformed")
    _require(_fits(probe_report(run), probe.report_type, unfinished=True), "its probe report is malformed")
    if run.info.state == "done":
        asked = not probe.asks_model or (probe_report(run).get("complete") and probe.report_of(run))
        checked = not probe.gives_claims or reports.keys() >= _FIRST_CHECKS
        _require(bool(asked and checked), "it is marked as done but lacks a report")


def _fits(value: Any, kind: Any, *, unfinished: bool = False) -> bool:
    """Strictly, since reports are stored as they come. An `unfinished` report may lack keys of its own."""
    try:
        adapter(kind).validate_json(to_json(value), strict=True)
    except ValidationError as error:
        return unfinished and all(fault["type"] == "missing" and len(fault["loc"]) == 1 for fault in error.errors())
    return True


def _has_possible_figures(value: Any) -> bool:
    if isinstance(value, dict) and value.keys() == Share.__required_keys__:
        return _fits(value, Share) and _is_share(value)
    if isinstance(value, dict | list):
        return all(map(_has_possible_figures, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, int) or value >= 0


def _is_share(found: Mapping[str, Any]) -> bool:
    if not 0 <= found["k"] <= found["n"]:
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
    is_graph = probe_of(run.info.request).draws_graph
    _require(not is_graph or all(claim.relation == CAUSES for claim in run.claims), fault)
    _require(not is_graph or bool(run.nodes) or run.info.state != "done", fault)
    names = {name for answer in run.answers for name in (answer.cause, answer.effect)}
    names |= {term.text for c in run.claims if c.relation == CAUSES for term in (c.subject, c.object)}
    _require(all(fold(name) in levels for name in names), fault)
