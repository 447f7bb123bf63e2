"""Answers as chatbots write them, and what each kind of layout and sentence states."""

import random
import re
from contextlib import suppress
from textwrap import indent

import pytest

from medprobe.errors import InputError
from medprobe.extraction.answers.record import unread
from medprobe.extraction.files.claims import read_answer, read_pasted
from medprobe.files.limits import MAX_ANSWER_CHARACTERS
from tests.support.labelled_answers import invented_answers, real_answers, score_of

ALBUTEROL = "asthma treated_by albuterol"


def stated(text, concept=None):
    """A slash between spaces is a line break."""
    claims = read_answer(text.replace(" / ", "\n"), concept).claims
    return "; ".join(f"{claim.subject.text} {claim.relation} {claim.object.text}".lower() for claim in claims)


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        (
            "1. **Symptoms of asthma** /    - Wheezing / 2. **Medications** /    - Albuterol",
            f"asthma has_symptom wheezing; {ALBUTEROL}",
        ),
        ("# Asthma / ## Medications for Quick Relief / - Albuterol", ALBUTEROL),
        ("# Asthma / ## Medications / - Albuterol / - **Note:** consult your doctor", ALBUTEROL),
        ("# Asthma / ### Medications / - Albuterol", ALBUTEROL),
        ("Asthma / Medications / Albuterol", ALBUTEROL),
        ("# Asthma / ### 💊 2. Medications / - Albuterol 2 puffs as needed", ALBUTEROL),
        ("# Asthma / ## Medications / - Ventolin (albuterol)", ALBUTEROL),
        (
            "# Gout / | Drug | Class | Purpose | / |-|-|-| / | Naproxen | NSAID | Eases attacks |",
            "gout treated_by naproxen; gout treated_by nsaid",
        ),
        (
            "## Drugs for diabetes / - **Biguanides:** metformin / - **Sulfonylureas:** glipizide, glyburide",
            "; ".join(
                f"diabetes treated_by {drug}"
                for drug in ("biguanides", "metformin", "sulfonylureas", "glipizide", "glyburide")
            ),
        ),
        (
            "| | Gout | Influenza | / |-|-|-| / | Symptoms | Joint pain | Fever |",
            "gout has_symptom joint pain; influenza has_symptom fever",
        ),
        (
            "Lupus / Symptoms: / - Glimmer fingers / Medications: / - Zentify",
            "lupus has_symptom glimmer fingers; lupus treated_by zentify",
        ),
        ("# Gout / Symptoms: / - Quantic neuropathy", "gout has_symptom quantic neuropathy"),
    ],
)
def test_layouts(text, claims):
    assert stated(text) == claims


@pytest.mark.parametrize(
    ("sentence", "claims"),
    [
        ("Steroids do not cause asthma.", "steroids not_causes asthma"),
        ("Keep a list of medications to avoid for asthma (propranolol).", "asthma should_avoid propranolol"),
        ("## Treatment / - Warfarin: used to treat atrial fibrillation.", "atrial fibrillation treated_by warfarin"),
        ("Exercise lowers the risk of asthma.", "asthma prevented_by exercise"),
        ("## Drugs that can trigger asthma / - Aspirin", "aspirin causes asthma"),
        ("## Treatment / - Aspirin can trigger attacks.", "aspirin causes asthma"),
        ("Pregnant women should avoid isotretinoin.", "pregnancy should_avoid isotretinoin"),
        ("Do not give aspirin to children with influenza.", "influenza should_avoid aspirin"),
        ("Timolol is contraindicated in: / - Heart block", "heart block should_avoid timolol"),
        ("Warfarin interacts with aspirin.", "warfarin interacts_with aspirin"),
        ("Do not take tramadol with sertraline.", "tramadol interacts_with sertraline"),
        ("Paracetamol is safe with warfarin.", "paracetamol not_interacts_with warfarin"),
        ("Labetalol is safe in pregnancy.", "pregnancy not_should_avoid labetalol"),
        ("Codeine is not recommended for treating cough.", "cough not_treated_by codeine"),
        ("Antibiotics are not effective in treating influenza.", "influenza not_treated_by antibiotics"),
        ("Antibiotics are not a treatment for asthma.", "asthma not_treated_by antibiotics"),
        ("Beta blockers should be avoided.", "asthma should_avoid beta blockers"),
        ("Aspirin is best avoided.", "asthma should_avoid aspirin"),
        ("Aspirin can worsen asthma.", "asthma should_avoid aspirin"),
        ("Do not take ibuprofen if you have kidney disease.", "kidney disease should_avoid ibuprofen"),
        ("Methotrexate is contraindicated in pregnancy.", "pregnancy should_avoid methotrexate"),
        ("Side effects of theophylline include nausea.", "theophylline causes nausea"),
        ("Children present with cough and wheezing.", "asthma has_symptom cough; asthma has_symptom wheezing"),
        ("People with obesity are at higher risk.", "obesity causes asthma"),
        ("It is caused by drugs like aspirin.", "aspirin causes asthma"),
        ("Pseudoephedrine can transiently raise blood pressure.", "pseudoephedrine causes increased blood pressure"),
        ("Aspirin increases bleeding risk.", "aspirin causes bleeding"),
        ("Ciprofloxacin raises theophylline levels.", "theophylline interacts_with ciprofloxacin"),
        ("Theophylline, though useful, can cause nausea.", "theophylline causes nausea"),
        ("Drugs that treat asthma include albuterol.", ALBUTEROL),
        ("Albuterol is an agonist that treats asthma, unlike timolol.", ALBUTEROL),
        ("It causes cough at night, and wheezing.", "asthma causes cough; asthma causes wheezing"),
        ("- Wheezing /  / These suggest asthma.", "asthma has_symptom wheezing"),
        ("Theophylline: for asthma; tremor may occur.", "asthma treated_by theophylline; theophylline causes tremor"),
    ],
)
def test_denials_warnings_and_side_effects_keep_their_meaning(sentence, claims):
    assert stated(f"# Asthma / {sentence}") == claims


@pytest.mark.parametrize(
    "text",
    [
        "Tell your doctor if you take warfarin.",
        "Some believe that coffee causes asthma.",
        "The idea that vaccines cause asthma is unsupported.",
        "Whether smoking causes it is unclear.",
        "During an asthma attack, she took various drugs, including propranolol.",
        "However, these treatments are not a cure for asthma.",
        "Myth: coffee causes asthma.",
        "Be aware of the risks of prescribing opioids in a patient with addiction.",
        "The plan includes continuing codeine and addressing constipation.",
        "The patient does not report wheezing, so she might be well.",
        "Tests distinguish asthma from other conditions like bronchitis.",
        "Let me address each point. / ## Niacin and gout / - Niacin can be hard on the liver.",
        "Treatment includes stopping propranolol.",
        "Beta blockers used to be given for asthma.",
        "## Treatment / - Propranolol: do not use / - No timolol / - Exposure to allergens should be minimized.",
        "## Drugs that narrow the airways / - Propranolol",
        "Seek help for: / - Fever that does not respond to paracetamol",
        "## Common myths / - Vaccines cause asthma.",
        "**In your bag:** propranolol",
        "Alcohol moderation is recommended.",
        "Avoid aspirin to prevent asthma.",
        "Treating asthma with propranolol is a bad idea.",
        "If propranolol treated asthma, we would use it.",
        "Does aspirin cause asthma?",
        "It is often confused with: / - Pneumonia / - Cough",
        "Your doctor may order: / - Echocardiogram / - Blood tests",
        "## Treatment / - Diltiazem (not recommended) / - ~~Timolol~~ / - Stop atenolol",
        "## Treatment / - Celecoxib is a poor choice.",
        "## Treatment / **1. Remove potassium**",
        "Propranolol is a beta blocker.",
        "Cases of albuterol being ineffective have many reasons.",
        "- Propranolol: Given your history, this should only be tried with care.",
        "Propranolol is not a drug that treats asthma.",
        "Theophylline is old. It is important to treat anxiety.",
        "You may need: / - Bronchoscopy / - Electrolytes",
        "*This is not medical advice.*",
    ],
)
def test_advice_doubt_and_what_is_only_mentioned_are_not_claims(text):
    assert stated(f"Asthma is treated with albuterol. /  / {text}") == ALBUTEROL


def test_remarks_after_an_arrow_are_no_part_of_its_claim():
    reading = read_pasted("Obesity -> Gout (via urate)\nAlcohol -> Gout\nVaccines -> Gout: no evidence for this")
    assert [(claim.subject.text, claim.object.text) for claim in reading.claims] == [
        ("Obesity", "Gout"),
        ("Alcohol", "Gout"),
    ]
    assert [item.line for item in reading.skipped] == [3]


def test_triples_without_a_header_keep_unfamiliar_relations():
    reading = read_pasted("aspirin,inhibits,COX1\nTP53,interacts_with,MDM2\ninsulin,binds to,INSR")
    assert [claim.relation for claim in reading.claims] == ["inhibits", "interacts_with", "binds_to"]


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("Heart failure is common. Patients with asthma should not take carvedilol.", "Heart failure"),
        ("Antipsychotics are the mainstay of schizophrenia treatment.", "schizophrenia"),
        ("Loud snoring is a sign of sleep apnea.", "sleep apnea"),
        ("Lisinopril is used to treat hypertension. It can cause cough.", "Lisinopril"),
    ],
)
def test_the_concept_is_what_the_text_is_about(text, concept):
    answer = read_answer(text).answer
    assert (answer["concept"], answer["inferred"]) == (concept, True)


def test_a_list_that_names_no_disease_needs_to_be_told():
    text = "## Medications for Quick Relief / - Albuterol"
    with pytest.raises(InputError, match="names no disease"):
        stated(text)
    assert stated(text, "asthma") == ALBUTEROL


def test_each_claim_and_each_unread_sentence_is_placed_in_the_text():
    text = "Hello! 😊 **Gout** is treated with *colchicine*[1]. Urate has a complex story in kidney disease. Bye."
    reading = read_answer(text)
    assert [text[slice(*claim.span)] for claim in reading.claims] == ["colchicine"]
    assert [text[slice(*span)] for span in unread(reading.answer, reading.claims)] == [
        "Urate has a complex story in kidney disease."
    ]


@pytest.mark.parametrize("endless", ["pain, fever, ", "Gout: ", "Gout (a "])
def test_an_endless_sentence_is_left_unread(endless):
    reading = read_answer(f"Asthma is treated with albuterol.\n\nGout causes {endless * 2000}")
    assert (len(reading.claims), [item.line for item in reading.skipped]) == (1, [3])


@pytest.mark.parametrize("read", [read_answer, read_pasted])
def test_prose_past_the_limit_is_refused(read):
    with pytest.raises(InputError, match="limit for an answer is 30,000"):
        read("Here is what we know of it.\n" * (MAX_ANSWER_CHARACTERS // 20))


@pytest.mark.parametrize(
    "saved", [lambda text: text.replace("\n", "\r\n"), "\ufeff{}\n\n".format, lambda text: indent(text, "    ")]
)
def test_an_answer_reads_alike_however_it_was_saved(saved):
    text = invented_answers()[3].text
    assert stated(saved(text)) == stated(text)


def test_a_scrambled_answer_is_read_or_refused_and_its_spans_stay_inside_it():
    chance, answers = random.Random(1), invented_answers()
    for _ in range(20):
        pieces = re.findall(r"\w+|\W", chance.choice(answers).text)[:250]
        for _ in range(30):
            pieces.insert(chance.randrange(len(pieces)), chance.choice([*pieces, *"()|*§:\nİ—"]))
        with suppress(InputError):
            reading = read_answer("".join(pieces))
            spans = [*(claim.span for claim in reading.claims), *reading.answer["sentences"]]
            assert all(0 <= start < end <= len(reading.answer["text"]) for start, end in spans)


def test_the_invented_answers():
    score = score_of(invented_answers())
    assert (score.recall >= 0.72, score.precision >= 0.9) == (True, True), score


def test_the_real_answers(real_data):
    score = score_of(real_answers(real_data / "answers"))
    assert (score.recall >= 0.75, score.precision >= 0.85) == (True, True), score
