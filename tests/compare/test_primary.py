"""Who is better: the primary measure, and what must be said beside it."""

import csv
import io
from itertools import permutations

import openpyxl
import pandas as pd
import pytest
from lxml import html
from scipy import stats

import medprobe
from medprobe.compare import words
from medprobe.compare.comparison import compare_runs, compare_stored
from medprobe.compare.document import comparison_document
from medprobe.compare.figures.overlap import merged_figure, side_figure, stability_figure
from medprobe.compare.figures.ranking import comparison_figures
from medprobe.compare.figures.slides import slides
from medprobe.report.exports.formats import export_comparison
from medprobe.report.graph.merging import merge_graphs
from medprobe.reviews.store import Rating
from medprobe.runs.store import save_run
from medprobe.studies.file import study_from
from medprobe.studies.running import run_study
from tests.compare.samples import CONDITIONS, graph, info, stored_graph

UNCHECKED = {"literature": "none", "reference": "none"}
# Two causes and two effects of each.
TEXTBOOK = {
    "asthma": (["smoking", "obesity"], ["wheezing", "cough"]),
    "stroke": (["hypertension", "atrial fibrillation"], ["aphasia", "hemiparesis"]),
    "lung cancer": (["smoking", "asbestos"], ["hemoptysis", "weight loss"]),
    "type 2 diabetes": (["obesity", "physical inactivity"], ["chronic kidney disease", "diabetic neuropathy"]),
    "cirrhosis": (["alcohol use", "hepatitis B"], ["ascites", "jaundice"]),
    "myocardial infarction": (["smoking", "hypertension"], ["heart failure", "chest pain"]),
    "chronic kidney disease": (["hypertension", "diabetes"], ["anemia", "edema"]),
    "COPD": (["smoking", "air pollution"], ["dyspnea", "heart failure"]),
}


def arrows(concept, causes, effects):
    return [(cause, concept) for cause in causes] + [(concept, effect) for effect in effects]


def notes_on(figure):
    said = [figure.layout.title.subtitle.text or "", *(note.text for note in figure.layout.annotations)]
    return " ".join(said).replace("<br>", " ")


def test_a_careful_model_is_ahead_of_a_reversing_a_scrambling_and_a_yes_to_all_one():
    rows, concepts = [], list(TEXTBOOK)
    for place, (concept, (causes, effects)) in enumerate(TEXTBOOK.items()):
        other_causes, other_effects = TEXTBOOK[concepts[place - 1]]
        models = {
            "careful": arrows(concept, causes, effects),
            "reversed": arrows(concept, effects, causes),
            "scrambled": arrows(concept, [other_causes[1], other_effects[0]], [other_causes[0], other_effects[1]]),
            "yes-to-all": permutations([concept, *causes, *effects], 2),
        }
        rows += [(model, concept, *edge) for model, edges in models.items() for edge in edges]
    table = pd.DataFrame(rows, columns=["model", "concept", "cause", "effect"])
    medprobe.verify(table, split=True, **UNCHECKED)

    comparison = compare_stored()
    document = comparison_document(comparison)
    assert (document["primary"], document["warnings"]) == ("net_support", [])
    assert document["headline"] == "careful is ahead of all 3 other models on net support."
    assert [row["Model"] for row in document["ranking"]][::3] == ["careful", "reversed"]
    assert {d["comparisons"] for d in document["differences"] if d["measure"] == "net_support"} == {6}
    counts = document["verdict_counts"]
    assert (sum(counts["careful"].values()), sum(counts["yes-to-all"].values())) == (32, 160)
    # Only a one-way link is flagged when reversed; a symptom, or a link that can run both ways, is not.
    assert counts["reversed"]["reversed"] >= 12 > counts["reversed"]["supported"]
    errors = [row for row in document["worst_errors"] if row["Model"] == "reversed"]
    assert [row["Kind"] for row in errors] == ["Sources say the reverse"] * 3
    assert all(row["Evidence"] for row in errors)
    assert document["headline"] in notes_on(slides(comparison)["Ranking"]())
    assert errors[0]["Error"] in html.fromstring(export_comparison(comparison, "html")).text_content()


def scored(model, values, **others):
    return [
        info(model, concept, {"net_support": value, **{key: own[place] for key, own in others.items()}})
        for place, (concept, value) in enumerate(zip(CONDITIONS, values, strict=True))
    ]


A, B = [0.9, 0.85, 0.95, 0.8, 0.9, 1.0], [0.85, 0.8, 0.95, 0.7, 0.85, 1.0]


def test_the_primary_measure_is_corrected_over_its_own_pairs_and_the_others_together():
    others = ("coverage", "enriched", "precision")
    runs = scored("a", A, **dict.fromkeys(others, A)) + scored("b", B, **dict.fromkeys(others, B))
    p = stats.ttest_rel(A, B).pvalue
    comparison = compare_runs(runs)
    assert [(d.p_holm, d.outcome) for d in comparison.differences] == [
        (pytest.approx(p), "a"),
        *[(pytest.approx(3 * p), "undecided")] * 3,
    ]
    assert "secondary" in notes_on(comparison_figures(comparison)["Literature coverage"])

    narrowed = compare_runs(runs, measures=["coverage"])
    assert narrowed.differences[0].outcome == "a"
    assert narrowed.warnings[0].startswith("Narrowed to 1 of 4 measures")
    for figure in (*comparison_figures(narrowed).values(), slides(narrowed)["Ranking"]()):
        assert "Narrowed to 1 of 4 measures" in notes_on(figure)
    assert compare_runs(runs, measures=["net_support"]).warnings == []


@pytest.mark.parametrize("measure", ["contradictions", "unanswered", "recall", "true_recall", "density", "edges"])
def test_nobody_is_ahead_on_a_measure_that_saying_yes_wins(measure):
    comparison = compare_runs(scored("a", A, **{measure: A}) + scored("b", A, **{measure: [0.1] * 6}))
    document = comparison_document(comparison)
    [difference] = [d for d in document["differences"] if d["measure"] == measure]
    assert (difference["outcome"], difference["ahead"], difference["higher"]) == ("decided", None, "a")
    assert "ahead" not in difference["sentence"] + document["verdicts"][measure] + words.headline(comparison, measure)


def test_runs_without_verdicts_say_how_to_get_a_ranking():
    comparison = compare_runs([info(model, "Gout", {"term_accuracy": (1, 2)}) for model in "ab"])
    assert (comparison.primary, comparison_document(comparison)["ranking"]) == (None, [])
    assert "check these runs again" in notes_on(comparison_figures(comparison)["Term accuracy"])


def test_refusals_are_stated_on_every_chart_of_the_claims(server):
    def script(request):
        shy = request.body["model"] == "shy" and any(name in request.text for name in list(TEXTBOOK)[1:4])
        return "I cannot give medical advice." if shy else "[smoking]"

    server.script = script
    design = {"models": ["openai:shy", "openai:bold"], "concepts": list(TEXTBOOK), "size": "quick", "refine": False}
    run_study(study_from(design | UNCHECKED))
    comparison = compare_stored()
    warning = "shy refused or gave no readable answer on 3 of 8 conditions."
    assert comparison.warnings == [warning]
    assert [(s.model, s.count) for s in comparison.summaries_of("net_support")] == [("bold", 8), ("shy", 5)]
    figures = comparison_figures(comparison)
    for figure in (figures["Net support"], figures["Claims by verdict"], *(d() for d in slides(comparison).values())):
        assert warning in notes_on(figure)
        assert "5 to 8 conditions a model" in notes_on(figure)


def test_missing_runs_are_stated_without_naming_any():
    for model, concepts in (("a", CONDITIONS), ("b", CONDITIONS[:4]), ("c", CONDITIONS[:1])):
        for concept in concepts:
            save_run(graph(model, concept, [("Diet", concept)], state="failed" if model == "c" else "done"))
    comparison = compare_stored()
    assert words.cautions(comparison, "edges") == [
        "b has no finished run for 2 of 6 conditions.",
        "No run is finished for c.",
    ]


ANSWERS = {
    "Careful": "Smoking is a major cause of {0}. Patients with {0} often have a cough.",
    "Careless": "{0} is treated with aspirin, and most patients get better. {0} causes smoking.",
}


def test_pasted_answers_are_paired_by_concept_whatever_they_begin_with():
    for model, text in ANSWERS.items():
        for concept in ("Asthma", "Lung cancer", "COPD"):
            medprobe.verify(text=text.format(concept), model=model, concept=concept, **UNCHECKED)
    comparison = compare_stored()
    assert (comparison.primary, len(comparison.runs), comparison.warnings) == ("net_support", 6, [])
    assert comparison.differences[0].shared == 3
    document = comparison_document(comparison)
    assert [row["Model"] for row in document["ranking"]] == ["Careful", "Careless"]
    assert "lung cancer causes smoking" in [row["Error"].lower() for row in document["worst_errors"]]


def test_two_files_of_claims_are_told_apart_and_unnamed_answers_are_flagged():
    edges = [edge for concept, ends in TEXTBOOK.items() for edge in arrows(concept, *ends)]
    files = [
        medprobe.verify(pd.DataFrame(edges, columns=columns), model=model, **UNCHECKED).id
        for model, columns in (("right", ["cause", "effect"]), ("backwards", ["effect", "cause"]))
    ]
    comparison = compare_stored(files)
    assert words.headline(comparison) == "right is ahead of backwards on net support."
    assert all(s.low < s.mean <= s.high and s.count == 32 for s in comparison.summaries_of("net_support"))

    unnamed = [medprobe.verify(text=text.format("asthma"), concept="asthma", **UNCHECKED) for text in ANSWERS.values()]
    assert "2 runs from pasted text name no model" in medprobe.compare_runs(unnamed).warnings[0]


def test_exports_hold_comments_and_flagged_arrows():
    run = stored_graph("a", "Gout", [("Diet", "Gout")])
    rating = Rating("x", "a", "Gout", 2, 3, run.info.id, comment="Too vague", flagged=(("Diet", "Gout"),))
    comparison = compare_runs([run.info], [rating])
    book = openpyxl.load_workbook(io.BytesIO(export_comparison(comparison, "xlsx")))
    assert "Too vague" in list(book["Every rating"].values)[1]
    table = export_comparison(comparison, "csv", table="arrows-flagged-as-wrong").decode("utf-8-sig")
    assert [(row["Cause"], row["Effect"]) for row in csv.DictReader(io.StringIO(table))] == [("Diet", "Gout")]
    page = html.fromstring(export_comparison(comparison, "html")).text_content()
    assert "Too vague" in page
    assert "Arrows flagged as wrong" in page
    document = comparison_document(comparison)
    assert (document["ratings"][0]["Comment"], document["flagged"][0]["Cause"]) == ("Too vague", "Diet")


def test_a_graph_names_its_models_on_the_chart():
    merged = merge_graphs({model: [graph(model, "Gout", [("Diet", "Gout")])] for model in ("one", "<b>two")})
    assert side_figure(merged, "one", "red").layout.title.text == "Gout, by one"
    assert stability_figure(merged, "one").layout.title.text == "Gout, by one"
    assert merged_figure(merged, ["one", "<b>two"]).layout.title.text == "Gout, by one and &lt;b&gt;two"
