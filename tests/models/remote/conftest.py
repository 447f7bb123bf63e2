import pytest

from medprobe.models.remote import pacing


@pytest.fixture(autouse=True)
def short_pauses_and_own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(pacing, "FIRST_PAUSE_SECONDS", 0.002)
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))
