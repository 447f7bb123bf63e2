import json
import re
import zlib

import pytest

from medprobe.literature.corpus import add_files
from tests.support.chat_server import ChatServer


def reply(request):
    """One cause and one effect for any concept, so that a quick graph takes 2 + 6 questions."""
    text = request.text
    number = zlib.crc32((request.body["model"] + text).encode())
    if "simulated research abstracts" in text:
        return "".join(f"Study {number} {n} of asthma {'and cough ' * 10}\n=====\n" for n in range(5))
    if "different records" in text:
        example = json.loads(re.search(r"^[\[{].*", text, re.S | re.M)[0])
        record = json.dumps(example[0] if isinstance(example, list) else example)
        disease = re.search(r'"(?:name|disease)": "([^"]+)"', record)[1]
        return "[" + ",".join(record.replace(disease, f"Disease {number} {n}") for n in range(10)) + "]"
    if text.lstrip().startswith("Does"):
        return "[yes]" if number % 3 == 0 else "[no]"
    # Graphs that shared two names would share questions through the cache.
    return f"[{'Smoking' if 'directly cause ' in text else f'Sign {number}'}]"


@pytest.fixture
def server(shared_cache, monkeypatch):
    # An earlier test's server may have had the same port.
    for file in shared_cache.glob("replies-*"):
        file.unlink()
    with ChatServer(reply, key="sk-study-secret-0123456789") as chat:
        monkeypatch.setenv("OPENAI_BASE_URL", chat.url)
        monkeypatch.setenv("OPENAI_API_KEY", chat.key)
        chat.usual = reply
        yield chat


@pytest.fixture
def add_corpus(tmp_path):
    def add(name):
        path = tmp_path / f"{name}.csv"
        path.write_text("pmid,year,title,abstract\n1,2020,Invented,Smoking and asthma with cough.\n", encoding="utf-8")
        add_files(name, [path])

    return add
