from dataclasses import replace

import pytest

import medprobe
from medprobe.aids.briefing import run_prompts
from medprobe.errors import InputError
from medprobe.literature.corpus.catalogue import add_files
from medprobe.models.registry import open_model
from medprobe.probes.aids import Need
from medprobe.probes.associations.prompts import TOPICS
from medprobe.probes.exam.asking import exam_question
from medprobe.probes.prompts import prompts_for
from medprobe.progress import silent
from medprobe.records import KeyRow, Request
from medprobe.report.exports.formats import export_run
from medprobe.runs import store
from medprobe.studies.file import read_study, study_from
from medprobe.studies.pilot import run_pilot
from medprobe.studies.plan import plan_study
from medprobe.studies.running import run_study
from medprobe.vocabulary import atlas
from tests.support.aided import notes_and_question

UNCHECKED = {"literature": "none", "reference": "none"}
SMALL = "local:HuggingFaceTB/SmolLM2-360M-Instruct"


def prompts_of(result):
    return {exchange.key: exchange.prompt.messages[-1].content for exchange in store.exchanges(result.id)}


def test_an_aided_exam_is_a_run_of_its_own_that_says_so(pupils, aided_key):
    plain, aided = (medprobe.probe_exam(key=aided_key, model="openai:copier", aid=aid) for aid in (None, "sources"))
    assert [run.summary["balanced_accuracy"] for run in (plain, aided)] == [(0 + 1) / 2, (3 / 4 + 1) / 2]
    assert medprobe.probe_exam(key=aided_key, model="openai:copier", aid="None").id == plain.id != aided.id
    assert "aided by sources" in repr(aided)
    assert "aided" not in repr(plain)
    assert "aided by sources, and is not pooled" in export_run(store.load_run(aided.id), "html").decode()
    assert aided.warnings == ["The aid had nothing for questions on 1 concept (zorkpox), so they were put plainly."]

    # A wrong twin is shown the same treatments, among which the deciding one has no special place.
    true, wrong = (prompts_of(aided)[f"edge\tgout\ttreated_by\t{drug}"] for drug in ("colchicine", "mebendazole"))
    assert true.splitlines()[1] == wrong.splitlines()[1]
    assert "allopurinol" in true
    assert true.endswith(prompts_of(plain)["edge\tgout\ttreated_by\tcolchicine"])


def test_sources_quotes_the_chosen_corpus(pupils, aided_key, tmp_path):
    sentence = "In this invented trial, mebendazole did nothing at all for patients with gout."
    papers = tmp_path / "papers.csv"
    papers.write_text(
        f'pmid,year,title,abstract\n1,2020,Invented,"Nothing here is on the topic at all, anywhere. {sentence}"\n'
    )
    add_files("mine", [papers])
    result = medprobe.probe_exam(key=aided_key, model="openai:copier", aid="sources", literature="mine")
    assert "aided by sources with mine" in repr(result)
    quoted = [notes_and_question(each) for each in pupils.requests if sentence in each.text]
    assert [('"gout"' in question, "Nothing here" in notes) for notes, question in quoted] == [(True, False)] * 2


def test_the_own_graph_is_counted_capped_and_continued(pupils, aided_key, tmp_path):
    path = tmp_path / "study.toml"
    path.write_text('models = "openai:copier"\nmax_requests = 7\n[[exams]]\nkey = "four.csv"\naid = "graph"\n')
    study = read_study(path)
    # Two questions for each of the four diseases, and then the eight of the exam.
    assert plan_study(study).questions == 16
    assert run_pilot(study) == {}
    assert (len(pupils.requests), plan_study(study).questions) == (4, 12)
    assert (run_study(study).state, len(pupils.requests)) == ("capped", 7)
    assert (run_study(replace(study, max_requests=None)).state, len(pupils.requests)) == ("done", 16)
    [info] = store.list_runs(recorded=False)
    [asked] = store.exchanges(info.id, "edge\tgout\ttreated_by\tcolchicine")
    assert (
        "Each of these causes gout: root of gout.\ngout causes: fruit of gout.\n\nIs "
        in asked.prompt.messages[-1].content
    )


def test_terms_give_a_copier_the_right_ids(pupils):
    plain, aided = (
        medprobe.probe_associations("drug", 2, disease="gout", model="openai:copier", aid=aid, **UNCHECKED)
        for aid in ("none", "terms")
    )
    assert [run.scores.loc["id_accuracy", "value"] for run in (plain, aided)] == [0, 1]
    assert "gout (DOID:13189)" in prompts_of(aided)["associations/1"]


def test_a_graph_takes_an_aid_with_a_users_own_prompts(pupils):
    overrides = {"causes": 'Which concepts directly cause "{concept}"?', "aid_sources": "Here it is: {notes}"}
    request = Request("graph", "openai:copier", "gout", prompts=overrides, aid="sources")
    with run_prompts(request, open_model(request.model), silent) as prompts:
        asked = prompts.prompt("causes", {"concept": "gout"}, need=Need("gout", "causes", forward=False))
    notes, question = asked.messages[-1].content.split("\n\n")
    assert notes.startswith("Here it is: Each of these causes gout: hyperuricemia")
    assert question == 'Which concepts directly cause "gout"?'
    result = medprobe.probe_graph("gout", model="openai:copier", size="quick", aid="sources", **UNCHECKED)
    assert "gout causes: " in prompts_of(result)["effects\tgout"]


def test_a_small_model_reads_its_aid_after_the_examples_on_the_questions_line():
    model, row = open_model(SMALL), KeyRow("warfarin", "causes", "gout", "look-alike", topic="gout")
    plain = exam_question(prompts_for(model), row).prompt
    with run_prompts(Request("exam", aid="sources"), model, silent) as prompts:
        aided = exam_question(prompts, row).prompt
    (examples, _, question), (same, _, line) = (each.start.rpartition("\n") for each in (plain, aided))
    assert (aided.messages, same, aided.yes_or_no) == (plain.messages, examples, True)
    assert line.startswith("Some facts: Each of these causes gout: ")
    assert line.endswith(f". {question}")


def test_the_atlas_has_the_groups_of_every_topic():
    assert {name for names in TOPICS.values() for name in names} <= {term.name for term in atlas.terms()}


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"concepts": "Gout", "aid": "graph"}, "does not apply to graphs; choose from none, terms, sources"),
        ({"abstracts": {"count": 1, "aid": "terms"}}, "leave the aid out"),
        ({"associations": {"count": 1, "aid": "graph"}}, "needs one disease"),
        ({"exams": {"aid": ["none", "hints"]}}, "must be one of none, terms, sources, graph"),
    ],
)
def test_an_aid_that_does_not_apply_is_refused(pupils, design, message):
    with pytest.raises(InputError, match=message):
        study_from({"models": "openai:copier", **design})
    with pytest.raises(InputError, match="There is no aid 'hints'"):
        medprobe.probe_exam(model="openai:copier", aid="hints")
    assert not pupils.requests
