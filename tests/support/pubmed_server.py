"""A loopback stand-in for NCBI's E-utilities, which really evaluates queries over invented papers.

    with pubmed_server([Paper(1, 2016, "Asthma and smoking.")], monkeypatch) as server:
        server.faults.append(Fault(429, headers={"Retry-After": "1"}))     # the next request gets this instead
        ...
        server.searches                                                     # the queries received

Replies have the shape of real ones. It keeps PubMed's cap of 9,999 ids and its left-to-right operators.
"""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

_TOKEN = re.compile(r'"[^"]*"\[[^\]]+\]|[^\s()"]+\[[^\]]+\]|[()]|[^\s()]+')
_STOPWORDS = {"all", "can", "was", "no"}


@dataclass(frozen=True)
class Paper:
    pmid: int
    year: int
    title: str
    abstract: str = ""
    types: tuple[str, ...] = ()
    online_year: int | None = None
    entered: str = "2020/01/01"

    @cached_property
    def words(self) -> str:
        return f" {' '.join(re.findall(r'[a-z0-9]+', f'{self.title} {self.abstract}'.lower()))} "

    def xml(self) -> str:
        types = "".join(f"<PublicationType>{kind}</PublicationType>" for kind in self.types)
        return (
            f'<PubmedArticle><MedlineCitation><PMID Version="1">{self.pmid}</PMID><Article><Journal><JournalIssue>'
            f"<PubDate><Year>{self.year}</Year></PubDate></JournalIssue></Journal>"
            f"<ArticleTitle>{escape(self.title)}</ArticleTitle>"
            f"<Abstract><AbstractText>{escape(self.abstract)}</AbstractText></Abstract>"
            f"<PublicationTypeList>{types}</PublicationTypeList></Article></MedlineCitation></PubmedArticle>"
        )


@dataclass(frozen=True)
class Fault:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    # Announce more bytes than are sent.
    cut_off: bool = False
    delay: float = 0.0


@dataclass(frozen=True)
class Received:
    arrived: float
    path: str
    parameters: dict[str, str]


@dataclass
class StandIn:
    papers: Sequence[Paper]
    url: str = ""
    received: list[Received] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    fault_for: Callable[[dict[str, str]], Fault | None] = lambda _: None
    # Phrases that occur in papers but that the phrase index lacks.
    unindexed: set[str] = field(default_factory=set)
    unknown_words: set[str] = field(default_factory=set)
    cap: int = 9_999

    @property
    def searches(self) -> list[str]:
        return [request.parameters["term"] for request in self.received if "term" in request.parameters]

    def most_in_a_second(self) -> int:
        times = [request.arrived for request in self.received]
        return max(sum(start <= other < start + 1 for other in times) for start in times)

    def _atom(self, token: str, notes: dict[str, list[str]]) -> set[int] | None:
        text, _, tag = token.removesuffix("]").partition("[")
        text = text.strip('"').lower()
        if tag in ("dp", "edat"):
            first, last = text.split(":")
            dates = (
                (lambda p: [p.entered]) if tag == "edat" else (lambda p: [str(p.year), str(p.online_year or p.year)])
            )
            return {paper.pmid for paper in self.papers if any(first <= day <= last for day in dates(paper))}
        if tag == "pt":
            return {paper.pmid for paper in self.papers if text in map(str.lower, paper.types)}
        if not tag:
            notes["mapped"].append(text)
        for kind, texts in (("phrasesignored", _STOPWORDS), ("phrasesnotfound", self.unknown_words)):
            if text in texts:
                notes[kind].append(text)
                return None
        if tag == "tiab" and text in self.unindexed:
            notes["quotedphrasesnotfound"].append(token)
            return set()
        return {paper.pmid for paper in self.papers if f" {text} " in paper.words}

    def _evaluate(self, tokens: Iterator[str], notes: dict[str, list[str]]) -> set[int] | None:
        result, operator = None, "AND"
        for token in tokens:
            if token == ")":
                break
            if token in ("AND", "OR", "NOT"):
                operator = token
                continue
            found = self._evaluate(tokens, notes) if token == "(" else self._atom(token, notes)
            if found is not None and (result is not None or operator != "NOT"):
                combine = {"AND": set.intersection, "OR": set.union, "NOT": set.difference}[operator]
                result = found if result is None else combine(result, found)
        return result

    def search(self, parameters: dict[str, str]) -> bytes:
        notes = {kind: [] for kind in ("mapped", "phrasesignored", "phrasesnotfound", "quotedphrasesnotfound")}
        found = sorted(self._evaluate(iter(_TOKEN.findall(parameters["term"])), notes) or (), reverse=True)
        pmids = [str(pmid) for pmid in found[: min(int(parameters.get("retmax", 20)), self.cap)]]
        result = {
            "count": str(len(found)),
            "retmax": str(len(pmids)),
            "retstart": "0",
            "idlist": pmids,
            "translationset": [],
            "querytranslation": parameters["term"] + "".join(f' "{word}"[All Fields]' for word in notes.pop("mapped")),
        }
        if not found or any(notes.values()):
            result["errorlist"] = {"phrasesnotfound": notes.pop("phrasesnotfound"), "fieldsnotfound": []}
            result["warninglist"] = {**notes, "outputmessages": [] if found else ["No items found."]}
        return json.dumps({"header": {"type": "esearch", "version": "0.3"}, "esearchresult": result}).encode()

    def fetch(self, parameters: dict[str, str]) -> bytes:
        wanted = set(parameters["id"].split(","))
        return article_set(*(paper.xml() for paper in self.papers if str(paper.pmid) in wanted)).encode()


def article_set(*entries: str) -> str:
    return f'<?xml version="1.0" ?>\n<PubmedArticleSet>{"".join(entries)}</PubmedArticleSet>'


@contextmanager
def pubmed_server(papers: Sequence[Paper], monkeypatch) -> Iterator[StandIn]:
    """Serve the papers, and point medprobe and its child processes at them."""
    stand_in = StandIn(papers)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode() or urlsplit(self.path).query
            parameters = dict(parse_qsl(form))
            stand_in.received.append(Received(time.monotonic(), self.path, parameters))
            reply = stand_in.faults.pop(0) if stand_in.faults else stand_in.fault_for(parameters)
            reply = reply or Fault(body=(stand_in.search if "esearch" in self.path else stand_in.fetch)(parameters))
            time.sleep(reply.delay)
            with suppress(OSError):
                self.send_response(reply.status)
                for name, value in {**reply.headers, "Content-Length": len(reply.body) + reply.cut_off}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(reply.body)

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        stand_in.url = f"http://127.0.0.1:{server.server_port}/{time.monotonic_ns()}/"
        monkeypatch.setenv("MEDPROBE_PUBMED_URL", stand_in.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            yield stand_in
        finally:
            server.shutdown()
