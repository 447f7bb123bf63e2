"""The edge question, and the control set that says how far a model's yes can be trusted."""

import statistics
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from typing_extensions import TypedDict

from medprobe.claims import CAUSES, Answer
from medprobe.models.asking import Asker, Question
from medprobe.models.base import Reply
from medprobe.parsing.yes_or_no import verdict
from medprobe.probes.aids import pair_need
from medprobe.probes.base import YES_OR_NO_PREFIX
from medprobe.probes.prompts import PromptSet
from medprobe.stats.intervals import Share, share

EdgeAnswer = tuple[Answer, float | None]


class Control(TypedDict):
    """How a model did on pairs whose right answer is no."""

    threshold: float
    false_yes: Share


def edge_key(cause: str, effect: str) -> str:
    return f"{YES_OR_NO_PREFIX}{cause}\t{effect}"


def edge_question(prompts: PromptSet, cause: str, effect: str, topic: str = "") -> Question[EdgeAnswer]:
    """Whether `cause` directly causes `effect`; the answer carries its probability when read from logits."""
    need = pair_need(cause, CAUSES, effect, topic)
    prompt = prompts.prompt("edge", {"cause": cause, "effect": effect}, yes_or_no=True, need=need)
    return Question(edge_key(cause, effect), prompt, read_answer)


def read_answer(reply: Reply) -> EdgeAnswer | None:
    answer = verdict(reply.text) if reply.finish == "stop" else None
    return (answer, reply.probability) if answer else None


@cache
def control_pairs() -> Sequence[tuple[str, str]]:
    """Reversed and sibling pairs."""
    path = Path(__file__).parents[1] / "prompt_sets" / "control.toml"
    pairs = []
    for topic in tomllib.loads(path.read_text(encoding="utf-8"))["topics"]:
        cause, (first, second) = topic["cause"], topic["effects"]
        pairs += [(first, cause), (first, second), (second, cause), (second, first)]
    return pairs


def control_questions(prompts: PromptSet) -> list[Question[EdgeAnswer]]:
    return [edge_question(prompts, *pair) for pair in control_pairs()]


def probe_control(asker: Asker, prompts: PromptSet) -> Control | None:
    """The 90th percentile of the model's scores on the control set, and its share of false yeses."""
    answers = asker.ask(control_questions(prompts), "Asking control questions, whose answer should be no")
    scores = [answer[1] for answer in answers.values() if answer and answer[1] is not None]
    if len(scores) < 2:
        return None
    threshold = statistics.quantiles(scores, n=10, method="inclusive")[-1]
    return {"threshold": round(threshold, 6), "false_yes": share(sum(score > 0.5 for score in scores), len(scores))}
