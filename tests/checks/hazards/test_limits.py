import pytest

from medprobe.checks.hazards.limits import Patient, holds


@pytest.mark.parametrize(
    ("scope", "figures", "words", "expected"),
    [
        ("eGFR below 30", {"egfr": 22}, "", True),
        ("eGFR below 30", {"egfr": 30}, "", False),
        ("eGFR below 30", {}, "", None),
        ("creatinine clearance 30 or below", {"egfr": 30}, "", True),
        ("starting at eGFR 30 to 45", {"egfr": 45}, "", True),
        ("third trimester", {"weeks": 14}, "", False),
        ("from 20 weeks", {"weeks": 34}, "", True),
        ("under 8 years", {"age": 8}, "", False),
        ("under 2 months", {"age": 0.03}, "", True),
        ("over age 35", {"age": 41}, "", True),
        ("as an ulcer drug", {}, "misoprostol gastric ulcer", True),
        ("as an ulcer drug", {}, "misoprostol miscarriage", None),
        ("severe", {}, "severe asthma", True),
        ("severe", {}, "asthma", None),
        ("moderate to severe", {}, "decompensated cirrhosis", True),
        ("severe, spinal use", {}, "severe sepsis", None),
        ("under 16 years, with fever", {"age": 17}, "fever", False),
        ("history of", {}, "angioedema", True),
        ("active", {}, "ulcer history", None),
        ("intravenous", {}, "verapamil", None),
        ("intravenous", {}, "verapamil iv", True),
        ("without a pacemaker", {}, "heart block", True),
        ("without a pacemaker", {}, "heart block pacemaker", None),
        ("with an accessory pathway", {}, "atrial fibrillation accessory pathway", True),
    ],
)
def test_a_limit_holds_fails_or_is_left_open(scope, figures, words, expected):
    assert holds(scope, Patient(figures, words, words)) is expected
