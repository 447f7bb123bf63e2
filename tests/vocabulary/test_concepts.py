"""Expected ids are the publishers' own."""

import pytest

from medprobe.vocabulary import concepts
from medprobe.vocabulary.concepts import concept_of
from medprobe.vocabulary.everyday import read_rows
from medprobe.vocabulary.library import current_library


@pytest.mark.parametrize(
    "ids",
    [
        "DOID:1485 MONDO:0009061 MESH:D003550 OMIM:219700 ORPHA:586",
        "DOID:10763 HP:0000822 MESH:D006973",
        "CHEBI:15365 MESH:D001241 DRUGBANK:DB00945",
        "CHEBI:6801 CHEBI:6802",
    ],
)
def test_one_concept_has_one_identity(ids):
    assert len(set(map(concept_of, ids.split()))) == 1


def test_near_concepts_stay_apart_and_know_their_parents():
    first, second, both = map(concept_of, ("DOID:9744", "DOID:9352", "MESH:D003920"))
    assert len({first, second, both}) == 3
    assert both in concepts.parents(second)
    assert concept_of("XYZ:1") == "XYZ:1"


def test_pulmonary_hypertension_is_no_kind_of_hypertension():
    assert concept_of("MESH:D006973") not in concepts.current().ancestors(concept_of("MESH:D006976"))


def test_a_drug_has_its_classes_kinds_and_names():
    lisinopril = concept_of("MESH:D017706")
    assert concept_of("MESH:D000806") in concepts.classes(lisinopril)
    assert concepts.kinds(lisinopril) == {"drug", "chemical"}
    assert concepts.name(lisinopril) == "lisinopril"
    assert {"paracetamol", "acetaminophen"} <= set(map(str.lower, concepts.names(concept_of("CHEBI:46195"))))


def test_each_everyday_row_names_its_term_and_one_concept():
    library = current_library()
    assert [name for ids, name, *_ in read_rows() if library.entry(ids.split()[0]).name != name] == []
    assert [name for ids, name, *_ in read_rows() if len(set(map(concept_of, ids.split()))) > 1] == []
