"""Every section of Compare opens, for every kind of source."""

from dataclasses import replace
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from medprobe.checks.comention.consistency import SimulatedSet
from medprobe.claims import Claim, Term
from medprobe.compare.comparison import compare_runs
from medprobe.compare.consistency import with_consistency
from medprobe.records import Run
from medprobe.reviews.store import Rating, save_ratings
from medprobe.runs import examples
from medprobe.runs.store import save_run
from tests.compare.samples import info, stored_graph
from tests.support.app import texts

APP = Path(__file__).parents[3] / "app.py"


def opened(**query):
    app = AppTest.from_file(str(APP), default_timeout=120)
    app.query_params.update(query)
    return app.switch_page("pages/compare.py").run()


@pytest.mark.parametrize(
    ("query", "sections"),
    [
        ({}, ["Overview", "Differences", "Conditions", "Aids", "Graphs", "Shape", "Terms", "Ratings", "Tables"]),
        ({"source": "Ratings"}, ["Overview", "Differences", "Conditions", "Ratings", "Tables"]),
        (
            {"source": "Published figures", "paper": "Hamed and Lee: associations"},
            ["Terms", "Literature", "Consistency", "Tables"],
        ),
    ],
)
def test_every_section_shows_a_table_or_a_chart(query, sections):
    for model in ("a", "b"):
        for concept in ("Gout", "Asthma"):
            run = stored_graph(model, concept, [("Diet", concept), (concept, f"effect {model}")])
            save_ratings([Rating("x", model, concept, 3, len(concept) - 2, run.info.id)])
    for aid in (None, "graph"):
        save_run(Run(info("c", None, {"net_support": (1, 2)}, association="drug", aid=aid)))
    app = opened(**query)
    assert app.segmented_control(key="section").options == sections
    for section in sections:
        app.segmented_control(key="section").set_value(section).run()
        assert (list(app.exception), list(app.error)) == ([], [])
        assert app.dataframe or (section in ("Overview", "Shape") and app.get("plotly_chart")), section


def test_an_empty_home_opens_with_the_recorded_effects_of_aids(monkeypatch):
    recorded = [
        replace(info("local:small", concept, {"net_support": value - loss}, aid=aid), recorded=True)
        for concept, value, drop in (("Gout", 0.5, 0.3), ("Asthma", 0.6, 0.4), ("Anemia", 0.7, 0.5))
        for aid, loss in ((None, 0), ("sources", drop))
    ]
    monkeypatch.setattr(examples, "recorded_runs", lambda: {each.id: each for each in recorded})
    shown = texts(opened())
    assert "With sources, small went from 60% to 20% on net support in graphs: −40.0 points" in shown
    assert "The aid does harm" in shown


def test_each_models_claims_meet_each_set_of_abstracts():
    infos = []
    for model, drugs in (("a", ["aspirin", "colchicine"]), ("b", ["insulin"])):
        infos.append(info(model, None, {"claims": len(drugs)}, association="drug"))
        save_run(Run(infos[-1], claims=[Claim(Term("gout"), "treated_by", Term(drug)) for drug in drugs]))
    sets = [SimulatedSet("s", "writer", 2, ("Colchicine eased gout.", "Insulin lowers glucose."))]
    found = with_consistency(compare_runs(infos), sets=sets).consistency
    assert [(e.model, e.corpus, e.found["k"], e.found["n"]) for e in found] == [
        ("a", "writer (2)", 1, 2),
        ("b", "writer (2)", 0, 1),
    ]
