import os
from pathlib import Path

import pytest

pytest_plugins = [
    f"tests.support.fixtures.{name}" for name in ("exports", "knowledge", "literature", "reference", "studies")
]


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """One cache for all of a worker's tests, so that it indexes the bundled vocabularies once."""
    root = Path(os.environ.get("MEDPROBE_TEST_CACHE") or tmp_path_factory.mktemp("cache"))
    # Tests empty and damage their cache, so workers cannot share one. A run without workers takes the first one's.
    folder = root / os.environ.get("PYTEST_XDIST_WORKER", "gw0")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, shared_cache, monkeypatch):
    """A fresh home for every test, and no way to reach PubMed or a provider by accident."""
    folder = tmp_path / "home"
    monkeypatch.setenv("MEDPROBE_HOME", str(folder))
    monkeypatch.setenv("MEDPROBE_CACHE", str(shared_cache))
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")) or name.startswith(("OPENAI_", "MEDPROBE_PASSWORD")):
            monkeypatch.delenv(name)
    return folder


@pytest.fixture(scope="session")
def real_data():
    """Other people's files, which may not be committed here."""
    folder = os.environ.get("MEDPROBE_TEST_DATA")
    if not folder:
        pytest.skip("MEDPROBE_TEST_DATA does not name the folder of real test data")
    return Path(folder)
