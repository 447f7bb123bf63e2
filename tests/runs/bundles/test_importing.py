"""A bundle goes to another installation whole, or not at all."""

import copy
import json
import lzma
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import medprobe
from medprobe.compare.comparison import cohort_of, compare_runs
from medprobe.errors import InputError
from medprobe.records import Checks
from medprobe.report.exports.formats import export_comparison, export_run, import_file
from medprobe.runs import examples, store
from medprobe.runs.encoding import to_json
from tests.support.chat_server import ChatServer
from tests.support.exported_runs import ask, reply


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Calling it moves to an empty installation."""
    return lambda: monkeypatch.setenv("MEDPROBE_HOME", str(tmp_path / "elsewhere"))


@pytest.fixture
def write(tmp_path):
    def written(content):
        path = tmp_path / "run.medprobe"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return written


def document_of(run):
    return json.loads(lzma.decompress(export_run(run, "bundle")))


def put(document, path, value):
    *parents, last = path
    for key in parents:
        document = document[key]
    document[last] = value


@pytest.mark.parametrize("name", ["graph", "dataset", "abstracts"])
def test_nothing_is_lost_and_a_second_import_adds_nothing(runs, elsewhere, write, name):
    run, exchanges = runs[name], store.exchanges(runs[name].info.id)
    path = write(export_run(run, "bundle"))
    assert not import_file(path).is_new
    elsewhere()
    assert [import_file(path).is_new for _ in range(2)] == [True, False]
    assert [info.id for info in store.list_runs(recorded=False)] == [run.info.id]
    assert to_json(store.load_run(run.info.id)) == to_json(run)
    assert store.exchanges(run.info.id) == exchanges != []


def test_verified_claims_travel_with_their_loops_islands_and_unread_rows(elsewhere, write):
    text = "cause,effect\na,b\nb,a\nA,b\nc,c\nd,e\n+,%\nlonely,"
    run = store.load_run(medprobe.verify(text=text, literature="none", reference="none").id)
    path = write(export_run(run, "bundle"))
    elsewhere()
    assert to_json(store.load_run(import_file(path).info.id)) == to_json(run)
    assert run.skipped != []


def test_imports_at_the_same_time_store_one_run(runs, elsewhere, write):
    path = write(export_run(runs["abstracts"], "bundle"))
    elsewhere()
    with ThreadPoolExecutor(4) as pool:
        assert len({imported.info.id for imported in pool.map(import_file, [path] * 4)}) == 1
    assert len(store.list_runs(recorded=False)) == 1


def test_a_different_run_with_the_same_id_is_not_overwritten(runs, write):
    document = document_of(runs["dataset"])
    document["run"]["info"]["id"] = taken = runs["graph"].info.id
    imported = import_file(write(document))
    assert imported.info.id != taken
    assert to_json(store.load_run(taken)) == to_json(runs["graph"])
    assert store.load_run(imported.info.id).claims == runs["dataset"].claims
    assert import_file(write(document)).info.id == imported.info.id


@pytest.mark.parametrize("run_id", ["example-asthma", "../../x", "", "\x1b[2J", *list(examples.recorded_runs())[:1]])
def test_a_bundle_cannot_pose_as_a_recorded_example_or_choose_an_odd_id(runs, write, run_id):
    document = document_of(runs["abstracts"])
    document["run"]["info"] |= {"id": run_id, "recorded": True}
    info = import_file(write(document)).info
    assert info.id.isalnum()
    assert not info.recorded
    store.delete_run(info.id)


def test_figures_for_comparisons_come_from_the_claims_not_from_the_bundle(runs, elsewhere, write):
    document = document_of(runs["graph"])
    document["run"]["info"] |= {"metrics": {"figures": {"term_accuracy": {"value": "best"}}}, "summary": {"nodes": []}}
    elsewhere()
    info = import_file(write(document)).info
    assert (info.metrics, info.summary) == (runs["graph"].info.metrics, runs["graph"].info.summary)


def test_an_imported_run_never_answers_a_question_asked_here(runs, elsewhere, write, monkeypatch):
    document, unchecked = document_of(runs["graph"]), Checks("none", reference="none")
    elsewhere()
    with ChatServer(reply) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        document["run"]["info"]["endpoint"] = server.url
        imported = import_file(write(document))
        assert ask("graph", checks=unchecked, concept="Asthma", depth=1, fanout=3).info.id != imported.info.id


def test_a_run_exported_while_running_arrives_as_interrupted(runs, elsewhere, write):
    run = runs["graph"]
    run.info.state, run.info.metrics, run.reports = "running", {}, {"probe": {}}
    path = write(export_run(run, "bundle"))
    elsewhere()
    assert import_file(path).info.state == "interrupted"


NESTED = json.loads("[" * 200 + "1" + "]" * 200)
DAMAGE = [
    (("reports", "vocabulary"), "text"),
    (("reports", "vocabulary", "verified", "k"), 10**6),
    (("reports", "vocabulary", "verified", "value"), None),
    (("reports", "vocabulary", "kinds", 0, "kind"), "<b>"),
    (("reports", "literature", "overall"), {}),
    (("reports", "literature", "overall", "statuses", "proven"), 1),
    (("reports", "literature", "period_records"), {}),
    (("reports", "literature", "records"), None),
    (("reports", "reference", "by_length"), []),
    (("reports", "reference", "recall"), "1"),
    (("reports", "probe", "control"), {"threshold": "high"}),
    (("reports", "probe", "last_asked"), 5),
    (("reports", "probe", "extra"), NESTED),
    (("reports", "other"), {"warnings": 3}),
    (("reports",), {}),
    (("info", "created"), "yesterday"),
    (("info", "request", "depth"), 10**9),
    (("info", "warnings"), ["\ud800"]),
    (("claims", 0, "probability"), "NaN"),
    (("claims", 0, "probability"), 7),
    (("claims", 0, "subject", "text"), "not a node"),
    (("claims", 0, "literature", "count"), 10**30),
    (("claims", 0, "literature", "pmids"), {"2020-2024": ["1) [click](x"]}),
    (("nodes", 1, "parent"), "Smoking"),
    (("nodes", 1, "level"), -1),
    (("nodes",), []),
]


def test_an_unsound_bundle_is_refused_and_nothing_is_stored(runs, elsewhere, write):
    sound = document_of(runs["graph"])
    elsewhere()
    for path, value in DAMAGE:
        document = copy.deepcopy(sound)
        put(document["run"], path, value)
        with pytest.raises(InputError, match="damaged"):
            import_file(write(document))
            pytest.fail(f"{path} = {value!r} was imported")
    assert store.list_runs(recorded=False) == []


def test_other_files_are_refused_in_one_sentence(runs, write):
    whole = export_run(runs["graph"], "bundle")
    flipped = whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]
    for content in (b"", b"[]", b"\xff\x00", b"[" * 100_000, whole[:-40], flipped, export_run(runs["graph"], "json")):
        with pytest.raises(InputError, match="damaged"):
            import_file(write(content))
    with pytest.raises(InputError, match="newer medprobe"):
        import_file(write(document_of(runs["graph"]) | {"medprobe_run": 99}))


def paths_in(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value[:2]) if isinstance(value, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


@pytest.mark.parametrize("name", ["graph", "dataset"])
def test_whatever_survives_random_damage_can_be_exported_and_compared(runs, elsewhere, write, name):
    sound, chance = document_of(runs[name]), random.Random(0)
    elsewhere()
    outcomes = set()
    for path in chance.sample(list(paths_in(sound["run"])), 25):
        document = copy.deepcopy(sound)
        put(document["run"], path, chance.choice([None, -1, 0, 1e15, "", "<x>", [], {}, True]))
        try:
            info = import_file(write(document)).info
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add("imported")
        for file_format in ("csv", "graphml", "json"):
            assert export_run(store.load_run(info.id), file_format)
        if cohort_of(info):
            assert export_comparison(compare_runs([info]), "json")
    assert outcomes == {"refused", "imported"}


@pytest.mark.parametrize("kind", ["graph", "associations", "abstracts"])
def test_a_recorded_example_is_recognised_here_and_is_sound_elsewhere(write, kind):
    found = [info for info in examples.recorded_runs().values() if info.request.kind == kind]
    document = document_of(store.load_run(found[0].id))
    assert import_file(write(document)).info == found[0]
    document["run"]["info"]["id"] = "example-from-another-release"
    copied = import_file(write(document))
    assert copied.is_new
    assert not copied.info.recorded
