"""Starting work from a page: a new run, or the checks of one that exists."""

from collections.abc import Mapping
from functools import partial
from operator import setitem
from typing import Any

import streamlit as st

from medprobe.checks.base import NONE
from medprobe.checks.registry import resolved
from medprobe.claims import MAX_TERM_LENGTH
from medprobe.literature.sources import PUBMED, default_source, find_corpus
from medprobe.models.registry import open_model
from medprobe.probes.aids import aided_by
from medprobe.records import Changes, Request, Run, RunInfo
from medprobe.reference.catalogue import default_reference, list_references
from medprobe.runs import jobs, pipeline, store
from medprobe.runs.choices import dropped_sentence, dropped_sources, sources_sentence, without_removed
from medprobe.runs.estimates import estimate_sentence
from medprobe.vocabulary import atlas
from medprobe.vocabulary.lookup import suggestions
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import session_keys
from pages.widgets.shared.shown_run import change, show_run

REOPENED = "starting.reopened"
_SUGGESTIONS = 6


def pick_concept(label: str, key: str, placeholder: str, *, labelled: bool = True, drugs: bool = False) -> str | None:
    """A text field with suggestions. A menu would drop what was typed unless Enter were pressed."""
    with st.container(key=f"suggesting-{key}", gap=None):
        typed = st.text_input(
            label,
            key=key,
            persist_state="session",
            live=True,
            autocomplete="off",
            max_chars=MAX_TERM_LENGTH,
            placeholder=placeholder,
            label_visibility="visible" if labelled else "collapsed",
        ).strip()
        if names := _suggested(typed.casefold(), drugs=drugs):
            with st.container(key=f"suggestions-{key}", gap=None):
                for name in names:
                    st.button(
                        plain(name),
                        f"{key}.{name}",
                        type="tertiary",
                        on_click=partial(setitem, st.session_state, key, name),
                    )
    return typed or None


def _suggested(typed: str, *, drugs: bool) -> list[str]:
    """The atlas's names come first, since they have a map."""
    if len(typed) < 2:
        return []
    kinds = ("condition", "symptom", "drug", "class") if drugs else ("condition",)
    own = sorted((term.name for term in atlas.terms() if term.kind in kinds and typed in term.name.casefold()), key=len)
    names = {name.casefold(): name[0].upper() + name[1:] if name.islower() else name for name in own}
    names |= {key: name for name in suggestions() if typed in (key := name.casefold())}
    return (
        []
        if typed in names
        else sorted(names.values(), key=lambda name: not name.casefold().startswith(typed))[:_SUGGESTIONS]
    )


def is_whole_name(typed: str) -> bool:
    """The field reports every pause in typing, so a text that could still become a suggestion is not yet a name."""
    if not any(map(str.isalnum, typed)) or len(typed) < 2:
        return False
    return bool(atlas.terms().named(typed)) or not _suggested(typed.casefold(), drugs=True)


def estimate_line(request: Request, before: str = "") -> None:
    model = open_model(request.model or "", keys=session_keys())
    aid = f"A{aided_by(request)[1:]}. " if request.aid else ""
    st.caption(plain(aid + before + estimate_sentence(request, model)), width="content")


def start(request: Request, checks: Changes, *, afresh: bool = False) -> None:
    """Start or reopen a run, and show it."""
    model = open_model(request.model or "", keys=session_keys())
    if afresh:
        request = pipeline.fresh_request(request, model)
    known = pipeline.stored_run_id(request, model)
    st.session_state[REOPENED] = known if known and store.activity(known).info.state == "done" else None
    show_run(jobs.start_run(request, checks, session_keys()))
    st.rerun()


def has_reference(name: str | None) -> bool:
    return name in (None, NONE) or any(info.name == name and not info.problem for info in list_references())


def coming_sources(info: RunInfo, changes: Mapping[str, Any]) -> None:
    """What the run's next check will use and go without, to stand beside the button that starts it."""
    checks = resolved(without_removed(pipeline.last_checks(info.id)).changed(changes))
    dropped = dropped_sentence(dropped_sources(info.checks, checks, changes))
    st.caption(plain(f"{sources_sentence(checks)} {dropped}".strip()))


def check_again(run: Run, **changes: Any) -> None:
    """Check the run with these options changed, and show it. A recorded example is copied first."""
    last = pipeline.last_checks(run.info.id)
    present = {
        "literature": (last.literature in {None, NONE, PUBMED} or find_corpus(last.literature or ""), default_source),
        "reference": (has_reference(last.reference), default_reference),
    }
    for option, (is_there, default) in present.items():
        if not is_there and option not in changes:
            changes[option] = default() or NONE
            removed = f"{last.get(option)} has been removed, so this check goes without it"
            st.toast(plain(f"{removed}. Its results stay under Earlier checks."), duration="long")
    change(run=jobs.start_check(run.info.id, changes, session_keys()), check=None)
    st.rerun()
