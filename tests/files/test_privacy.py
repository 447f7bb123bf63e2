"""What other accounts can read, and what a deleted run leaves behind."""

import io
import json
import os
import stat

import pytest

import medprobe
from medprobe.files import folders
from medprobe.files.cache import Cache
from medprobe.files.preferences import set_preference
from medprobe.runs import store
from pages.widgets.shared.tasks import brief_upload
from tests.support.chat_server import ChatServer

posix = pytest.mark.skipif(os.name != "posix", reason="Windows keeps a user's folders private by itself")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@posix
def test_a_new_home_and_cache_are_private(home, tmp_path, monkeypatch):
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))
    set_preference("any", 1)
    Cache("deep/down").put([("key", b"value")])
    assert [mode(home), mode(home / "preferences.sqlite"), mode(tmp_path / "cache")] == [0o700, 0o600, 0o700]


@posix
def test_an_older_home_and_cache_are_closed_but_a_folder_for_everyone_is_not(home, tmp_path, monkeypatch):
    store.discard_draft("any")
    home.chmod(0o755)
    (home / "runs.sqlite").chmod(0o644)
    store.list_runs()
    assert [mode(home), mode(home / "runs.sqlite")] == [0o700, 0o600]
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path))
    for before, after in ((0o755, 0o700), (0o1777, 0o1777)):
        tmp_path.chmod(before)
        assert mode(folders.cache()) == after


def test_a_deleted_answer_leaves_none_of_its_words(home, monkeypatch):
    text = "Mrs Zyxwvut has asthma, which is caused by smoking."
    found = json.dumps([{"subject": "smoking", "relation": "causes", "object": "asthma", "quote": text}])
    # As releases before 0.3.0 kept it.
    Cache("replies-1").put([("old", json.dumps({"text": found}).encode()), ("other", b"paid for")])
    with ChatServer(lambda _: found) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        run = medprobe.verify(text=text, concept="Zyxwvut syndrome", extractor="openai:scripted", reference="none")

    def holders():
        files = [*home.rglob("*"), *folders.cache().glob("*.sqlite*")]
        return {path.name for path in files if path.is_file() and b"Zyxwvut" in path.read_bytes()}

    assert len(holders()) >= 3
    store.delete_run(run.id)
    assert holders() == set()
    assert Cache("replies-1").get(["other"]) == [b"paid for"]


def test_an_uploaded_answer_is_not_kept_in_the_cache():
    upload = io.BytesIO(b"Mrs Zyxwvut has asthma.")
    upload.name = "answer.txt"
    with brief_upload(upload) as path:
        assert path.read_bytes() == upload.getvalue()
    assert not path.parent.exists()
