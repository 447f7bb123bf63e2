"""The papers' summary tables must follow from their raw rows through the code that sums up runs."""

import csv
from pathlib import Path

import pytest

from medprobe.checks.terms.check import BY_KIND
from medprobe.compare import tables
from medprobe.compare.breakdowns import rating_correlations
from medprobe.compare.comparison import compare_ratings
from medprobe.compare.document import comparison_document
from medprobe.compare.published import hamed_comparison, medg_comparison
from medprobe.compare.words import outcome
from medprobe.files.folders import DATA
from medprobe.reviews.importing import import_ratings
from medprobe.reviews.store import SCALES, list_ratings
from medprobe.reviews.summary import summarise_ratings

STATISTICS = {"mean": "Mean", "min": "Minimum", "max": "Maximum", "sd": "SD"}


def printed(name):
    with (Path(__file__).parent / "printed" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def agrees(value, cell):
    """Within half a unit of the last printed digit."""
    return abs(value - float(cell)) <= 0.5 * 10 ** -len(cell.partition(".")[2]) + 1e-9


@pytest.fixture
def imported():
    assert import_ratings(DATA / "published" / "medg_ratings.csv").counts["added"] == 180
    return list_ratings()


def test_table_1_but_for_its_two_misprints(imported):
    summary = summarise_ratings(imported)
    ours = {(graph["condition"], graph["model"]): graph for graph in summary["graphs"]}
    ours |= {(condition, "Average"): means for condition, means in summary["conditions"].items()}
    cells = [
        (row, scale, ours[row["condition"], row["model"]]) for row in printed("medg_table1_means") for scale in SCALES
    ]
    assert len(cells) == 160
    assert [(row["condition"], row["model"], s) for row, s, own in cells if not agrees(own[s], row[f"{s}_mean"])] == [
        ("Malignant neoplasms of liver", "Llama3-70b", "comprehensiveness"),
        ("Malignant neoplasms of liver", "PalmyraMed-70b", "comprehensiveness"),
    ]
    variances = [agrees(own[f"{s}_variance"], row[f"{s}_pm"]) for row, s, own in cells if row[f"{s}_pm"]]
    assert variances == [True] * 69
    for row in printed("medg_table1_summary"):
        for scale in SCALES:
            own = summary["models"][row["model"]]
            assert agrees(own[scale], row[f"{scale}_mean"])
            assert agrees(own[f"{scale}_variance"], row[f"{scale}_avg_variance"])


def test_table_6(imported):
    rows = tables.condition_rows(compare_ratings(imported), "accuracy")
    expected = printed("medg_table6_condition_scores")
    assert [f"{row['Rated accuracy']:.2f}" for row in rows] == [row["accuracy"] for row in expected]
    ours = {row["Condition"]: row for row in rows}
    assert all(agrees(ours[row["condition"]][f"Rated {s}"], row[s]) for row in expected for s in SCALES)


def test_alphas(imported):
    summary = summarise_ratings(imported)
    for row in printed("check_krippendorff_alpha"):
        alphas = summary["alpha"] if row["model"] == "all" else summary["models"][row["model"]]["alpha"]
        assert alphas[row["measure"]] == pytest.approx(float(row["alpha_ordinal"]), abs=5e-5)


def test_paired_tests_and_that_none_is_decided(imported):
    by_import = comparison_document(compare_ratings(imported))["differences"]
    published = comparison_document(medg_comparison(["precision", "recall"]))["differences"]
    ours = {(d["measure"], d["a"], d["b"]): d for d in by_import + published}
    columns = {"mean_diff": "value", "ci95_low": "low", "ci95_high": "high", "p_paired_t": "p"}
    columns |= {"p_wilcoxon_normal_approx": "p_wilcoxon", "p_exact_signflip": "p_sign_flip"}
    expected = printed("check_paired_tests")
    assert len(ours) == len(expected) == 12
    for row in expected:
        own = ours[row["measure"], row["model_a"], row["model_b"]]
        assert {c: own[key] for c, key in columns.items()} == pytest.approx(
            {c: float(row[c]) for c in columns}, abs=5.1e-5
        )
        assert (own["outcome"], own["ahead"]) == ("undecided", None)
    assert outcome(medg_comparison()) == (
        "The data do not decide between GPT-4, Llama3-70b and PalmyraMed-70b on rated accuracy."
    )


def disagreements(table, labels):
    ours = {(row["Measure"], row["Model"]): row for row in tables.summary_rows(medg_comparison())}
    return {
        (row["model"], row["statistic"], column)
        for row in printed(table)
        for column, label in labels.items()
        if not agrees(ours[label, row["model"]][STATISTICS[row["statistic"]]], row[column])
    }


def test_table_2_but_for_the_seven_cells_that_were_cut_off():
    labels = {"precision": "Reference precision", "recall": "Reference recall"}
    assert disagreements("medg_table2_precision_recall", labels) == {
        ("Llama3-70b", "mean", "precision"),
        ("Llama3-70b", "sd", "recall"),
        ("PalmyraMed-70b", "mean", "precision"),
        ("PalmyraMed-70b", "mean", "recall"),
        ("PalmyraMed-70b", "min", "precision"),
        ("GPT-4", "mean", "precision"),
        ("GPT-4", "mean", "recall"),
    }


def test_table_11_and_the_footer_of_table_8():
    sizes = {"nodes": "Concepts", "edges": "Edges"}
    assert disagreements("medg_table11_nodes_edges", sizes) == set()
    shape = {"density": "Density", "reciprocity": "Reciprocity", "cycles": "Cycles"}
    assert disagreements("medg_table8_summary", sizes | shape) == set()


def test_table_7():
    rows = tables.condition_rows(medg_comparison(), "precision")
    expected = printed("medg_table7_condition_precision_recall")
    assert [row["Condition"] for row in rows] == [row["condition"] for row in expected]
    for own, row in zip(rows, expected, strict=True):
        assert own["Reference precision"] == pytest.approx(float(row["precision"]), abs=5e-4)
        assert own["Reference recall"] == pytest.approx(float(row["recall"]), abs=5e-4)


def test_ratings_against_shape():
    found = {
        c.measure: (round(c.rho, 2), round(c.p, 2))
        for c in rating_correlations(medg_comparison())
        if c.scale == "accuracy"
    }
    assert found == {
        "density": (-0.19, 0.15),
        "reciprocity": (-0.26, 0.04),
        "cycles": (-0.21, 0.11),
        "precision": (0.16, 0.23),
    }


def test_hamed_and_lees_tables_keep_their_values():
    comparison = hamed_comparison()
    rows = tables.breakdown_rows(comparison, BY_KIND)
    terms = {(r["Dataset type"], r["Term"], r["Matched by"]): r["Accuracy"] for r in rows}
    assert len(terms) == 16
    assert terms["Disease–symptom", "Symptom", "name or synonym"] == pytest.approx(0.6114)
    periods = {(row["Claims"], row["Period"]): row for row in tables.period_rows(comparison)}
    last = periods["Disease–drug", "2020-2024"]
    assert (last["Found together"], last["Mean records per claim"], last["95% low"]) == (
        pytest.approx(0.9048),
        107.34,
        None,
    )
    with (DATA / "published" / "hamed_simulated.csv").open(encoding="utf-8") as file:
        percentages = [row["percent"] for row in csv.DictReader(file)]
    assert [f"{row['Share'] * 100:.2f}" for row in tables.consistency_rows(comparison)] == percentages


def test_published_ratings_never_enter_the_store():
    assert len(medg_comparison().ratings) == 180
    assert list_ratings() == []
