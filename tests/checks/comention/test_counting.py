import csv
import gzip
import json
import lzma
import re
import uuid
from collections import defaultdict
from functools import cache
from itertools import combinations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from medprobe.checks.comention.measures import shuffled_pairs
from medprobe.checks.comention.run import check_literature
from medprobe.checks.terms.run import check_terms
from medprobe.errors import InputError
from medprobe.literature.corpus.catalogue import add_files
from medprobe.literature.other_senses import LONGER_NAMES
from medprobe.literature.periods import parse_periods
from medprobe.literature.records import Record
from medprobe.literature.strength import fisher_p, found_in_sample, status_of
from medprobe.vocabulary.lookup import is_ambiguous_abbreviation, search_names
from tests.literature.samples import add, check, claim, result

MENTIONS = [
    ("Insulin in diabetes.", "INS", "diabetes", 0),
    ("The ins and outs of diabetes.", "INS", "diabetes", 0),
    ("INS variants in DIABETES.", "INS", "diabetes", 1),
    ("Asthma after smoking.", "ASTHMA", "Smoking", 1),
    ("Hearing aids and fever.", "aids", "fever", 0),
    ("AIDS and fever.", "aids", "fever", 1),
    ("All had fever.", "leukaemia", "fever", 0),
    ("In ALL, fever is common.", "leukaemia", "fever", 1),
    ("Gastric cancer (GC) needs ceftriaxone.", "gonorrhoea", "ceftriaxone", 0),
    ("Gonorrhea (GC) needs ceftriaxone.", "gonorrhoea", "ceftriaxone", 1),
    ("Type 2 diabetes is common.", "diabetes", "type 2 diabetes", 0),
    ("Type 2 diabetes, and again type-2 diabetes.", "diabetes", "type 2 diabetes", 0),
    ("Type 2 diabetes is one kind of diabetes.", "diabetes", "type 2 diabetes", 1),
    ("Acute heart failure.", "acute heart", "heart failure", 0),
    ("It spares the heart. Failure to thrive follows.", "heart failure", "thrive", 0),
    ("A heart attack, then another heart attack.", "heart attack", "myocardial infarction", 0),
    ("Myocardial infarction, or heart attack.", "heart attack", "myocardial infarction", 1),
    ("TNF-α in Sjögren syndrome.", "TNF-alpha", "Sjogren syndrome", 1),
    ("HER2- tumours and pain.", "HER2+", "pain", 0),
    ("HER2-positive tumours and pain.", "HER2-", "pain", 0),
    ("HER2\u2212 tumours and pain.", "HER2-", "pain", 1),
    ("HER2+ tumours and pain.", "HER2", "pain", 1),
    ("E. coli causes sepsis.", "E. coli", "sepsis", 1),
    ("Osimertinib in non-small cell lung cancer.", "small cell lung cancer", "osimertinib", 0),
    ("Osimertinib in non-small cell lung cancer.", "lung cancer", "osimertinib", 1),
    ("Etoposide in non-small cell and in small cell lung cancer.", "small cell lung cancer", "etoposide", 1),
    ("Aspirin in non-STEMI.", "STEMI", "aspirin", 0),
    ("Digoxin raised stroke volumes.", "stroke", "digoxin", 0),
    ("Digoxin raised stroke volume, and strokes were rare.", "stroke", "digoxin", 1),
    ("Lithium causes diabetes insipidus.", "diabetes", "lithium", 0),
    ("Metformin in type 2 diabetes.", "diabetes", "metformin", 1),
    ("Sildenafil in pulmonary hypertension.", "hypertension", "sildenafil", 0),
    ("Heparin-induced thrombocytopenia.", "heparin", "thrombocytopenia", 1),
    ("NSAIDs cause stenoses.", "NSAID", "stenosis", 1),
    ("A statin and an allergy.", "statins", "allergies", 1),
    ("Gout leads to pain.", "lead", "gout", 0),
    ("Anything and fever.", '* OR "fever" lower:', "fever", 0),
    ("Anything and fever.", "?!", "fever", 0),
]


@pytest.mark.parametrize(("text", "subject", "object_", "count"), MENTIONS)
def test_mention_rules(text, subject, object_, count):
    assert result(add("c", text), subject, object_).count == count


def test_literal_matching_leaves_out_synonyms():
    add("c", "Myocardial infarction after smoking.")
    assert result("c", "heart attack", "smoking").count == 1
    assert result("c", "heart attack", "smoking", literal=True).count == 0


def test_a_long_gene_symbol_keeps_its_case():
    add("c", "The impact of gout.", "IMPACT in gout.")
    assert result("c", "gout", "IMPACT", "associated_gene").count == 1


@pytest.mark.parametrize(
    ("text", "gene", "count"),
    [
        ("In gout, 8 metabolic equivalent (MET) hours helped. MET rose.", "MET", 0),
        ("The COPD Assessment Test (CAT) in gout.", "CAT", 0),
        ("Catalase (CAT) in gout.", "CAT", 1),
        ("Epidermal growth factor receptor (EGFR) in gout.", "EGFR", 1),
        ("A gene (MET) in gout.", "MET", 1),
        ("ACEs in gout.", "ACE", 0),
    ],
)
def test_letters_defined_as_something_else_are_not_the_gene(text, gene, count):
    assert result(add("c", text), "gout", gene, "associated_gene").count == count


def test_an_ambiguous_abbreviation_alone_says_why_it_finds_nothing():
    found = result(add("c", "MS and fatigue."), "MS", "fatigue")
    assert (found.status, found.count) == ("too_rare", 0)
    assert "spell it out" in found.note


def test_periods_other_years_and_retractions():
    years = [1978, 2009, 2014, 2015, 2025, None]
    both = [Record("Gout.", "Pain.", pmid, year) for pmid, year in enumerate(years, 1)]
    add("c", *both, Record("Gout pain.", "", 7, 2021, retracted=True), Record("Gout.", "", 8, 2021))
    found = result("c", "gout", "pain")
    assert (found.count, found.retracted, found.subject_count, found.object_count) == (6, 1, 7, 6)
    assert found.periods == {"2009-2014": 2, "2015-2019": 1, "2020-2024": 0}
    assert found.outside == {"before 2009": 1, "after 2024": 1, "no year": 1}
    assert found.pmids["2009-2014"] == ["3", "2"]
    assert found.expected == pytest.approx(7 * 6 / 7)
    assert result("c", "gout", "pain", periods="2015; 1970 to 1979").outside["between periods"] == 2


@pytest.mark.parametrize("text", ["2020-2010", "soon", "2009-2014,2014-2016", "20-21", "9999", ","])
def test_bad_periods(text):
    with pytest.raises(InputError):
        parse_periods(text)


@pytest.mark.parametrize(
    ("counts", "status"),
    [
        ((0, 20, 20, 1000), "not_found"),
        ((0, 19, 500, 1000), "too_rare"),
        ((1, 1, 1, 1000), "mentioned"),
        ((2, 2, 2, 1000), "enriched"),
        ((40, 100, 100, 1000), "enriched"),
        ((39, 100, 100, 1000), "mentioned"),
        ((2, 70, 70, 10_000), "mentioned"),  # four times the expected count, but p = 0.086
    ],
)
def test_statuses(counts, status):
    assert status_of(*counts) == status


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 60), st.integers(0, 3000), st.integers(0, 3000), st.integers(0, 40_000_000))
def test_fisher_equals_scipy(both, only_first, only_second, neither):
    first, second, size = both + only_first, both + only_second, both + only_first + only_second + neither
    expected = fisher_exact([[both, only_first], [only_second, neither]], "greater").pvalue
    assert fisher_p(both, first, second, size) == pytest.approx(expected, rel=1e-4, abs=1e-200)


def test_equal_size_is_the_share_of_all_samples_with_a_hit():
    samples = list(combinations(range(9), 4))
    assert found_in_sample(2, 9, 4) == pytest.approx(sum(min(sample) < 2 for sample in samples) / len(samples))


def test_shuffles_leave_out_real_claims_and_self_pairs():
    real = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a")]
    assert set(shuffled_pairs(real, set(real), 20)) == {("a", "c"), ("c", "a"), ("b", "d"), ("d", "b")}


def test_report_figures():
    early = [Record("Gout pain.", "", pmid, 2010) for pmid in (1, 2)]
    add(
        "c",
        *early,
        *(Record(title, "", 3 + n, 2016) for n, title in enumerate(["Gout pain.", "Gout cough.", "X", "Y"])),
    )
    claims = [claim("gout", "pain"), claim("Gout", "pain"), claim("asthma", "cough")]
    _, report = check(claims, "c")
    overall = report["overall"]
    assert (overall["coverage"]["k"], overall["coverage"]["n"], overall["row_coverage"]["k"]) == (1, 2, 2)
    assert (overall["testable"]["k"], overall["testable"]["n"]) == (1, 1)
    # The only shuffled pairs are gout-cough, which is found, and asthma-pain, which is not.
    assert overall["chance"]["coverage"]["value"] == 0.5
    middle = overall["periods"]["2015-2019"]
    assert (middle["mean_count"], middle["per_10000"], middle["hit_ratio"]) == (0.5, 1250, 0.25)
    assert middle["equal_size"] == pytest.approx(0.25)
    assert overall["periods"]["2020-2024"]["coverage"]["value"] is None
    assert check(claims, "c", baseline=False)[1]["overall"]["chance"] is None
    assert json.loads(json.dumps(report, allow_nan=False)) == report


def test_no_source_is_not_checked_and_has_no_figures():
    claims, report = check([claim("gout", "pain")], None)
    assert (claims[0].literature.status, claims[0].literature.count) == ("not_checked", None)
    assert report["overall"]["coverage"]["value"] is None


@cache
def longer_names():
    """Each hidden phrase, with the longer names that hide it and its place in them."""
    hidden = defaultdict(list)
    for line in lzma.decompress(LONGER_NAMES.read_bytes()).decode().split("\n"):
        first, second, *names = line.split("\t")
        for rest, ranges in (name.split(":") for name in names):
            words = [first, second, *rest.split()]
            for start, last in (map(int, each) for each in ranges.split()):
                hidden[tuple(words[start : last + 1])].append((words, start))
    return hidden


def naive_together(text, first, second):
    """The rules on lists of words, with no index."""
    words = re.findall(r"[A-Za-z0-9]+|[.,](?= )", text)

    def places(term):
        wanted, seen = (term.split(), words) if term.isupper() else (term.split(), [word.lower() for word in words])
        size, singular = len(wanted), wanted[-1].removesuffix("s")
        lasts = {wanted[-1], singular, f"{singular}s", re.sub("y$", "ies", singular)}
        starts = [i for i in range(len(seen) - size + 1) if seen[i + size - 1] in lasts]
        starts = [i for i in starts if seen[i : i + size - 1] == wanted[:-1] and (not i or words[i - 1] != "non")]
        return [set(range(i, i + size)) for i in starts if not is_hidden(seen, i, i + size)]

    def is_hidden(seen, start, end):
        longer = longer_names().get(tuple(seen[start:end]), ())
        return any(seen[start - place :][: len(name)] == name for name, place in longer if place <= start)

    ones, others = places(first), places(second)
    alone = [
        [place for place in own if not any(place <= rival for rival in rivals)]
        for own, rivals in ((ones, others), (others, ones))
    ]
    return any(not one & other for one in alone[0] for other in alone[1])


WORDS = st.sampled_from(["type", "two", "gout", "Gout", "pain", "ins", "INS", "painful", "pains", "non", "management"])
TEXTS = st.lists(st.tuples(WORDS, st.sampled_from([" ", " ", " ", ". ", ", ", "/", " ("])), min_size=1, max_size=9)
TERMS = ["gout", "pain", "INS", "gout pain", "type two gout", "two gout", "pain pain", "pain type"]


@settings(derandomize=True, deadline=None, max_examples=20, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(TEXTS, st.integers(1, 25), st.sampled_from([None, 2000, 2012, 2022])), min_size=15, max_size=30)
)
def test_index_equals_naive_counting_through_revisions(papers):
    records = [Record("", "".join(map("".join, words)).strip(), pmid, year) for words, pmid, year in papers]
    name = add(add(uuid.uuid4().hex, *records[:8]), *records[8:])
    latest = {record.pmid: record.abstract for record in records}
    years = {record.pmid: record.year for record in records if record.year}
    pairs = list(combinations(TERMS, 2))
    for (first, second), found in zip(
        pairs, check([claim(*pair) for pair in pairs], name, baseline=False)[0], strict=True
    ):
        hits = [pmid for pmid, text in latest.items() if naive_together(text, first, second)]
        assert found.literature.count == len(hits)
        assert found.literature.periods["2009-2014"] == sum(years.get(pmid) == 2012 for pmid in hits)


def test_the_sample_against_a_plain_scan_and_the_gold_pairs(real_data):
    sample = real_data / "pubmed" / "sample-2009-2024.jsonl.gz"
    assert add_files("sample", [sample]).corpus.records == 50_936
    with (real_data / "gold" / "pairs.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    claims = [claim(row["subject"], row["object"], row["relation"]) for row in rows]
    checked, _ = check_literature(
        check_terms(claims)[0], "sample", names=search_names, ambiguous=is_ambiguous_abbreviation, baseline=False
    )
    enriched = {"curated": [], "shuffled": []}
    for row, found in zip(rows, checked, strict=True):
        enriched[row["label"]].append(found.literature.status == "enriched")
    assert sum(enriched["curated"]) / 302 >= 0.37
    assert sum(enriched["shuffled"]) / 604 <= 0.055
    small_cell = check_terms([claim("small cell lung cancer", "etoposide", "treated_by")])[0]
    found, _ = check_literature(small_cell, "sample", names=search_names, ambiguous=is_ambiguous_abbreviation)
    assert 40 < found[0].literature.subject_count < 100  # With "non-small cell lung cancer" there are about 500.

    with gzip.open(sample, "rt", encoding="utf-8") as file:
        records = [record for record in map(json.loads, file) if not record["title"].lower().startswith("retract")]
    texts = [(f"{record['title']}. {record['abstract']}".lower(), record["year"]) for record in records]
    chosen = [c for c in claims[::15] if re.fullmatch("[a-z ]+", c.subject.text + c.object.text)]
    compared = 0
    for found in check(chosen, "sample", literal=True, baseline=False)[0]:
        terms = found.subject.text, found.object.text
        ones, others = (term.split()[0] for term in terms)
        years = [year for text, year in texts if ones in text and others in text and naive_together(text, *terms)]
        assert (terms, found.literature.count) == (terms, len(years))
        assert found.literature.periods["2020-2024"] == sum(year >= 2020 for year in years)
        compared += len(years)
    assert len(chosen) > 40
    assert compared > 50
