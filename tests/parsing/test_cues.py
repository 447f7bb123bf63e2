"""How far the cues of the table reach."""

import pytest

from medprobe.parsing.cues import Meaning, bearing_on, find_cues


@pytest.mark.parametrize(
    ("sentence", "meanings"),
    [
        ("Avoid aspirin.", {Meaning.AVOIDANCE}),
        ("Aspirin is contraindicated.", {Meaning.AVOIDANCE}),
        ("Aspirin is contraindicated; rest helps.", {Meaning.AVOIDANCE}),
        ("Avoid codeine, but aspirin will do.", set()),
        ("Aspirin will do, but stop codeine.", set()),
        ("No, aspirin will do.", {Meaning.PSEUDO}),
        ("There is no aspirin.", {Meaning.NEGATION}),
        ("Aspirin isn't always enough.", {Meaning.HEDGE}),
        ("It is a myth, but some like aspirin.", {Meaning.HEDGE}),
    ],
)
def test_a_cue_bears_on_its_own_side_and_clause(sentence, meanings):
    assert {found.cue.means for found in bearing_on(sentence, sentence.lower().index("aspirin"))} == meanings


def test_a_word_within_a_name_is_no_cue():
    assert [found.cue.name for found in find_cues("physical therapy")] == ["treatments"]
    assert find_cues("physical therapy", [(0, 16)]) == []
