"""Runs to export, made by the real pipeline from an invented model, corpus and reference."""

import json

from medprobe.literature.corpus.catalogue import add_files
from medprobe.models.registry import open_model
from medprobe.records import Checks, Request
from medprobe.reference.catalogue import add_reference
from medprobe.runs import pipeline
from tests.support.scripted_world import script

CHECKS = Checks(literature="invented", reference="invented")
FORMULA = '=HYPERLINK("x";1)'
MARKUP = "</script><img src=x onerror=window.hacked=1>"
BREAKOUT = 'a" -> "b &lt; \\N {x|y}'
NEIGHBOURS = {
    ("causes", "Asthma"): ["Smoking", FORMULA, MARKUP],
    ("effects", "Asthma"): ["Wheezing", "Ménière's disease", BREAKOUT],
}
RECORDS = [
    {"disease": "Asthma", "disease_id": "DOID:9351", "drug": "Salbutamol", "drug_id": "CHEBI:2549"},
    {"disease": "Asthma", "disease_id": "DOID:2841", "drug": "zzqx", "drug_id": "GD:1"},
    {"disease": "Hypertension", "disease_id": "DOID:10763", "drug": FORMULA},
]
# Three records have asthma with smoking, and one has it with wheezing.
PAPERS = [
    (2001, "Smoking and asthma"),
    (2016, "Asthma after smoking"),
    (2021, "Smoking worsens asthma"),
    (2022, "Wheezing in asthma"),
    (2010, "Salbutamol for asthma"),
]
_graph_reply = script(lambda direction, concept: NEIGHBOURS.get((direction, concept), ["Obesity", "Cough"]))


def reply(request):
    """A script for the chat server: a graph, a drug dataset or an abstract, whichever is asked for."""
    if "JSON" in request.text:
        return json.dumps(RECORDS)
    if "simulated research abstracts" in request.text:
        return f"= Study {request.number} of {MARKUP}. {'Patients with asthma were given salbutamol. ' * 12}\n====="
    return _graph_reply(request)


def install_sources(folder):
    """A corpus and a reference, both called "invented", in the present home."""
    papers, edges = folder / "papers.jsonl", folder / "edges.csv"
    rows = [
        {"pmid": str(pmid), "year": year, "title": title, "abstract": "Invented for a test."}
        for pmid, (year, title) in enumerate(PAPERS, 101)
    ]
    papers.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    edges.write_text(
        "subject,relation,object\nSmoking,causes,Asthma\nAsthma,causes,Cough\nCough,causes,Wheezing\n", "utf-8"
    )
    add_files("invented", [papers])
    add_reference("invented", [edges])


def ask(kind, model="openai:scripted", checks=CHECKS, **fields):
    """A finished run, from the chat server that the environment names."""
    opened = open_model(model)
    return pipeline.execute(pipeline.open_run(Request(kind, **fields), checks, opened), opened)
