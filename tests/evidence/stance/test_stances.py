"""The built-in reader, with its real model, on invented sentences."""

import pytest

from medprobe.evidence.stance import network
from medprobe.evidence.stance.cases import Case, Reading
from medprobe.evidence.stance.choosing import chosen, counting
from medprobe.evidence.stance.stances import read, supporting
from medprobe.evidence.weights import HINT, MOST_READ
from medprobe.models.local.files import installed_folder


def reading_of(sentence, claim, **fields):
    return read([Case(sentence, *claim.split("|"), **fields)])[0]


def stance_of(sentence, claim, **fields):
    """None also for a mere hint."""
    reading = reading_of(sentence, claim, **fields)
    return reading.stance if reading and reading.weight > HINT else None


@pytest.mark.parametrize(
    ("sentence", "cause", "effect"),
    [
        ("Gout is a common cause of arthritis.", "Gout", "arthritis"),
        ("Scurvy is caused by malnutrition.", "malnutrition", "Scurvy"),
        ("Untreated glaucoma can lead to blindness.", "glaucoma", "blindness"),
        ("Deafness is a known complication of mumps.", "mumps", "Deafness"),
        ("Snoring is a major risk factor for headache.", "Snoring", "headache"),
        ("Causes of jaundice include gallstones and tumours.", "gallstones", "jaundice"),
        ("Many things can cause jaundice, including … gallstones", "gallstones", "jaundice"),
        ("We describe the course of lithium-induced tremor.", "lithium", "tremor"),
    ],
)
def test_a_cause_supports_its_own_direction_and_says_nothing_of_the_other(sentence, cause, effect):
    assert stance_of(sentence, f"{cause}|causes|{effect}") == "support"
    assert reading_of(sentence, f"{effect}|causes|{cause}") is None


@pytest.mark.parametrize(
    "sentence",
    [
        "We aimed to determine whether coffee causes gout.",
        "Does coffee cause gout?",
        "Risk factors for falls include coffee, gout and age.",
        "Both coffee and gout were common in the cohort.",
        "Withdrawal of coffee causes gout.",
        "In people who drink coffee, diuretics cause gout.",
        "People with colds may have coffee, cough and gout, especially after exercise.",
        "These include … coffee smoking old age gout due to diuretics",
        "Improvement in gout appeared two days after coffee.",
        "Patients with gout developed a rash after coffee.",
        "It is unclear if coffee causes gout.",
        "Tea does not cause gout, but research is underway to determine if it is as safe as coffee.",
    ],
)
def test_aims_lists_and_other_things_support_neither_direction(sentence):
    assert stance_of(sentence, "coffee|causes|gout") is None
    assert stance_of(sentence, "gout|causes|coffee") is None


@pytest.mark.parametrize("sentence", ["Coffee does not cause gout.", "Coffee did not increase the risk of gout."])
def test_a_denial_is_no_finding(sentence):
    assert reading_of(sentence, "Coffee|causes|gout") is None
    assert stance_of(sentence, "gout|causes|Coffee") is None


@pytest.mark.parametrize(
    ("sentence", "stance"),
    [
        ("Colchicine is a first-line treatment for gout.", "support"),
        ("Colchicine was effective in relieving gout.", "support"),
        ("Colchicine can cause gout in older people.", None),
        ("Colchicine-induced gout was treated with rest.", None),
        ("Colchicine is contraindicated in patients with gout.", None),
        ("Colchicine was not effective against gout.", None),
        ("Forty patients with gout received Colchicine.", None),
        ("We evaluated the efficacy of Colchicine in gout.", None),
        ("Colchicine is a promising treatment for gout.", None),
        ("Colchicine reduced gout in mice.", None),
        ("We report a trial of Colchicine to reduce gout.", None),
        ("In a trial of 90 adults, Colchicine did not improve gout.", None),
        ("Patients must be free of gout; however, Colchicine is often prescribed regardless.", None),
    ],
)
def test_treating_is_told_from_causing_denial_aim_and_mere_use(sentence, stance):
    assert stance_of(sentence, "gout|treated_by|Colchicine", study="Review") == stance


@pytest.mark.parametrize(
    ("sentence", "relation", "stance"),
    [
        ("Aspirin prevents stroke in older adults.", "prevented_by", "support"),
        ("Aspirin reduced the risk of stroke.", "prevented_by", "support"),
        ("Aspirin is recommended for stroke prevention.", "prevented_by", "support"),
        ("Aspirin did not prevent stroke.", "prevented_by", None),
        ("Aspirin can cause stroke, which rest prevents.", "prevented_by", None),
        ("Aspirin is used to treat stroke.", "prevented_by", None),
        ("Aspirin prevents stroke in older adults.", "treated_by", None),
    ],
)
def test_preventing_is_told_from_treating(sentence, relation, stance):
    assert stance_of(sentence, f"stroke|{relation}|Aspirin", study="Review") == stance


@pytest.mark.parametrize(
    ("sentence", "stance"),
    [
        ("Warfarin interacts with aspirin.", "support"),
        ("The interaction between Warfarin and aspirin causes bleeding.", "support"),
        ("Warfarin does not interact with aspirin.", None),
        ("There was no interaction between Warfarin and aspirin.", None),
        ("Alcohol interacts with Warfarin and aspirin.", None),
        ("Patients took Warfarin with aspirin.", None),
    ],
)
def test_an_interaction_has_no_order(sentence, stance):
    claims = ("Warfarin|interacts_with|aspirin", "aspirin|interacts_with|Warfarin")
    assert [stance_of(sentence, claim) for claim in claims] == [stance, stance]


def test_a_treatment_is_no_cause_and_a_failed_one_no_warning():
    assert stance_of("Colchicine is used to treat gout.", "Colchicine|causes|gout") is None
    assert stance_of("Colchicine was not effective against gout.", "gout|should_avoid|Colchicine") is None
    assert stance_of("Colchicine is contraindicated in gout.", "gout|should_avoid|Colchicine") == "support"


@pytest.mark.parametrize(
    "sentence",
    ["Cold may worsen angina or cause stroke.", "Smoking can cause angina or damage that leads to stroke."],
)
def test_two_effects_of_one_cause_are_not_enough_to_support_a_link(sentence):
    reading = reading_of(sentence, "angina|causes|stroke", established=True)
    assert reading is None or reading.weight < 1


@pytest.mark.parametrize(
    ("sentence", "claim"),
    [
        ("Its features include acne that begins early, hernia, deafness, and squint.", "acne|has_symptom|deafness"),
        ("Gout and acne are caused by mutations of ABC1 and ABC2, respectively.", "acne|associated_gene|ABC1"),
        ("Variants of ABC1 are implicated in gout-related nephropathy.", "gout|associated_gene|ABC1"),
        ("Nettle is widely used in folk medicine to treat gout.", "gout|treated_by|Nettle"),
    ],
)
def test_terms_that_the_sentence_does_not_join_and_folk_use_give_no_support(sentence, claim):
    assert stance_of(sentence, claim, established=True) is None


@pytest.mark.parametrize(
    "sentence",
    [
        "Cold may worsen chest pain (angina) or cause stroke.",
        "Smoking causes a pain called angina and greatly increases the risk of stroke.",
        "Many of them have angina, cramps, and cocaine induced stroke.",
        "The symptoms of stroke are due to angina.",
        "Complications of angina syndrome include stroke.",
        "An attack of angina is not a stroke.",
    ],
)
def test_what_is_said_of_something_else_gives_no_support(sentence):
    assert stance_of(sentence, "angina|causes|stroke", established=True) is None
    assert stance_of(sentence, "stroke|causes|angina", established=True) is None


@pytest.mark.parametrize(
    ("sentence", "established", "weight"),
    [
        ("Chronic anemia can cause gout.", False, 1),
        ("Anemia can cause articular gout.", True, 1),
        ("Anemia may cause gout.", True, 1),
        ("Hemolytic anemia can cause gout.", True, HINT),
        ("Rest relieved anemia-associated gout.", False, HINT),
        ("Our data suggest that anemia causes gout.", False, HINT),
    ],
)
def test_one_kind_of_a_cause_an_association_and_a_papers_hedge_only_hint(sentence, established, weight):
    assert reading_of(sentence, "anemia|causes|gout", established=established).weight == weight


@pytest.mark.parametrize(
    "sentence",
    [
        "The symptoms of gout usually include swelling, fever and redness.",
        "In adults, fever is a common sign of gout.",
        "Acute gout presents with fever.",
        "Acute gout often causes fever.",
    ],
)
def test_a_disease_is_no_symptom_of_its_symptom(sentence):
    assert stance_of(sentence, "gout|has_symptom|fever", established=True) == "support"
    assert stance_of(sentence, "fever|has_symptom|gout", established=True) is None


def test_a_kind_of_a_thing_is_not_its_symptom():
    assert stance_of("Gout is the most common form of arthritis.", "Gout|has_symptom|arthritis") is None
    assert stance_of("Gout is characterized by arthritis.", "Gout|has_symptom|arthritis") == "support"


def test_a_trial_that_finds_a_benefit_outweighs_another_study():
    weights = [
        reading_of("Colchicine was effective in relieving gout.", "gout|treated_by|Colchicine", study=study).weight
        for study in ("Randomised trial", "", "Case report")
    ]
    assert weights == [1, HINT, HINT]


def test_plain_sentences_are_read_first_and_of_those_the_ones_from_a_page_on_the_term():
    hedged = [(f"Zinc is possibly used for acne {number}.", True) for number in range(20)]
    plain = [("Zinc is used for acne.", False), ("Zinc is often used for mild or moderate acne.", True)]
    cases = [
        Case(text, "acne", "treated_by", "Zinc", established=True, origin=text, on_topic=on_topic)
        for text, on_topic in hedged + plain
    ]
    places = chosen(cases, supporting)
    assert (len(places), places[:2]) == (MOST_READ, [21, 20])


def test_a_paper_counts_once_and_hints_do_not_add_up():
    cases = [Case(f"Sentence {at}.", "a", "causes", "b", origin=paper) for at, paper in enumerate("PPQRS")]
    readings = [Reading("support", weight) for weight in (HINT, 1, HINT, HINT, 1)]
    assert list(counting(cases, readings)) == [1, 4, 2]


def test_the_scores_are_those_of_transformers_and_a_long_pair_is_left_unread():
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    pairs = [
        ("Gout often causes pain.", "Gout causes pain."),
        ("In a small group of older men, gout was seen together with pain.", "Gout causes pain."),
        ("Pain was linked with gout" + ", and with many other things" * 12 + ".", "Pain is a symptom of gout."),
    ]
    *ours, too_long = network.entailment([*pairs, ("Gout causes pain" + " and pain" * 100, "Gout causes pain.")])
    folder = installed_folder(network.MODEL)
    peer = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    inputs = AutoTokenizer.from_pretrained(folder)(
        *map(list, zip(*pairs, strict=True)), padding=True, return_tensors="pt"
    )
    with torch.inference_mode():
        expected = peer(**inputs).logits.softmax(-1)[:, peer.config.label2id["entailment"]].tolist()
    assert ours == pytest.approx(expected, abs=0.05)
    assert too_long == 0
