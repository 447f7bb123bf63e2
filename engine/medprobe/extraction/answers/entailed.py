"""The built-in reader's turn at the sentences that the rules left unread."""

from collections.abc import Iterator
from itertools import islice, permutations

from medprobe.claims import CAUSES, Claim, Term
from medprobe.evidence.stance.cases import Case
from medprobe.evidence.stance.stances import read
from medprobe.extraction.answers.cues import ADVICE, DOUBT, FALSEHOODS
from medprobe.extraction.answers.excerpts import LONGEST_SENTENCE, excerpt_of
from medprobe.extraction.answers.naming.names import Name
from medprobe.extraction.answers.naming.terms import Names
from medprobe.extraction.answers.record import Answer, line_at, unread
from medprobe.extraction.reading import Reading
from medprobe.progress import Progress

# A few seconds on two cores.
_MOST_CASES = 40


def add_entailed(reading: Reading, answer: Answer, progress: Progress) -> None:
    """Add what an unread sentence plainly says of two terms in it."""
    found = list(islice(_cases(reading, answer), _MOST_CASES))
    for (_, claim), stance in zip(found, read([case for case, _ in found], progress), strict=True):
        if stance and stance.stance == "support" and stance.weight >= 1:
            reading.claims.append(claim)
    reading.claims.sort(key=lambda claim: claim.span or (0, 0))
    answer["found_by"] += " and the built-in reader"


def _relation(subject: Name, object_: Name) -> str | None:
    """The one relation that their kinds suggest."""
    if subject.is_condition and object_.is_treatment:
        return "treated_by"
    if "disease" in subject.kinds and "gene" in object_.kinds:
        return "associated_gene"
    if "disease" in subject.kinds and object_.kinds == {"symptom"}:
        return "has_symptom"
    return CAUSES if object_.is_condition and "gene" not in subject.kinds else None


def _cases(reading: Reading, answer: Answer) -> Iterator[tuple[Case, Claim]]:
    text, names = answer["text"], Names([])
    # A sentence may only be quoted under such a heading, which the reader does not see.
    myths = FALSEHOODS.search(text)
    for start, end in unread(answer, reading.claims):
        sentence = excerpt_of(text, start, end)
        if (
            end - start > LONGEST_SENTENCE
            or (myths and myths.start() < end)
            or DOUBT.search(sentence.text.lower())
            or ADVICE.search(sentence.text.lower())
        ):
            continue
        for subject, object_ in permutations({name.key: name for name in names.sure(sentence)}.values(), 2):
            if relation := _relation(subject, object_):
                marked = subject if object_.text == answer["concept"] else object_
                claim = Claim(
                    Term(subject.text), relation, Term(object_.text), line=line_at(text, start), span=marked.span
                )
                case = Case(sentence.text, subject.text, relation, object_.text, established=True)
                if case.can_state:
                    yield case, claim
