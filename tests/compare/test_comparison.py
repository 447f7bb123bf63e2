import json
from copy import deepcopy
from dataclasses import replace

import pytest
from scipy import stats

from medprobe.checks.base import Check, Report
from medprobe.checks.registry import register, unregister
from medprobe.compare import tables, words
from medprobe.compare.comparison import Cohort, cohorts, compare_runs, like_runs, short_names
from medprobe.compare.document import comparison_document
from medprobe.compare.figures.ranking import comparison_figures, heat_map_figure
from medprobe.compare.opening import remembered_comparison
from medprobe.compare.published import hamed_comparison, medg_comparison
from medprobe.errors import InputError
from medprobe.measures import Breakdown, Measure
from medprobe.reviews.store import Rating
from tests.compare.samples import CONDITIONS, info

GOOD = [18, 17, 19, 16, 18, 20]
POOR = [9, 10, 8, 9, 11, 9]


def runs(model, hits, measure="term_accuracy", **options):
    return [info(model, concept, {measure: (k, 20)}, **options) for concept, k in zip(CONDITIONS, hits, strict=False)]


def test_a_clear_lead_is_named_with_scipys_interval():
    comparison = compare_runs(runs("good", GOOD) + runs("poor", POOR))
    [difference] = comparison.differences
    expected = stats.ttest_rel([k / 20 for k in GOOD], [k / 20 for k in POOR])
    assert (difference.estimate.low, difference.estimate.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert words.outcome(comparison) == "On term accuracy, good is ahead of poor."
    assert words.sentence(comparison, difference) == (
        "good is ahead of poor on term accuracy, by 43.3 points (95% interval 33.0 to 53.7) over 6 conditions; "
        "p < 0.001."
    )
    assert (comparison.summaries[0].pooled["k"], comparison.summaries[0].pooled["n"]) == (108, 120)
    assert comparison.warnings == []


@pytest.mark.parametrize(
    ("measure", "verdict"),
    [("wrong", "On wrong claims, b is ahead of a."), ("density", "On density, a is higher than b.")],
)
def test_more_is_not_always_better(measure, verdict):
    assert words.outcome(compare_runs(runs("a", GOOD, measure) + runs("b", POOR, measure))) == verdict


def test_a_lead_that_does_not_survive_holm_is_undecided():
    near = [17, 16, 19, 14, 17, 20]
    assert compare_runs(runs("a", GOOD) + runs("b", near)).differences[0].outcome == "a"
    with_third = compare_runs(runs("a", GOOD) + runs("b", near) + runs("c", [20, 12, 20, 15, 20, 17]))
    assert with_third.differences[0].estimate.p < 0.05
    assert "after correcting for 3 comparisons" in words.sentence(with_third, with_third.differences[0])
    assert "by luck" in words.correction_hint(with_third, "term_accuracy")
    assert words.outcome(with_third) == "The data do not decide between a, b and c on term accuracy."


def test_repeats_are_averaged_and_do_not_add_to_n():
    repeated = [run for repeat in (1, 2, 3) for run in runs("a", [10 + repeat, 14], repeat=repeat)]
    comparison = compare_runs(repeated + runs("b", [10, 10]))
    assert comparison.differences[0].gaps == pytest.approx((0.1, 0.2))
    assert (comparison.summaries[0].count, comparison.summaries[0].pooled["n"]) == (2, 40)


def test_only_shared_conditions_are_paired_and_one_decides_nothing():
    comparison = compare_runs([*runs("a", GOOD), info("b", "ASTHMA", {"term_accuracy": (0, 20)})])
    assert (comparison.differences[0].gaps, comparison.differences[0].outcome) == ((0.9,), "too_few")
    assert "too few conditions in common" in words.outcome(comparison)
    assert "do not all have the same conditions" in comparison.warnings[0]


def test_a_missing_figure_is_not_zero():
    unchecked = [info("b", concept, {"nodes": 5}) for concept in CONDITIONS]
    comparison = compare_runs(runs("a", GOOD) + unchecked)
    assert [summary.model for summary in comparison.summaries_of("term_accuracy")] == ["a"]
    assert "Not measured for b." in words.caveats(comparison, "term_accuracy")
    assert {row[1] for row in heat_map_figure(comparison).data[0].z} == {None}


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        ({"size": "paper"}, "size"),
        ({"prompt_set": "small"}, "prompt set"),
        ({"prompts": {"edge": "{cause}? {effect}?"}}, "prompt set"),
        ({"setup": {"Literature": "live", "Reference": "x"}}, "literature"),
        ({"setup": {"Literature": "sample", "Reference": "y"}}, "reference"),
        ({"setup": {"Literature": "sample", "Reference": "x", "Judge": "openai:j"}}, "judge"),
    ],
)
def test_unlike_runs_are_flagged_on_the_chart_too(options, setting):
    usual = {"setup": {"Literature": "sample", "Reference": "x", "Judge": "none"}}
    comparison = compare_runs(runs("a", GOOD, **usual) + runs("b", POOR, **usual | options))
    [warning] = comparison.warnings
    assert warning.startswith(f"These runs differ in {setting} (")
    assert f"differ in {setting}" in comparison_figures(comparison)["Term accuracy"].layout.title.subtitle.text


def test_one_model_at_two_sizes_is_not_taken_for_repeats():
    both = runs("a", GOOD) + runs("a", POOR[:3], size="paper")
    assert list(cohorts(both)) == [Cohort("graphs", "medium"), Cohort("graphs", "paper")]
    assert compare_runs(both).models == ["a (medium)", "a (paper)"]


def test_density_from_logits_is_not_tested_against_a_chat_models():
    small = runs("a", GOOD, "density", prompt_set="small") + runs("b", POOR, "density", prompt_set="small")
    comparison = compare_runs(small + runs("chat", POOR, "density"))
    assert [d.outcome for d in comparison.differences] == ["a", "not_comparable", "not_comparable"]
    assert words.outcome(comparison) == "On density, a is higher than b. The rest cannot be compared."
    assert ["†" in tables.overview_rows(comparison)[0][model] for model in comparison.models] == [True, True, False]


def test_capped_cycles_are_lower_bounds_and_not_tested():
    capped = [info("a", c, {"cycles": {"value": 1000 + i, "at_least": True}}) for i, c in enumerate(CONDITIONS)]
    comparison = compare_runs(capped + [info("b", concept, {"cycles": 3}) for concept in CONDITIONS])
    assert (words.mean_text(comparison.summaries[0])[:9], comparison.summaries[0].low) == ("at least ", None)
    assert comparison.differences[0].outcome == "not_comparable"


def test_datasets_are_compared_within_their_type_and_may_have_a_corpus_each():
    datasets = [
        info(model, None, {"coverage": (k, 100)}, association=kind, setup={"Literature": f"{kind} corpus"})
        for model, kind, k in [("a", "drug", 90), ("b", "drug", 60), ("a", "gene", 50), ("b", "gene", 52)]
    ]
    comparison = compare_runs(datasets)
    assert comparison.differences[0].estimate.p == pytest.approx(stats.fisher_exact([[90, 10], [60, 40]]).pvalue)
    assert words.outcome(comparison).startswith("On literature coverage, a is ahead of b for disease–drug. The data")
    assert comparison.warnings == []


def test_ratings_join_their_run_or_else_their_model_and_condition():
    own = runs("openai:a", GOOD[:2])
    ratings = [
        Rating("x", "openai:a", "Asthma", 4, 3, own[0].id),
        Rating("y", "openai:a", "Asthma", 3, None, own[0].id),
        Rating("x", "A", "gout", 2, 2),
        Rating("x", "openai:a", "Gout", 1, 1, "a run that is not compared"),
        Rating("x", "another model", "Gout", 1, 1),
    ]
    cells = compare_runs(own, ratings).cells
    assert [(c.figures["accuracy"].value, c.figures["comprehensiveness"].value) for c in cells] == [(3.5, 3), (2, 2)]


def test_what_cannot_be_compared_is_said():
    with pytest.raises(InputError, match="one kind"):
        compare_runs([*runs("a", GOOD), info("a", None, {"claims": 5}, association="drug")])
    with pytest.raises(InputError, match="no finished"):
        compare_runs(runs("a", GOOD, state="failed"))
    with pytest.raises(InputError, match="choose from term_accuracy"):
        compare_runs(runs("a", GOOD), measures=["recall"])
    assert compare_runs(runs("a", GOOD) + runs("b", POOR[:2], state="stopped")).warnings == [
        "No run is finished for b.",
        "Left out as unfinished or without claims: 2 of the runs.",
    ]


def test_names_are_shortened_only_while_distinct_and_go_by_size():
    family = [f"local:HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("1.7B", "135M", "360M")]
    assert list(short_names(family).values()) == ["SmolLM2-135M", "SmolLM2-360M", "SmolLM2-1.7B"]
    assert set(short_names(["ollama:llama3:8b", "groq:llama3:8b"]).values()) == {"ollama:llama3:8b", "groq:llama3:8b"}


def test_a_click_on_the_heat_maps_mean_or_on_a_gap_opens_no_run():
    own = [info("a", "Gout", {"edges": 9}), info("a", "Acne", {"edges": 1}), info("b", "Gout", {"edges": 5})]
    points = comparison_figures(compare_runs(own))["Heat map"].data[1]
    opens = {(x, y): run for x, y, (run,) in zip(points.x, points.y, points.customdata, strict=True)}
    assert opens == {(0, 0): own[0].id, (1, 0): own[2].id, (2, 0): "", (0, 1): own[1].id, (1, 1): "", (2, 1): ""}


def test_an_example_that_was_checked_again_does_not_join_two_models_of_the_users():
    copies = [replace(each, copy_of="example") for each in runs("recorded", GOOD)]
    own = runs("a", GOOD) + runs("b", POOR)
    assert list(like_runs(copies + own).values()) == [own]
    assert list(like_runs(copies).values()) == [copies]


def test_a_remembered_comparison_follows_its_runs_and_ratings():
    own = runs("a", GOOD)
    first = remembered_comparison(own, [])
    assert remembered_comparison(deepcopy(own), []) is first
    assert "accuracy" in remembered_comparison(own, [Rating("x", "a", "Asthma", 4, 3, own[0].id)]).measures
    checked_again = deepcopy(own)
    checked_again[0].metrics["figures"]["term_accuracy"]["value"] = 0
    assert remembered_comparison(checked_again, []).summaries[0].spread.minimum == 0


def test_markup_in_names_stays_text_in_every_chart():
    markup = '<a href="x">x<b> %{y}'
    figures = {
        "term_accuracy": (3, 9),
        "density": 0.2,
        "coverage\tcauses\t2020": (1, 3),
        "terms\tconcept\tname": (1, 2),
    }
    own = [info(model, concept, figures) for model in (markup, "b") for concept in (markup, "Gout")]
    charts = comparison_figures(compare_runs(own, [Rating("x", markup, markup, 2, 3, own[0].id)]))
    assert {"Heat map", "Terms", "Literature by period", "Rated accuracy against shape"} <= set(charts)
    for chart in charts.values():
        text = json.dumps(chart.to_plotly_json(), default=str)
        assert "&lt;a" in text
        assert "<a " not in text
        assert " %{y}" not in text


@pytest.mark.parametrize("published", [medg_comparison, hamed_comparison])
def test_published_figures_carry_their_credit_on_every_chart(published):
    comparison = published()
    charts = comparison_figures(comparison).values()
    assert len(charts) >= 4
    assert all(chart.layout.title.subtitle.text.startswith("Published figures, not measured") for chart in charts)
    assert json.loads(json.dumps(comparison_document(comparison), allow_nan=False))["runs"] == []
    assert "Published figures" in tables.comparison_tables(comparison)["Sources and method"][0]["Value"]


def test_a_registered_check_brings_its_breakdown_caveat_and_settings():
    check = Check(
        name="rhyme",
        title="Rhyme",
        report_type=Report,
        run=lambda claims, context: (list(claims), {}),
        measures=(Measure("rhymes", "Rhymes", "They rhyme.", depends_on="Accent", caveat="Rhyme is no reason."),),
        breakdowns=(Breakdown("rhyming", "By rhyme", "Rhymes by length", ("Relation", "Length", "Share", "Claims")),),
    )
    figures = {"rhymes": (1, 4), "rhyming\tcauses\tshort": {"value": 0.5, "k": 1, "n": 2, "chance": 0.1}, "nodes": 3}
    infos = [info(model, "Gout", figures, setup={"Accent": model}) for model in ("a", "b")]
    assert compare_runs(infos).measures == ["nodes"]
    register(check)
    try:
        comparison = compare_runs(infos)
        document, charts = comparison_document(comparison), comparison_figures(comparison)
        row = tables.comparison_tables(comparison)["By rhyme"][0]
    finally:
        unregister(check)
    assert document["caveats"]["rhymes"] == ["Accent: a and b.", "Rhyme is no reason."]
    assert document["warnings"] == ["These runs differ in accent (a | b): the figures may depend on it."]
    assert document["rhyming"][0] == row
    assert [row[key] for key in ("Relation", "Length", "Share", "Claims", "Chance")] == ["Causes", "short", 0.5, 2, 0.1]
    assert charts["By rhyme"].data[0].x == (0.5,)
