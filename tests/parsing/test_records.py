"""Records out of replies, in the shapes that models choose."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.parsing.records import association_records

ASTHMA = ("asthma", "DOID:2841", "salbutamol", "CHEBI:2549")
GOUT = ("gout", "DOID:13189", "allopurinol", "CHEBI:40279")
KEYS = ("disease", "disease_id", "drug", "drug_id")
PLAIN = json.dumps([dict(zip(KEYS, row, strict=True)) for row in (ASTHMA, GOUT)], indent=1)


def rows(text, association="drug", disease=None):
    found = association_records(text, association, disease)
    claims = [claim for record in found.records for claim in record]
    return [(c.subject.text, c.subject.given_id, c.object.text, c.object.given_id) for c in claims]


def each(template, joiner=", "):
    return joiner.join(template % row for row in (ASTHMA, GOUT))


def id_first(template, joiner=", "):
    return joiner.join(template % (row[1], row[0], row[3], row[2]) for row in (ASTHMA, GOUT))


SHAPES = {
    "plain": PLAIN,
    "fenced in prose": f"Sure [1, 2]! It's {{here}}:\n```json\n{PLAIN}\n```\nSee [the docs](x).",
    "wrapped": f'{{"note": "ok", "tags": ["a", "b"], "associations": {PLAIN}}}',
    "lines": each('{"disease": "%s", "disease_id": "%s", "drug": "%s", "drug_id": "%s"}', "\n"),
    "camel case": each('{"diseaseName": "%s", "diseaseID": "%s", "drugName": "%s", "drugId": "%s"}'),
    "ontology keys": each('{"Disease": "%s", "DOID": "%s", "Medication": "%s", "ChEBI_ID": "%s", "drug_class": "x"}'),
    "nested terms": each('{"disease": {"name": "%s", "id": "%s"}, "drug": {"label": "%s", "id": "%s"}}'),
    "list of drugs": each('{"disease": "%s", "id": "%s", "drugs": [{"name": "%s", "id": "%s"}]}'),
    "ids in names": each('{"disease": "%s (%s)", "drug": "%s [%s]"}'),
    "python": "[" + each("{'disease': '%s', 'disease_id': '%s', 'drug': '%s', 'drug_id': '%s',}") + ",]",
    "javascript": "[" + each('{disease: "%s", disease_id: %s, // sure\n drug: “%s”, drug_id: "%s"}') + "]",
    "lists": "[" + each('["%s", "%s", "%s", "%s"]') + "]",
    "pairs of terms": "[" + each('[{"name": "%s", "id": "%s"}, {"name": "%s", "id": "%s"}]') + "]",
    "names as keys": "{" + each('"%s": {"id": "%s", "drugs": {"%s": "%s"}}') + "}",
    "ids as keys": "[" + id_first('{"%s": "%s", "%s": "%s"}') + "]",
    "ids as keys of one object": "{" + id_first('"%s": "%s", "%s": "%s"') + "}",
    "ids as keys of details": "{" + id_first('"%s": {"name": "%s", "drugs": {"%s": "%s"}}') + "}",
    "repeated keys": "{" + each('"disease": "%s", "disease_id": "%s", "drug": "%s", "drug_id": "%s"') + "}",
    "numbered": "{" + each('"1": {"disease": "%s", "disease_id": "%s", "drug": "%s", "drug_id": "%s"}') + "}",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_records(shape):
    assert rows(SHAPES[shape]) == [ASTHMA, GOUT]
    assert association_records(SHAPES[shape], "drug").skipped == []


@pytest.mark.parametrize("shape", SHAPES)
def test_a_reply_cut_anywhere_gives_only_whole_records(shape):
    text = SHAPES[shape]
    for end in range(len(text)):
        if association_records(text[:end], "drug"):
            assert rows(text[:end]) in ([], [ASTHMA], [ASTHMA, GOUT]), text[:end]


def test_the_record_that_was_cut_off_is_counted():
    found = association_records(PLAIN[: PLAIN.index("purinol")], "drug")
    assert len(found.records) == 1
    assert ["cut off" in item.reason for item in found.skipped] == [True]


def test_a_broken_record_does_not_take_the_next_with_it():
    text = '[{"disease": "flu", "drug": "the "best" one"}, {"disease": "gout", "drug": "colchicine"}]'
    assert rows(text) == [("gout", None, "colchicine", None)]


def test_a_repeated_id_loses_nothing_and_an_invented_prefix_is_kept():
    text = '{"DOID:1": "flu", "SYMPTOM:1": "fever", "XY:2": "cough", "DOID:1": "gout", "SYMPTOM:1": "pain"}'
    assert rows(text, "symptom") == [
        ("flu", "DOID:1", "fever", "SYMPTOM:1"),
        ("flu", "DOID:1", "cough", "XY:2"),
        ("gout", "DOID:1", "pain", "SYMPTOM:1"),
    ]


def test_a_gene_record_gives_two_claims():
    text = '[{"DOID:9352": "type 2 diabetes", "GD:0006006": "glucose metabolic process", "Gene/Protein": "INS"}]'
    [record] = association_records(text, "gene").records
    assert [(c.subject.text, c.relation, c.object.text, c.object.given_id) for c in record] == [
        ("type 2 diabetes", "associated_gene", "INS", None),
        ("INS", "involved_in", "glucose metabolic process", "GD:0006006"),
    ]


def test_separate_lists_of_genes_and_processes_are_not_paired_up():
    text = '{"disease": "asthma", "genes": ["IL4", "IL13"], "processes": ["signaling", "secretion"]}'
    assert rows(text, "gene") == [("asthma", None, "IL4", None), ("asthma", None, "IL13", None)]
    assert len(association_records(text, "gene").skipped) == 2


def test_a_gene_is_named_by_its_symbol():
    text = '{"disease": "gout", "gene_name": "urate transporter", "gene_symbol": "SLC22A12"}'
    assert rows(text, "gene") == [("gout", None, "SLC22A12", None)]


def test_the_disease_asked_about_need_not_be_repeated():
    assert rows('[{"drug": "colchicine", "drug_id": "N/A"}]', disease="gout") == [("gout", None, "colchicine", None)]


def test_an_empty_list_is_an_answer_but_prose_is_not():
    assert rows("I know no more: []") == rows('{"records": []}') == []
    for text in ("", "I cannot help [1].", "[" * 100_000, '[{"disease": "gout"}]', '{"error": "overloaded"}'):
        assert association_records(text, "drug") is None


PIECES = [
    *'{}[]:,"\\\n ',
    '"disease"',
    '"drug"',
    '"genes"',
    '"id"',
    '"name"',
    '"DOID:1"',
    '"GO:2"',
    '"x"',
    '""',
    "null",
]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from(["drug", "symptom", "gene"]))
def test_noise_never_crashes_or_gives_a_nameless_claim(text, association):
    found = association_records(text, association, "gout")
    assert found is None or all(c.subject.text and c.object.text for record in found.records for c in record)
