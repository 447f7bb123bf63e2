"""Every way of marking a thought."""

import pytest

from medprobe.parsing.reasoning import blank_reasoning, without_reasoning
from medprobe.parsing.replies import bracketed_names
from medprobe.parsing.yes_or_no import verdict

MARKS = [
    ("<think>", "</think>"),
    ("", "</think>"),
    ("analysis", "assistantfinal"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<|channel>thought\n", "<channel|>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ('<details type="reasoning" done="true">', "</details>"),
]


@pytest.mark.parametrize(("opening", "closing"), [*MARKS, ("Thinking...\n", "...done thinking.")])
def test_only_the_answer_is_read(opening, closing):
    assert bracketed_names(f"{opening}Candidates: [Cold air], [Pollen].{closing}[Smoking]") == ["Smoking"]
    assert verdict(f"{opening}I reply [yes] only for a direct link.{closing}No.") == "no"
    assert without_reasoning(f"{opening}Draft{closing}") == ("", "Draft")


@pytest.mark.parametrize("opening", [opening for opening, _ in MARKS if opening])
def test_a_cut_off_thought_has_no_answer(opening):
    assert without_reasoning(f"{opening}Perhaps [Pollen]") == ("", "Perhaps [Pollen]")


@pytest.mark.parametrize("text", ["analysis of [a]", "Analysis: [a]", "final answer: [a]", "Here is my response: [a]"])
def test_ordinary_words_are_no_marks(text):
    assert without_reasoning(text) == (text, "")


def test_pasted_replies_keep_their_places():
    text = "x\ny</think>a\n<think>z</think>b"
    assert blank_reasoning(text) == " \n" + " " * 9 + "a\n" + " " * 16 + "b"
