import pytest

from medprobe.models import registry
from medprobe.models.saved import forget_model, model_entry, save_model
from tests.support.app import open_app, rerun, texts


@pytest.mark.parametrize(
    ("arithmetic", "free", "model", "words"),
    [
        ("int8", 4.5e9, "SmolLM3-3B", "SmolLM3-3B (6.2 GB) is the"),
        ("int8", 3e9, "SmolLM2-1.7B", "needs 4.1 GB of memory and 3.0 GB is free"),
        ("float32", 5e9, "SmolLM2-1.7B", "needs 7.2 GB of memory and 5.0 GB is free"),
    ],
)
def test_the_first_model_is_the_best_that_memory_allows(monkeypatch, arithmetic, free, model, words):
    monkeypatch.setenv("MEDPROBE_ARITHMETIC", arithmetic)
    monkeypatch.setattr(registry, "free_memory", lambda: free)
    app = open_app("explore")
    assert model in app.selectbox(key="explore.model").value
    assert words in texts(app)


@pytest.mark.parametrize("address", [None, "http://127.0.0.1:1/v1"])
def test_a_removed_model_is_no_longer_selected(address):
    save_model(entry := model_entry("ollama", "clinic", address))
    app = open_app("explore")
    app.selectbox(key="explore.model").set_value(entry.name)
    rerun(app)
    forget_model(entry.name)
    for visit in (rerun(app), open_app("explore")):
        assert visit.selectbox(key="explore.model").value.startswith("local:")
        assert not visit.error


@pytest.mark.parametrize("page", ["explore", "associations"])
def test_an_aid_chosen_under_advanced_is_said_beside_the_estimate(page):
    app = open_app(page, {f"{page}.advanced": True})
    app.selectbox(key=f"{page}.aid").set_value("terms")
    app.session_state[f"{page}.advanced"] = True
    assert "Aided by ontology terms." in texts(rerun(app))
