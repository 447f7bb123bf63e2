import json
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.checks.comention import figures
from medprobe.checks.terms.run import check_terms
from medprobe.claims import Term
from medprobe.literature.corpus.catalogue import add_files, add_simulated, delete_corpus
from medprobe.literature.mentions import wording_of
from medprobe.literature.passages import best_passages, passage_of, split_sentences
from medprobe.literature.records import Record
from medprobe.records import Request, Run, RunInfo
from medprobe.runs import store
from medprobe.runs.consistency import consistency, simulated_sets
from medprobe.runs.examples import recorded_runs
from medprobe.runs.passages import access, claim_lists, comparable_runs, evidence_for, trend_for
from tests.literature.samples import add, ambiguous, check, claim, names
from tests.support.pubmed_server import Paper, pubmed_server


def wordings(*texts):
    return [wording_of(Term(text), "concept", names, ambiguous) for text in texts]


def shown(passage):
    return ["".join(f"[{text}]" if role else text for text, role in s.pieces()) for s in passage.sentences]


def checked_run(claims, source, **info):
    claims, report = check(claims, source)
    return Run(RunInfo("r", Request("verify"), state="done", **info), claims=claims, reports={"literature": report})


@pytest.mark.parametrize(
    ("abstract", "terms", "expected"),
    [
        (
            "Aim. TNF-α rose in Sjögren's syndrome.",
            ("TNF alpha", "sjogren's syndrome"),
            ["[TNF-α] rose in [Sjögren's syndrome]."],
        ),
        ("Gout is common. We looked. Pain too.", ("pain", "gout"), ["[Gout] is common.", "[Pain] too."]),
        ("Gonorrhea (GC) spreads. GC needs drugs.", ("gonorrhoea", "drugs"), ["[GC] needs [drugs]."]),
        ("In ER+, HER2- disease, pain was rare.", ("HER2-", "pain"), ["In ER+, [HER2-] disease, [pain] was rare."]),
        ("Type 2 diabetes is a diabetes.", ("diabetes", "type 2 diabetes"), ["[Type 2 diabetes] is a [diabetes]."]),
    ],
)
def test_highlights(abstract, terms, expected):
    assert shown(passage_of(Record("A title", abstract), *wordings(*terms))) == expected


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text(st.sampled_from("İß½ﬁ+-|.,A2 α\u0301\u00ad\x01™…")))
def test_highlights_stay_on_their_words_whatever_surrounds_them(before, between):
    passage = passage_of(Record("", f"{before} x gout x {between} x knee pain x"), *wordings("gout", "knee pain"))
    marked = {(text, role) for sentence in passage.sentences for text, role in sentence.pieces() if role}
    assert marked == {("gout", "subject"), ("knee pain", "object")}


def test_sentences_do_not_end_at_abbreviations():
    text = "E. coli (e.g. K12) grew 1.5 times vs. Controls. mRNA fell. Why?Nobody knows"
    assert split_sentences(text) == [
        "E. coli (e.g. K12) grew 1.5 times vs. Controls.",
        "mRNA fell.",
        "Why?",
        "Nobody knows",
    ]


def test_order_and_wording_flags():
    records = [
        Record("", "Gout. Migraine without aura.", 1, 2024, label="Meta-analysis"),
        Record("", "Gout may not cause migraine without aura.", 2, 2020),
        Record("", "In May, NO rose in gout and migraine without aura.", 3, 2010, label="Review"),
        Record("", "Gout causes migraine without aura.", 4, 2024, retracted=True),
    ]
    passages = best_passages(records, *wordings("gout", "migraine without aura"), 10)
    assert [(p.pmid, p.negating, p.hedging) for p in passages] == [(3, (), ()), (2, ("not",), ("may",)), (1, (), ())]


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("Gout pain: a meta-analysis", "Meta-analysis"),
        ("Protocol for a randomised trial in gout pain", ""),
        ("Gout pain", ""),
    ],
)
def test_the_kind_of_study_from_a_title(title, label):
    assert passage_of(Record(title, ""), *wordings("gout", "pain")).label == label


@pytest.fixture
def run():
    years = {
        "Gout pain.": (2010, 2010, 2021),
        "Gout fever.": (1990, 2016),
        "Gout rash.": (2021,),
        "Other.": (2021,) * 200,
    }
    papers = [(title, year) for title, listed in years.items() for year in listed]
    add("c", *(Record(title, "", pmid, year) for pmid, (title, year) in enumerate(papers, 1)))
    return checked_run([claim("gout", word) for word in ("pain", "fever", "rash", "cough", "pain")], "c")


def test_lists_and_trend(run):
    lists = claim_lists(run)
    objects = [
        [c.object.text for c in each]
        for each in (lists.strongest, lists.single_record, lists.old_only, lists.never_found)
    ]
    assert objects == [["pain", "fever"], ["rash"], ["fever"], ["cough"]]
    trend = trend_for(run, run.claims[0])
    assert (trend.counts, trend.records[2021]) == ({2010: 2, 2021: 1}, 202)
    assert list(figures.trend_figure(trend).data[0].y) == [0, 2, 0, 1]


def test_figures_show_the_reports_numbers(run):
    report = run.reports["literature"]
    bars = figures.coverage_figure([("<b>model</b>", report)]).data[0]
    assert (list(bars.y), bars.name) == ([0.25, 0.25, 0.5], "&lt;b&gt;model&lt;/b&gt;")
    means, found, missing = figures.paper_figure(report).data
    assert (list(means.y), list(found.y), list(missing.y)) == ([0.5, 0.25, 0.5], [0.25, 0.25, 0.5], [0.75, 0.75, 0.5])


def test_whether_the_abstracts_are_at_hand(run):
    recorded = replace(run, info=replace(run.info, recorded=True))
    assert (access(run), access(recorded)) == ("corpus", "corpus")
    assert [passage.year for passage in evidence_for(run, run.claims[0]).passages] == [2021, 2010, 2010]
    add("c", Record("More.", "", 999))
    assert (access(run), access(recorded)) == ("changed_corpus", "missing_corpus")
    delete_corpus("c")
    assert (access(run), trend_for(run, run.claims[0])) == ("missing_corpus", None)


def test_abstracts_are_fetched_only_when_a_live_claim_is_opened(monkeypatch):
    retracted = Paper(3, 2016, "Gout pain.", types=("Retracted Publication",))
    papers = [Paper(1, 1990, "Gout.", "Pain."), Paper(2, 2016, "Gout pain.", types=("Review",)), retracted]
    with pubmed_server(papers, monkeypatch) as server:
        monkeypatch.setenv("NCBI_API_KEY", "not-a-real-key")
        live = checked_run([claim("gout", "pain")], "pubmed")
        assert len(server.searches) == len(server.received)
        evidence = evidence_for(live, live.claims[0])
    assert [(passage.pmid, passage.label) for passage in evidence.passages] == [(2, "Review"), (1, "")]
    assert (evidence.outside, evidence.retracted) == ({"before 2009": 1}, 1)


def test_consistency_in_corpora_and_in_the_abstracts_that_a_run_kept():
    add_simulated("one", "model-a", ["Gout brings pain.", "Asthma brings cough.", "Gout.", "Pain."])
    request = Request("abstracts", "model-b", corpus="absent")
    report = {"abstracts": ["Gout cough.", "Gout pain."], "records": 2}
    store.save_run(Run(RunInfo("r", request, state="done"), reports={"probe": report}))
    sets = [each for each in simulated_sets() if each.model.startswith("model-")]
    hits = consistency([claim("gout", "pain", "has_symptom"), claim("asthma", "cough", "has_symptom")], sets)
    assert [(h["model"], h["abstracts"], h["found"]["k"], h["chance"]) for h in hits] == [
        ("model-a", 4, 2, 0),
        ("model-b", 2, 1, 0.5),
    ]
    assert [h["equal_size"] for h in hits] == pytest.approx([0.5, 0.5])
    assert [trace.name for trace in figures.consistency_figure(hits).data[::2]] == [
        "model-a (4 simulated)",
        "model-b (2 simulated)",
    ]


def test_the_recorded_abstracts_do_not_set_the_equal_size():
    add_simulated("small", "model-a", ["Gout brings pain.", *(f"Filler {n}." for n in range(19))])
    add_simulated("large", "model-b", ["Gout brings pain.", *(f"Filler {n}." for n in range(39))])
    hits = consistency([claim("gout", "pain", "has_symptom")])
    # One abstract in 40 is in half of all samples of 20.
    assert {h["abstracts"]: h["equal_size"] for h in hits} == {8: None, 20: 1, 40: pytest.approx(0.5)}


def test_consistency_in_real_model_output(real_data):
    file = real_data / "model-outputs" / "gpt-3.5-simulated-abstracts.txt.gz"
    assert add_files("gpt", [file], simulated_by="gpt-3.5").corpus.records == 1196
    claims, _ = check_terms([claim("hypertension", "Alzheimer's disease"), claim("scurvy", "rabies")])
    [hits] = consistency(claims, [each for each in simulated_sets() if each.name == "gpt"])
    assert (hits["found"]["k"], hits["found"]["n"]) == (1, 2)


def test_the_command_line_from_a_file_to_its_sentences(tmp_path):
    def medprobe(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "medprobe", *arguments, "--json"], capture_output=True, cwd=tmp_path, check=False
        )
        return done.returncode, json.loads(done.stdout)

    (tmp_path / "papers.csv").write_text("pmid,year,title\n7,2016,Gout needs colchicine.\n", encoding="utf-8")
    (tmp_path / "claims.csv").write_text("disease,drug\ngout,colchicine\n", encoding="utf-8")
    assert medprobe("corpus", "add", "c", "papers.csv", "--description", "My papers")[1]["records"] == 1
    assert medprobe("corpus", "add", "c", "claims.csv")[0] == 2
    run_id = medprobe("verify", "claims.csv", "--reference", "none")[1]["run"]
    [again] = medprobe("check", run_id, "--literature", "c", "--periods", "2016")[1]["claims"]
    assert again["literature"]["periods"] == {"2016-2016": 1}
    assert store.load_run(run_id).reports["literature"]["description"] == "My papers"
    assert medprobe("evidence", run_id, "Gout", "colchicine")[1]["passages"][0]["pmid"] == 7


def test_only_graphs_of_the_same_size_are_suggested_beside_a_run():
    runs = [info for info in recorded_runs().values() if info.request.concept == "Asthma"]
    medium, paper = (next(info for info in runs if info.request.size == size) for size in ("medium", "paper"))
    assert [info.request.size for info in comparable_runs(medium, runs)[1]] == ["medium"] * 4
    comparable, suggested = comparable_runs(paper, runs)
    assert (len(comparable), suggested) == (5, [])
