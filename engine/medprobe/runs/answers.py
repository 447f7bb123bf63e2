"""What only a run of a chatbot's answer has: its text, a chat model's reading, and claims corrected by hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from medprobe.checks.base import NONE
from medprobe.checks.registry import resolved
from medprobe.claims import Claim, Term
from medprobe.errors import InputError
from medprobe.extraction.answers.doses import with_doses
from medprobe.extraction.answers.extractor import extract
from medprobe.extraction.answers.record import Answer
from medprobe.extraction.answers.text import list_unread
from medprobe.extraction.reading import Helper, Reading
from medprobe.models.asking import Asker
from medprobe.models.registry import open_model
from medprobe.progress import Progress, silent
from medprobe.records import Checks, Request, Run, RunInfo
from medprobe.runs.autosave import Autosave
from medprobe.runs.checking import check
from medprobe.runs.pipeline import Keys

ANSWER = "answer"
"""The report that holds the text of a run whose request is an `answer`."""
_EDITED = ", then edited"


def helper_for(extractor: str | None, keys: Keys = None, progress: Progress = silent) -> Helper | None:
    """Has a chat model read the answer in place of the rules, if one is named."""
    if not extractor:
        return None
    model = open_model(extractor, keys=keys)

    def read_again(reading: Reading) -> None:
        if (answer := reading.answer) is None:
            raise InputError("An extractor reads an answer's prose, and this is none; leave the extractor out.")
        extract(reading, answer, Asker(model, progress=progress, private=True))
        answer["is_prose"] = True
        list_unread(reading, answer)

    return read_again


def answer_of(run: Run) -> Answer | None:
    return cast(Answer | None, run.reports.get(ANSWER))


def edited(answer: Answer, claims: Sequence[Claim], before: Sequence[Claim] = ()) -> Reading:
    """The same text with the claims that a person made of those `before`, ready to be checked."""
    if not claims:
        raise InputError("There is no claim left to check; add a row with a subject, a relation and an object.")
    kept, old, new = answer.copy(), {claim.key for claim in before}, {(claim.key, claim.span) for claim in claims}
    gone = [claim.span for claim in before if claim.span and (claim.key, claim.span) not in new]
    kept["removed"] = [*answer.get("removed", ()), *gone]
    # What shares its words with a removed claim would go with it, so it counts as written by hand.
    own = [claim.key for claim in claims if claim.key not in old or claim.span in gone]
    kept["added"] = [*answer.get("added", ()), *own]
    return _with_claims(kept, claims)


def with_edits(reading: Reading, run: Run) -> Reading:
    """A new reading of the run's text, corrected as the run's claims were."""
    before, answer = answer_of(run), reading.answer
    if before is None or answer is None or "added" not in before:
        return reading
    removed, added = {tuple(span) for span in before["removed"]}, {tuple(key) for key in before["added"]}
    read = [claim for claim in reading.claims if claim.span not in removed]
    kept = answer.copy()
    kept["removed"], kept["added"] = before["removed"], before["added"]
    return _with_claims(kept, [*read, *(claim for claim in run.claims if claim.key in added)])


def _with_claims(answer: Answer, claims: Sequence[Claim]) -> Reading:
    bare = [Claim(Term(c.subject.text), c.relation, Term(c.object.text), line=c.line, span=c.span) for c in claims]
    answer["found_by"] = answer["found_by"].removesuffix(_EDITED) + _EDITED
    reading = Reading(with_doses(bare, answer), answer=answer)
    list_unread(reading, answer)
    return reading


def preview(reading: Reading, source: str, progress: Progress = silent) -> Run:
    """An answer checked against terms and curated facts alone, and not stored."""
    answer = cast(Answer, reading.answer)
    request = Request("verify", concept=answer["concept"], source=source, answer=True)
    checks = resolved(Checks(literature=NONE, reference=NONE).changed({"reader": NONE}))
    run = Run(
        RunInfo("example", request, checks), claims=reading.claims, skipped=reading.skipped, reports={ANSWER: answer}
    )
    check(run, Autosave(lambda: None, progress, silent), None)
    versions = {key: value for report in run.reports.values() for key, value in report.get("versions", {}).items()}
    return replace(run, info=replace(run.info, state="done", versions=versions))
