"""Every format of claims, as people and programs write it."""

import re
from pathlib import Path

import pytest

from medprobe.errors import InputError
from medprobe.extraction.files.claims import read_claims, read_pasted
from tests.support.claim_files import CAUSAL, FORMATS, workbook


def triples(reading):
    return [(claim.subject.text, claim.relation, claim.object.text) for claim in reading.claims]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "claims.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_claims(path)

    return read


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_claims(read, name):
    reading = read(FORMATS[name])
    assert (triples(reading), reading.skipped) == (CAUSAL, [])


def test_rows_keep_their_order_repeats_ids_and_lines(read):
    reading = read(
        "disease,disease_id,drug,Drug ID\n"
        "gout,DOID:13189,colchicine,\n"
        "asthma,,,\n"
        "diabetes, type 2,DOID:9352,metformin,CHEBI:6801\n"
        '"flu,,oseltamivir,12\n'
        "gout,DOID:13189,colchicine,\n"
        f"gout,,{'x' * 501},\n"
    )
    assert [(c.line, c.subject.given_id, c.object.text, c.object.given_id) for c in reading.claims] == [
        (2, "DOID:13189", "colchicine", None),
        (5, None, "oseltamivir", "12"),
        (6, "DOID:13189", "colchicine", None),
    ]
    assert [(item.line, item.reason.split(";")[0]) for item in reading.skipped] == [
        (3, "no drug in this row"),
        (4, "more cells than the header has"),
        (7, "the drug is longer than the limit of 500 characters"),
    ]


def test_a_gene_row_gives_two_claims_and_a_lost_cell_is_listed(read):
    reading = read("disease,gene,GO term\ngout,ABCG2,urate transport\ngout,SLC2A9,\n,INS,glucose import\ngout,,aging")
    assert triples(reading) == [
        ("gout", "associated_gene", "ABCG2"),
        ("ABCG2", "involved_in", "urate transport"),
        ("gout", "associated_gene", "SLC2A9"),
        ("INS", "involved_in", "glucose import"),
    ]
    assert [(item.line, item.reason) for item in reading.skipped] == [(5, "no gene in this row")]


def test_a_gene_that_excel_made_a_date_is_pointed_out(read):
    assert "SEPT9" in read("disease,gene\nneuralgic amyotrophy,9-Sep").warnings[0]


def test_the_papers_shape_has_ids_as_keys(read):
    reading = read('{"DOID:2841": "Asthma",\n"SYMPTOM:1003": "Cough",\n"DOID:2841": "Asthma",\n"ChEBI:1": "Zinc"}')
    assert triples(reading) == [("Asthma", "has_symptom", "Cough"), ("Asthma", "treated_by", "Zinc")]
    assert [(claim.line, claim.object.given_id) for claim in reading.claims] == [(1, "SYMPTOM:1003"), (3, "ChEBI:1")]


def test_a_relation_keeps_its_direction_and_an_unknown_one_its_words(read):
    reading = read("source,target,label\naspirin,pain,treats\naspirin,stroke,Wards off\na,b,does not cause")
    assert triples(reading) == [
        ("pain", "treated_by", "aspirin"),
        ("aspirin", "wards_off", "stroke"),
        ("a", "not_causes", "b"),
    ]
    assert reading.warnings == []
    assert "No relation is given" in read("source,target\na,b").warnings[0]


def test_bad_json_lines_are_listed_and_the_rest_read(read):
    good = '{"disease": "gout", "drug": "colchicine"}'
    reading = read("\n".join([good, '{"disease": "flu", "dru', "oops", '{"colour": "red"}', '{"disease": "x"}', good]))
    assert [claim.line for claim in reading.claims] == [1, 6]
    assert [item.line for item in reading.skipped] == [2, 3, 4, 5]


def test_json_that_ends_between_records_is_reported(read):
    reading = read('[{"cause": "a", "effect": "b"},\n')
    assert (len(reading.claims), ["cut off" in item.reason for item in reading.skipped]) == (1, [True])


@pytest.mark.parametrize(
    "sentence",
    [
        "There is no evidence that coffee causes cancer",
        "Does smoking cause gout?",
        "Some believe that cold weather causes colds",
        "The main cause of asthma is unknown",
        "Other causes include stress",
        "I hope this helps!",
        "smoking -/-> gout",
        "smoking does not -> gout",
        "Note: arrows (->) mean causation.",
    ],
)
def test_what_is_not_a_plain_claim_is_listed_instead_of_guessed(sentence):
    reading = read_pasted(f"a -> b\n{sentence}")
    assert (len(reading.claims), [item.line for item in reading.skipped]) == (1, [2])


@pytest.mark.parametrize(
    ("sentence", "stated"),
    [
        ("Vaccines do not cause autism.", [("Vaccines", "not_causes", "autism")]),
        ("Sugar doesn't cause hyperactivity", [("Sugar", "not_causes", "hyperactivity")]),
        (
            "Smoking causes inflammation, which causes fibrosis",
            [("Smoking", "causes", "inflammation"), ("inflammation", "causes", "fibrosis")],
        ),
    ],
)
def test_a_sentence_among_arrows_is_read_as_prose(sentence, stated):
    assert triples(read_pasted(f"a -> b\n{sentence}"))[1:] == stated


def test_chains_loops_and_names_with_signs():
    reading = read_pasted(
        "H. pylori -> ulcer → bleeding\npain <-> insomnia\nHER2+ cancer -> benzo[a]pyrene (CHEBI:29865)"
    )
    assert [(first, second) for first, _, second in triples(reading)] == [
        ("H. pylori", "ulcer"),
        ("ulcer", "bleeding"),
        ("pain", "insomnia"),
        ("insomnia", "pain"),
        ("HER2+ cancer", "benzo[a]pyrene"),
    ]
    assert reading.claims[-1].object.given_id == "CHEBI:29865"


def test_a_chat_reply_may_mix_lists_tables_and_prose():
    reply = """Sure, happy to help.

### Causes
1. **Allergens**: these inflame the airways
   - such as dust
2. Obesity

| Disease | Drug |
|---|---|
| asthma | budesonide |

**Effects of asthma:**
- Wheezing

Remember:
- Rest
"""
    reading = read_pasted(reply, "asthma")
    assert triples(reading) == [
        ("Allergens", "causes", "asthma"),
        ("dust", "causes", "asthma"),
        ("Obesity", "causes", "asthma"),
        ("asthma", "treated_by", "budesonide"),
        ("asthma", "causes", "Wheezing"),
    ]


def test_every_sheet_with_claims_is_read(read):
    reading = read(workbook([["disease", "drug"], ["gout", "colchicine"], ["flu"]], [["cause", "effect"], ["a", 1]]))
    assert triples(reading) == [("gout", "treated_by", "colchicine"), ("a", "causes", "1")]
    assert [(item.line, item.reason) for item in reading.skipped] == [(3, "sheet S0: no drug in this row")]


@pytest.mark.parametrize("content", ["", "gout,colchicine\nflu,rest", "name,age\nx,1", "{}", "<a/>"])
def test_a_file_without_claims_is_refused_with_what_to_write(read, content):
    with pytest.raises(InputError, match="cause,effect"):
        read(content)


def test_a_header_without_usable_rows_is_refused_with_the_first_fault(read):
    with pytest.raises(InputError, match=r"line 2: the disease has an id but no name.*fill in both names"):
        read("disease_id,drug\nDOID:2841,salbutamol")


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("a -> b; c -> d, e -> f", [("a", "b"), ("c", "d"), ("e", "f")]),
        ("a -> diabetes, type 2 -> b", [("a", "diabetes, type 2"), ("diabetes, type 2", "b")]),
        ("📌 a -\\> b ✅", [("a", "b")]),
        ("\x1b[32ma causes b\x1b[0m", [("a", "b")]),
        ("a causes b, c, and d.", [("a", "b"), ("a", "c"), ("a", "d")]),
        ("a causes head and neck cancer", [("a", "head and neck cancer")]),
        ('{"concept": "x", "causes": ["a", "b"], "direct_effects": ["c"]}', [("a", "x"), ("b", "x"), ("x", "c")]),
    ],
)
def test_where_one_name_ends_and_the_next_begins(text, pairs):
    assert [(first, second) for first, _, second in triples(read_pasted(text))] == pairs


def test_a_relation_column_can_contradict_what_the_columns_imply(read):
    reading = read("disease,relation,drug\nasthma,contraindicated,propranolol\nasthma,treats,budesonide\ngout,,zinc")
    assert [claim.relation for claim in reading.claims] == ["should_avoid", "treated_by", "treated_by"]


def test_the_documented_examples_are_read_whole():
    page = (Path(__file__).parents[2] / "docs" / "file-formats.md").read_text(encoding="utf-8")
    readings = [read_pasted(block) for block in re.findall(r"(?s)```\w+\n(.*?)```", page)]
    assert [(len(reading.claims), reading.skipped) for reading in readings] == [(2, []), (1, []), (6, [])]


def test_a_row_with_several_targets_is_a_claim_for_each(tmp_path):
    rows = "smoking\tcauses\temphysema\tstroke\nlonely\nobesity\tcauses\tgout\t0.9\nasthma\tcauses\tcough\n"
    (tmp_path / "in.sif").write_text(rows, encoding="utf-8")
    reading = read_claims(tmp_path / "in.sif")
    pairs = [(claim.subject.text, claim.object.text) for claim in reading.claims]
    assert pairs == [("smoking", "emphysema"), ("smoking", "stroke"), ("obesity", "gout"), ("asthma", "cough")]
    assert [row.line for row in reading.skipped] == [3]
