"""`verify` and `associations` as users run them, and medprobe's own files read back."""

import json
import os
import subprocess
import sys

import pytest

from medprobe.checks.terms.run import check_terms
from medprobe.claims import Claim, Term
from medprobe.extraction.files.claims import read_claims, read_pasted
from medprobe.parsing.records import association_records
from medprobe.probes.associations.prompts import EXAMPLES
from medprobe.report.associations.network import network
from medprobe.report.associations.table import matching
from medprobe.report.exports.formats import export_run
from medprobe.runs.store import load_run
from tests.support.chat_server import ChatServer

CLAIMS = """subject,subject_id,relation,object
hypertension,DOID:9351,treated_by,zzqx
Sjögren's syndrome,,has_symptom,=dry eye
gout,,treated_by,
hypertension,DOID:10763,treated_by,aspirin
smoking,,causes,emphysema
"""


def medprobe(*arguments, env=None):
    command = [sys.executable, "-m", "medprobe", *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, env=os.environ | (env or {}), check=False)
    return done.returncode, json.loads(done.stdout)


def as_written(claims):
    return [(c.subject.text, c.subject.given_id, c.relation, c.object.text, c.object.given_id) for c in claims]


def test_verify_keeps_rows_and_order_and_reads_its_own_exports(tmp_path):
    (file := tmp_path / "claims.csv").write_text(CLAIMS, encoding="utf-8")
    status, document = medprobe("verify", file, "--model", "Ward bot", env={"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert (status, document["skipped"]) == (0, [{"line": 4, "reason": "no object in this row"}])
    assert [(claim["subject"]["id_verdict"], claim["object"]["text"]) for claim in document["claims"]] == [
        ("other_term", "zzqx"),
        (None, "=dry eye"),
        ("correct", "aspirin"),
        (None, "emphysema"),
    ]
    run = load_run(document["run"])
    queries = (("", "With a wrong id"), ("HYPER",), ("doid:10763",))
    assert [sorted(matching(run.claims, *query)) for query in queries] == [[0], [0, 2], [0, 2]]
    files = {name: export_run(run, name) for name in ("csv", "xlsx", "graphml")}
    for name, content in (files | {"json": json.dumps(document).encode()}).items():
        (tmp_path / name).write_bytes(content)
        again = read_claims(tmp_path / name)
        assert (sorted(as_written(again.claims), key=str), again.skipped) == (
            sorted(as_written(run.claims), key=str),
            [],
        )


def test_a_missing_file_is_bad_input(tmp_path):
    status, document = medprobe("verify", tmp_path / "absent.csv")
    assert (status, "There is no file" in document["error"]) == (2, True)


def test_a_gene_dataset_is_generated_and_checked_and_not_paid_for_twice():
    def answer(request):
        genes = (f"GENE{request.number}X{row}" for row in range(10))
        return json.dumps([{"DOID:2841": "asthma", "HGNC:6014": gene, "GD:1": "aging"} for gene in genes])

    with ChatServer(answer) as server:
        arguments = ("associations", "gene", "--count", 25, "--model", "openai:scripted")
        status, document = medprobe(*arguments, env=server.env)
        assert (status, len(server.requests)) == (0, 3)
        assert medprobe(*arguments, env=server.env)[1]["claims"] == document["claims"]
        assert len(server.requests) == 3
    assert [claim["relation"] for claim in document["claims"]] == ["associated_gene", "involved_in"] * 25
    assert document["claims"][1]["object"]["id_verdict"] == "malformed"


@pytest.mark.parametrize("association", EXAMPLES)
def test_the_examples_in_the_prompts_are_correct(association, real_data):
    examples = [example for group in EXAMPLES[association] for example in group]
    records = association_records(json.dumps(examples), association).records
    claims, _ = check_terms([claim for record in records for claim in record])
    assert len(records) == 4
    symp = (real_data / "ontologies" / "symp.obo").read_text(encoding="utf-8")
    for claim in claims:
        assert claim.annotation in (None, "annotated", "via_child")
        for term in (claim.subject, claim.object):
            assert term.id_verdict == "correct" or f"id: {term.given_id}\nname: {term.text}\n" in symp


@pytest.mark.parametrize(("diseases", "genes"), [(1, 3), (1, 200), (3, 7), (300, 1), (40, 40)])
def test_the_network_fits_one_picture_and_links_join_neighbouring_columns(diseases, genes):
    rows = (f"d{d},g{d * genes // 2 + g},p{g % 9 if d % 2 else g}" for d in range(diseases) for g in range(genes))
    claims = read_pasted("disease,gene,process\n" + "\n".join(rows)).claims
    shown = network(claims)
    assert 0 < len(shown.links) <= 40
    assert shown.total == len({(claim.subject.text, claim.object.text) for claim in claims})
    assert {end for link in shown.links for end in link} == set(shown.columns)
    assert all(abs(shown.columns[start] - shown.columns[end]) == 1 for start, end in shown.links)


def test_a_name_that_is_both_disease_and_symptom_is_two_nodes():
    pairs = [("leukemia", "anemia"), ("anemia", "pallor"), ("Anemia", "Pallor")]
    shown = network([Claim(Term(disease), "has_symptom", Term(symptom)) for disease, symptom in pairs])
    assert (len(shown.terms), len(shown.links)) == (4, 2)
