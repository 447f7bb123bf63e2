"""Each format is read back by a program other than the one that wrote it."""

import csv
import io
import json
import shutil
import subprocess
from dataclasses import replace

import networkx as nx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, html

from medprobe.claims import Claim, Term
from medprobe.compare.comparison import compare_stored
from medprobe.compare.published import hamed_comparison, medg_comparison
from medprobe.errors import InputError
from medprobe.extraction.files.claims import read_claims
from medprobe.probes.verify.placing import nodes_of_claims
from medprobe.records import Request, Run, RunInfo
from medprobe.report.exports.formats import FORMATS, export_comparison, export_run, run_file_name
from tests.support.exported_runs import BREAKOUT, FORMULA, MARKUP

SVG = "{http://www.w3.org/2000/svg}"


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def stated(claims):
    return [(c.subject.text, c.subject.given_id, c.relation, c.object.text, c.object.given_id) for c in claims]


def page_of(content):
    """The report without its scripts and styles."""
    page = html.fromstring(content)
    etree.strip_elements(page, "script", "style", with_tail=False)
    return page


def unchecked_run(*pairs):
    claims = [Claim(Term(cause), "causes", Term(effect)) for cause, effect in pairs]
    info = RunInfo("0123456789", Request("verify", source="a test"), state="stopped", created="2024-01-01")
    return Run(info, nodes_of_claims(claims, None), claims)


def test_csv_has_every_claim_with_its_checks(runs):
    rows = csv_rows(export_run(runs["graph"], "csv"))
    assert len(rows) == len(runs["graph"].claims)
    smoking = next(row for row in rows if (row["subject"], row["object"]) == ("Smoking", "Asthma"))
    counts = {"literature_count": "3", "count before 2009": "1", "count 2009-2014": "0", "count 2020-2024": "1"}
    assert smoking.items() >= counts.items()
    assert sorted(smoking["sample_pmids"].split("; ")) == ["101", "102", "103"]
    assert (smoking["object_id"], smoking["reference_path"]) == ("DOID:2841", "Smoking [causes] Asthma")


def test_what_was_not_checked_is_empty_rather_than_zero_or_unverified():
    [row] = csv_rows(export_run(unchecked_run(("Smoking", "Asthma")), "csv"))
    assert (row["literature_count"], row["reference_hit"], row["subject_match"]) == ("", "", "")


def test_a_run_without_claims_still_has_a_header_and_a_report():
    assert export_run(unchecked_run(), "csv").decode("utf-8-sig").startswith("subject,relation,object,")
    assert "not finished" in page_of(export_run(unchecked_run(), "html")).text_content()


@pytest.mark.parametrize("name", ["graph", "dataset", "abstracts"])
def test_a_cell_starting_with_an_equals_sign_stays_text(runs, name):
    cells = [cell for row in csv_rows(export_run(runs[name], "csv")) for cell in row.values()]
    assert any(cell.startswith("'=") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)
    book = openpyxl.load_workbook(io.BytesIO(export_run(runs[name], "xlsx")))
    marked = [cell for sheet in book for row in sheet for cell in row if str(cell.value).startswith("=")]
    assert marked
    assert {cell.data_type for cell in marked} == {"s"}


@pytest.mark.parametrize("name", ["graph", "dataset"])
@pytest.mark.parametrize("file_format", ["csv", "xlsx", "graphml", "dot"])
def test_verify_reads_an_export_back_with_the_ids_that_the_model_gave(runs, tmp_path, name, file_format):
    path = tmp_path / run_file_name(runs[name], file_format)
    path.write_bytes(export_run(runs[name], file_format))
    reading = read_claims(path)
    in_order = list if file_format in ("csv", "xlsx") else lambda claims: sorted(claims, key=str)
    assert in_order(stated(reading.claims)) == in_order(stated(runs[name].claims))
    assert reading.skipped == []


def test_graphml_keeps_markup_as_text_and_numbers_as_numbers(runs):
    graph = nx.read_graphml(io.BytesIO(export_run(runs["graph"], "graphml")))
    assert set(graph) == {"Asthma", "Smoking", "Wheezing", "Ménière's disease", FORMULA, MARKUP, BREAKOUT}
    assert graph.nodes[MARKUP]["label"] == MARKUP
    assert graph.edges["Smoking", "Asthma"]["literature_count"] == 3
    assert graph.is_directed()


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_every_name_as_written(runs):
    drawn = subprocess.run(["dot", "-Tsvg"], input=export_run(runs["graph"], "dot"), capture_output=True, check=True)
    assert drawn.stderr == b""
    groups = list(etree.fromstring(drawn.stdout).iter(f"{SVG}g"))
    labels = {group.findtext(f"{SVG}text") for group in groups if group.get("class") == "node"}
    assert labels == {node.term.text for node in runs["graph"].nodes}
    assert sum(group.get("class") == "edge" for group in groups) == len(runs["graph"].claims)


def test_dot_quotes_and_escapes_names():
    text = export_run(unchecked_run(('<b>"x"</b>', "y\\ &amp;")), "dot").decode()
    assert r'"<b>\"x\"</b>" -> "y\\ &amp;"' in text
    assert r'"label"="y\\ &amp;amp;"' in text


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from('<>&"\x00\x0b\ufffe]'), min_size=1))
def test_any_name_gives_well_formed_files(name):
    run = unchecked_run((name, "an effect of it"))
    assert nx.read_graphml(io.BytesIO(export_run(run, "graphml"))).number_of_edges() == 1
    tags = {element.tag.removeprefix(SVG) for element in etree.fromstring(export_run(run, "svg")).iter()}
    assert tags == {"svg", "title", "rect", "g", "path", "text"}


def test_the_picture_puts_causes_left_of_effects_and_draws_every_edge(runs):
    picture = etree.fromstring(export_run(runs["graph"], "svg", chart="graph-by-literature"))
    groups = {group.findtext(f"{SVG}title"): group for group in picture.iter(f"{SVG}g")}
    left = [float(groups[name].find(f"{SVG}rect").get("x")) for name in ("Smoking", "Asthma", "Wheezing")]
    assert left[0] < left[1] < left[2]
    assert sum("→" in (title or "") for title in groups) == len(runs["graph"].claims)
    assert "Asthma → Wheezing: Mentioned together" in groups


def test_the_picture_says_how_many_unsure_edges_it_hides():
    run = unchecked_run(("a", "b"), ("b", "c"), ("c", "a"))
    run.claims[1:] = [
        replace(c, origin="refinement", probability=p) for c, p in zip(run.claims[1:], (0.9, 0.6), strict=True)
    ]
    run.reports["probe"] = {"control": {"threshold": 0.8}}
    text = " ".join(etree.fromstring(export_run(run, "svg")).itertext())
    assert "Showing 2 of 3 edges; 1 are hidden" in text
    assert "c → a" not in text


@pytest.mark.parametrize("name", ["graph", "abstracts"])
def test_markup_stays_text_in_the_report(runs, name):
    page = page_of(export_run(runs[name], "html"))
    assert any(MARKUP in cell.text_content() for cell in page.iter("td"))
    assert page.xpath("//img | //*[@onerror] | //*[@src]") == []


def test_the_report_names_its_methods_and_every_data_version(runs):
    text = page_of(export_run(runs["graph"], "html")).text_content()
    assert {"medprobe", "literature", "reference", "DOID"} <= runs["graph"].info.versions.keys()
    for expected in (*runs["graph"].info.versions.values(), "for every ordered pair", "not medical advice"):
        assert expected in text


def test_a_comparison_carries_its_verdict_versions_and_model_names_as_text(runs):
    comparison = compare_stored([runs["graph"].info.id, runs["rival"].info.id])
    page = page_of(export_comparison(comparison, "html"))
    assert "<b>rival" in page.findtext(".//h1")
    for expected in ("The data do not decide", "Holm", runs["graph"].info.versions["literature"]):
        assert expected in page.text_content()
    assert {row["Model"] for row in csv_rows(export_comparison(comparison, "csv"))} == {"scripted", "<b>rival"}
    book = openpyxl.load_workbook(io.BytesIO(export_comparison(comparison, "xlsx")))
    assert {"Summary", "Differences", "Sources and method", "Versions"} <= set(book.sheetnames)
    assert set(json.loads(export_comparison(comparison, "json"))["runs"]) == set(comparison.runs)


def test_a_comparison_of_datasets_counts_their_claims_in_simulated_abstracts(runs):
    comparison = compare_stored([runs["dataset"].info.id])
    rows = csv_rows(export_comparison(comparison, "csv", table="simulated-abstracts"))
    [row] = (row for row in rows if row["Simulated abstracts"] == "scripted (2)")
    # The abstracts pair asthma with salbutamol, and with neither other drug.
    assert (row["Found"], row["Of"]) == ("1", "3")


@pytest.mark.parametrize("published", [medg_comparison, hamed_comparison])
def test_published_figures_keep_their_credit(published):
    comparison = published()
    assert comparison.credit in page_of(export_comparison(comparison, "html")).text_content()
    assert {row["Source"] for row in csv_rows(export_comparison(comparison, "csv"))} == {comparison.credit}


def test_wrong_choices_name_the_right_ones(runs):
    with pytest.raises(InputError, match="choose from claims, evidence, missed, terms, scores, edge-questions"):
        export_run(runs["graph"], "csv", table="nothing")
    with pytest.raises(InputError, match="choose from graph-by-verdict, graph-by-literature"):
        export_run(runs["graph"], "svg", chart="nothing")
    with pytest.raises(InputError, match="simulated abstracts, not a graph"):
        export_run(runs["abstracts"], "dot")
    with pytest.raises(InputError, match="cannot be exported as bundle"):
        export_comparison(hamed_comparison(), "bundle")


def test_a_concept_never_becomes_a_path():
    run = unchecked_run()
    run.info.request = replace(run.info.request, concept="../..\\C:/é<x>")
    assert {run_file_name(run, name).partition(".")[0] for name in FORMATS} == {"medprobe-c-x-0123456789"}
