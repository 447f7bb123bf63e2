"""Tables, JSON and graphs whose meaning could be reversed, replaced or lost."""

import io

import openpyxl
import pytest

from medprobe.errors import InputError
from medprobe.extraction.files.claims import read_claims, read_pasted
from medprobe.extraction.files.names import read_terms
from medprobe.extraction.reading import Reading
from medprobe.files.limits import MAX_CLAIMS
from medprobe.files.workbook import open_sheets
from tests.support.claim_files import workbook


def said(reading):
    return "; ".join(f"{claim.subject.text} {claim.relation} {claim.object.text}" for claim in reading.claims)


def graphml(first, second, edge):
    def data(values):
        return "".join(f'<data key="{key.lower()}">{value}</data>' for key, value in values.items())

    return (
        f'<graphml><graph><node id="n1">{data(first)}</node><node id="n2">{data(second)}</node>'
        f'<edge source="n1" target="n2">{data(edge)}</edge></graph></graphml>'
    )


@pytest.mark.parametrize(
    "text",
    [
        graphml({"label": ":Drug", "name": "aspirin"}, {"label": ":Symptom", "name": "pain"}, {"label": "TREATS"}),
        graphml({"label": "Remedy", "name": "aspirin"}, {"name": "2", "label": "pain"}, {"Edge Label": "treats"}),
        graphml({"label": "aspirin"}, {"label": "pain"}, {"edge label": "treats", "label": "e1"}),
        graphml({"label": "aspirin"}, {"label": "pain"}, {"type": "strong", "how": "treats"}),
        '{"nodes": [{"id": 1, "label": "Drug", "name": "aspirin"}, {"id": 2, "properties": {"name": "pain"}}],'
        '"links": [{"source": 1, "target": 2, "properties": {"type": "TREATS"}}]}',
        '{"triples": [{"head": "aspirin", "tail": "pain", "link_kind": "treats"}]}',
        "Source,Target,Source Label,Target Label,Relation\n1,2,aspirin,pain,treats",
        "source,target,effect\naspirin,pain,treats",
        "subject,relation,object,predicate\naspirin,RO:0002410,pain,biolink:treats",
        'digraph { a -> b [label=treats]; a [label="aspirin"]\nb [shape=box,\nlabel="pain"] }',
        'strict digraph "g" {\nrankdir=LR\n// a -> b\nedge ["relation"="treats"]\npain -> aspirin [dir=back]\n}',
    ],
)
def test_names_and_relations_are_found_under_any_key(text):
    reading = read_pasted(text)
    assert (said(reading), reading.skipped, reading.warnings) == ("pain treated_by aspirin", [], [])


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        (
            "subject\tpredicate\tobject\tnegated\na\tbiolink:causes\tb\tTrue\nc\tcauses\td\tFalse",
            "a not_causes b; c causes d",
        ),
        ('from,to,answer,probability\n"a","b","yes",""\n"b","a","no",""', "a causes b; b not_causes a"),
        ('[{"disease": "a", "drug": "b", "is_true": false}]', "a not_treated_by b"),
        ("cause,effect,causes?\na,b,no\na,c,yes", "a not_causes b; a causes c"),
        ("disease,drug,Effective?\na,b,no\na,c,yes", "a not_treated_by b; a treated_by c"),
        ("disease,drug,contraindicated\na,b,yes\na,c,no", "a not_treated_by b; a treated_by c"),
        ("disease,drug,status\na,b,contraindicated\na,c,approved", "a should_avoid b; a treated_by c"),
        ("from,to,how\na,b,worsens\nc,d,causes", "a worsens b; c causes d"),
        ("disease,drug\na,b; c", "a treated_by b; a treated_by c"),
        ('disease,symptom\nflu,"fever, cough"', "flu has_symptom fever; flu has_symptom cough"),
        ('{"rows": [{"disease": "a", "drug": "b | c"}]}', "a treated_by b; a treated_by c"),
        ("cause,effect\na,liver and kidney failure", "a causes liver failure; a causes kidney failure"),
        ('disease,symptom\n"hand, foot and mouth disease",rash', "hand, foot and mouth disease has_symptom rash"),
        ("digraph {a -> {b c} -> lung cancer}", "a causes b; a causes c; b causes lung cancer; c causes lung cancer"),
        ("disease,drug\na,b\ndrug,disease\nc,d\ndisease,drug\ne,f", "a treated_by b; d treated_by c; e treated_by f"),
        ("disease,drug\na,b\n\ndisease,symptom\na,c", "a treated_by b; a has_symptom c"),
        ("disease,drug\na,b\nCause,Effect\nc,d", "a treated_by b; c causes d"),
        ("| disease | drug |\n|-|-|\n| a | b |\n| gene | disease |\n| c | d |", "a treated_by b; d associated_gene c"),
        ("subject,relation,object\ndrug,treats,disease\na,causes,b", "disease treated_by drug; a causes b"),
    ],
)
def test_claims(text, claims):
    reading = read_pasted(text)
    assert (said(reading), reading.skipped) == (claims, [])


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("gout,#REF!", "spreadsheet error #REF!"),
        ("N/A,colchicine", "no disease"),
        ("1,2", "numbers, not names"),
        ("\ndisease,prevalence\nasthma,high", "no header says"),
    ],
)
def test_what_is_no_claim_is_listed(rows, reason):
    reading = read_pasted(f"disease,drug\na,b\n{rows}")
    assert said(reading) == "a treated_by b"
    assert reason in reading.skipped[0].reason


@pytest.mark.parametrize(
    ("cells", "warns"), [("status\na,b,refuted", 1), ("verdict\na,b,false", 1), ("notes\na,b,old", 0)]
)
def test_a_remark_that_may_deny_its_row_is_pointed_out(cells, warns):
    reading = read_pasted(f"cause,effect,{cells}")
    assert (said(reading), len(reading.warnings)) == ("a causes b", warns)


def test_each_of_several_names_keeps_its_id():
    claims = read_pasted("disease,drug,drug_id\na,b; c,CHEBI:1; CHEBI:2").claims
    assert [(claim.object.text, claim.object.given_id) for claim in claims] == [("b", "CHEBI:1"), ("c", "CHEBI:2")]


def test_a_disease_written_once_covers_its_rows_but_a_lone_gap_is_listed():
    grouped = read_pasted("disease,drug\na,b\n,c\nd,e\n,f")
    assert said(grouped) == "a treated_by b; a treated_by c; d treated_by e; d treated_by f"
    assert "read as the name above" in grouped.warnings[0]
    lone = read_pasted("disease,drug\na,b\n,c")
    assert (said(lone), lone.skipped[0].line) == ("a treated_by b", 3)
    assert "fill it in" in lone.warnings[0]


def test_a_merged_cell_stands_in_each_of_its_rows(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook([["drug", "disease"], ["b", "a"], ["c"], ["d"]])))
    book["S0"].merge_cells("B2:B3")
    book.save(tmp_path / "a.xlsx")
    reading = read_claims(tmp_path / "a.xlsx")
    assert (said(reading), reading.skipped[0].line) == ("a treated_by b; a treated_by c", 4)


def test_names_on_every_sheet(tmp_path):
    (tmp_path / "a").write_bytes(workbook([["text"], ["asthma"]], [["id", "name"], ["DOID:13189", "gout"]]))
    assert [term.text for term in read_terms(tmp_path / "a").terms] == ["asthma", "gout"]


@pytest.mark.parametrize(
    ("start", "row", "claims_a_row"),
    [
        ("", "a -> b\n", 1),
        ("", "a -> b -> c\n", 2),
        ("disease,gene,process\n", "a,b,c\n", 2),
        ("[", '{"cause": "a", "effect": "b"},', 1),
        ("digraph {", "a -> b;", 1),
        ("<graphml><graph>", '<edge source="a" target="b"/>', 1),
    ],
)
def test_one_claim_too_many_is_refused_before_any_is_read(monkeypatch, start, row, claims_a_row):
    monkeypatch.delattr(Reading, "add")
    with pytest.raises(InputError, match="200,000"):
        read_pasted(start + row * (MAX_CLAIMS // claims_a_row + 1))


def test_a_sheet_with_too_many_rows_is_refused_on_opening(tmp_path):
    (tmp_path / "a").write_bytes(workbook([["text"], ["a"], ["b"], ["c"]]))
    with open_sheets(tmp_path / "a", most_rows=3) as sheets:
        assert len(list(sheets[-1][1])) == 4
    with pytest.raises(InputError, match="more than 2 rows"), open_sheets(tmp_path / "a", most_rows=2):
        pass
