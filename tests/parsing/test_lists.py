"""Where one name ends and the next begins."""

import pytest

from medprobe.parsing.lists import several_names, unbracketed

TERMS = {"fever", "cough", "head", "neck cancer", "head and neck cancer", "heart failure", "diabetes"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a; b", ["a", "b"]),
        ("a|b", ["a", "b"]),
        ("- a\n- b", ["a", "b"]),
        ("a<br>b", ["a", "b"]),
        ("['a', 'b']", ["a", "b"]),
        ("a, b, and c", ["a", "b", "c"]),
        ("fever,cough", ["fever", "cough"]),
        ("fever & cough", ["fever", "cough"]),
        ("fever, zorbitis or cough", ["fever", "zorbitis", "cough"]),
        ("head and neck cancer; fever", ["head and neck cancer", "fever"]),
    ],
)
def test_several(text, names):
    assert several_names(text, TERMS.__contains__) == names


@pytest.mark.parametrize(
    "text",
    ["heart\nfailure", "t(9;22)", "diabetes, type 2", "2,4-dinitrophenol", "x (fever, cough)", "fever, mild", ";"],
)
def test_one(text):
    assert several_names(text, TERMS.__contains__) == [text]


def test_only_enclosing_brackets_go():
    assert [unbracketed(text) for text in ("(a, b (c)).", "(R)-x (y)", "(a")] == ["a, b (c)", "(R)-x (y)", "(a"]
