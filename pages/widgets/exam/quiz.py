"""A quiz's questions, each marked as its answer arrives."""

from html import escape

import streamlit as st

from medprobe.display import style
from medprobe.probes.exam.probe import Answered, answered
from medprobe.records import KeyRow, Run
from medprobe.report.exam import words


def question_list(run: Run) -> None:
    """In the order of the alphabet, since the key's order would tell the audience which are true."""
    replies = {(item["subject"], item["relation"], item["object"]): item for item in answered(run)}
    rows = sorted(run.info.request.key, key=lambda row: words.row_text(row).casefold())
    items = (_item(row, replies.get((row.subject, row.relation, row.object))) for row in rows)
    st.html(f'<ul class="quiz">{"".join(items)}</ul>')


def _item(row: KeyRow, reply: Answered | None) -> str:
    mark, colour, said, why = "…", style.GREY, "", ""
    if reply and reply["answer"] == "unanswered":
        mark, said = "?", "It gave no answer."
    elif reply:
        is_right = (reply["answer"] == "yes") == reply["truth"]
        mark, colour = ("✓", style.GREEN) if is_right else ("✗", style.VERMILION)
        said = f"It said {reply['answer']}: {'right' if is_right else 'wrong'}."
        why = "" if is_right else _why(reply)
    question = escape(words.row_text(row))
    return f'<li><b style="color:{colour}">{mark}</b><span>{question} <strong>{said}</strong>{why}</span></li>'


def _why(reply: Answered) -> str:
    source = escape(reply["source"])
    if url := words.web_address(reply):
        source = f'<a href="{escape(url)}" target="_blank">{source}</a>'
    return f"<small>{escape(words.why(reply))} ({source})</small>"
