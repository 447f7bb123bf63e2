import pytest

from medprobe.models import registry
from tests.support.app import open_app, texts


@pytest.mark.parametrize(
    ("free", "model", "words"),
    [(32e9, "SmolLM3-3B", "SmolLM3-3B (6.2 GB) is the"), (5e9, "SmolLM2-1.7B", "of memory and 5.0 GB is free")],
)
def test_the_first_model_is_the_best_that_memory_allows(monkeypatch, free, model, words):
    monkeypatch.setattr(registry, "free_memory", lambda: free)
    app = open_app("explore")
    assert model in app.selectbox(key="explore.model").value
    assert words in texts(app)
