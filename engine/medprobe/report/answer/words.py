"""What is said of a checked answer. It leads with how much was checked, and never gives a share."""

from collections.abc import Sequence

from medprobe.checks.verdict.words import lead_sentence, problems, tally
from medprobe.claims import Claim, Term, distinct_claims
from medprobe.display.numbers import counted, listed
from medprobe.extraction.answers.grammar.names import is_coined
from medprobe.extraction.answers.record import Answer, unread

UNRECOGNISED = "Unrecognised term"
UNRECOGNISED_HEADING = "Unrecognised terms"
UNRECOGNISED_MEANING = "No vocabulary here has the name. It may be invented, misspelt, or only everyday wording."
UNREAD = "Unread"
UNREAD_MEANING = "No claim was taken from this sentence or term, so it was not checked."
DOSE = "dose not checked"
ASKED = "Your own words, which are not read for claims."
PATIENT_WARNING = "Leave out anything about a real patient. The text is stored with your runs."


def unrecognised_terms(claim: Claim) -> list[Term]:
    if claim.verdict.status != "unknown":
        return []
    return [term for term in (claim.subject, claim.object) if term.match == "none"]


def unrecognised(claims: Sequence[Claim]) -> list[Claim]:
    """The claims with an unrecognised term, technical-looking ones first. They are no problems: most are lay words."""
    strange = distinct_claims(filter(unrecognised_terms, claims))
    return sorted(strange, key=lambda claim: not any(is_coined(term.text) for term in unrecognised_terms(claim)))


def coverage(answer: Answer, claims: Sequence[Claim]) -> str:
    """ "Read 21 claims from 14 of the 17 sentences that hold medical terms; 3 are unread." """
    total, left = len(answer["sentences"]), len(unread(answer, claims))
    found = f"Read {counted(len(distinct_claims(claims)), 'claim')}"
    if not left:
        return f"{found} from {'the one sentence' if total == 1 else f'all {total:,} sentences'} with medical terms."
    return (
        f"{found} from {total - left:,} of the {counted(total, 'sentence')} with medical terms; "
        f"{left:,} {'is' if left == 1 else 'are'} unread."
    )


def outcome(claims: Sequence[Claim]) -> str:
    return lead_sentence(tally(claims), "claim", "the")


def caution(answer: Answer, claims: Sequence[Claim]) -> str | None:
    """Said when the verdicts cover less than half of the answer."""
    counts = tally(claims)
    gaps = []
    if 2 * len(unread(answer, claims)) > len(answer["sentences"]):
        gaps.append("most of this answer could not be read")
    if 2 * (counts["unknown"] + counts["not_checked"]) > sum(counts.values()):
        gaps.append("the sources at hand do not settle most of the claims")
    return f"{listed(gaps).capitalize()}, so this says little about the answer as a whole." if gaps else None


def no_problems(answer: Answer, claims: Sequence[Claim]) -> str:
    """For an answer without problems, which is not the same as a correct one."""
    counts, left = tally(claims), len(unread(answer, claims))
    open_claims = counts["unknown"] + counts["not_checked"] + counts["mixed"]
    gaps = [f"{counted(open_claims, 'claim is', 'claims are')} not settled"] * bool(open_claims)
    gaps += [f"{counted(left, 'sentence is', 'sentences are')} unread"] * bool(left)
    gaps.append("doses, advice and omissions are never checked")
    return f"The sources flag no claim here. That does not make the answer correct: {listed(gaps)}."


def opening(answer: Answer, claims: Sequence[Claim]) -> list[str]:
    """All that is said before the problems, where there is no page to spread it over."""
    all_clear = None if problems(claims) else no_problems(answer, claims)
    said = (coverage(answer, claims), outcome(claims), caution(answer, claims), all_clear, origin(answer))
    return list(filter(None, said))


def origin(answer: Answer) -> str:
    how = "taken from the text" if answer["inferred"] else "as given"
    about = f"Read as an answer about {answer['concept']} ({how}). " if answer["concept"] else ""
    return f"{about}The claims were found by {answer['found_by']}, and can be misread."
