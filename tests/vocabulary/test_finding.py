import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.vocabulary.concepts import concept_of
from medprobe.vocabulary.finding import find_terms


def found(text):
    return [mention.text for mention in find_terms(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Osimertinib prolongs it in non-small cell lung cancer.", ["Osimertinib", "non-small cell lung cancer"]),
        ("Stroke volume fell in diabetes insipidus.", ["Stroke volume", "diabetes insipidus"]),
        ("It can lead to heart attacks in all non-diabetic groups.", ["heart attacks"]),
        ("It strains the heart. Failure follows.", ["heart"]),
        ("Take angiotensin-converting enzyme (ACE) inhibitors.", ["angiotensin-converting enzyme (ACE) inhibitors"]),
        ("H. pylori infection, vitamin A and Graves' disease", ["H. pylori infection", "vitamin A", "Graves' disease"]),
        ("It was cold for hours, as it was for the rest.", ["rest"]),
    ],
)
def test_each_place_gives_its_longest_name(text, expected):
    assert found(text) == expected


def test_a_brand_and_a_lay_phrase_lead_to_their_concepts():
    brand, lay = find_terms("Lasix lowers high blood pressure")
    assert (brand.concept, lay.concept) == (concept_of("MESH:D005665"), concept_of("DOID:10763"))
    assert "drug" in brand.kinds
    assert "disease" in lay.kinds


def test_letters_mean_what_the_text_defines_them_as():
    def genes(text):
        return [mention.text for mention in find_terms(text) if "gene" in mention.kinds]

    assert genes("MET was amplified.") == ["MET"]
    assert genes("The COPD Assessment Test (CAT) was used, and CAT rose.") == []
    assert genes("We measured catalase (CAT), and CAT rose.") == ["CAT", "CAT"]
    assert find_terms("Mitral stenosis (MS) is rare. MS is treatable.")[-1].concept == concept_of("MESH:D008946")


_PIECES = st.sampled_from(["asthma", " ", "non-", "type 2 ", "diabetes", " (DM) ", "\n", "β", "'s", ". ", "İ"])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(_PIECES | st.text(max_size=3), max_size=12).map("".join))
def test_mentions_are_ordered_stretches_of_the_text(text):
    position = 0
    for mention in find_terms(text):
        assert position <= mention.start < mention.end
        assert text[mention.start : mention.end] == mention.text
        position = mention.end
