"""A term's details with a way to correct its match, and the report of the vocabulary check."""

import hashlib
from collections.abc import Callable

import streamlit as st

from medprobe.checks.registry import TERMS
from medprobe.checks.terms import figures, words
from medprobe.checks.terms.measures import Basis, VocabularyReport
from medprobe.claims import MAX_TERM_LENGTH, Candidate, Kind, Term
from medprobe.corrections import forget
from medprobe.display import style
from medprobe.records import Run
from medprobe.vocabulary import atlas
from medprobe.vocabulary.grounding.candidates import similar_terms
from medprobe.vocabulary.grounding.terms import correct
from medprobe.vocabulary.library import current_library
from medprobe.vocabulary.lookup import is_ready, prepare, term_details
from medprobe.vocabulary.releases.downloads import DOWNLOADS
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.tasks import task_button

_MATCH_ICONS = {"name": "check", "synonym": "check", "variant": "spellcheck", "approximate": "compare_arrows"}
_BRIEF_SYNONYMS = 4
_WRONG_IDS = ("other_term", "unknown", "malformed", "obsolete")


def term_panel(
    term: Term, kind: Kind, on_corrected: Callable[[], None] | None = None, key: str = "", *, brief: bool = False
) -> None:
    """`on_corrected` should check the run again; without it the match cannot be changed here.

    `key` tells apart two panels of the same term on one page. `brief` folds away all but a few synonyms.
    """
    icon = "person" if term.corrected else _MATCH_ICONS.get(term.match, "help")
    with st.container(horizontal=True, gap="small"):
        st.badge(words.match_label(term), icon=f":material/{icon}:", color="blue" if term.id else "gray")
        if verdict := words.id_label(term):
            wrong = term.id_verdict in _WRONG_IDS
            id_icon = "close" if wrong else "check" if term.id_verdict == "correct" else "help"
            st.badge(verdict, icon=f":material/{id_icon}:", color="orange" if wrong else "gray")
    for note in filter(None, (term.match_note, term.id_note)):
        st.markdown(plain(note))
    name = "term." + hashlib.sha256(ascii((key, kind, term.text, term.given_id)).encode()).hexdigest()[:12]
    with friendly_errors():
        if not is_ready():
            # Selecting a term must not wait for the first indexing unless the user asks.
            if not st.button("Show definition and synonyms", key=f"{name}.index", type="tertiary"):
                return
            with st.spinner("Indexing the vocabularies (first use only)", show_time=True):
                prepare()
        if term.id:
            _details(term.id, brief)
        if on_corrected:
            _correction(term, kind, on_corrected, name)
        elif term.candidates:
            st.caption(plain("Might be: " + "; ".join(map(_named, term.candidates))))


def _details(term_id: str, brief: bool) -> None:
    if term_id.startswith(atlas.PREFIX):
        st.caption("No vocabulary has this term, so the atlas names it itself.")
        return
    details = term_details(term_id)
    if details is None:
        st.caption("This term is not in the release that is installed now.")
        return
    lines = [f"**{plain(label)}:** {plain(text)}" for label, text in words.detail_lines(details).items()]
    lines.append(f"[{plain(details.id)} at its publisher]({details.url}) · {plain(details.release)}")
    if brief and details.synonyms:
        st.caption(f"**Synonyms:** {plain(words.synonym_line(details.synonyms, _BRIEF_SYNONYMS))}")
    (st.expander("Definition and related terms") if brief else st.container()).caption("  \n".join(lines))


def _named(candidate: Candidate) -> str:
    return f"{candidate.name} ({candidate.id})"


def _correction(term: Term, kind: Kind, on_corrected: Callable[[], None], key: str) -> None:
    def apply(change: Callable[[], object]) -> None:
        change()
        st.session_state.pop(f"{key}.open", None)
        on_corrected()
        st.rerun()

    if term.corrected and st.button("Undo my correction", key=f"{key}.undo", icon=":material/undo:"):
        apply(lambda: forget(term.text, kind))
    # A toggle rather than an expander, whose hidden content would search on every selection.
    if not st.toggle("Correct this match" if term.id else "Choose a term yourself", key=f"{key}.open"):
        return
    query = st.text_input(
        "Search by name or id", term.text[:MAX_TERM_LENGTH], max_chars=MAX_TERM_LENGTH, key=f"{key}.query"
    )
    with st.spinner("Searching the vocabularies"):
        found = similar_terms(query, kind)
    offered = {each.id: each for each in (*(term.candidates if query == term.text else ()), *found)}
    chosen = None
    if offered:
        chosen = st.radio(
            "Terms that look similar, which does not make them the same",
            list(offered),
            index=None,
            format_func=lambda term_id: plain(_named(offered[term_id])),
            key=f"{key}.choice",
        )
    else:
        st.caption("Nothing similar was found. Try another wording, or type an id.")
    with st.container(horizontal=True):
        if st.button("Use this term", key=f"{key}.use", type="primary", disabled=chosen is None):
            apply(lambda: correct(term.text, kind, chosen))
        if term.id and st.button("No term fits", key=f"{key}.none"):
            apply(lambda: correct(term.text, kind, None))
    st.caption("Your choice is remembered for this text and marked as yours. It does not change the paper's rates.")


def offer_symp(key: str = "symp") -> None:
    """Shown wherever symptoms are checked, until SYMP is installed."""
    if current_library().release("symp"):
        return
    offer = DOWNLOADS["symp"]
    st.info(
        "Symptoms are checked against HPO and MeSH. The paper used the Symptom Ontology (SYMP), which is a separate "
        "download; without it, symptom rates are not comparable with the paper's.",
        icon=":material/info:",
    )
    # Each place has its own task, since one key cannot be drawn twice on a page.
    task_button(
        f"Download SYMP ({offer.size})",
        f"download symp from {key}",
        offer.install,
        help=plain(f"From {offer.origin}, licence {offer.licence}"),
        icon=":material/download:",
    )


def terms_report(run: Run) -> None:
    if report := TERMS.report_of(run):
        vocabulary_report(report)
    else:
        st.caption("The terms are checked once the model has answered.")


def vocabulary_report(report: VocabularyReport, key: str = "vocabulary") -> None:
    """The paper's term table and chart, the id verdicts, and the commonest terms that fail its test."""
    if not report["kinds"]:
        st.caption("There are no terms to check.")
        return
    if report["symp_missing"]:
        if current_library().release("symp"):
            st.info(
                "SYMP is now installed, but these symptoms were checked against HPO and MeSH. Check again to use it."
            )
        offer_symp(key)
    graph = [kind["kind"] for kind in report["kinds"]] == ["concept"]
    basis: Basis = "terms"
    if not graph:
        help_ = "The paper counts every row, so a term that the model repeats counts many times."
        basis = st.radio(
            "Count over",
            list(words.BASIS_WORDS),
            format_func=words.BASIS_WORDS.__getitem__,
            horizontal=True,
            help=help_,
            key=f"{key}.basis",
        )
    st.markdown("##### Are the terms real?")
    _table(words.term_rows(report, basis))
    st.caption(f"Brackets hold 95% intervals. {words.METHOD}")
    if not graph:
        _chart(figures.term_accuracy(report, basis), f"{key}.accuracy")
    _chart(figures.match_levels(report, basis), f"{key}.matches")
    _ids(report, basis, key)
    if annotations := report["annotations"]:
        st.markdown("##### Does GO link these genes to these processes?")
        st.markdown(plain(words.annotation_sentence(annotations)))
        _table(words.annotation_rows(annotations))
    if rows := words.unverified_rows(report):
        st.markdown("##### Commonest terms that fail the paper's literal test")
        st.caption("These are not literally a name or synonym, which does not make them false.")
        _table(rows)
    with st.expander("What these results mean"):
        meanings = ((words.MATCH_WORDS, words.MATCH_MEANINGS), (words.ID_WORDS, words.ID_MEANINGS))
        st.markdown("\n".join(f"- **{labels[each]}.** {texts[each]}" for labels, texts in meanings for each in labels))


def _ids(report: VocabularyReport, basis: Basis, key: str) -> None:
    if not (rows := words.id_rows(report, basis)):
        return
    st.markdown("##### Are the ids right?")
    _table(rows)
    _chart(figures.id_verdicts(report, basis), f"{key}.ids")
    if reused := words.reused_rows(report):
        st.caption("Ids that were given for more than one term:")
        _table(reused)


def _table(rows: list[words.Row]) -> None:
    st.dataframe(rows, hide_index=True)


def _chart(figure: object, key: str) -> None:
    if figure is not None:
        st.plotly_chart(figure, config=style.PLOTLY_CONFIG, key=key)
