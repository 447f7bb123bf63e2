import json

import pytest

import medprobe
from medprobe.compare.aid_words import headline
from medprobe.compare.comparison import cohorts, compare_runs, compare_stored, effects_among, like_runs
from medprobe.compare.figures.slides import slides
from medprobe.errors import InputError
from medprobe.report.exports.formats import export_comparison
from medprobe.reviews.importing import import_ratings
from medprobe.runs.passages import comparable_runs
from tests.compare.samples import info, stored_graph
from tests.support import scripted_world


def test_a_copier_gains_and_an_ignorer_gains_nothing(pupils, aided_key):
    runs = [
        medprobe.probe_exam(key=aided_key, model=f"openai:{model}", aid=aid)
        for model in ("copier", "ignorer")
        for aid in ("none", "sources")
    ]
    copier, ignorer = medprobe.compare_runs(runs).aids.to_dict("records")
    # The four clusters gain 1/2, 1/2, 1/2 and 0: a mean of 3/8 with a standard error of 1/8, and t(3) is 3.1824.
    assert [copier[key] for key in ("model", "plain", "aided", "value", "n")] == ["copier", 0.5, 0.875, 0.375, 8]
    assert (copier["low"], copier["high"]) == pytest.approx((0.375 - 3.1824 / 8, 0.375 + 3.1824 / 8), abs=1e-4)
    assert (copier["p"], copier["p_holm"]) == pytest.approx((0.0577, 2 * 0.0577), abs=1e-3)
    assert (ignorer["value"], ignorer["p"], ignorer["outcome"]) == (0, 1, "undecided")
    assert "The aid changed nothing" in ignorer["sentence"]
    # The key is the user's own, so the aid shares no source with it.
    assert not copier["open_book"]

    # Whether the runs are named or found, the ranking is that of the plain ones.
    plain = {runs[0].id, runs[2].id}
    for comparison in (compare_stored([run.id for run in runs]), compare_stored()):
        assert (set(comparison.runs), len(comparison.aids)) == (plain, 2)
        assert [summary.mean for summary in comparison.summaries_of("exam")] == [0.5, 0.5]
    assert "from 50% to 87.5% on the exam: +37.5 points" in export_comparison(comparison, "html").decode()
    assert json.loads(export_comparison(comparison, "json"))["aids"][0]["aided_runs"] == [runs[1].id]
    assert compare_stored([runs[1].id, runs[3].id]).models == [
        "copier (aided by sources)",
        "ignorer (aided by sources)",
    ]
    status, document, _ = scripted_world.medprobe("compare", "--aids")
    assert (status, [each["value"] for each in document["aids"]]) == (0, [0.375, 0])


def test_graphs_are_paired_by_concept_and_harm_is_said():
    plain = {"Gout": 0.5, "Asthma": 0.6, "Anemia": 0.7, "Sepsis": 0.9}
    aided = {"gout": 0.2, "Asthma": 0.2, "Anemia": 0.2, "Migraine": 1.0}
    infos = [info("openai:a", name, {"net_support": value}) for name, value in plain.items()]
    infos += [info("openai:a", name, {"net_support": value}, aid="sources") for name, value in aided.items()]
    infos += [info("openai:a", "Gout", {"net_support": 1}, aid="sources", size="quick")]
    infos += [info("openai:a", "Gout", {"net_support": 1}, aid="sources", prompt_set="served-small")]
    comparison = compare_runs(infos)
    [effect] = comparison.aids
    # Gaps of -0.3, -0.4 and -0.5 have a standard error of 0.1 / √3, and t(2) is 4.3027.
    assert (effect.n, effect.outcome, effect.open_book) == (3, "harms", True)
    assert (effect.difference.value, effect.difference.high) == pytest.approx((-0.4, -0.4 + 0.43027 / 3**0.5), abs=1e-4)
    assert "The aid does harm" in headline([effect])
    assert "open book" in slides(comparison)["Effect of aids"]().layout.annotations[0].text
    assert "without the aid: 3 aided runs" in comparison.warnings[-1]
    assert comparison.summaries_of("net_support")[0].mean == pytest.approx((0.5 + 0.6 + 0.7 + 0.9) / 4)
    assert list(cohorts(infos).values()) == list(like_runs(infos).values()) == [infos[:4]]


def test_datasets_count_together_as_two_samples():
    def dataset(association, right, **request):
        return info("openai:a", None, {"id_accuracy": (right, 10)}, association=association, count=5, **request)

    plain = [dataset("drug", 1), dataset("symptom", 2), dataset("gene", 10)]
    [effect] = effects_among([*plain, dataset("drug", 9, aid="terms"), dataset("symptom", 8, aid="terms")])
    assert (effect.plain, effect.aided, effect.n, effect.test) == (3 / 20, 17 / 20, 20, "Fisher")
    assert (effect.outcome, effect.open_book) == ("helps", True)


def test_an_aided_graph_is_neither_rated_nor_set_beside_plain_ones(tmp_path):
    plain, aided = (stored_graph("openai:a", "Gout", [("Urate", "Gout")], aid=aid).info for aid in (None, "terms"))
    ratings = tmp_path / "ratings.csv"
    ratings.write_text(f"reviewer,model,concept,accuracy,comprehensiveness,run\nA,openai:a,Gout,4,4,{aided.id}\n")
    with pytest.raises(InputError, match="the run is aided"):
        import_ratings(ratings)
    other = info("openai:b", "Gout", {}, aid="terms")
    for each in (plain, aided, other):
        each.versions["literature"] = "the same"
    assert comparable_runs(plain, [aided, other])[1] == []
    assert comparable_runs(aided, [plain, other])[1] == [other]
