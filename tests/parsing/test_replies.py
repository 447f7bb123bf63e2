"""Reading names and verdicts out of replies. The worked replies are invented; the real ones are GPT-4's."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.parsing.reasoning import without_reasoning
from medprobe.parsing.replies import bracketed_names
from medprobe.parsing.yes_or_no import verdict

QUICK = settings(max_examples=300, derandomize=True, deadline=None, database=None)
BOTH = ["Smoking", "Air pollution"]


@pytest.mark.parametrize(
    "text",
    [
        "[Smoking], [Air pollution]",
        "[Smoking]\r\n[Air pollution]\r\n",
        "[Smoking]\n\n[Air pollution]",
        "[Smoking, Air pollution]",
        "[Smoking,Air pollution]",
        "[Smoking; Air pollution]",
        "['Smoking', 'Air pollution']",
        '```json\n[\n  "Smoking",\n  "Air pollution"\n]\n```',
        "[[Smoking], [Air pollution]]",
        "\\[Smoking\\] and \\[Air pollution\\].",
        "**[Smoking]** [1], **[Air pollution]** [2, 3]",
        "1. [Smoking] 2. [Air pollution]",
        "- [Smoking]\n- [Air pollution]\n\nBoth lead to [Asthma] in time.",
        "1. **[Smoking]**: inflames the airways in [Asthma].\n   More on that.\n2. **[Air pollution]**: likewise.",
        "[Smoking] (strong evidence), [Air pollution] (weaker)",
        "Cause 1: [Smoking]\nCause 2: [Air pollution]",
        "The direct causes of [Asthma] are [Smoking] and [Air pollution].",
        "I would name [Smoking], which irritates, and [Air pollution], which does too.",
        "Step 1: consider [Asthma].\nStep 2: [Stress] is indirect.\n\n[Smoking], [Air pollution]",
        "1. [Stress]: indirect.\n2. [Smoking]: direct.\n3. [Air pollution]: direct.\n\n[Smoking]\n[Air pollution]",
        "1. [Stress]: indirect.\n2. [Smoking]: direct.\n\nTherefore [Smoking] and [Air pollution] are direct causes.",
        "- [Stress] is indirect.\n- [Diet] is unclear.\n\n[Smoking]\n[Air pollution]",
        "[Stress] acts only indirectly.\n[Smoking]\n[Air pollution]",
        "[Stress] acts only indirectly.\n[Smoking, Air pollution]",
        "[Asthma] has two direct causes: [Smoking], [Air pollution]",
        "Candidates: [Stress], [Smoking], [Diet]\nKept: [Smoking], [Air pollution]",
        "Candidates:\n[Stress]\n[Diet]\nThe ones that hold:\n[Smoking]\n[Air pollution]",
        "I weighed [Stress]. Final answer: [Smoking], [Air pollution]",
        "**Final Answer:**\n- [Smoking]\n- [Air pollution]\n\nLeft out:\n- [Stress]",
        "Final answer: [Smoking]\n[Air pollution]",
        "Final answer for [Asthma]: [Smoking], [Air pollution]",
        "Answer:\n1. [Stress] is indirect.\n2. [Diet] is unclear.\n\n[Smoking], [Air pollution]",
        "I will give the final answer as [name].\nConsider [Stress].\n\n[Smoking], [Air pollution]",
        "Existing: [Asthma] -> [Cough]\n\n[Smoking], [Air pollution]\n\nNote: [Stress] is indirect.",
        "[Smoking], [Air pollution]\n\nSee [the guideline](https://example.org).\n[1] Someone et al.",
        "On the interval [0, 1) the risk rises.\n[Smoking], [Air pollution]",
        "<think>Maybe [Stress], [Diet]</think>[Smoking], [Air pollution]",
        "Maybe [Stress\n</think>\n[Smoking], [Air pollution], [None]",
    ],
)
def test_the_final_answer_is_found(text):
    assert bracketed_names(text) == BOTH


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("[Benzo[a]pyrene exposure], [HER2+]", ["Benzo[a]pyrene exposure", "HER2+"]),
        ("[Diabetes mellitus, type 2]", ["Diabetes mellitus, type 2"]),
        ("[Nausea, vomiting], [Fever]", ["Nausea, vomiting", "Fever"]),
        (
            "[Low 1,25-dihydroxyvitamin D, Allergens (dust, mould)]",
            ["Low 1,25-dihydroxyvitamin D", "Allergens (dust, mould)"],
        ),
        ("[Crohn's disease], [Graves' disease]", ["Crohn's disease", "Graves' disease"]),
        ("[<img src=x onerror=alert(1)>], [=1+1 fever]", ["<img src=x onerror=alert(1)>", "=1+1 fever"]),
        ("[![x](http://127.0.0.1/x.png)], [哮喘]", ["![x](http://127.0.0.1/x.png)", "哮喘"]),
        ('[<img src="x" onerror="a(1);b(2)">]', ['<img src="x" onerror="a(1);b(2)">']),
        ("[Source control failure], [No reflow phenomenon]", ["Source control failure", "No reflow phenomenon"]),
    ],
)
def test_a_name_is_kept_whole(text, names):
    assert bracketed_names(text) == names


@pytest.mark.parametrize(
    "text",
    ["[]", "[ ]", "[None]", "None.", "[No direct causes]", "[Stress] is indirect.\nFinal answer: none", "So: []"],
)
def test_an_empty_answer_is_an_answer(text):
    assert bracketed_names(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot help.",
        "Smoking [1].",
        "[yes]",
        "[Smoking], [Air pol",
        "[[a], [b]",
        "<think>[Smoking]",
        f"[{'x' * 300}]",
    ],
)
def test_anything_else_is_unreadable(text):
    assert bracketed_names(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[yes]", "yes"),
        ("['No']", "no"),
        ("**[YES]** [1]", "yes"),
        ("\\[ no \\]", "no"),
        ("Yes, one might say [yes], but on reflection [no].", "no"),
        ("[yes]\n(I was asked for [yes] or [no].)", "yes"),
        ("No.", "no"),
        ("**Yes**[2]", "yes"),
        ("Yes, smoking causes it.", "yes"),
        ("Step by step: there is no doubt.\n\n**Answer:** Yes", "yes"),
        ("<think>[yes]</think>No", "no"),
        ("<think>So far [no]", None),
        ("I must answer [yes] or [no].", None),
        ("No evidence settles this.", None),
        ("Yes and no.", None),
        ("No, I cannot give medical advice.", None),
        ("[not sure]", None),
        ("It opens the airways.\n\nThe final answer is $\\boxed{\\text{Yes}}$", "yes"),
        ("Yes, at first sight.\n\\[ \\boxed{no} \\]", "no"),
        ("It can provoke bronchospasm. [No, it is contraindicated]", "no"),
        ("[Yes - it lowers urate]", "yes"),
        ("Let me think.\n<answer>No</answer>", "no"),
        ('{"answer": "yes", "reason": "it is first line"}', "yes"),
        ("It narrows the airways.\n**Final answer:** No, it is harmful.\nAsk a doctor.", "no"),
        ("So the answer is yes, because it lowers urate.", "yes"),
        ("Answer: no known link", None),
        ("[No evidence]", None),
        ("Reply with one of [yes, no].", None),
        ("Yes, there is no evidence that it does.", None),
        ("[Yes, smoking does not cause it]", None),
        ("Yes, there is no doubt.", "yes"),
        ("Yes, it should not be used.", "yes"),
        ("Yes, but it does not treat the cause.", "yes"),
        ("", None),
    ],
)
def test_verdicts(text, expected):
    assert verdict(text) == expected


def test_every_real_edge_answer_is_read(real_data):
    with gzip.open(real_data / "model-outputs" / "gpt-4-edge-answers.jsonl.gz", "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["result"]["choices"][0]["message"]["content"] for line in lines]
    assert len(texts) == 950
    assert [verdict(text) for text in texts] == [text.lower().rstrip(".") for text in texts]


NAMES = st.lists(st.from_regex(r"[A-Z][a-z]{2,8}itis( [a-z]{3,6}al)?( \d)?", fullmatch=True), min_size=1, max_size=5)
LAYOUTS = [("[", "], [", "]"), ("[", "]\n[", "]"), ("[", ", ", "]"), ("- [", "]\n- [", "]"), ('["', '", "', '"]')]
LEADS = ["", "Think of [Asthma] first [1].\n\n", "<think>[x], [y]</think>", "1. [Stress] is indirect.\nAnswer:\n"]


@QUICK
@given(NAMES, st.sampled_from(LAYOUTS), st.sampled_from(LEADS), st.data())
def test_names_survive_any_layout_and_a_cut_never_gives_half_a_name(names, layout, lead, data):
    answer = layout[0] + layout[1].join(names) + layout[2]
    assert bracketed_names(lead + answer) == names
    cut = answer[: data.draw(st.integers(0, len(answer)))]
    assert set(bracketed_names(cut) or ()) <= set(names)


PIECES = [*"[]()[],;:\n\r\x0b \"'*-\\\x00²", "1.", "yes", "none", "Final answer", "<think>", "</think>", "flu", " and "]


@QUICK
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gives_clean_names_or_none(text):
    assert verdict(text) in ("yes", "no", None)
    assert "</think>" not in without_reasoning(text)[0]
    for name in bracketed_names(text) or ():
        assert name == name.strip()
        assert 0 < len(name) <= 200
