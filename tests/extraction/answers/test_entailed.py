"""The built-in reader's turn at an answer."""

from medprobe.evidence.stance import network
from medprobe.extraction.files.claims import read_answer
from medprobe.runs.answers import helper_for

TEXT = "# Gout\nAcne improves on isotretinoin. Some believe that coffee causes anemia.\n## Drugs\n- Colchicine"


def test_the_reader_adds_what_an_unread_sentence_plainly_says():
    network.download()
    by_rules, with_reader = (read_answer(TEXT, None, helper_for(None, reader)) for reader in ("none", network.BUILTIN))
    added = [claim for claim in with_reader.claims if claim not in by_rules.claims]
    assert [(claim.subject.text, claim.relation, claim.object.text) for claim in added] == [
        ("Acne", "treated_by", "isotretinoin")
    ]
    assert (len(by_rules.skipped), len(with_reader.skipped)) == (2, 1)
