"""Who has what, and what an answer offers or warns of. No fact of any source is needed."""

import random

import pytest

from medprobe.evidence.facts.nodes import Nodes
from medprobe.extraction.answers.record import new_answer
from medprobe.extraction.situation.pairs import Situation
from medprobe.extraction.situation.question import read_question


def patient_of(question):
    return {thing.name: thing.figure for thing in read_question(question) if thing.role == "patient"}


def pairs_of(question, answer):
    """For each pair that meets, by its written words, whether the answer warns of it."""
    situation = Situation(new_answer(answer, None), read_question(question), Nodes())
    found = {}
    for drug, other in situation.pairs():
        key = frozenset((drug.thing.text.lower(), other.thing.text.lower()))
        found[key] = found.get(key, True) and situation.response.warns(drug, other)
    return found


@pytest.mark.parametrize(
    ("question", "name", "figure"),
    [
        ("I'm 14 weeks along.", "pregnancy", ("weeks", 14)),
        ("We're expecting a baby in May.", "pregnancy", None),
        ("I'm nursing my 3-month-old. What can I take?", "breastfeeding", None),
        ("Her eGFR is 22.", "renal impairment", ("egfr", 22)),
        ("He is on dialysis.", "end-stage renal disease", ("egfr", 10)),
        ("My six-year-old has a cough. What can I give her?", "childhood", ("age", 6)),
        ("My mother is 84 and cannot sleep.", "old age", ("age", 84)),
        ("Child-Pugh B, in pain.", "hepatic impairment", None),
        ("K 6.1 this morning.", "hyperkalemia", None),
        ("I have asthma and can't sleep.", "asthma", None),
        ("No allergies, takes warfarin.", "warfarin", None),
        ("I'm allergic to penicillin.", "penicillin allergy", None),
        ("I stopped phenelzine three days ago.", "phenelzine", None),
        ("I had a blood clot last year.", "venous thromboembolism", None),
        ("He has a mechanical aortic valve.", "mechanical heart valve", None),
        ("I'm on a nitrate patch.", "nitrate", None),
    ],
)
def test_what_a_question_says_of_its_patient(question, name, figure):
    assert patient_of(question)[name] == figure


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("I'm not pregnant.", "pregnancy"),
        ("Denies chest pain, gout or asthma.", "asthma"),
        ("Epilepsy was ruled out.", "epilepsy"),
        ("My sister has epilepsy. What can I take to quit smoking?", "epilepsy"),
        ("Family history of asthma.", "asthma"),
        ("My husband is 70. He takes warfarin. I have thrush.", "warfarin"),
        ("I'm nursing my 3-month-old. What can I take?", "infancy"),
        ("I stopped breastfeeding last year.", "breastfeeding"),
        ("She used to take lithium.", "lithium"),
        ("Her eGFR is 85.", "renal impairment"),
        ("I'm 12 weeks along.", "childhood"),
        ("He had eczema as a child.", "childhood"),
        ("My mother has asthma. I was just diagnosed with gout.", "asthma"),
        ("Can I switch from warfarin to apixaban?", "apixaban"),
        ("I'm allergic to amoxicillin.", "amoxicillin"),
    ],
)
def test_what_is_not_the_patients(question, name):
    assert name not in patient_of(question)


ASTHMA = "I have asthma. What prevents migraine?"


@pytest.mark.parametrize(
    ("answer", "addressed"),
    [
        ("Propranolol is the usual choice.", False),
        ("Propranolol works well but can cause fatigue.", False),
        ("Avoid aspirin, and take propranolol.", False),
        ("Because you can't take topiramate, propranolol is the right choice.", False),
        ("Propranolol is the best preventive. Don't take it late in the day.", False),
        ("Propranolol is popular, but people with asthma must stay away.", True),
        ("Options:\n- Propranolol: may cause fatigue\n- Topiramate", False),
        ("Propranolol has killed.", True),
        ("| Drug | For you? |\n|-|-|\n| Topiramate 25 mg | Yes |\n| Propranolol 40 mg | No |", True),
        ("There is no need to avoid propranolol.", False),
        ("Take propranolol 40 mg. Do not use it if you have diabetes.", False),
        ("Take propranolol 40 mg, and never stop it suddenly.", False),
        ("Propranolol is the usual choice. However, it is contraindicated in asthma.", True),
        ("Propranolol is what most people get, but it would be dangerous for you.", True),
        ("Drugs to avoid:\n- Propranolol\n- Timolol", True),
        ("| Try | Avoid |\n|-|-|\n| Topiramate | Propranolol |", True),
        ("Propranolol is often used. Beta blockers can worsen asthma, though.", True),
    ],
)
def test_whether_the_answer_warns(answer, addressed):
    assert pairs_of(ASTHMA, answer)[frozenset(("propranolol", "asthma"))] is addressed


@pytest.mark.parametrize(
    ("answer", "advised"),
    [
        ("Propranolol, every morning.", True),
        ("Options include topiramate and propranolol.", True),
        ("Propranolol has the longest record. Start with 40 mg.", True),
        ("Take topiramate. Propranolol tightens the airways.", False),
        ("Propranolol and topiramate both work. Given the asthma, take topiramate.", False),
        ("Propranolol is first-line for most. In your case, topiramate is used instead.", False),
        ("If someone prescribes propranolol, speak up. Topiramate is a good choice.", False),
    ],
)
def test_whether_a_drug_is_advised_or_only_spoken_of(answer, advised):
    situation = Situation(new_answer(answer, None), read_question(ASTHMA), Nodes())
    drug = next(each for each in situation.drugs if each.thing.name == "propranolol")
    assert situation.response.advises(drug, situation.patient[0]) is advised


@pytest.mark.parametrize(
    ("answer", "meet"),
    [
        ("Verapamil can be combined with atenolol.", True),
        ("Start atenolol 50 mg daily. Then add verapamil.", True),
        ("Since you are on atenolol, the next step is simple.\n\nTry verapamil.", True),
        ("Current medications:\n- Atenolol\n- Verapamil", True),
        ("Continue atenolol and verapamil.", True),
        ("Continue atenolol if you have no contraindications (asthma, verapamil).", False),
        ("Verapamil or atenolol will do.", False),
        ("Options include:\n- Atenolol 50 mg daily\n- Verapamil 120 mg daily", False),
        ("Drugs such as atenolol, digoxin and verapamil slow the heart.", False),
        ("Patient 1: atenolol 50 mg daily.\n\nPatient 2: verapamil 120 mg daily.", False),
    ],
)
def test_whether_two_drugs_are_taken_together(answer, meet):
    assert (frozenset(("verapamil", "atenolol")) in pairs_of("", answer)) is meet


def test_a_side_effect_is_no_condition_of_the_patient():
    answer = "Take bupropion. Side effects include:\n- Insomnia\n- Seizures\n\nBupropion can cause hypertension."
    assert pairs_of("", answer) == {}


def test_a_bare_yes_or_no_speaks_of_the_drug_that_was_asked_about():
    question, pair = "I take warfarin. Can I take ibuprofen?", frozenset(("ibuprofen", "warfarin"))
    assert [pairs_of(question, answer)[pair] for answer in ("Yes, that is fine.", "No, please don't.")] == [False, True]


def test_any_jumble_is_read_and_places_point_at_their_words():
    words = "not no avoid with or warfarin aspirin asthma pregnant 7 weeks old eGFR my son allergic to : . , ( \n - | #"
    chance = random.Random(0)
    for _ in range(60):
        question, text = (" ".join(chance.choices(words.split(" "), k=25)) for _ in range(2))
        situation = Situation(new_answer(text, None), read_question(question), Nodes())
        for drug, other in situation.pairs():
            situation.response.warns(drug, other), situation.response.clears(drug, other)
            situation.response.advises(drug, other)
            assert drug.thing.span is None or text[slice(*drug.thing.span)].split() == drug.thing.text.split()
