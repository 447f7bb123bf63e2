"""Every layout, bad files, and files as people save them. The rows here are invented."""

import bz2
import gzip
import json
import random
from contextlib import suppress

import pytest

from medprobe.errors import InputError
from medprobe.files.spreadsheet import xlsx_bytes
from medprobe.parsing.relations import is_causal, read_relation
from medprobe.reference import builder
from medprobe.reference.catalogue import add_reference, list_references, open_reference
from medprobe.reference.formats import bios, causenet
from tests.reference.helpers import check, stated_edges, table

BIOS_PIPES = {
    "ConceptTerms.txt": "C1|T1|cigarette use|ENG|SY\nC1|T2|smoking|ENG|PT\nC1|T3|吸烟|CHS|PT\n"
    "C2|T4|lung cancer|ENG|PT\nC3|T5|cancer|ENG|PT\nC4|T6|drug|x|ENG|PT\nC9|T7|unused|ENG|PT\n",
    "RelationTriplets.txt": "R1|C2|lung cancer|12|may be caused by|C1|smoking\nR2|C1|smoking|11|may cause|C2|x\n"
    "R3|C2|lung cancer|1|is a|C3|cancer\nR4|C3|cancer|2|reverse is a|C2|x\nR5|C4|x|5|may treat|C2|x\nbroken|row\n",
}
BIOS_TABS = {
    "ConceptTerms.txt": "cid\ttid\tstr\ttty\tlang\nC1\tT1\tcigarette use\tSY\tENG\nC1\tT2\tsmoking\tPT\tENG\n"
    "C2\tT4\tlung cancer\tPT\tENG\nC3\tT5\tcancer\tPT\tENG\nC4\tT6\tdrug|x\tPT\tENG\n",
    "Relations.txt": "R1|C2|C1|12\r\nR3|C2|C3|1\r\nR4|C3|C2|2\r\nR5|C4|C2|77\r\n\r\nbroken|row\r\n",
    "RelationNames.txt": "77|ENG|may treat\n77|CHS|可治疗\n",
    "SemanticTypes.txt": "C1|5\n",
}
HETIONET = {
    "edges.sif.gz": gzip.compress(
        b"source\tmetaedge\ttarget\nCompound::DB1\tCcSE\tSide Effect::C1\nDisease::DOID:2841\tDaG\tGene::43\n"
    ),
    "nodes.tsv": "id\tname\tkind\nCompound::DB1\tAspirin\tCompound\nDisease::DOID:2841\tasthma\tDisease\n"
    "Side Effect::C1\tAsthma\tSide Effect\nGene::43\tACHE\tGene\n",
}
PRIMEKG = {
    "kg.csv": "relation,display_relation,x_index,x_id,x_type,x_name,x_source,y_index,y_id,y_type,y_name,y_source\n"
    "drug_effect,side effect,1,1,effect/phenotype,Nausea,HPO,2,DB2,drug,Morphine,DrugBank\n"
    "drug_effect,side effect,2,DB2,drug,Morphine,DrugBank,1,1,effect/phenotype,Nausea,HPO\n"
    'disease_phenotype_negative,phenotype absent,3,3,disease,"gout, acute",MONDO,1,1,effect/phenotype,Nausea,HPO\n'
    'disease_disease,parent-child,3,3,disease,"gout, acute",MONDO,4,4,disease,gout,MONDO\n'
}
KGX = {
    "edges.tsv": "id\tsubject\tpredicate\tobject\tnegated\ne1\tX:1\tbiolink:contributes_to\tX:2\t\n"
    "e2\tX:2\tbiolink:causes\tX:3\tTrue\n",
    "nodes.tsv": "id\tcategory\tname\tsynonym\nX:1\tThing\tsmoking\ttobacco use|cigarettes\nX:2\tThing\tstroke\t\n"
    "X:3\tThing\tacne\t\n",
}
RELATIONS = [
    {
        "causal_relation": {"cause": {"concept": cause}, "effect": {"concept": effect}},
        "sources": ['"causal_relation": 1'],
    }
    for cause, effect in [("smoking", "lung_cancer"), ("lung_cancer", "death")]
]
CAUSENET = {"causenet.jsonl": "".join(json.dumps(relation) + "\n" for relation in RELATIONS)}


@pytest.mark.parametrize(
    ("written", "label", "turned", "dropped", "causal"),
    [
        ("biolink:causes", "causes", False, None, True),
        ("may_be_caused_by", "may cause", True, None, True),
        ("reverse may cause", "may cause", True, None, True),
        ("reverse caused by", "causes", False, None, True),
        ("Is Due To.", "causes", True, None, True),
        ("has material basis in", "material basis of", True, None, True),
        ("is a risk factor for", "is a risk factor for", False, None, True),
        ("treatedBy", "treats", True, None, False),
        ("negatively regulates", "negatively regulates", False, None, False),
        ("prevents", "prevents", False, None, False),
        ("NEG_CAUSES", "neg causes", False, "negated", False),
        ("doesn\u2019t cause", "doesn't cause", False, "negated", False),
        ("ISA", "isa", False, "is_a", False),
        ("reverse_is_a", "is a", False, "is_a", False),
        ("http://www.w3.org/2000/01/rdf-schema#subClassOf", "sub class of", False, "is_a", False),
    ],
)
def test_relation_labels(written, label, turned, dropped, causal):
    relation = read_relation(written)
    assert (relation.label, relation.turned, relation.dropped, is_causal(label)) == (label, turned, dropped, causal)


@pytest.mark.parametrize("files", [BIOS_PIPES, BIOS_TABS])
@pytest.mark.parametrize("block", [7, 1 << 20])
def test_bios(imported, monkeypatch, files, block):
    monkeypatch.setattr(bios, "_BLOCK", block)
    info = imported(files)
    assert stated_edges() == {("smoking", "may cause", "lung cancer"), ("drug|x", "may treat", "lung cancer")}
    assert (info.layout, info.edges, info.left_out) == ("BIOS", 2, {"unreadable": 1, "is_a": 2})
    results, _ = check([("Cigarette use", "lung cancer"), ("lung cancer", "cancer"), ("吸烟", "cancer")])
    assert [(r.status, r.causal) for r in results] == [("path", True), ("no_path", False), ("unmapped", None)]


def test_hetionet_joins_namesakes_and_keeps_gene_symbols_apart(imported):
    imported(HETIONET)
    assert stated_edges() == {("Aspirin", "causes side effect", "asthma"), ("asthma", "associated with gene", "ACHE")}
    assert [check([("aspirin", text)])[0][0].path_length for text in ("ACHE", "ache")] == [2, None]


def test_primekg_turns_its_reverse_rows_round(imported):
    info = imported(PRIMEKG)
    assert stated_edges() == {("Morphine", "causes side effect", "Nausea")}
    assert (info.edges, info.left_out) == (1, {"is_a": 1, "negated": 1})


def test_node_tables_name_the_ids_of_edge_tables(imported):
    imported(KGX)
    assert stated_edges() == {("smoking", "contributes to", "stroke")}
    assert check([("tobacco use", "stroke")])[0][0].causal


@pytest.mark.parametrize(
    "files", [{"c.bz2": bz2.compress(CAUSENET["causenet.jsonl"].encode())}, {"c.json": json.dumps(RELATIONS, indent=4)}]
)
def test_causenet_across_block_borders(imported, monkeypatch, files):
    monkeypatch.setattr(causenet, "_BLOCK", 13)
    monkeypatch.setattr(causenet, "_LONGEST_RELATION", 200)
    assert imported(files).left_out == {}
    assert stated_edges() == {("smoking", "causes", "lung cancer"), ("lung cancer", "causes", "death")}


@pytest.mark.parametrize(
    "content",
    [
        "My edges\n\nCause;Effect\r\nMénière disease;vertigo\r\n;\r\n".encode("cp1252"),
        "Effect\tCause\nvertigo\tMénière disease\n".encode("utf-16"),
        "| Subject | Predicate | Object |\n|---|---|---|\n| vertigo | caused_by | Ménière disease |\n".encode(),
        "Cause,Outcome,Cause name,Outcome name\nH81,R42,Ménière disease,vertigo\n".encode("utf-8-sig"),
        xlsx_bytes({"Edges": [{"cause": "Ménière disease", "effect": "vertigo"}]}),
    ],
    ids=range(5),
)
def test_tables_as_people_save_them(imported, content):
    imported({"edges": content})
    assert stated_edges() == {("Ménière disease", "causes", "vertigo")}


def test_bad_rows_are_counted_and_named(imported):
    info = imported({"e.csv": f"cause,effect\na,b\nc,\n{'x' * 501},b\ndiabetes, type 2,gout\nA,a\n"})
    assert (info.edges, info.left_out) == (1, {"unreadable": 3, "self_loop": 1})
    assert "lines 3, 4, 5" in info.notes[0]


def test_a_table_without_relations_is_not_causal(imported):
    info = imported({"e.csv": "source,target\na,b\n"})
    assert (info.edges, info.causal_edges, len(info.notes)) == (1, 0, 1)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"e.tsv": ""}, "is empty"),
        ({"e.tsv": "a\tcauses\tb\n"}, "columns subject, relation and object"),
        (table(("a", "is a", "b")), "no usable edge"),
        ({"nodes.tsv": HETIONET["nodes.tsv"]}, "no edges"),
        ({"edges.sif.gz": HETIONET["edges.sif.gz"]}, "nodes.tsv with it"),
        ({**HETIONET, "edges.sif.gz": HETIONET["edges.sif.gz"][:-9]}, "cut off"),
        ({"r.txt": BIOS_PIPES["RelationTriplets.txt"]}, "give ConceptTerms.txt"),
        ({**BIOS_PIPES, "ConceptTerms.txt": "C8|T1|other|ENG|PT\n"}, "same BIOS release"),
        ({"c.jsonl": CAUSENET["causenet.jsonl"][:-30]}, "middle of a record"),
        ({"e.gz": "version https://git-lfs.github.com/spec/v1\n"}, "Git LFS pointer"),
        (table(*(("a", f"label {n}", "b") for n in range(2001))), "2,000 different relations"),
    ],
)
def test_a_refused_import_says_why_and_keeps_the_earlier_graph(imported, files, message):
    imported(table(("old", "causes", "edge")))
    with pytest.raises(InputError, match=message):
        imported(files)
    assert stated_edges() == {("old", "causes", "edge")}


def test_the_limit_on_concepts(imported, monkeypatch):
    monkeypatch.setattr(builder, "MAX_CONCEPTS", 3)
    with pytest.raises(InputError, match="more than 3 concepts"):
        imported(table(("a", "causes", "b"), ("c", "causes", "d")))
    assert len(list_references()) == 2


def test_duplicates_are_dropped_across_slabs(imported, monkeypatch):
    monkeypatch.setattr(builder, "_SLAB", 3)
    rows = [(f"c{n}", "causes", f"c{n + 1}") for n in range(9)]
    assert imported(table(*rows * 3)).edges == 9
    assert stated_edges() == set(rows)


def mutated(content, draw):
    data = bytearray(content if isinstance(content, bytes) else content.encode())
    for _ in range(draw.randint(1, 6)):
        start = draw.randint(0, len(data))
        junk = draw.choice([b"", b"|", b"\t", b"\n", b'"', b",", b"\x00", b"\xff", b"[" * 3000, b"\\ud800", b"null"])
        data[start : start + draw.choice([0, 1, 8, 60])] = junk
    return bytes(data)


@pytest.mark.parametrize("files", [BIOS_PIPES, BIOS_TABS, HETIONET, PRIMEKG, KGX, CAUSENET], ids=range(6))
def test_damaged_files_import_or_are_refused(imported, files):
    draw, accepted = random.Random(3), 0
    for _ in range(60):
        victim = draw.choice(list(files))
        with suppress(InputError):
            info = imported({**files, victim: mutated(files[victim], draw)})
            assert 1 <= len(stated_edges()) <= info.edges
            accepted += 1
    assert accepted


def test_real_edge_tables_and_samples(real_data, tmp_path):
    folder = real_data / "graphs"
    add_reference("diseases", [folder / "disease-causes-disease.tsv"])
    graph = open_reference("diseases")
    [result], report = check([("hernia", "cryptorchidism")], "diseases", nodes=map(graph.name, range(len(graph))))
    assert result.causal
    assert round(report["mapped_precision"]["chance"], 2) == 0.93

    add_reference("curated", [folder / "curated-relations.tsv.gz"])
    assert ("Rickettsia africae", "material basis of", "African tick-bite fever") in stated_edges("curated")
    info = add_reference("sample", [folder / "causenet-sample.json"])
    assert info.edges + sum(info.left_out.values()) == len(json.loads((folder / "causenet-sample.json").read_bytes()))

    edges = tmp_path / "edges.sif"
    edges.write_text("source\tmetaedge\ttarget\nDisease::DOID:0050156\tDaG\tGene::1\n", encoding="utf-8")
    add_reference("hetionet", [edges, folder / "hetionet-nodes.tsv.gz"])
    assert stated_edges("hetionet") == {("idiopathic pulmonary fibrosis", "associated with gene", "A1BG")}
