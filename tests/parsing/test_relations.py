"""One wording means one thing, in a table, a sentence and a reference graph."""

import pytest

from medprobe.extraction.files.claims import read_pasted
from medprobe.parsing.relations import is_causal, read_relation


@pytest.mark.parametrize(
    ("wording", "backwards"),
    [
        ("is a risk factor for", False),
        ("increases the risk of", False),
        ("is a major cause of", False),
        ("contribute to", False),
        ("is due to", True),
        ("are due to", True),
        ("result from", True),
        ("is a complication of", True),
    ],
)
def test_claims_and_graphs_agree_on_causal_wordings(wording, backwards):
    edge = read_relation(wording)
    assert (is_causal(edge.label), edge.turned) == (True, backwards)
    for text in (f"x {wording} y", f"x;{wording};y", f"subject,relation,object\nx,{wording.removeprefix('is ')},y"):
        [claim] = read_pasted(text).claims
        assert (claim.subject.text, claim.relation) == ("y" if backwards else "x", "causes")


def test_due_to_may_be_part_of_a_name():
    assert read_pasted("anaemia due to blood loss causes fatigue").claims[0].subject.text == "anaemia due to blood loss"
