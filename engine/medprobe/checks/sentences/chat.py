"""A chat model in the reader's place. What it says of a sentence counts only if it quotes that sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from string import ascii_uppercase

from medprobe.checks.sentences.readers import Task
from medprobe.claims import CAUSES
from medprobe.evidence.stance.cases import Case, Reading
from medprobe.evidence.stance.hypotheses import Hypothesis, cued, hypotheses_of, reading_of
from medprobe.evidence.stance.stances import granted
from medprobe.models.asking import Asker, Question
from medprobe.models.base import Reply
from medprobe.parsing.folding import fold
from medprobe.parsing.reasoning import without_reasoning
from medprobe.probes.prompts import PromptSet

# For each sentence that the model used, by its place: the statement that it makes.
Choices = dict[int, str]

_LINE = re.compile(
    r"^\W{0,6}(?:sentence )?(\d{1,2})\W{1,8}(?:statement )?([A-Z])\b\W{1,8}(\w.*)", re.IGNORECASE | re.MULTILINE
)
_NONE = re.compile(r"^\W*(?:\d+\W+)?none\W*$", re.IGNORECASE | re.MULTILINE)


def _offered(task: Task) -> dict[str, list[Hypothesis]]:
    """The statements by their text, in an order that both directions of a pair share."""
    claim = task.claim
    named = Case("", claim.subject.text, claim.assertion, claim.object.text)
    statements = hypotheses_of(claim.assertion)
    if claim.assertion == CAUSES:
        turned = {"subject": "{object}", "object": "{subject}"}
        denials = (each for each in statements if each.stance == "deny")
        statements += tuple(replace(each, stance=None, template=each.template.format(**turned)) for each in denials)
    texts = sorted({each.about(named) for each in statements})
    return {text: [each for each in statements if each.about(named) == text] for text in texts}


def _quotes(quote: str, case: Case) -> bool:
    """Whether these are the sentence's own words, and hold both terms."""
    words = fold(quote)
    return words in fold(case.premise) and fold(case.subject) in words and fold(case.object) in words


def read_choices(reply: Reply, cases: Sequence[Case], statements: Sequence[str]) -> Choices | None:
    """None unless the reply quotes a sentence or says that none will do."""
    if reply.finish != "stop":
        return None
    answer = without_reasoning(reply.text)[0]
    chosen: dict[int, set[str]] = {}
    for number, letter, quote in _LINE.findall(answer):
        place, option = int(number) - 1, ascii_uppercase.find(letter.upper())
        if 0 <= place < len(cases) and 0 <= option < len(statements) and _quotes(quote, cases[place]):
            chosen.setdefault(place, set()).add(statements[option])
    if not chosen and not _NONE.search(answer):
        return None
    return {place: texts.pop() for place, texts in chosen.items() if len(texts) == 1}


def _reading(alike: Sequence[Hypothesis], case: Case) -> Reading | None:
    """Of hypotheses with the same text, those that count more readily need their cue words."""
    return reading_of([each for each in alike if case.has(each.cues)] or [alike[-1]], case)


class ChatReader:
    can_flag = True

    def __init__(self, asker: Asker, prompts: PromptSet) -> None:
        self._asker = asker
        self._prompts = prompts

    def possible(self, case: Case) -> list[Hypothesis] | None:
        """It needs no cue words. Both directions of a pair get the same sentences, and so share one request."""
        return granted(case) or (cued(case) if case.can_state else None)

    def _question(self, task: Task) -> Question[Choices]:
        statements = list(_offered(task))
        values = {
            "statements": "\n".join(f"{mark}. {text}" for mark, text in zip(ascii_uppercase, statements, strict=False)),
            "sentences": "\n".join(f"{number}. {case.premise}" for number, case in enumerate(task.cases, 1)),
        }
        prompt = self._prompts.prompt("reader", values, system_key="reader_system")
        key = "reader:" + sha256(repr(values).encode()).hexdigest()[:16]
        return Question(key, prompt, partial(read_choices, cases=task.cases, statements=statements))

    def read(self, tasks: Sequence[Task]) -> Iterator[tuple[int, list[Reading | None] | None]]:
        yield from ((place, []) for place, task in enumerate(tasks) if not task.cases)
        questions = {place: self._question(task) for place, task in enumerate(tasks) if task.cases}
        distinct = {question.key: question for question in questions.values()}
        for answered, choices in self._asker.stream(list(distinct.values()), ""):
            for place in (place for place, question in questions.items() if question.key == answered.key):
                yield place, None if choices is None else self._readings(tasks[place], choices)

    @staticmethod
    def _readings(task: Task, choices: Choices) -> list[Reading | None]:
        offered = _offered(task)
        return [_reading(offered[choices[at]], case) if at in choices else None for at, case in enumerate(task.cases)]
