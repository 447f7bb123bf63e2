"""Settings for what verdicts rest on: the sources of facts, and the reader of sentences."""

from functools import partial

import streamlit as st

from medprobe.checks.base import NONE
from medprobe.evidence import catalogue
from medprobe.evidence.sources import downloadable, source_typed
from medprobe.evidence.stance.network import default_reader, set_default_reader
from medprobe.extraction.files.claims import read_claims
from medprobe.progress import Progress
from medprobe.runs.evidence import download_sentence, get_evidence, missing_evidence
from pages.widgets.checks.evidence import GET_EVIDENCE, TASK, missing_table
from pages.widgets.checks.sentences import reader_labels, reader_notes
from pages.widgets.checks.verdict import error_rates
from pages.widgets.shared.confirm import confirm
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.tasks import saved_upload, task_button, task_progress


def show() -> None:
    if missing_evidence():
        st.markdown(plain(f"Verdicts work with no download, and settle more claims with these. {download_sentence()}"))
        missing_table()
        task_button(GET_EVIDENCE, TASK, get_evidence, type="primary", icon=":material/download:")
    elif not task_progress(TASK):
        st.markdown("The recommended sources and a reader are installed.")
    error_rates()
    st.subheader("Reader", anchor=False)
    _reader()
    st.subheader("Installed sources", anchor=False)
    for info in catalogue.list_sources():
        if info.installed or info.problem:
            _installed(info)
    st.subheader("Add from a file", anchor=False)
    _add()


def _reader() -> None:
    labels, key = reader_labels(), "evidence.reader"
    st.session_state[key] = default_reader() if default_reader() in labels else NONE
    name = st.selectbox(
        "Reads sentences in new checks",
        list(labels),
        key=key,
        format_func=labels.__getitem__,
        width=420,
        on_change=lambda: set_default_reader(None if st.session_state[key] == NONE else st.session_state[key]),
    )
    reader_notes(name)


def _installed(info: catalogue.SourceInfo) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        facts = info.problem or f"{info.gives}. Licence: {info.licence}."
        content = " · ".join(filter(None, ["bundled" if info.bundled else None, info.content or "damaged"]))
        st.markdown(f"**{plain(info.label)}** · {plain(content)}  \n:small[{plain(facts)}]", width="stretch")
        if not info.bundled:
            key, remove = f"evidence.remove.{info.name}", partial(catalogue.remove, info.name)
            confirm("Remove", key, "Saved runs keep their verdicts.", f"Remove {info.label}", remove)


def _add() -> None:
    st.caption(
        "Your own table with the columns subject, relation and object, under any name; or a recommended source's "
        f"file that you fetched yourself, under its name: {', '.join(source.label for source in downloadable())}."
    )
    name = st.text_input("Name", key="evidence.name", max_chars=catalogue.MAX_NAME_LENGTH, live=True, width=420).strip()
    upload = st.file_uploader("File", key="evidence.file")

    def work(progress: Progress) -> str:
        assert upload is not None
        info = catalogue.add(name, saved_upload(upload), read_claims, progress)
        return " ".join([f"{info.label} is installed: {info.content}.", *info.notes])

    meant = source_typed(name).name.casefold()
    taken = any(info.installed and info.name.casefold() == meant for info in catalogue.list_sources())
    label = "Replace the source of this name" if taken else "Add source"
    task_button(label, "evidence.add", work, disabled=not (name and upload))
