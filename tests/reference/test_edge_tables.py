"""Edges keep their names, relations and polarity. Rows are invented, except those of the publishers' samples."""

import pytest

from medprobe.reference.catalogue import add_reference
from tests.reference.helpers import stated_edges
from tests.support.claim_files import workbook

BOTH = {("smoking", "causes", "emphysema"), ("obesity", "causes", "gout")}


@pytest.fixture
def imported(tmp_path):
    def imported(*contents):
        paths = [tmp_path / f"{number}.dat" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return add_reference("test", paths)

    return imported


@pytest.mark.parametrize(
    "files",
    [
        ["subject,predicate,object,relation\nsmoking,biolink:causes,emphysema,RO:0002410\nobesity,,gout,RO:0003303"],
        ["from,to,how,answer\nsmoking,emphysema,causes,yes\nobesity,gout,causes,\ngout,smoking,causes,No"],
        ["cause,effect\nN/A,gout\nN/A,emphysema\n**smoking**,emphysema\nobesity,gout\nsmoking,#REF!"],
        ["cause,effect\nsmoking,emphysema\neffect,cause\ngout,obesity"],
        [workbook([["cause", "effect"], ["smoking", "emphysema"]], [["effect", "cause"], ["gout", "obesity"]])],
        [workbook([["cause", "effect"], [1, "emphysema"], ["obesity", "gout"]], [["id", "name"], [1, "smoking"]])],
        [
            '{"subject": "X:1", "predicate": "biolink:causes", "object": "emphysema"}\n'
            '{"object": "obesity", "predicate": "biolink:caused_by", "subject": "gout"}\n'
            '{"subject": "gout", "predicate": "biolink:causes", "object": "X:1", "negated": true}\n{"subj\n',
            '{"id": "X:1", "name": "smoking", "category": ["biolink:Behavior"]}\n',
        ],
    ],
)
def test_the_same_two_edges(imported, files):
    assert (imported(*files).causal_edges, stated_edges()) == (2, BOTH)


def test_biolink_predicates_that_are_causal(imported):
    causal = [
        "contributes_to",
        "predisposes_to_condition",
        "promotes_condition",
        "has_side_effect",
        "has_adverse_event",
    ]
    other = ["treats", "correlated_with", "exacerbates_condition", "affects_likelihood_of"]
    rows = "".join(f"a,biolink:{predicate},{predicate}\n" for predicate in causal + other)
    assert imported(f"subject,predicate,object\n{rows}").causal_edges == len(causal)


def test_several_names_in_a_cell(imported):
    imported("cause,effect\nsmoking,emphysema; stroke")
    assert stated_edges() == {("smoking", "causes", "emphysema"), ("smoking", "causes", "stroke")}


def test_an_unread_sheet_and_nameless_ends_are_noted(imported):
    notes = imported(workbook([["cause", "effect"], [1, 2]], [["a", "b"]])).notes
    assert "the sheet “S1”" in notes[0]
    assert "2 concepts with an id or number but no name" in notes[1]


@pytest.mark.parametrize(
    ("files", "edge"),
    [
        (["kgx-graph_edges.tsv", "kgx-graph_nodes.tsv"], ("SHH (human)", "interacts with", "OLIG2")),
        (["kgx-monarch-tiny_edges.tsv"], ("PomBase:SPAC6G9.11", "has phenotype", "FYPO:0002150")),
        (
            ["kgx-valid_edges.jsonl", "kgx-valid_nodes.jsonl"],
            ("TBX4", "related to", "chronic obstructive pulmonary disease"),
        ),
        (["primekg-notebook-rows.csv"], ("Levocarnitine", "causes side effect", "Abdominal pain")),
        (["hetionet-v1.0-edges.sif.gz", "../hetionet-nodes.tsv.gz"], ("NR2F6", "regulates", "TUBA1A")),
    ],
)
def test_the_publishers_samples(real_data, files, edge):
    info = add_reference("test", [real_data / "graphs/samples" / name for name in files])
    assert edge in stated_edges()
    assert "unreadable" not in info.left_out
