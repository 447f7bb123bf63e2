"""Settings for literature: the default source, local corpora, and live PubMed."""

import os
from functools import partial
from pathlib import Path

import streamlit as st

from medprobe.checks.comention import words
from medprobe.checks.context import NCBI_KEY
from medprobe.literature import sources
from medprobe.literature.corpus.catalogue import MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH, delete_corpus
from medprobe.literature.corpus.store import CorpusInfo
from medprobe.literature.pubmed.harvest import add_query
from medprobe.literature.pubmed.http import KEY_VARIABLE, contact_email, set_contact_email
from medprobe.progress import Progress
from pages.widgets.checks.comention import DISCLAIMER, import_files, source_labels, source_note, starter_offer
from pages.widgets.shared.confirm import confirm
from pages.widgets.shared.model_picker import key_input
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, is_shared_server, session_keys
from pages.widgets.shared.tasks import task_button, task_progress


def show() -> None:
    st.caption("Each claim is looked up in the titles and abstracts of a source: a local corpus, or live PubMed.")
    with friendly_errors():
        _default()
    for problem in sources.unreadable_corpora():
        st.warning(plain(problem), icon=":material/warning:")
    corpora = sources.list_corpora()
    for info in corpora:
        _installed(info)
    if any(info.name == sources.STARTER for info in corpora):
        task_progress(f"download.{sources.STARTER}")
    else:
        starter_offer()
    files, live = st.columns(2, gap="large")
    with files, friendly_errors():
        _from_files()
    with live, friendly_errors():
        _from_query()
    with friendly_errors():
        _identity()


def _default() -> None:
    labels, key = source_labels(), "literature.default"
    st.session_state[key] = sources.default_source() or sources.NONE
    name = st.selectbox(
        "Use for new runs",
        list(labels),
        key=key,
        format_func=labels.__getitem__,
        on_change=lambda: sources.set_default_source(st.session_state[key]),
    )
    source_note(name)


def _installed(info: CorpusInfo) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            badge = " :orange-badge[Simulated, never evidence]" if info.simulated_by else ""
            st.markdown(f"**{plain(info.name)}** · {words.records(info.records)}{badge}")
            gaps = {"without an abstract": info.without_abstract, "retracted and left out of counts": info.retracted}
            notes = [f"{count:,} {what}" for what, count in gaps.items() if count]
            st.caption(plain(". ".join([sources.describe(info).rstrip("."), *notes]) + "."))
        consequence = "Saved runs keep their counts and PMIDs, but can no longer show sentences."
        confirm(
            "Remove",
            f"literature.remove.{info.name}",
            consequence,
            f"Remove {info.name}",
            partial(delete_corpus, info.name),
        )


def _from_files() -> None:
    st.subheader("Add a corpus from files", anchor=False)
    st.caption(
        "PubMed XML, MEDLINE (.nbib), RIS, PubMed's abstract text, CSV, Excel, JSON or JSON Lines; they may be packed. "
        "On PubMed, choose Save and the format PubMed: its CSV has no abstracts."
    )
    name = st.text_input("Corpus name", key="literature.name", max_chars=MAX_NAME_LENGTH, live=True).strip()
    description = st.text_input(
        "Description, shown with every result (optional)", key="literature.about", max_chars=MAX_DESCRIPTION_LENGTH
    )
    uploads = st.file_uploader("Files", accept_multiple_files=True, key="literature.files")
    typed = ""
    if not is_shared_server():
        typed = st.text_area("Or, for large files, their paths on this computer, one a line", key="literature.paths")
    paths = [Path(line.strip().strip("\"'")) for line in typed.splitlines() if line.strip()]
    task_button(
        "Add to the corpus" if name and sources.find_corpus(name) else "Create the corpus",
        "literature.import",
        lambda progress: import_files(name, uploads, paths, progress, description=description or None),
        disabled=not (name and (uploads or paths)),
        type="primary",
    )


def _from_query() -> None:
    st.subheader("Add a corpus from a PubMed search", anchor=False)
    st.caption(f"Sends the search to NCBI and saves every record that it finds. Repeat it to continue. {DISCLAIMER}.")
    key, example = "literature.query", "asthma[tiab] AND 2020:2024[dp] AND hasabstract"
    name = st.text_input("Name for the results", key=f"{key}.name", max_chars=MAX_NAME_LENGTH, live=True).strip()
    query = st.text_input("Search", key=key, placeholder=example, live=True)
    api_key = session_keys().get(NCBI_KEY)

    def work(progress: Progress) -> str:
        done = add_query(name, query, progress, api_key=api_key)
        size = f"Added {done.added:,}; the corpus {done.corpus.name} has {words.records(done.corpus.records)}."
        return " ".join([size, *done.warnings])

    task_button("Fetch the records", "literature.fetch", work, disabled=not (name and query.strip()))


def _identity() -> None:
    st.subheader("Live PubMed", anchor=False)
    st.caption("Both are optional. A key from your NCBI account raises the limit from 3 to 10 requests a second.")
    address, key = st.columns(2, gap="large")
    with address:
        if is_shared_server():
            st.caption("On a shared server the e-mail address comes from NCBI_EMAIL.")
        else:
            typed = st.text_input("E-mail address", contact_email(), help="NCBI writes to it before it blocks anyone.")
            if typed.strip() != contact_email():
                set_contact_email(typed)
    with key:
        key_input(NCBI_KEY, "literature.key", "NCBI API key")
        if NCBI_KEY in session_keys():
            if st.button("Forget the key", type="tertiary"):
                session_keys().pop(NCBI_KEY, None)
                st.rerun()
        elif os.environ.get(KEY_VARIABLE):
            st.caption(plain(f"The key in {KEY_VARIABLE} is in use."))
