"""Checking a request before anything is asked, and telling whether it was made before."""

import hashlib
from dataclasses import replace

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.errors import InputError
from medprobe.literature.sources import PUBMED, corpus_info, resolve_source
from medprobe.models.base import Model
from medprobe.parsing.folding import tidy
from medprobe.probes.aids import AIDS, CHOICES, PLAIN, SOURCES
from medprobe.probes.base import require_within
from medprobe.probes.prompts import FAMILIES, own_family
from medprobe.probes.registry import probe_of
from medprobe.records import Request
from medprobe.runs.encoding import to_json, to_plain

MAX_REPEAT = 1_000_000
# Stored fingerprints hold a question's other fields even where they are empty.
_OPTIONAL_IN_A_KEY = ("topic", "area", "difficulty")


def with_aid(request: Request, aid: str | None, literature: str | None = None) -> Request:
    """The request under an aid, or plain with "none".

    `sources` also quotes `literature`, by default the user's own choice, if that is a local corpus of real papers.
    """
    aid = tidy(aid or PLAIN).lower()
    source = resolve_source(literature) if aid == SOURCES else None
    quoted = source is not None and source != PUBMED and not corpus_info(source).simulated_by
    return replace(request, aid=None if aid == PLAIN else aid, aid_corpus=source if quoted else None)


def _refuse_unfit_aid(request: Request) -> None:
    probe = probe_of(request)
    if request.aid is None or request.aid in probe.aids:
        return
    if request.aid not in AIDS:
        raise InputError(f"There is no aid {request.aid!r:.60}; choose from {', '.join(CHOICES)}.")
    fix = f"choose from {', '.join((PLAIN, *probe.aids))}" if probe.aids else "leave the aid out"
    raise InputError(f"The aid {request.aid} does not apply to {probe.noun}s; {fix}.")


def validated(request: Request) -> Request:
    """The request in its plain form, or an `InputError` that says what to change."""
    concept = tidy(request.concept or "")
    if len(concept) > MAX_TERM_LENGTH:
        raise InputError(f"The concept is longer than {MAX_TERM_LENGTH} characters; give only its name.")
    require_within("The repeat number", request.repeat, MAX_REPEAT)
    if request.prompt_family not in (None, *FAMILIES):
        raise InputError(f"There is no prompt family {request.prompt_family!r:.60}; choose {' or '.join(FAMILIES)}.")
    _refuse_unfit_aid(request)
    probe_of(request).validate(request)
    return replace(request, concept=concept or None)


def fingerprint(request: Request, model: Model | None, content: object = None) -> str:
    """Equal for runs that ask the same of the same endpoint, or that check the same `content`.

    Fields at their default are left out, so that adding a field keeps the fingerprints of stored runs.
    """
    if model and request.prompt_family and request.prompt_family == own_family(model):
        request = replace(request, prompt_family=None)
    defaults = to_plain(Request(request.kind))
    chosen = {key: value for key, value in to_plain(request).items() if value != defaults[key]}
    chosen["prompts"] = sorted(request.prompts.items())
    for row in chosen.get("key", ()):
        for name in _OPTIONAL_IN_A_KEY:
            if not row[name]:
                del row[name]
    identity = [request.kind, sorted(chosen.items()), model.endpoint if model else None, content]
    return hashlib.sha256(to_json(identity).encode("ascii")).hexdigest()
