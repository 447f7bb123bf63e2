"""Getting a model from a stand-in for the Hugging Face hub."""

import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from medprobe.models import registry

FILES = {
    "config.json": b"{}",
    "model.safetensors.index.json": json.dumps({"weight_map": {"a": "model-1.safetensors"}}).encode(),
    "model-1.safetensors": b"weights",
    "consolidated.safetensors": b"the same weights again",
}
SCRIPT = """
import sys
from medprobe.errors import ModelUnavailableError
from medprobe.models.local.files import fetch
from medprobe.progress import silent

for name in sys.argv[1:]:
    try:
        print(*sorted(path.name for path in fetch(name, silent).iterdir()))
    except ModelUnavailableError as error:
        print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, commit = self.path.partition("?")[0], "c" * 40
        status, body, headers = 200, FILES.get(path.rpartition("/")[2], b""), {"X-Repo-Commit": commit}
        if "/absent" in path:
            status, headers = 404, {"X-Error-Code": "RepoNotFound"}
        elif "/gated" in path and "/resolve/" in path:  # the list of its files is public
            status, headers = 401, {"X-Error-Code": "GatedRepo"}
        elif "/tree/" in path:
            listed = [{"type": "file", "path": name, "size": len(data), "oid": name} for name, data in FILES.items()]
            body = json.dumps(listed).encode()
        elif path.startswith("/api/"):
            siblings = [{"rfilename": name, "size": len(data)} for name, data in FILES.items()]
            body = json.dumps({"id": "a/b", "sha": commit, "siblings": siblings}).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body), "ETag": hashlib.sha256(body).hexdigest()}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


def fetched(port, folder, *names):
    own = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    own |= {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(folder), "no_proxy": "127.0.0.1"}
    command = [sys.executable, "-c", SCRIPT, *names]
    return subprocess.run(command, env=own, capture_output=True, text=True, check=True).stdout.splitlines()


def test_only_the_indexed_weights_are_fetched_and_a_refusal_gives_its_true_cause(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        whole, gated, absent = fetched(hub.server_port, tmp_path, "a/whole", "a/gated", "a/absent")
        hub.shutdown()
    assert whole == "config.json model-1.safetensors model.safetensors.index.json"
    assert "it is gated; accept its terms" in gated
    assert "no public model of that name" in absent


def test_without_a_network_there_is_one_sentence(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        said = fetched(deaf.getsockname()[1], tmp_path, "HuggingFaceTB/SmolLM2-135M-Instruct", "a/whole")
    ending = "is not on this computer, and huggingface.co cannot be reached; connect to the network, or choose another"
    assert [ending in sentence for sentence in said] == [True, True]


def test_the_first_choice_is_the_best_model_that_fits(monkeypatch):
    monkeypatch.setenv("MEDPROBE_ARITHMETIC", "float32")
    monkeypatch.setattr(registry, "free_memory", lambda: 16e9)
    assert registry.first_choice().name == "local:HuggingFaceTB/SmolLM3-3B"
    assert "6.2 GB" in registry.first_choice().reason
    monkeypatch.setattr(registry, "free_memory", lambda: 6e9)
    assert registry.first_choice().name == "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
    assert "needs 7.2 GB of memory and 6.0 GB is free" in registry.first_choice().reason
