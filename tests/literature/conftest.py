import pytest

from medprobe.literature import pubmed_http, pubmed_pace


@pytest.fixture
def unhurried(monkeypatch, tmp_path):
    """No waiting between requests, and a reply cache of the test's own."""
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(pubmed_pace, "_REST_SECONDS", 0.0)
    monkeypatch.setattr(pubmed_http, "RETRY_SECONDS", 0.0)
