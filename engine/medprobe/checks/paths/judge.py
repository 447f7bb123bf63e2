"""A model that picks, for a term, the reference concept that means the same, or none."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from medprobe.models.asking import Asker, Question
from medprobe.models.base import Reply
from medprobe.parsing.folding import fold
from medprobe.parsing.reasoning import without_reasoning
from medprobe.probes.prompts import PromptSet

Cases = Sequence[tuple[str, Sequence[str]]]
"""Each term with the names of its candidates."""

UNANSWERED = -1
_STAGE = "Asking the judge which reference concept fits"
_BRACKETED = re.compile(r"\[([^\[\]]{1,600})\]")
_NUMBERED = re.compile(r"(?:(?:final )?answer:? ?)?(?:option |candidate |#)?(\d{1,2})(?:[.):] ?(\D.*)?)?", re.I)
_NONE = re.compile(r"(?:(?:final )?answer:? ?)?(?:none(?: of (?:these|them|the above))?|no match)", re.I)


def make_judge(asker: Asker, prompts: PromptSet) -> Callable[[Cases], list[int | None]]:
    """A function giving the index chosen in each case: None for "none", UNANSWERED when no reply was usable."""
    return partial(_weigh_each if prompts.small and asker.model.reads_logits else _choose, asker, prompts)


def read_choice(reply: Reply, candidates: Sequence[str]) -> int | None:
    """The number of the last choice made, counting from 1; 0 for "none", None when unreadable."""
    if reply.finish != "stop":
        return None
    answer = without_reasoning(reply.text)[0][-5000:]
    names = [fold(name) for name in candidates]
    # Only the last bracket counts: an earlier one may be a candidate that was weighed and rejected.
    choice = (_BRACKETED.findall(answer) or answer.splitlines() or [""])[-1].strip(" *_`\"'.")
    if _NONE.fullmatch(choice):
        return 0
    if fold(choice) and fold(choice) in names:
        return names.index(fold(choice)) + 1
    numbered = _NUMBERED.fullmatch(choice)
    return int(numbered[1]) if numbered and int(numbered[1]) <= len(candidates) else None


def _choose(asker: Asker, prompts: PromptSet, cases: Cases) -> list[int | None]:
    questions = {
        term: Question(
            f"judge:{term}",
            prompts.prompt("judge", {"term": term, "candidates": _numbered(candidates)}, system_key="judge_system"),
            partial(read_choice, candidates=candidates),
        )
        for term, candidates in cases
    }
    answers = asker.ask(list(questions.values()), _STAGE)
    numbers = [answers[questions[term].key] for term, _ in cases]
    return [UNANSWERED if number is None else number - 1 if number else None for number in numbers]


def _numbered(candidates: Sequence[str]) -> str:
    return "\n".join(f"{number}. {name}" for number, name in enumerate(candidates, 1))


def _probability(reply: Reply) -> float | None:
    return reply.probability if reply.finish == "stop" else None


def same_meaning_probabilities(asker: Asker, prompts: PromptSet, cases: Cases) -> list[list[float | None]]:
    """A small model cannot choose from a list, so it is asked about each candidate alone."""
    questions = {
        (term, name): Question(
            f"judge:{term}={name}",
            prompts.prompt("judge_pair", {"term": term, "candidate": name}, yes_or_no=True),
            _probability,
        )
        for term, candidates in cases
        for name in candidates
    }
    answers = asker.ask(list(questions.values()), _STAGE)
    return [[answers[questions[term, name].key] for name in candidates] for term, candidates in cases]


def _weigh_each(asker: Asker, prompts: PromptSet, cases: Cases) -> list[int | None]:
    choices: list[int | None] = []
    for row in same_meaning_probabilities(asker, prompts, cases):
        best = max((probability or 0.0 for probability in row), default=0.0)
        choices.append(row.index(best) if best > 0.5 else UNANSWERED if None in row else None)
    return choices
