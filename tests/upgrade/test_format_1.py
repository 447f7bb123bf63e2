"""A home written at format version 1 opens whole. The archive is never rewritten."""

import zipfile
from pathlib import Path

import pytest

from medprobe.corrections import corrections_in, list_corrections, reference_scope
from medprobe.literature.sources import default_source
from medprobe.models.registry import known_models, open_model
from medprobe.records import Checks
from medprobe.reference.catalogue import default_reference
from medprobe.reviews.store import list_ratings
from medprobe.runs import pipeline, store
from medprobe.studies.store import list_studies
from medprobe.vocabulary.lookup import term_details


@pytest.fixture(autouse=True)
def old_home(home):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(home)


def test_runs_open_with_their_exchanges_and_can_be_checked_against_the_stored_data(monkeypatch):
    verified, graph = (store.load_run(info.id) for info in store.list_runs(recorded=False))
    assert verified.claims[0].subject.id_verdict == "other_term"
    assert [node.term.text for node in graph.nodes] == ["Asthma", "Smoking", "Cough"]
    assert len(store.exchanges(graph.info.id)) == 2 + 6
    # The same command must still find this run rather than pay for it again.
    monkeypatch.setenv("OPENAI_BASE_URL", graph.info.endpoint)
    assert pipeline.stored_run_id(graph.info.request, open_model(graph.info.request.model)) == graph.info.id
    for run in (graph, pipeline.recheck(graph.info.id, Checks())):
        smoking = run.claims[0]
        assert (smoking.literature.periods["2015-2019"], smoking.reference.path_length) == (1, 1)


def test_ratings_studies_corrections_and_choices_open():
    assert [(r.reviewer, r.accuracy, r.comprehensiveness) for r in list_ratings()] == [("R1", 3.5, 2)]
    assert [status.state for status in list_studies()] == ["done"]
    assert [correction.term_id for correction in list_corrections()] == ["DOID:2841"]
    assert corrections_in(reference_scope("tiny"))["wheeze"].name == "cough"
    assert term_details("SYMP:9000001").name == "invented itch"
    assert (default_source(), default_reference()) == ("few", "tiny")
    assert "ollama:some-model" in known_models()
