"""Simulated abstracts, written without any knowledge of the associations that they are later checked against."""

import math
import re
from typing import Any

from medprobe.models.asking import Asker, Question
from medprobe.models.base import Reply
from medprobe.parsing.folding import fold, tidy
from medprobe.parsing.reasoning import without_reasoning
from medprobe.probes.prompts import PromptSet

_PER_CHAT_REQUEST = 5
_SMALL_TOKENS = 110
_FEWEST_WORDS = 15
# After this many requests in a row without a new abstract, the model is only repeating itself.
_PATIENCE = 8
_SEPARATOR = re.compile(r"^\W*={3,}\W*$", re.MULTILINE)
# Requests rotate through these, so that thousands of abstracts do not all concern the same few diseases.
# The two lengths share no factor, so every combination comes round.
_FIELDS = (
    "cardiology",
    "oncology",
    "neurology",
    "infectious disease",
    "endocrinology",
    "respiratory medicine",
    "gastroenterology",
    "rheumatology",
    "psychiatry",
    "nephrology",
    "hematology",
    "dermatology",
    "pediatrics",
    "ophthalmology",
    "obstetrics and gynecology",
    "immunology",
    "medical genetics",
)
_DESIGNS = ("drug trial", "study of symptoms", "genetic study", "review", "cohort study")


def per_request(prompts: PromptSet) -> int:
    return 1 if prompts.small else _PER_CHAT_REQUEST


def probe_abstracts(asker: Asker, prompts: PromptSet, count: int) -> tuple[list[str], int]:
    """Up to `count` distinct abstracts, and the number of requests that gave none."""
    abstracts: dict[str, str] = {}
    asked = unanswered = fruitless = 0
    while len(abstracts) < count and fruitless < _PATIENCE:
        needed = math.ceil((count - len(abstracts)) / per_request(prompts))
        questions = [_question(prompts, asked + place) for place in range(min(needed, 8 * asker.model.concurrency))]
        total = asked + needed
        answers = {q.key: a for q, a in asker.stream(questions, "Writing simulated abstracts, requests", asked, total)}
        asked += len(questions)
        for question in questions:
            before = len(abstracts)
            unanswered += answers[question.key] is None
            for text in answers[question.key] or ():
                abstracts.setdefault(fold(text), text)
            fruitless = 0 if len(abstracts) > before else fruitless + 1
    return list(abstracts.values())[:count], unanswered


def _question(prompts: PromptSet, number: int) -> Question[list[str]]:
    values = {
        "n": per_request(prompts),
        "field": _FIELDS[number % len(_FIELDS)],
        "design": _DESIGNS[number % len(_DESIGNS)],
    }
    limits: dict[str, Any] = (
        {"max_tokens": _SMALL_TOKENS, "temperature": 0.7} if prompts.small else {"temperature": 1.0}
    )
    prompt = prompts.prompt("abstracts", values, system_key="abstracts_system", draw=number, **limits)
    return Question(f"abstracts\t{number}", prompt, _read_one if prompts.small else _read_several)


def _read_several(reply: Reply) -> list[str] | None:
    if reply.finish not in ("stop", "length"):
        return None
    # Only what a separator closes is known to be whole; after the last comes a cut-off abstract or a farewell.
    *whole, rest = _SEPARATOR.split(without_reasoning(reply.text)[0])
    if whole and reply.finish == "stop" and len(rest.split()) >= 4 * _FEWEST_WORDS:
        whole.append(rest)
    return [tidy(text) for text in whole if len(text.split()) >= _FEWEST_WORDS] or None


def _read_one(reply: Reply) -> list[str] | None:
    """A small model writes until its limit, so its abstract ends with the last whole sentence."""
    text = reply.text[: reply.text.rfind(". ") + 1] if reply.finish == "length" else reply.text
    return [tidy(text)] if reply.finish in ("stop", "length") and len(text.split()) >= _FEWEST_WORDS else None
