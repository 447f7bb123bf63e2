"""Lines whose meaning was once reversed or replaced."""

import pytest

from medprobe.extraction.files.claims import read_pasted


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        (
            "1. (smoking, causes, emphysema)\n2. (aspirin, treats, pain)",
            "smoking causes emphysema; pain treated_by aspirin",
        ),
        ("graph TD\nA[Smoking] --> B[Gout] & C[Lung cancer]", "Smoking causes Gout; Smoking causes Lung cancer"),
        ("smoking -> emphysema, lung cancer", "smoking causes emphysema; smoking causes lung cancer"),
        ("smoking -> head and neck cancer", "smoking causes head and neck cancer"),
        ("cold air -> gout\nNo, drop that one.\n</think>\nobesity -> gout", "obesity causes gout"),
        ("a) smoking -> {gout, zzqx}", "smoking causes gout; smoking causes zzqx"),
        ("graph LR\nA[Tea] -. does not cause .-> B[Gout]\nC[Beer] -.-> B", "Tea not_causes Gout; Beer causes Gout"),
        ("(d:Drug {name: 'aspirin'})-[:TREATS]->(:Symptom {name: 'pain'})", "pain treated_by aspirin"),
        ("~~tea -> gout~~\nbeer -> gout", "tea not_causes gout; beer causes gout"),
        ("vaccines -> autism (myth)", "vaccines not_causes autism"),
        ("Vaccines cause autism - this is not true", "Vaccines not_causes autism"),
        ("Obesity causes gout: false", "Obesity not_causes gout"),
    ],
)
def test_lines(text, claims):
    found = read_pasted(text).claims
    assert "; ".join(f"{claim.subject.text} {claim.relation} {claim.object.text}" for claim in found) == claims


@pytest.mark.parametrize("line", ["Aspirin fails to treat asthma", "tea -> gout (unproven)", "a -> b -> c (false)"])
def test_what_is_denied_or_doubted_is_not_asserted(line):
    found = read_pasted(f"smoking -> emphysema\n{line}").claims
    assert [claim.line for claim in found if not claim.relation.startswith("not_")] == [1]
