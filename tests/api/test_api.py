import doctest
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import medprobe
from tests.support.chat_server import ChatServer
from tests.support.exported_runs import FORMULA, reply

DOCS = Path(__file__).parents[2] / "docs" / "api.md"
UNCHECKED = {"literature": "none", "reference": "none"}


@pytest.fixture
def server(monkeypatch):
    with ChatServer(reply) as started:
        for name, value in started.env.items():
            monkeypatch.setenv(name, value)
        yield started


def test_the_documented_examples_run(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(DOCS.read_text(encoding="utf-8"), {}, "api.md", str(DOCS), 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples, clear_globs=False)
    assert outcome.failed == 0
    assert {"Smoking", FORMULA} <= set(examples.globs["causes"])
    assert examples.globs["wrong_ids"]["given_id"].tolist() == ["DOID:9351"]
    assert "Asthma, quick graph" in (tmp_path / "asthma.html").read_text(encoding="utf-8")


def test_every_public_name_exists_and_is_documented():
    text = DOCS.read_text(encoding="utf-8")
    members = [name for name in vars(medprobe.Result) if not name.startswith("_")]
    assert [name for name in (*medprobe.__all__, *members) if f"`{name}" not in text] == []
    assert all(callable(getattr(medprobe, name)) for name in medprobe.__all__)
    assert not hasattr(medprobe, "pd")


def test_importing_the_package_loads_nothing_else():
    code = "import sys; before = set(sys.modules); import medprobe; print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names] == ["medprobe"]


def test_the_same_call_reopens_the_run_and_progress_is_heard(server):
    stages = []
    asked = {"model": "openai:scripted", "size": (1, 1), **UNCHECKED}
    first = medprobe.probe_graph("Asthma", **asked, progress=lambda stage, done, total: stages.append(stage))
    # Two expansion questions, then the six ordered pairs of three concepts.
    assert len(server.requests) == 8
    assert medprobe.probe_graph("Asthma", **asked).id == first.id
    assert len(server.requests) == 8
    assert any("causes of Asthma" in stage for stage in stages)
    assert all(stages)


def test_a_dataframe_keeps_its_order_and_repeats_and_lists_its_gaps():
    frame = pd.DataFrame({"Cause": ["=a", "b", "=a", "c"], "Effect": ["b", pd.NA, "b", "=a"]}, index=[9, 7, 5, 3])
    result = medprobe.verify(frame, **UNCHECKED)
    assert result.claims[["subject", "object", "line"]].to_numpy().tolist() == [
        ["=a", "b", 2],
        ["=a", "b", 4],
        ["c", "=a", 5],
    ]
    assert result.skipped["line"].tolist() == [3]
    assert result.graph.edges["=a", "b"]["rows"] == 2
    assert result.claims["literature_count"].isna().all()


def test_a_results_claims_and_files_can_be_verified_again(tmp_path):
    first = medprobe.verify(text="disease,disease_id,drug\nAsthma,DOID:9351,aspirin\nGout,,colchicine", **UNCHECKED)
    for claims in (first.claims, first.export(tmp_path / "claims.xlsx"), str(first.export(tmp_path / "c", "csv"))):
        again = medprobe.verify(claims, **UNCHECKED).claims
        assert again.drop(columns="line").equals(first.claims.drop(columns="line"))
    assert first.claims["subject_id_verdict"].fillna("").tolist() == ["other_term", ""]


def test_empty_tables_keep_their_columns():
    assert {"text", "id", "match"} <= set(medprobe.ground([]))
    assert list(medprobe.verify(text="a -> b", **UNCHECKED).skipped) == ["line", "reason"]


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: medprobe.verify(), "one source"),
        (lambda: medprobe.verify([("a", "b")]), "one source"),
        (lambda: medprobe.verify("missing.csv"), "no file"),
        (lambda: medprobe.verify(pd.DataFrame()), "no claims"),
        (lambda: medprobe.probe_graph("Asthma", size="huge"), "no size"),
        (lambda: medprobe.probe_graph(" ", model="openai:scripted"), "empty"),
        (lambda: medprobe.probe_associations("food", model="openai:scripted"), "drug"),
        (lambda: medprobe.ground(["a", None]), "number 2"),
        (lambda: medprobe.ground(["a"], kind="food"), "no kind"),
        (lambda: medprobe.load_run("nope"), "no run"),
    ],
)
def test_bad_arguments_raise_input_errors_before_anything_is_asked(server, call, advice):
    with pytest.raises(medprobe.InputError, match=advice):
        call()
    assert server.requests == []
