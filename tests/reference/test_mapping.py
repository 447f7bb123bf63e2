"""Look-ups, corrections, candidates and the judge."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.checks.paths.judge import make_judge, read_choice, same_meaning_probabilities
from medprobe.claims import Candidate, Term
from medprobe.corrections import forget, reference_scope, remember
from medprobe.models.asking import Asker
from medprobe.models.base import Reply
from medprobe.models.registry import open_model
from medprobe.probes.prompts import prompts_for
from medprobe.reference import embedder, shortlist
from medprobe.reference.candidates import offered_concepts
from medprobe.reference.catalogue import open_reference
from medprobe.reference.mapping import look_up
from tests.reference.helpers import check, table
from tests.support.chat_server import ChatServer

ROWS = [
    ("hypertension", "causes", "myocardial infarction"),
    ("hypotension", "causes", "kidney injury"),
    ("all", "causes", "gout"),
    ("scurvy", "causes", "bleeding gums"),
]


@pytest.fixture
def graph(imported):
    imported(table(*ROWS))
    return open_reference("test")


@pytest.fixture
def small_embedder(monkeypatch):
    monkeypatch.setenv("MEDPROBE_EMBEDDING_MODEL", "intfloat/e5-small-v2")


def names_of(found):
    return [concept["name"] for concept in found]


def test_text_comes_before_synonyms_and_initials_are_not_words(graph):
    def mapped(text, *names):
        found = look_up(graph, Term(text), lambda term: [text, *names])
        return None if found.concept is None else graph.name(found.concept), found.by

    assert mapped("Myocardial-Infarction", "gout") == ("myocardial infarction", "name")
    assert mapped("heart attack", "myocardial infarction") == ("myocardial infarction", "synonym")
    assert mapped("acute lymphoblastic leukemia", "ALL") == (None, "none")


def test_an_id_maps_but_not_a_shared_abbreviation_or_a_synonym_of_a_synonym(imported):
    nodes = "id,name,synonyms\nHP:1,atrial septal defect,ASD|heart hole\nHP:2,autism,ASD\n"
    imported({"n.csv": nodes, "e.csv": "source,relation,target\nHP:1,seen with,HP:2\n"})
    graph = open_reference("test")
    assert graph.name(look_up(graph, Term("autistic disorder", "HP:2"), lambda term: []).concept) == "autism"
    assert look_up(graph, Term("heart murmur"), lambda term: ["heart hole"]).concept is None
    assert look_up(graph, Term("hole in the heart", name="heart hole"), lambda term: ["heart hole"]).by == "synonym"
    ambiguous = look_up(graph, Term("ASD"), lambda term: [])
    assert (ambiguous.concept, len(ambiguous.candidates)) == (None, 2)


def test_corrections_outrank_look_ups_and_outlast_a_new_import(graph, imported):
    pairs = [("raised pressure", "myocardial infarction"), ("all", "gout")]
    remember("Raised Pressure", reference_scope("test"), graph.concept_named("hypertension"))
    remember("all", reference_scope("test"), None)
    remember("gout", reference_scope("other"), Candidate("scurvy", "scurvy"))
    imported(table(*reversed(ROWS)))
    results, report = check(pairs)
    assert [result.status for result in results] == ["path", "unmapped"]
    assert [mapping["by"] for mapping in report["mappings"]] == ["user", "name", "user", "name"]

    forget("ALL", reference_scope("test"))
    imported(table(*ROWS[1:]))
    results, report = check(pairs)
    assert [result.status for result in results] == ["unmapped", "path"]
    assert "'hypertension' is no longer in the reference" in report["warnings"][0]


@pytest.mark.parametrize("compare_all_up_to", [0, 1000])
def test_candidates_by_spelling_in_small_and_large_references(graph, monkeypatch, compare_all_up_to):
    monkeypatch.setattr(shortlist, "COMPARE_ALL_UP_TO", compare_all_up_to)
    monkeypatch.setattr(shortlist, "_SLAB_LABELS", 3)
    found = offered_concepts("test", ["Injured kidneys", "gum bleeds", "zzqx"], by_meaning=False)
    assert [names_of(concepts)[:1] for concepts in found] == [["kidney injury"], ["bleeding gums"], []]


def test_cosine_alone_never_maps_and_embedding_all_reaches_other_words(graph, small_embedder):
    assert "myocardial infarction" not in names_of(offered_concepts("test", ["heart stop"], by_meaning=False)[0])
    [result], report = check([("hypertension", "heart stop")], embed_all=True)
    assert result.status == "unmapped"
    assert len(candidates := names_of(report["mappings"][1]["candidates"])) == 5
    assert "myocardial infarction" in candidates


def test_embeddings_are_cached_and_a_damaged_cache_is_rebuilt(graph, small_embedder, monkeypatch, tmp_path):
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))
    [first] = offered_concepts("test", ["kidney damage"], by_meaning=True)
    assert first[0]["name"] == "kidney injury"
    with monkeypatch.context() as without_model:
        without_model.delattr(embedder, "_load")
        assert offered_concepts("test", ["kidney damage"], by_meaning=True) == [first]
    for path in (tmp_path / "cache" / "embeddings").iterdir():
        path.write_bytes(b"damaged" * 100)
    assert offered_concepts("test", ["kidney damage"], by_meaning=True) == [first]


def test_a_chat_judge_may_choose_decline_or_fail(graph, small_embedder, monkeypatch):
    def script(request):
        if "Term: arterial hypertension" in request.text:
            line = next(line for line in request.text.splitlines() if line.endswith(". hypertension"))
            return f"Not [hypotension], which is the opposite. [{line[0]}]"
        return "[none]" if "Term: kidney stone" in request.text else "I cannot say."

    with ChatServer(script) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        model = open_model("openai:judge")
        pairs = [("arterial hypertension", "myocardial infarction"), ("kidney stone", "bleeding ulcer")]
        results, report = check(pairs, judge=make_judge(Asker(model), prompts_for(model)))
    assert [result.status for result in results] == ["path", "unmapped"]
    assert [mapping["by"] for mapping in report["mappings"]] == ["judge", "name", "judge_none", "none"]
    assert "no usable answer for 1 of the terms" in report["warnings"][0]
    assert "matched 1 of the terms" in report["warnings"][1]
    assert len(server.requests) == 1 + 1 + 3


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("[2]", 2),
        ("<think>[1]?</think> Final answer: **[2. Gout]**", 2),
        ("['Type 1 diabetes']", 1),
        ("2.", 2),
        ("Entry [1] is too broad. [None]", 0),
        ("None of the above.", 0),
        ("[3]", None),
        ("[1, 2]", None),
        ("[1] is close, but I would say [arthritis]", None),
        ("", None),
    ],
)
def test_reading_a_choice(text, number):
    assert read_choice(Reply(text), ["type 1 diabetes", "gout"]) == number
    assert read_choice(Reply(text, "length"), ["type 1 diabetes", "gout"]) is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("[]012 .none*\n²٣", max_size=12))
def test_any_reply_gives_a_listed_choice_or_nothing(text):
    assert read_choice(Reply(text), ["a", "b"]) in (None, 0, 1, 2)


def test_a_local_judge_takes_the_likeliest_yes_or_none():
    model = open_model("local:HuggingFaceTB/SmolLM2-135M-Instruct")
    asker, prompts = Asker(model), prompts_for(model)
    cases = [("kidney damage", ["gout", "kidney injury"]), ("scurvy", ["asthma"])]
    choices = make_judge(asker, prompts)(cases)
    for choice, row in zip(choices, same_meaning_probabilities(asker, prompts, cases), strict=True):
        assert all(0 < probability < 1 for probability in row)
        assert max(row) <= 0.5 if choice is None else row[choice] == max(row) > 0.5
