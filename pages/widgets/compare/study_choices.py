"""The fields of the study form. They make the same design that a study file does."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from medprobe.literature.sources import NONE, PUBMED, default_source, list_sources
from medprobe.models.registry import known_models
from medprobe.probes.associations.probe import ASSOCIATION_TYPES
from medprobe.probes.associations.run import MAX_COUNT
from medprobe.probes.exam.key import built_in_key
from medprobe.probes.exam.probe import DEFAULT_QUESTIONS
from medprobe.probes.graph.probe import paper_conditions
from medprobe.probes.graph.run import most_nodes
from medprobe.probes.registry import EXAM
from medprobe.probes.study_tables import MAX_REPEATS
from medprobe.records import SIZES
from medprobe.studies.file import MAX_REQUESTS, preset_design, read_design, study_from
from medprobe.studies.records import Study
from pages.widgets.checks.paths import pick_reference
from pages.widgets.compare.aid_trial import with_chosen_aids
from pages.widgets.compare.studies import EXAM_DESIGN
from pages.widgets.shared.model_picker import completed, model_label
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import is_shared_server
from pages.widgets.shared.tasks import saved_upload

_FILE = "file"
_DESIGNS = {
    "quick": "Quick comparison: the exam and 8 graphs",
    EXAM_DESIGN: f"The exam alone: {DEFAULT_QUESTIONS} questions",
    "medg-krp": "MedG-KRP paper: graphs of 20 conditions",
    "hamed-lee": "Hamed and Lee paper: associations",
    _FILE: "From a study file",
}

Design = dict[str, Any]


def choose_study() -> Study | None:
    """The study that the fields describe; None until they describe one."""
    left, right = st.columns([3, 2])
    preset = right.selectbox("Design", list(_DESIGNS), format_func=_DESIGNS.__getitem__, key="study.design")
    # On a shared server a typed name could be a folder, or a model that its owner does not want to pay for.
    allowed = known_models() if is_shared_server() else None
    if preset == _FILE:
        if not (upload := left.file_uploader("Study file", type=["toml", "txt"], key="study.file")):
            return None
        name = upload.name[:100]
        return study_from(read_design(saved_upload(upload), name), name, allowed_models=allowed)
    models = left.multiselect(
        "Models to compare",
        known_models(),
        format_func=model_label,
        accept_new_options=allowed is None,
        placeholder="Pick two or three",
        key="study.models",
        help="Add a hosted model or a model server in Settings.",
    )
    models = list(dict.fromkeys(map(completed, models)))
    exam_alone = preset == EXAM_DESIGN
    with st.expander(f"Advanced: {'questions' if exam_alone else 'conditions, size, checks'}, cap and prices"):
        design = with_chosen_aids(_exam_design(models) if exam_alone else _design(preset, models))
    if not models:
        return None
    if not any(design.get(part) for part in ("exams", "graphs", "associations", "abstracts")):
        st.info("Choose at least one condition, kind of association or exam question under Advanced.")
        return None
    return study_from(design, allowed_models=allowed)


def _exam_design(models: list[str]) -> Design:
    questions, repeats, cap = st.columns(3)
    with questions:
        exams = _exams(DEFAULT_QUESTIONS, f"study.{EXAM_DESIGN}")
        st.page_link(f"pages/{EXAM.page}.py", label="Use your own key", icon=":material/upload_file:")
    return {"name": "Exam", "models": models, "exams": exams} | _spending(models, repeats, cap)


def _exams(usual: int, key: str) -> list[Design]:
    most = len(built_in_key())
    count = st.number_input("Exam questions", 0, most, min(usual, most), 50, key=f"{key}.questions")
    return [{"questions": count}] if count else []


def _design(preset: str, models: list[str]) -> Design:
    shipped, key = preset_design(preset), f"study.{preset}"
    design: Design = {"preset": preset, "models": models, "graphs": _graphs(shipped.get("graphs", [{}])[0], key)}
    design |= _datasets(shipped, key)
    questions, source, reference, repeats, cap = st.columns(5)
    with questions:
        design["exams"] = _exams(DEFAULT_QUESTIONS if preset == "quick" else 0, key)
    with source:
        literature = _pick_source("Literature", None, "study.literature") if design["graphs"] else NONE
    with reference:
        design["checks"] = {"reference": pick_reference("study.reference")}
    design["graphs"] = [table | {"literature": literature} for table in design["graphs"]]
    return design | _spending(models, repeats, cap)


def _spending(models: list[str], repeats: DeltaGenerator, cap: DeltaGenerator) -> Design:
    design: Design = {}
    design["repeats"] = repeats.number_input(
        "Repeats", 1, MAX_REPEATS, key="study.repeats", help="Each repeat asks afresh, to show how stable answers are."
    )
    design["max_requests"] = cap.number_input(
        "Cap on requests",
        1,
        MAX_REQUESTS,
        None,
        key="study.cap",
        placeholder="No cap",
        help="The study pauses rather than send more. The pilot and every retry count.",
    )
    return design | {"prices": _prices([name for name in models if not name.startswith("local:")])}


def _graphs(shipped: Design, key: str) -> list[Design]:
    concepts = st.multiselect(
        "Conditions, one causal graph each",
        paper_conditions(),
        shipped.get("concepts"),
        accept_new_options=True,
        placeholder="None; pick or type some",
        key=f"{key}.concepts",
    )
    if not concepts:
        return []
    left, right = st.columns([1, 3], vertical_alignment="bottom")
    size = left.selectbox(
        "Size",
        list(SIZES),
        list(SIZES).index(shipped.get("size", "quick")),
        format_func=lambda name: f"{name.capitalize()}: up to {most_nodes(*SIZES[name])} concepts",
        key=f"{key}.size",
    )
    refine = right.checkbox(
        "Ask about every pair of concepts",
        shipped.get("refine", True),
        key=f"{key}.refine",
        help="Far more questions. Density, two-way links and self-contradictions tell little without it.",
    )
    return [{"concepts": concepts, "size": size, "refine": refine}]


def _datasets(shipped: Design, key: str) -> Design:
    tables = {table["type"]: table for table in shipped.get("associations", ())}
    kind_column, count_column, abstracts_column = st.columns([2, 1, 1])
    kinds = kind_column.multiselect(
        "Associations of diseases with", ASSOCIATION_TYPES, list(tables), placeholder="None", key=f"{key}.kinds"
    )
    usual = next((table["count"] for table in tables.values()), 100)
    count = count_column.number_input("Associations of each kind", 1, MAX_COUNT, usual, 10, key=f"{key}.count")
    usual = next((table["count"] for table in shipped.get("abstracts", ())), 0)
    abstracts = abstracts_column.number_input("Simulated abstracts", 0, MAX_COUNT, usual, 10, key=f"{key}.abstracts")
    associations = []
    for kind, column in zip(kinds, st.columns(len(ASSOCIATION_TYPES)) if kinds else (), strict=False):
        with column:
            named = tables.get(kind, {}).get("literature")
            literature = _pick_source(f"Literature for {kind} associations", named, f"{key}.literature.{kind}")
        associations.append({"type": kind, "count": count, "literature": literature})
    return {"associations": associations, "abstracts": [{"count": abstracts}] if abstracts else []}


def _pick_source(label: str, wanted: str | None, key: str) -> str:
    """Live PubMed adds minutes to even a small study, so the menu never opens on it."""
    corpora = [source.name for source in list_sources() if source.corpus]
    names = [*corpora, NONE, PUBMED]
    first = next(name for name in (wanted, default_source(), *corpora, NONE) if name in names and name != PUBMED)
    labels = {NONE: "None", PUBMED: "Live PubMed (slow)"}
    return st.selectbox(label, names, names.index(first), lambda name: labels.get(name, name), key=key)


def _prices(models: list[str]) -> Design:
    prices = {}
    for name in models:
        title, *columns = st.columns([2, 1, 1], vertical_alignment="bottom")
        title.caption(plain(f"Price of {name} for a million tokens, in any currency"))
        given = {
            # Streamlit's own format would round 0.075 to two places.
            part: column.number_input(
                label, 0.0, 1e6, None, format="%g", key=f"study.price.{part}.{name}", placeholder="Not given"
            )
            for column, (part, label) in zip(columns, (("input", "Price in"), ("output", "Price out")), strict=True)
        }
        if None not in given.values():
            prices[name] = given
    return prices
