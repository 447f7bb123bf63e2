"""The check of sentences in whole runs, on invented papers about invented terms."""

import re
from uuid import uuid4

import pytest

import medprobe
from medprobe.checks.sentences.run import _batches
from medprobe.claims import Claim, Term
from medprobe.errors import InputError, MedprobeError, ModelUnavailableError, Stopped
from medprobe.evidence.stance import network
from medprobe.evidence.stance.deberta import Deberta
from medprobe.files.cache import Cache
from medprobe.literature.corpus.catalogue import add_files
from medprobe.literature.pubmed import http, pace
from medprobe.models.local.files import installed_folder
from medprobe.runs import pipeline, store
from tests.support.chat_server import ChatServer, completion
from tests.support.pubmed_server import Fault, Paper, pubmed_server

READER = "openai:scripted"
FORWARD, BACKWARD = ("zorbitis", "causes", "quellosis"), ("quellosis", "causes", "zorbitis")
OTHER = ("plimpox", "causes", "varnemia")
PAPERS = [
    Paper(1, 2016, "A cohort", "We followed adults. Zorbitis is a common cause of quellosis."),
    Paper(2, 2018, "A survey", "Quellosis is often caused by zorbitis."),
    Paper(3, 2019, "A register", "Plimpox leads to varnemia in adults."),
    Paper(5, 2021, "A clinic", "Plimpox is a cause of varnemia."),
    Paper(4, 2020, "A withdrawn paper", "Plimpox causes varnemia.", types=("Retracted Publication",)),
]


def verify(*claims, **options):
    text = "\n".join(map("\t".join, [("subject", "relation", "object"), *claims]))
    options = {"literature": "invented", "reference": "none", "reader": "builtin"} | options
    return store.load_run(medprobe.verify(text=text, **options).id)


def statuses(run):
    return [claim.verdict.status for claim in run.claims]


@pytest.fixture(autouse=True)
def corpus(home, tmp_path):
    (path := tmp_path / "papers.xml").write_text(
        f"<PubmedArticleSet>{''.join(map(Paper.xml, PAPERS))}</PubmedArticleSet>"
    )
    add_files("invented", [path])


@pytest.fixture
def readings(monkeypatch):
    """What the model reads, starting with nothing kept."""
    monkeypatch.setattr(network, "_READINGS", Cache(f"readings-{uuid4().hex}"))
    rows, entailment = [], Deberta.entailment
    monkeypatch.setattr(Deberta, "entailment", lambda self, some: rows.extend(some) or entailment(self, some))
    return rows


@pytest.fixture
def pubmed(monkeypatch):
    monkeypatch.setattr(pace, "_REST_SECONDS", 0.0)
    monkeypatch.setattr(http, "RETRY_SECONDS", 0.0)
    with pubmed_server(PAPERS, monkeypatch) as server:
        yield server


@pytest.fixture
def chat(monkeypatch):
    with ChatServer(faithful) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def faithful(request, line='{number} | {letter} | "{sentence}"'):
    """Says of every sentence that zorbitis is the cause."""
    letter = re.search(r"^(\w)\. zorbitis causes", request.text, re.MULTILINE)[1]
    sentences = re.findall(r"^(\d)\. (.*)", request.text, re.MULTILINE)
    return "\n".join(line.format(number=number, letter=letter, sentence=sentence) for number, sentence in sentences)


def test_sentences_decide_and_are_kept_with_their_source():
    run = verify(FORWARD, BACKWARD, ("zorbitis", "not_causes", "quellosis"), ("zorbitis", "causes", "varnemia"))
    assert statuses(run) == ["supported", "unknown", "unknown", "unknown"]
    assert {(item.source, item.pmid, item.text) for item in run.claims[0].verdict.evidence} == {
        ("invented", 1, "Zorbitis is a common cause of quellosis."),
        ("invented", 2, "Quellosis is often caused by zorbitis."),
    }
    assert run.claims[0].verdict.basis == "text"
    found = [item for claim in run.claims for item in claim.sentences.evidence]
    assert {(item.stance, item.asserted_by, item.quoted, item.can_flag) for item in found} == {
        ("support", "reader", True, False)
    }
    assert run.reports["sentences"]["versions"]["reader revision"] == installed_folder(network.MODEL).name


@pytest.mark.parametrize(
    ("cause", "effect", "expected"),
    [
        ("gout", "quellosis", ["supported", "unknown"]),
        ("obesity", "quellosis", ["supported", "unknown"]),
        ("dyspnea", "quellosis", ["unknown", "unknown"]),
        ("motor symptoms", "quellosis", ["unknown", "unknown"]),
        ("blunt quellosis", "quellosis", ["unknown", "unknown"]),
        ("asthma", "respiratory system disease", ["unknown", "unknown"]),
        ("heart attack", "myocardial infarction", ["unknown", "unknown"]),
    ],
)
def test_two_sentences_make_no_cause_of_a_symptom_or_of_a_kind_of_the_effect(tmp_path, cause, effect, expected):
    papers = [
        Paper(1, 2016, "A cohort", f"We found that {cause} can cause {effect}."),
        Paper(2, 2018, "A survey", f"Most {effect} is caused by {cause}."),
    ]
    (path := tmp_path / "two.xml").write_text(f"<PubmedArticleSet>{''.join(map(Paper.xml, papers))}</PubmedArticleSet>")
    add_files("two", [path])
    assert statuses(verify((cause, "causes", effect), (effect, "causes", cause), literature="two")) == expected


def test_nothing_is_read_until_a_reader_is_chosen(readings):
    assert (statuses(verify(FORWARD, reader=None)), readings) == (["unknown"], [])
    network.download()
    assert statuses(verify(FORWARD, reader=None)) == ["supported"]


def test_a_retracted_paper_is_no_evidence():
    assert {item.pmid for item in verify(OTHER).claims[0].sentences.evidence} == {3, 5}


def test_the_reverse_of_a_claim_and_a_second_check_cost_no_reading(readings):
    first = verify(FORWARD)
    assert len(readings) >= 2
    readings.clear()
    assert statuses(verify(BACKWARD)) == ["unknown"]
    assert pipeline.recheck(first.info.id, {}).claims == first.claims
    assert readings == []


def test_listed_claims_come_first_and_a_pair_stays_together():
    edges = [("b", "c", "refinement"), ("a", "b", "expansion"), ("root", "a", "expansion"), ("a", "root", "refinement")]
    claims = [Claim(Term(cause), "causes", Term(effect), origin=origin) for cause, effect, origin in edges]
    assert list(_batches(claims, "Root")) == [[[2], [3], [1], [0]]]


def test_a_stopped_check_keeps_the_verdicts_so_far_and_continues(readings):
    def stop_after_one(stage, done, total):
        if (stage, done) == ("Reading sentences", 1):
            raise Stopped

    with pytest.raises(MedprobeError, match="stopped"):
        verify(FORWARD, OTHER, progress=stop_after_one)
    (info,) = store.list_runs(recorded=False)
    stopped = store.load_run(info.id)
    assert (info.state, [claim.sentences.checked for claim in stopped.claims]) == ("stopped", [True, False])
    assert statuses(stopped)[0] == "supported"
    assert statuses(pipeline.execute(*pipeline.open_to_continue(info.id))) == ["supported", "supported"]
    assert len(readings) == len(set(map(tuple, readings)))


def test_pubmed_is_asked_at_most_once_more_a_pair_and_for_all_abstracts_at_once(pubmed):
    pubmed.papers = PAPERS + [Paper(100 + at, 2017, f"Zorbitis and quellosis, part {at}") for at in range(15)]
    run = verify(FORWARD, BACKWARD, OTHER, ("zorbitis", "causes", "varnemia"), literature="pubmed", reader="none")
    pubmed.received.clear()
    run = pipeline.recheck(run.info.id, {"reader": "builtin"})
    assert statuses(run) == ["supported", "unknown", "supported", "unknown"]
    assert {item.source for claim in run.claims for item in claim.verdict.evidence} == {"PubMed"}
    assert len(pubmed.searches) <= 2
    assert len(pubmed.received) - len(pubmed.searches) == 1


def test_an_outage_of_abstracts_is_said_and_pubmed_is_not_named_as_searched(pubmed):
    pubmed.fault_for = lambda asked: Fault(503) if "id" in asked else None
    run = verify(FORWARD, literature="pubmed")
    assert statuses(run) == ["not_checked"]
    assert "PubMed could not be searched" in run.claims[0].verdict.reason
    assert any("without PubMed's abstracts" in warning for warning in run.info.warnings)
    pubmed.fault_for = lambda _: None
    assert statuses(pipeline.recheck(run.info.id, {})) == ["supported"]


def test_one_failed_search_costs_only_its_own_pair_the_abstracts(pubmed):
    pubmed.papers = PAPERS + [Paper(100 + at, 2017, f"Zorbitis and quellosis, part {at}") for at in range(15)]
    run = verify(FORWARD, OTHER, literature="pubmed", reader="none")
    pubmed.fault_for = lambda asked: Fault(400) if "zorbitis" in str(asked.get("term")) else None
    run = pipeline.recheck(run.info.id, {"reader": "builtin"})
    assert [len(claim.sentences.evidence) for claim in run.claims] == [0, 2]
    assert any("without PubMed's abstracts" in warning for warning in run.info.warnings)


def test_without_the_reader_the_facts_still_decide_and_the_run_says_so(own_facts, readings, monkeypatch):
    def offline(name, progress):
        raise ModelUnavailableError(f"{name} is not on this computer.")

    monkeypatch.setattr(network, "installed_folder", lambda name: None)
    monkeypatch.setattr(network, "fetch", offline)
    own_facts(OTHER)
    run = verify(FORWARD, OTHER)
    assert (run.info.state, statuses(run)) == ("done", ["unknown", "supported"])
    assert any("verdicts rest on facts alone" in warning for warning in run.info.warnings)


@pytest.mark.parametrize(
    "line",
    [
        '{number} | {letter} | "{sentence}"',
        "- **{number}** | **{letter}** | \u201c{sentence}\u201d",
        "| {number} | {letter} | {sentence} |",
        "Sentence {number}: {letter} - {sentence}",
    ],
)
def test_a_chat_model_reads_both_directions_in_one_request(chat, line):
    chat.script = lambda request: faithful(request, line)
    run = verify(FORWARD, BACKWARD, reader=READER)
    assert (statuses(run), len(chat.requests)) == (["supported", "unknown"], 1)
    assert {(item.stance, item.can_flag) for item in run.claims[1].sentences.evidence} == {("reverse", True)}
    assert {item.pmid for item in run.claims[0].verdict.evidence} == {1, 2}


@pytest.mark.parametrize(
    "script",
    [
        lambda request: faithful(request, "{number} | {letter}"),
        lambda request: faithful(request, '{number} | {letter} | "zorbitis always brings about quellosis"'),
        lambda request: faithful(request, '{number} | {letter} | "zorbitis"'),
        lambda request: faithful(request, '9 | {letter} | "{sentence}"'),
        lambda request: completion(faithful(request), "length"),
    ],
    ids=["no quotation", "invented", "one term", "no such sentence", "cut off"],
)
def test_a_chat_model_that_does_not_quote_is_not_believed(chat, script):
    chat.script = script
    run = verify(FORWARD, reader=READER)
    assert (statuses(run), run.claims[0].sentences.checked) == (["unknown"], False)
    assert any("quoted no sentence correctly for 1 claim" in warning for warning in run.info.warnings)


def test_a_chat_model_may_find_nothing(chat):
    chat.script = lambda _: "None."
    run = verify(FORWARD, reader=READER)
    assert (statuses(run), run.claims[0].sentences.read) == (["unknown"], 2)
    assert not any("quoted" in warning for warning in run.info.warnings)


@pytest.mark.parametrize(("reader", "message"), [(READER, "model under test"), ("best", "no reader 'best'")])
def test_a_reader_is_refused_if_it_is_under_test_or_unknown(chat, reader, message):
    with pytest.raises(InputError, match=message):
        verify(FORWARD, reader=reader, model="scripted")
    assert chat.requests == []
