"""The atlas's format, its files, and looking a topic up. Expected facts are textbook medicine."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import medprobe
from medprobe.cli.app import build_app
from medprobe.evidence.atlas.statements import read_atlas
from medprobe.evidence.facts import placing
from medprobe.evidence.facts.index import open_index
from medprobe.files import atlas as files
from medprobe.parsing.atlas import VERBS, End, Entry, Page, read_entries, write_entries
from medprobe.progress import silent
from scripts.atlas.anchors import unanchored
from scripts.check_atlas import anchor_faults, term_faults

PAGE = Page("Handbook", "Zorbitis", "2020-01-02", "https://example.org/zorbitis")
HEAD = f"= zorbitis\n@ {' | '.join(PAGE)}\n# Causes\n"


@pytest.fixture(scope="module")
def entries():
    return list(files.entries())


def test_a_line_gives_each_fact_in_the_order_of_a_claim():
    first, second, third = read_entries(
        f"{HEAD}caused_by: +*quux <the quux> !; ~HER2+ frob [in overdose]\nblorpine avoid_in: zorbitis ^"
    )
    assert (first.triple, first.rank, first.one_way, first.confirmed) == (
        ("quux", "causes", "zorbitis"),
        "main",
        True,
        True,
    )
    assert (second.second.name, second.rank, second.scope, second.confirmed) == (
        "HER2+ frob",
        "rare",
        "in overdose",
        False,
    )
    assert (third.triple, third.rank, third.some_only) == (("zorbitis", "should_avoid", "blorpine"), "avoid", True)


@pytest.mark.parametrize("text", ["causes: quux", f"{HEAD}cures: quux", f"{HEAD}causes: quux [severe", "@ Handbook"])
def test_a_line_that_cannot_be_read_is_named(text):
    with pytest.raises(ValueError, match=f"line {len(text.splitlines())}: "):
        list(read_entries(text))


NAMES = st.from_regex(r"[a-zé][a-z0-9'+(),/-]{0,6}( [A-Z0-9]{1,3})?", fullmatch=True)
ENDS = st.builds(End, NAMES, NAMES | st.just(""))
ENTRIES = st.builds(
    Entry,
    *(NAMES, st.just(PAGE), NAMES, ENDS, st.sampled_from(sorted(VERBS)), ENDS, NAMES | st.just("")),
    *(st.sampled_from(["main", "other", "rare"]), st.booleans(), st.booleans(), st.booleans()),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(ENTRIES, max_size=4))
def test_what_is_written_reads_back(written):
    assert list(read_entries(write_entries(written))) == written


def test_an_anchor_must_stand_in_its_section():
    (entry,) = read_entries(f"{HEAD}caused_by: hepatic impairment; ")
    assert unanchored(entry, "It follows hepatic or renal impairments.") == []
    assert unanchored(entry, "It follows renal impairment.") == [End("hepatic impairment")]
    assert unanchored(replace(entry, second=End("edema", "oedema")), "Edemas are seen.") == []


def test_the_files_are_whole(entries):
    assert files.version() == files.checksum(), "run `python -m scripts.check_atlas`"
    assert list(term_faults(entries)) == []
    assert [entry for entry in entries if not entry.confirmed] == []
    topics = [path.parent.name for path in files.topic_files()]
    assert min(topics.count("conditions"), topics.count("drugs")) >= 700


def test_every_fact_is_anchored_in_its_section(entries, real_data):
    planted = replace(entries[0], second=End("zorbitis"))
    (fault,) = anchor_faults([*entries, planted], real_data)
    assert "does not name 'zorbitis'" in fault


def test_indexing_grounds_no_name(monkeypatch):
    monkeypatch.delattr(placing.Placer, "_find")
    index = open_index("atlas-once-more", read_atlas, silent, "")
    assert index.numbers(["=asthma"])


def test_a_drug_is_looked_up_by_its_brand_with_what_its_class_has():
    facts = medprobe.atlas("Advil")
    bleeding = facts.query("relation == 'causes' and object == 'gastrointestinal bleeding'")
    assert (facts.attrs["name"], "NSAID" in set(bleeding["inherited_from"])) == ("ibuprofen", True)
    read = facts.query("source == 'Atlas'")
    assert set(read["asserted_by"]) == {"model"}
    assert read["url"].str.startswith("http").all() and read["citation"].notna().all()


def test_the_command():
    def command(*arguments):
        return CliRunner().invoke(build_app(), ["atlas", *arguments], catch_exceptions=False).stdout

    facts = json.loads(command("asthma", "--json"))["facts"]
    assert ("asthma", "has_symptom", "wheezing") in {(f["subject"], f["relation"], f["object"]) for f in facts}
    assert "wheezing" in command("asthma") and "no clinician has reviewed" in command("asthma")
    assert "nothing on 'asthmaa xq'. The nearest names are: asthma" in command("asthmaa xq")
    with pytest.raises(medprobe.InputError, match="name of a condition or drug"):
        command(" ")


def test_the_atlas_is_the_default_reference_and_has_causal_edges():
    result = medprobe.verify(text="smoking causes emphysema\nemphysema causes smoking", literature="none")
    assert result.claims["reference_causal"].tolist()[0]
    assert result.scores.loc["precision", "value"] == 1
