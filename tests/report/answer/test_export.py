"""What is said of a checked answer, in the page that is exported."""

import re

import pytest

from medprobe.extraction.files.claims import read_answer
from medprobe.records import Checks
from medprobe.report.exports.formats import export_run
from medprobe.runs import pipeline, store
from medprobe.runs.answers import answer_of
from medprobe.runs.bundles.importing import import_run
from medprobe.runs.verifying import open_reading

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def exported(own_facts):
    own_facts(
        ("gout", "treated_by", "colchicine"),
        ("gout", "should_avoid", "niacin"),
        ("cataract", "causes", "gout"),
    )

    def exported(text):
        run = open_reading(read_answer(text), source="a test", checks=Checks(reference="none"))
        pipeline.execute(run, None)
        return export_run(store.load_run(run.info.id), "html").decode()

    return exported


def test_problems_come_first_and_the_worst_of_them_first(exported):
    page = exported("# Gout\n## Treatment\n- Colchicine\n- Zorblaxin\n- Niacin\n\nCataract does not cause gout.")
    entries = re.findall(r'<span class="badge"[^>]*>.*?</span> <b>(.*?)</b>', page)
    named = [re.search("Niacin|Cataract|Zorblaxin|Colchicine", entry)[0] for entry in entries]
    assert named == ["Niacin", "Cataract", "Zorblaxin", "Colchicine"]
    assert page.index("Zorblaxin") < page.index("<h2>The answer</h2>") < page.index("Colchicine")
    assert set(re.findall('href="#(claim-.)"', page)) == set(re.findall('id="(claim-.)"', page)) != set()


def test_unrecognised_terms_are_no_problems_and_doses_and_stray_terms_are_marked(exported):
    page = exported("# Gout\n## Treatment\n- Colchicine 0.6 mg daily, even with asthma\n- Zorblaxin")
    problems, _, rest = page.partition("<h2>Problems</h2>")[2].partition("<h2>Unrecognised terms</h2>")
    assert "The sources flag no claim" in problems
    assert "Zorblaxin" in rest.partition("<h2>")[0]
    assert "(dose not checked)" in rest
    assert "Dose not checked (0.6 mg daily)" in rest
    assert re.search('class="unread"[^>]*>asthma<', rest)


def test_no_problems_does_not_read_as_correct_when_most_is_unread(exported):
    page = exported("Gout is treated with colchicine. Obesity has a long story. So does kidney disease.")
    body = page.partition("<body>")[2].partition("<footer")[0]
    assert "1 of the 3 sentences with medical terms; 2 are unread" in body
    assert "Most of this answer could not be read" in body
    assert "does not make the answer correct" in body
    assert "%" not in body


def test_markup_stays_text_and_nothing_is_fetched(exported):
    page = exported(f"# Gout {MARKUP}\n## Treatment\n- Colchicine </style>\n\n| {MARKUP} | b |\n| c | d |")
    assert page.count("&lt;img src=x onerror=alert(1)&gt;") == 2
    assert not re.search("<img|<script", page)
    assert page.count("</style>") == 1


def test_the_text_outlives_another_check_and_travels_in_a_bundle(tmp_path, monkeypatch):
    text = "# Gout\n## Treatment\n- Colchicine"
    run = open_reading(read_answer(text), source="a test", checks=Checks(reference="none"))
    pipeline.execute(run, None)
    checked = pipeline.recheck(run.info.id, {"literature": "none"})
    (tmp_path / "bundle").write_bytes(export_run(checked, "bundle"))
    monkeypatch.setenv("MEDPROBE_HOME", str(tmp_path / "elsewhere"))
    import_run(tmp_path / "bundle", lambda run: None)
    imported = store.load_run(store.list_runs(recorded=False)[0].id)
    assert answer_of(imported)["text"][slice(*imported.claims[0].span)] == "Colchicine"
