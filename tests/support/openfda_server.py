"""A loopback stand-in for openFDA, which really evaluates searches over the labels that it is given.

Like the real one, it matches phrases within a field, counts exact values, and answers no match with 404.
"""

import json
import re
import threading
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

_CLAUSE = re.compile(r'([\w.]+):(?:"([^"]*)"|(true))')
_NO_MATCH = json.dumps({"error": {"code": "NOT_FOUND", "message": "No matches found!"}}).encode()


def invented_label(generic, *, brand=None, route="ORAL", day="20260101", **sections):
    filed = {
        "generic_name": [generic],
        "brand_name": [brand or generic.title()],
        "substance_name": generic.split(" AND "),
        "route": [route],
        "product_type": ["HUMAN PRESCRIPTION DRUG"],
    }
    texts = {name: [text] for name, text in sections.items()}
    return {"set_id": "00000000-0000-0000-0000-000000000001", "effective_time": day, "openfda": filed, **texts}


def _values(label, path):
    path = path.removesuffix(".exact")
    return label["openfda"].get(path.removeprefix("openfda."), []) if "." in path else label.get(path, [])


def _words(text):
    return f" {' '.join(re.findall(r'[a-z0-9]+', text.lower()))} "


def _holds(label, path, phrase, truth):
    values = _values(label, path)
    if truth or path.endswith(".exact"):
        return (bool(truth) or phrase) in values
    return any(_words(phrase) in _words(value) for value in values)


@dataclass
class StandIn:
    labels: list
    url: str = ""
    received: list = field(default_factory=list)
    # Each (status, body) is given to one request in place of its answer.
    faults: list = field(default_factory=list)

    def answer(self, query):
        self.received.append(query)
        if self.faults:
            return self.faults.pop(0)
        # What is left of a well-formed search when its clauses are numbered.
        clauses = _CLAUSE.findall(query["search"])
        numbers = iter(range(len(clauses)))
        shape = _CLAUSE.sub(lambda _: str(next(numbers)), query["search"])
        if not re.fullmatch(r"(?:\d+|\(\d+(?: OR \d+)*\))(?: AND \d+)*", shape):
            return 500, b"{}"
        groups = [[clauses[int(number)] for number in re.findall(r"\d+", part)] for part in shape.split(" AND ")]
        found = [each for each in self.labels if all(any(_holds(each, *c) for c in group) for group in groups)]
        if "count" in query:
            counts = Counter(value for each in found for value in _values(each, query["count"]))
            results = [{"term": term, "count": count} for term, count in counts.most_common()]
        else:
            if query.get("sort") == "effective_time:desc":
                found.sort(key=lambda each: each.get("effective_time", ""), reverse=True)
            results = found[: int(query.get("limit", 1))]
        return (200, json.dumps({"meta": {}, "results": results}).encode()) if results else (404, _NO_MATCH)


@contextmanager
def openfda_server(labels, monkeypatch):
    stand_in = StandIn(list(labels))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = stand_in.answer(dict(parse_qsl(urlsplit(self.path).query)))
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        stand_in.url = f"http://127.0.0.1:{server.server_port}/drug/label.json"
        monkeypatch.setenv("MEDPROBE_OPENFDA_URL", stand_in.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            yield stand_in
        finally:
            server.shutdown()
