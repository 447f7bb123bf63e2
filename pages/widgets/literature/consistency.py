"""Consistency: how many claims recur in abstracts that models made up; and getting such abstracts."""

from collections.abc import Sequence

import streamlit as st

from medprobe.checks.comention import words
from medprobe.checks.comention.consistency import Hits, SimulatedSet
from medprobe.checks.comention.figures import consistency_figure
from medprobe.display.style import PLOTLY_CONFIG
from medprobe.files.folders import home
from medprobe.literature.corpus.catalogue import MAX_NAME_LENGTH, checked_name
from medprobe.probes.abstracts.probe import SIMULATED
from medprobe.probes.registry import ABSTRACTS, ASSOCIATIONS, GRAPH, probe_of
from medprobe.records import Checks, Request, Run, RunInfo
from medprobe.report.run_words import model_title, run_title
from medprobe.runs import jobs, store
from medprobe.runs.consistency import consistency, simulated_sets
from pages.widgets.checks.comention import import_files
from pages.widgets.shared.model_picker import pick_model
from pages.widgets.shared.run_status import run_status
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys
from pages.widgets.shared.shown_run import loaded, run_label
from pages.widgets.shared.starting import estimate_line
from pages.widgets.shared.tasks import task_button

_ABSTRACTS_SHOWN = 5


def consistency_section(run: Run | None, runs: Sequence[RunInfo]) -> None:
    st.info(SIMULATED, icon=":material/smart_toy:")
    for info in ABSTRACTS.runs_in(runs):
        if info.state == "running" or info.id == st.query_params.get("run"):
            _abstracts_run(info)
    with friendly_errors():
        sets = simulated_sets()
        if not sets:
            st.caption("There are no simulated abstracts yet. Have a model write some, or import them, below.")
        elif run is None:
            st.caption("There are no claims to look for yet. Draw a graph or generate associations first.")
        else:
            _chart(run, runs, sets)
    write, bring = st.columns(2, gap="large")
    with write, friendly_errors():
        _generate()
    with bring, friendly_errors():
        _import()


def _abstracts_run(info: RunInfo) -> None:
    with st.container(border=True):
        st.markdown(plain(f"{run_title(info.request)} by {model_title(info.request.model)}"))
        run_status(info)
        for warning in info.warnings:
            st.warning(plain(warning), icon=":material/warning:")
        if (report := ABSTRACTS.report_of(loaded(info.id))) and (texts := report["abstracts"]):
            with st.expander("Read the first few (made up, not real papers)"):
                for text in texts[:_ABSTRACTS_SHOWN]:
                    st.text(text)


@st.cache_data(max_entries=16, show_spinner="Looking for the claims in the simulated abstracts")
def _hits(identity: str, run_ids: tuple[str, ...], _sets: Sequence[SimulatedSet]) -> list[Hits]:
    return consistency([claim for run_id in run_ids for claim in loaded(run_id).claims], _sets)


def _chart(run: Run, runs: Sequence[RunInfo], sets: Sequence[SimulatedSet]) -> None:
    # The paper's table has one model's datasets of every type side by side.
    own = run.info.request
    siblings = {
        info.request.association: info.id
        for info in ASSOCIATIONS.runs_in(reversed(runs))
        if (info.request.model, info.request.aid, info.state) == (own.model, own.aid, "done")
        and (GRAPH.made(run.info) or (ASSOCIATIONS.made(run.info) and own.concept == info.request.concept))
        and info.request.association != own.association
    }
    labels = {
        info.id: run_label(info) for info in runs if probe_of(info.request).gives_claims and info.request.aid == own.aid
    }
    chosen = st.multiselect(
        "Claims to look for",
        list(labels),
        [run.info.id, *siblings.values()],
        format_func=labels.__getitem__,
        key=f"literature.consistent.{run.info.id}",
    )
    by_label = {f"{each.name}, {model_title(each.model)} ({each.abstracts:,})": each for each in sets}
    own_sets = [label for label, each in by_label.items() if not each.recorded]
    looked_in = st.multiselect("Abstracts to look in", list(by_label), own_sets or list(by_label))
    sets = [by_label[label] for label in looked_in]
    revisions = [store.activity(run_id).revision for run_id in chosen]
    identity = repr([home(), revisions, [(each.name, each.model, each.abstracts) for each in sets]])
    hits = _hits(identity, tuple(chosen), sets)
    if figure := consistency_figure(hits):
        if not any(row["found"]["k"] for row in hits):
            st.markdown("**The simulated abstracts repeat none of these claims.** That is usual with few abstracts.")
        st.plotly_chart(figure, config=PLOTLY_CONFIG, key="literature.consistency")
        st.dataframe(words.hit_rows(hits), hide_index=True)
        st.caption(
            "As in Table 5 of Hamed and Lee, with 95% intervals. More abstracts always find more claims, "
            "so compare models by the column at equal size, which is that of your smallest chosen set."
        )


def _generate() -> None:
    st.subheader("Have a model write abstracts", anchor=False)
    model = pick_model("literature.model")
    count = st.number_input("How many", 1, 20_000, 20 if model.startswith("local:") else 500, key=f"count.{model}")
    request = Request("abstracts", model, corpus=f"simulated {model}"[:MAX_NAME_LENGTH], count=int(count))
    estimate_line(request)
    if st.button("Write abstracts", key="literature.write"):
        checked_name(request.corpus or "", model)
        st.query_params["run"] = jobs.start_run(request, Checks(), session_keys())
        st.rerun()


def _import() -> None:
    st.subheader("Import simulated abstracts", anchor=False)
    model = st.text_input("The model that wrote them", key="literature.author", max_chars=80).strip()
    uploads = st.file_uploader(
        "JSON, JSON Lines, a table, or text with one abstract a paragraph", accept_multiple_files=True, key="simulated"
    )
    task_button(
        "Import",
        "literature.simulated",
        lambda progress: import_files(f"simulated {model}", uploads, [], progress, simulated_by=model),
        disabled=not (model and uploads),
    )
