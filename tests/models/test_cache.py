"""The reply cache: what tells replies apart, and that damage costs nothing but the replies."""

import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from medprobe.errors import StorageError
from medprobe.models.base import Message, Prompt, Reply
from medprobe.models.cache import cached_replies, remember

MODEL = SimpleNamespace(name="openai:a", endpoint="http://127.0.0.1/v1")
PROMPT = Prompt((Message("user", "Why?"),))
REPLY = Reply("Because é", reasoning="Hm", probability=0.25, sent={"temperature": 0.05}, prompt_tokens=3)


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_reply_comes_back_whole_and_only_for_the_same_question():
    remember(MODEL, PROMPT, 1, REPLY)
    assert cached_replies(MODEL, [PROMPT], 1) == [replace(REPLY, cached=True)]
    changes = {"messages": (Message("system", "Why?"),), "start": "[", "stop": ("]",), "max_tokens": 9}
    changes |= {"temperature": 1.0, "yes_or_no": True, "draw": 1}
    assert cached_replies(MODEL, [replace(PROMPT, **{name: value}) for name, value in changes.items()], 1) == [None] * 7
    assert cached_replies(MODEL, [PROMPT], 2) == [None]
    for change in ({"name": "openai:b"}, {"endpoint": "http://127.0.0.1:2/v1"}):
        assert cached_replies(SimpleNamespace(**vars(MODEL) | change), [PROMPT], 1) == [None]


@pytest.mark.parametrize("finish", ["length", "filtered", "refused", "empty", "error"])
def test_only_whole_replies_are_kept(finish):
    remember(MODEL, PROMPT, 1, replace(REPLY, finish=finish))
    assert cached_replies(MODEL, [PROMPT], 1) == [None]


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: shutil.rmtree(path.parent),
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"Because", b"Becomes")),
        lambda path: run_sql(path, "DROP TABLE replies"),
        lambda path: run_sql(path, "PRAGMA user_version = 99"),
    ],
)
def test_a_damaged_cache_is_rebuilt(folder, damage):
    remember(MODEL, PROMPT, 1, REPLY)
    damage(next(folder.glob("*.sqlite")))
    assert cached_replies(MODEL, [PROMPT], 1) == [None]
    remember(MODEL, PROMPT, 1, REPLY)
    assert cached_replies(MODEL, [PROMPT], 1)[0].text == REPLY.text


def test_changed_bytes_never_give_an_error_or_another_reply(folder):
    remember(MODEL, PROMPT, 1, REPLY)
    path = next(folder.glob("*.sqlite"))
    whole = path.read_bytes()
    chance = random.Random(1)
    for place in (place for place, byte in enumerate(whole) if byte or place < 120):
        path.write_bytes(whole[:place] + bytes([chance.randrange(256)]) + whole[place + 1 :])
        assert cached_replies(MODEL, [PROMPT], 1)[0] in (None, replace(REPLY, cached=True))
        remember(MODEL, PROMPT, 2, REPLY)


def test_threads_lose_nothing():
    prompts = [replace(PROMPT, draw=draw) for draw in range(80)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda prompt: remember(MODEL, prompt, 1, Reply(str(prompt.draw))), prompts))
    assert [reply.text for reply in cached_replies(MODEL, prompts, 1)] == [str(draw) for draw in range(80)]


def test_a_cache_that_cannot_be_written_names_the_remedy(folder):
    folder.write_text("a file where the folder should be", encoding="utf-8")
    with pytest.raises(StorageError, match="MEDPROBE_CACHE"):
        remember(MODEL, PROMPT, 1, REPLY)
