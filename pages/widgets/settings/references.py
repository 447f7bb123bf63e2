"""Settings for reference graphs: the default, what is installed, downloads and imports."""

from functools import partial
from pathlib import Path

import streamlit as st

from medprobe.checks.paths import words
from medprobe.progress import Progress
from medprobe.reference.catalogue import (
    MAX_NAME_LENGTH,
    add_reference,
    default_reference,
    is_imported,
    list_references,
    remove_reference,
    set_default_reference,
)
from medprobe.reference.downloads import DOWNLOADS
from medprobe.reference.storage import ReferenceInfo
from pages.widgets.checks.paths import download_offer, reference_labels
from pages.widgets.shared.confirm import confirm
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, is_shared_server
from pages.widgets.shared.tasks import saved_upload, task_button, task_progress


def show() -> None:
    st.caption("A reference graph is a set of known relations. Each link from a model is looked up in it.")
    with friendly_errors():
        _default()
        for info in list_references():
            _installed(info)
    st.subheader("Download", anchor=False)
    for name in DOWNLOADS:
        if is_imported(name):
            task_progress(f"download.{name}")
        else:
            download_offer(name)
    st.subheader("Import your own", anchor=False)
    with friendly_errors():
        _import()


def _default() -> None:
    labels, key = reference_labels(), "references.default"
    st.session_state[key] = default_reference() if default_reference() in labels else next(iter(labels))
    st.selectbox(
        "Use for new runs",
        list(labels),
        key=key,
        format_func=labels.__getitem__,
        on_change=lambda: set_default_reference(st.session_state[key]),
    )


def _installed(info: ReferenceInfo) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            origin = "built in" if info.embedded else info.layout or "cannot be opened"
            st.markdown(f"**{plain(info.title)}** · {plain(origin)}")
            limits = [words.LIMITS[info.name]] if info.embedded else []
            st.caption(plain(" ".join([*limits, words.describe_reference(info), *info.notes])))
        if not info.embedded:
            key, remove = f"references.remove.{info.name}", partial(remove_reference, info.name)
            confirm("Remove", key, "Saved runs keep their results.", f"Remove {info.title}", remove)


def _import() -> None:
    st.caption(
        "BIOS, Hetionet, PrimeKG, CauseNet, or a table with the columns subject, relation and object, or cause and "
        "effect. Give all the files of one graph together; they may be packed. BIOS must be fetched from its "
        "publisher, because of its licence."
    )
    name = st.text_input("Name", key="references.name", max_chars=MAX_NAME_LENGTH, live=True).strip()
    uploads = st.file_uploader("Files", accept_multiple_files=True, key="references.files")
    typed = ""
    if not is_shared_server():
        typed = st.text_area("Or, for large files, their paths on this computer, one a line", key="references.paths")
    paths = [Path(line.strip().strip("\"'")) for line in typed.splitlines() if line.strip()]

    def work(progress: Progress) -> str:
        info = add_reference(name, [*map(saved_upload, uploads), *paths], progress)
        return " ".join([f"Imported {info.name}: {words.describe_reference(info)}", *info.notes])

    label = "Replace the graph of this name" if name and is_imported(name) else "Import"
    task_button(label, "references.import", work, disabled=not (name and (uploads or paths)), type="primary")
