"""Preparing a demo, and indexing in a process of its own."""

from dataclasses import replace

import psutil
import pytest

from medprobe.errors import MedprobeError, Stopped
from medprobe.literature.corpus.downloads import DOWNLOADS
from medprobe.literature.sources import STARTER, set_default_source
from medprobe.models.local.model import LocalModel
from medprobe.models.saved import model_entry, save_model
from medprobe.runs import evidence
from medprobe.runs.demo import demo_steps, prepare_demo
from medprobe.runs.indexing import index_vocabularies
from medprobe.vocabulary.lookup import is_ready
from tests.support.chat_server import ChatServer


@pytest.fixture(autouse=True)
def evidence_is_installed(monkeypatch):
    monkeypatch.setattr(evidence, "missing_evidence", list)


def test_a_failed_download_does_not_hold_back_the_other_steps(monkeypatch, tmp_path):
    def offline(progress):
        raise MedprobeError("Cannot reach the index.")

    warmed = []
    monkeypatch.setitem(DOWNLOADS, STARTER, replace(DOWNLOADS[STARTER], install=offline))
    monkeypatch.setattr(LocalModel, "warm", lambda model, progress, prompts: warmed.append(model.name))
    name = f"local:{tmp_path}"
    with pytest.raises(MedprobeError, match="Literature: Cannot reach the index"):
        prepare_demo(name)
    assert warmed == [name]
    assert [step.title for step in demo_steps(name) if step.ready] == ["Vocabularies", "Reference graph", "Evidence"]


def test_what_needs_a_connection_is_never_called_ready_or_contacted():
    set_default_source("pubmed")
    with ChatServer() as server:
        entry = model_entry("vllm", "scripted", server.url)
        save_model(entry)
        assert prepare_demo(entry.name) == "Prepared, except for the literature and the model."
    assert server.requests == []


def test_indexing_in_another_process_reports_progress_and_can_be_stopped(monkeypatch, tmp_path):
    stages = []

    def stop(stage, done, total):
        stages.append(stage)
        raise Stopped

    assert index_vocabularies(lambda stage, done, total: None) == "The vocabularies are indexed."
    assert is_ready()
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "empty"))
    with pytest.raises(Stopped):
        index_vocabularies(stop)
    assert stages[0].startswith("Indexing")
    assert not any("medprobe.runs.indexing" in child.cmdline() for child in psutil.Process().children())
