import pytest

import medprobe
from medprobe.errors import InputError
from medprobe.probes.exam.key import bundled_rows
from medprobe.probes.exam.probe import exam_request, key_name
from medprobe.probes.exam.quiz import BANK
from tests.support import scripted_world


@pytest.mark.parametrize(
    ("typed", "name"),
    [("ASTHMA", "asthma"), ("heart attack", "myocardial infarction"), ("Coumadin", "warfarin"), ("Parkinson's", None)],
)
def test_a_quiz_is_on_its_concept_however_that_is_typed(typed, name):
    request = exam_request(None, concept=typed)
    assert request.concept == (name or "Parkinson disease")
    assert (request.count, sum(row.label == "true" for row in request.key)) == (20, 10)
    assert all(request.concept in (row.subject, row.object) for row in request.key[::2])
    assert len({row.area for row in request.key}) >= 3
    assert len({(row.subject, row.relation, row.object) for row in request.key}) == 20


def test_no_claim_is_true_in_one_quiz_and_wrong_in_another():
    sides = {True: set(), False: set()}
    for row in bundled_rows(BANK):
        ends = (row.subject, row.object)
        sides[row.label == "true"].add((row.relation, frozenset(ends) if row.relation == "interacts_with" else ends))
    assert min(map(len, sides.values())) > 5000
    assert not sides[True] & sides[False]


def test_a_concept_without_questions_and_two_places_at_once_are_refused():
    with pytest.raises(InputError, match="too few questions on 'zzqx'"):
        exam_request(None, concept="zzqx")
    with pytest.raises(InputError, match="only a key file, a concept or a version"):
        exam_request(None, concept="gout", version=1)
    with pytest.raises(InputError, match="no version 3 of the built-in key; choose 1 or 2"):
        exam_request(None, version=3)


def test_the_command_gives_a_quiz_that_is_no_part_of_the_exam(exam_server):
    status, document, _ = scripted_world.medprobe(
        "exam", "--model", "openai:perfect", "--concept", "gout", env=exam_server.env
    )
    assert (status, document["summary"]["questions"], document["summary"]["balanced_accuracy"]) == (0, 20, 1)
    assert medprobe.probe_exam(concept="Gout", model="openai:perfect").id == document["run"]
    assert document["summary"]["exam"]["key"] != key_name(exam_request(None))
