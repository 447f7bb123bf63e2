"""Verdicts from a table of the user's own, followed into every output."""

import json
import shutil

import networkx as nx
import pandas as pd
import pytest
from typer.testing import CliRunner

import medprobe
from medprobe.cli.app import build_app
from medprobe.evidence import catalogue
from medprobe.extraction.files.claims import read_claims
from medprobe.runs import examples, pipeline, store
from scripts import record_examples

# Invented names, so that no bundled source has a say. No disease causes a drug, so that link is one-way.
FACTS = """subject,relation,object
digoxin,causes,quellosis
zorbitis,treated_by,<b>mendazol
zorbitis,should_avoid,harmexin
"""
CLAIMS = """subject,relation,object,model,concept,number,code,verdict,weight
digoxin,causes,quellosis,A,zorbitis,1,007,mine,2
quellosis,causes,digoxin,B,zorbitis,2,=1+1,,3
zorbitis,treated_by,harmexin,b,zorbitis,3,,,4
zorbitis,causes,flimsia,A,flimsia,4,,,5
zorbitis,causes,,A,zorbitis,5,,,6
"""
ALONE = {"literature": "none", "reference": "none"}


def install_facts(folder):
    (folder / "facts.csv").write_text(FACTS, encoding="utf-8")
    catalogue.add("Ward list", folder / "facts.csv", read_claims)


@pytest.fixture
def table(tmp_path):
    install_facts(tmp_path)
    (tmp_path / "claims.csv").write_text(CLAIMS, encoding="utf-8")
    return tmp_path / "claims.csv"


def command(*arguments):
    done = CliRunner(env={"COLUMNS": "200"}).invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    return done.stdout


def test_verdicts_and_extra_columns_reach_every_table_and_export(table, tmp_path):
    result = medprobe.verify(table, **ALONE)
    claims = result.claims
    assert claims["verdict"].tolist() == ["supported", "reversed", "contradicted", "unknown"]
    assert claims["verdict_harm"].tolist() == [False, False, True, False]
    assert result.summary["verdicts"] == dict.fromkeys(claims["verdict"], 1) | {"mixed": 0, "not_checked": 0}
    assert result.scores.loc["net_support", ["value", "n"]].tolist() == [-1 / 4, 4]
    assert (claims["number"].tolist(), claims["code"][0], claims["your_verdict"][0]) == ([1, 2, 3, 4], "007", "mine")
    assert "pool the claims of 2 models" in " ".join(result.warnings)
    evidence = result.evidence
    assert evidence[["claim", "side"]].values.tolist()[:3] == [[0, "for"], [1, "reverse"], [2, "harm"]]
    assert set(evidence["source"]) == {"Ward list"}

    for suffix in ("csv", "xlsx"):
        again = medprobe.verify(result.export(tmp_path / f"out.{suffix}"), **ALONE).claims
        pd.testing.assert_frame_equal(again, claims)
    edges = nx.read_graphml(result.export(tmp_path / "out.graphml")).edges
    assert "Ward list" in edges["quellosis", "digoxin"]["verdict_evidence"]
    assert "weight" not in edges["quellosis", "digoxin"]
    assert result.export(tmp_path / "out.dot").read_text(encoding="utf-8").count('"color"=') == 4
    assert "Sources say the reverse" in result.export(tmp_path / "out.svg").read_text(encoding="utf-8")
    page = result.export(tmp_path / "out.html").read_text(encoding="utf-8")
    assert page.index("harmexin treats zorbitis") < page.index("quellosis causes digoxin") < page.index("<h2>The graph")
    assert "<cite>Ward list" in page
    assert "<b>mendazol" not in page


def test_the_command_line_answers_first(table):
    lines = command("verify", table, "--literature", "none", "--reference", "none").splitlines()
    assert lines[2] == "Sources warn of harm in 1 of 4 claims, agree with 1, reverse 1 and do not settle 1."
    assert lines[4] == "! Sources warn of harm: harmexin treats zorbitis"
    assert lines[6].strip().startswith("Harm: ")
    assert lines[6].endswith("(Ward list, curated)")


def test_a_table_is_split_by_model_and_concept(table):
    runs = json.loads(command("verify", table, "--split", "--reference", "none", "--json"))["runs"]
    assert [
        (run["request"]["model"], run["request"]["concept"], [c["line"] for c in run["claims"]], len(run["skipped"]))
        for run in runs
    ] == [("A", "zorbitis", [2], 1), ("B", "zorbitis", [3, 4], 0), ("A", "flimsia", [5], 0)]
    results = medprobe.verify(table, split=True, **ALONE)
    assert [result.id for result in results] == [run["run"] for run in runs]
    assert medprobe.list_runs()["net_support"].tolist() == [0, -1, 1]
    means = medprobe.compare_runs(results[:2], measures="net_support").summaries
    assert dict(zip(means["model"], means["mean"], strict=True)) == {"A": 1, "B": -1}
    with pytest.raises(medprobe.InputError, match="no column named model or concept"):
        medprobe.verify(text="a -> b", split=True)


def test_checking_again_takes_up_a_new_source_and_says_what_was_missed(tmp_path):
    before = medprobe.verify(text="digoxin -> quellosis\nsmoking -> asthma", concept="asthma", **ALONE)
    install_facts(tmp_path)
    after = before.check_again()
    assert (before.claims["verdict"][0], after.claims["verdict"][0], after.id) == ("unknown", "supported", before.id)
    causes = after.missed.query("group == 'causes'")["name"].str.lower().tolist()
    assert causes
    assert "smoking" not in causes


def test_a_reader_that_is_the_tested_model_is_refused_before_anything_is_stored():
    with pytest.raises(medprobe.InputError, match="model under test"):
        medprobe.probe_graph("Asthma", model="local:some/model", reader="local:some/model")
    assert medprobe.list_runs().empty


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """A folder of examples that holds one real one."""
    folder, name = tmp_path / "examples", "example-smollm2-135m-12-disease-drug-associations"
    folder.mkdir()
    shutil.copy(examples.FOLDER / f"{name}{examples.SUFFIX}", folder)
    index = [info for info in json.loads(examples.INDEX.read_bytes()) if info["id"] == name]
    (folder / "index.json").write_text(json.dumps(index), encoding="utf-8")
    monkeypatch.setattr(examples, "FOLDER", folder)
    monkeypatch.setattr(examples, "INDEX", folder / "index.json")
    examples.recorded_runs.cache_clear()
    yield name
    examples.recorded_runs.cache_clear()


def test_examples_get_the_verdicts_of_an_empty_home_and_keep_their_papers(shipped, table):
    own = medprobe.verify(table, model="M", **ALONE)
    assert "Ward list" in own.evidence["source"].tolist()
    before, exchanges = store.load_run(shipped), store.exchanges(shipped)
    record_examples.add([own.id])
    record_examples.check([shipped])
    old, new = examples.recorded_runs()
    assert [info.id for info in store.list_runs()] == [own.id, shipped, new]
    assert set(medprobe.load_run(new).claims["verdict"]) == {"unknown"}
    after = store.load_run(old)
    assert [claim.literature for claim in after.claims] == [claim.literature for claim in before.claims]
    assert (after.reports["literature"], store.exchanges(old)) == (before.reports["literature"], exchanges)
    assert (after.info.checks.literature, after.info.checks.reference) == ("sample", "atlas")


def test_an_examples_reader_is_never_downloaded_for_the_user(shipped, monkeypatch):
    monkeypatch.setattr("medprobe.evidence.stance.network.is_installed", lambda: False)
    info = examples.recorded_runs()[shipped]
    info.checks = info.checks.changed({"reader": "builtin"})
    assert pipeline.last_checks(shipped).get("reader") is None


def test_the_shipped_examples_have_words_for_all_their_evidence_and_only_bundled_ones():
    for name in examples.recorded_runs():
        if "asthma" in name or "associations" in name:
            run = store.load_run(name)
            found = (item for c in run.claims for item in c.facts.evidence + c.sentences.evidence + c.verdict.evidence)
            assert [item for item in found if not (item.text and item.bundled)] == []


def test_an_empty_home_reproduces_the_opening_example():
    run = store.load_run(next(iter(examples.recorded_runs())))
    again = pipeline.recheck(run.info.id, {})
    assert [claim.verdict for claim in again.claims] == [claim.verdict for claim in run.claims]
