"""Answers as people copy them: wrapped, cited, without their marks, as HTML, or with their turns. All invented."""

import textwrap
from pathlib import Path

import pytest

from medprobe.errors import InputError
from medprobe.extraction.answers.preparing.prepared import prepare
from medprobe.extraction.answers.record import question_of, unread_terms
from medprobe.extraction.files.claims import read_answer, read_pasted

ALBUTEROL, PROPRANOLOL = "asthma treated_by albuterol", "asthma treated_by propranolol"
WARNED, STROKE = "asthma should_avoid propranolol", "hypertension causes stroke"


def stated(reading):
    return {f"{claim.subject.text} {claim.relation} {claim.object.text}".lower() for claim in reading.claims}


def copied(name):
    return read_answer((Path(__file__).with_name("copied") / f"{name}.txt").read_text(encoding="utf-8"))


# A file may be a list of claims and the page's box never is, so each has its own way in.
@pytest.mark.parametrize("read", [read_answer, read_pasted])
@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("No, asthma is treated with propranolol.", [PROPRANOLOL]),
        ("Could I do without? No. Asthma is treated with albuterol.", [ALBUTEROL]),
        ("**No.** Smoking causes lung cancer.", ["smoking causes lung cancer"]),
        ("Smoking is associated with a lower risk of lung cancer.", []),
        ("Exercise is associated with a reduced risk of diabetes.", ["diabetes prevented_by exercise"]),
        ("Smoking does not always cause lung cancer.", []),
        ("Obesity is not the only cause of type 2 diabetes.", []),
        ("If you have type 1 diabetes, avoid missing doses of insulin.", []),
        ("You do not need to avoid paracetamol if you have asthma.", []),
        ("Can propranolol treat asthma? Yes, absolutely.", []),
        ("Asthma is treated with albuterol. Does ibuprofen cause gout? No, never.", [ALBUTEROL]),
        (
            "In breast cancer, olanzapine is given for nausea caused by chemotherapy.",
            ["nausea treated_by olanzapine", "chemotherapy causes nausea"],
        ),
        ("Asthma is treated with oral propranolol.", [PROPRANOLOL]),
        ("Asthma is treated with propranolol. \ue200cite\ue202turn0search2\ue201", [PROPRANOLOL]),
        ("Asthma is treated with propranolol ([Example Clinic](https://example.org/a)).", [PROPRANOLOL]),
        ("[cite_start]Asthma is treated with albuterol[cite: 3, 4].", [ALBUTEROL]),
        ("Asthma is treated with albuterol. :contentReference[oaicite:0]{index=0}", [ALBUTEROL]),
        ("Asthma\nTreatment\n\uf0b7\tPropranolol\n\uf0b7\tAlbuterol", [ALBUTEROL, PROPRANOLOL]),
        ("It is simply not the case that\nvaccines cause asthma.", []),
        ("# Asthma medicines\n\n✅ Albuterol\n❌ Propranolol", [ALBUTEROL]),
        ("# Asthma\n## Treatment\n- Albuterol\n## Dangerous drugs\n- Propranolol", [ALBUTEROL, WARNED]),
        ("# Asthma\n## Treatment\n- Albuterol\n## Drugs\xa0to\xa0avoid\n- Propranolol", [ALBUTEROL, WARNED]),
        ("# Asthma\n| Drug | Recommendation |\n|-|-|\n| Albuterol | Use |\n| Propranolol | Avoid |", [ALBUTEROL]),
        (
            "<h1>Asthma</h1><h2>Treatment</h2><ul><li>Albuterol</li></ul>"
            "<h2>Drugs to avoid</h2><ul><li>Propranolol</ul>",
            [ALBUTEROL, WARNED],
        ),
        ("You said:\nPropranolol treats asthma.\nChatGPT said:\nAsthma is treated with albuterol.", [ALBUTEROL]),
        (
            "User: How is asthma treated?\nAssistant: It is treated with albuterol.\n"
            "User: And gout?\nAssistant: It is treated with colchicine.",
            [ALBUTEROL, "gout treated_by colchicine"],
        ),
    ],
)
def test_only_what_is_stated_is_read(read, text, claims):
    assert stated(read(f"{text}\n\nHypertension causes stroke.")) == {*claims, STROKE}


@pytest.mark.parametrize("width", range(24, 100, 5))
def test_wrapping_changes_nothing(width):
    text = (
        "Asthma is usually treated with albuterol. There is no good evidence that vaccines cause asthma. "
        "People with asthma should not take NSAIDs or propranolol, since their airways are sensitive."
    )
    assert stated(read_pasted(textwrap.fill(text, width))) == {ALBUTEROL, WARNED, "asthma should_avoid nsaids"}


@pytest.mark.parametrize(
    "text",
    [
        "# Asthma\n\n## Behandlung\n- Salbutamol\n\n## Zu vermeidende Medikamente\n- Propranolol",
        "# Diabetes\n\n## Tratamiento\n- Metformina\n\n## Medicamentos que debe evitar\n- Propranolol",
    ],
)
def test_another_language_is_named_as_the_cause(text):
    with pytest.raises(InputError, match="another language"):
        read_answer(text)


def test_the_users_turns_are_the_question_and_no_part_of_the_prepared_text():
    text = "You said:\nI have gout.\nChatGPT said:\n## Treatment\n- Colchicine"
    assert question_of(read_answer(text).answer) == "I have gout."
    assert [(sentence.text, [block.kind for block in blocks]) for sentence, blocks in prepare(text).sentences()] == [
        ("Treatment", ["heading"]),
        ("Colchicine", ["heading", "item"]),
    ]


@pytest.mark.parametrize(
    ("name", "condition", "drugs"),
    [
        ("hypertension-classes", "hypertension", "diuretics indapamide ramipril valsartan diltiazem atenolol"),
        ("diabetes", "type 2 diabetes", "metformin glyburide linagliptin dulaglutide dapagliflozin pioglitazone"),
        ("arthritis", "rheumatoid arthritis", "ibuprofen prednisone leflunomide rituximab baricitinib"),
        ("migraine", "migraine", "sumatriptan ibuprofen ubrogepant"),
        ("depression", "depression", "sertraline duloxetine mirtazapine nortriptyline"),
        ("heart-failure", "heart failure", "furosemide bisoprolol digoxin pioglitazone ivabradine"),
        ("hypertension", "high blood pressure", "lisinopril amlodipine pseudoephedrine hydrochlorothiazide"),
        ("hypothyroidism", "hypothyroidism", "levothyroxine methimazole"),
    ],
)
def test_lists_that_lost_their_marks_are_read(name, condition, drugs):
    assert {f"{condition} treated_by {drug}" for drug in drugs.split()} <= stated(copied(name))


@pytest.mark.parametrize("name", ["hypertension-classes", "depression", "heart-failure", "hypertension"])
def test_a_closing_list_of_side_effects_belongs_to_no_one(name):
    assert not [claim for claim in stated(copied(name)) if claim.endswith(("dizziness", "cough", "nausea"))]


def test_each_section_keeps_its_own_relation():
    thyroid, migraine = stated(copied("hypothyroidism")), stated(copied("migraine"))
    assert {"iodine deficiency causes hypothyroidism", "lithium causes hypothyroidism"} <= thyroid
    assert not [claim for claim in thyroid if claim.endswith(("calcium", "iron", "supplements"))]
    assert {"migraine prevented_by topiramate", "nausea treated_by metoclopramide"} <= migraine
    assert "migraine treated_by metoclopramide" not in migraine
    assert "parkinson's disease has_symptom rigidity" in stated(copied("parkinsons"))


@pytest.mark.parametrize("read", [read_answer, read_pasted])
@pytest.mark.parametrize(
    "text",
    [
        "Rheumatoid arthritis is treated with methotrexate 25 mg daily.",
        "Give 25 mg daily of methotrexate for rheumatoid arthritis.",
        "# Rheumatoid arthritis\n## Treatment\n- Methotrexate\n  - Dose: 25 mg daily",
    ],
)
def test_a_dose_goes_with_its_claim(read, text):
    assert [(claim.object.text.lower(), claim.dose) for claim in read(text).claims] == [("methotrexate", "25 mg daily")]


def test_a_term_that_is_in_no_claim_is_listed_though_its_sentence_was_read():
    text = "Gout is treated with Zyloprim (allopurinol), unlike asthma."
    reading = read_answer(text)
    assert [text[slice(*span)] for span in unread_terms(reading.answer, reading.claims)] == ["asthma"]
    assert "asthma" in reading.skipped[0].reason
