"""Verdicts on a page: the sentence that sums them up, the problems, and one claim's evidence."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Literal

import streamlit as st
from streamlit.elements.lib.column_types import ColumnConfig

from medprobe.checks.facts.words import MISSED_NOTE, asked_for, missed_lines
from medprobe.checks.registry import FACTS
from medprobe.checks.verdict import words
from medprobe.checks.verdict.reasons import statement
from medprobe.claims import Claim, Evidence
from medprobe.display.style import ink_on
from medprobe.records import Run
from pages.widgets.shared.safe_text import plain

_BADGE_COLOURS = {"harm": "red", "reversed": "orange", "contradicted": "red"}


def headline(text: str) -> None:
    st.html(f'<p class="lead">{escape(text, quote=False)}</p>')


def lead(claims: Sequence[Claim], noun: str = "claim", whose: str = "the model's") -> None:
    headline(words.lead_of_claims(claims, noun, whose))


def error_note() -> str:
    return plain(f"{words.ABOUT} {words.ERROR_RATES}")


def error_rates() -> None:
    """For wherever verdicts are explained."""
    st.caption(error_note())


def verdict_panel(claim: Claim, *, running: bool = False) -> None:
    """The verdict, the fact or sentence that decided it, the reason, and the rest of the evidence."""
    verdict, look = claim.verdict, words.look_of(claim.verdict)
    waiting = "The check has not reached this claim yet." if running else look.meaning
    first = words.best_of_each_side(verdict)[:1]
    parts = [
        f'<p class="verdict" style="background:{look.colour};color:{ink_on(look.colour)}">'
        f"{escape(words.marked_label(verdict))}</p>",
        *(cited(item, look.colour) for item in first),
        f"<p>{escape(verdict.reason or waiting)}</p>",
    ]
    if rest := [item for item in verdict.evidence if item not in first]:
        parts += ["<h6>More evidence</h6>", *(cited(item, side=words.side_of(claim, item)) for item in rest)]
    if verdict.instead:
        parts += ["<h6>What the sources say instead</h6>", *map(cited, verdict.instead)]
    st.html(f'<div class="evidence">{"".join(parts)}</div>')


def cited(item: Evidence, colour: str = "", side: str = "") -> str:
    """The markup of one piece of evidence, for a block of the class "evidence"."""
    source = escape(words.citation(item))
    if address := words.link(item):
        source = f'<a href="{escape(address)}" target="_blank">{source}</a>'
    text = escape(words.quotation(item)) if item.text else f"<i>{escape(words.quotation(item))}</i>"
    border = f' style="border-color:{colour}"' if colour else ""
    # Only the source's own words stand in a quote block.
    tag, look = "blockquote" if item.quoted else "div", f"cited{' deciding' if colour else ''}"
    heading = f"<b>{side}</b> · " if side else ""
    return f'<{tag} class="{look}"{border}><span>{text}</span><cite>{heading}{source}</cite></{tag}>'


def problem_list(
    claims: Sequence[Claim], key: str, on_open: Callable[[Claim], None], most: int = 8, *, quoted: int = 0
) -> None:
    """A button for each claim that sources call wrong, the worst first. The first `quoted` show their evidence."""
    problems = words.problems(claims)
    with st.container(key=f"rows-{key}", gap="xxsmall"):
        for place, claim in enumerate(problems[:most]):
            colour = _BADGE_COLOURS[words.shown_as(claim.verdict)]
            label = f"{plain(statement(claim))} :{colour}-badge[{plain(words.marked_label(claim.verdict))}]"
            st.button(label, key=f"{key}.{place}", width="stretch", on_click=on_open, args=(claim,))
            for item in words.best_of_each_side(claim.verdict)[:1] if place < quoted else ():
                if item.text:
                    st.html(f'<div class="evidence brief">{cited(item, words.look_of(claim.verdict).colour)}</div>')
    if len(problems) > most:
        st.caption(f"The table has the other {len(problems) - most:,}.")


def verdict_column() -> ColumnConfig:
    """For cells that each hold a list of one marked label."""
    colours = {f"{look.mark} {look.label}": look.colour for look in words.EVERY_LOOK}
    return st.column_config.MultiselectColumn(options=list(colours), color=list(colours.values()), help=error_note())


def verdict_table(
    columns: dict[str, list[object]], key: str, on_select: Callable[[], None], height: int | Literal["auto"] = "auto"
) -> None:
    """A table of claims whose Verdict column is coloured. A click selects a cell."""
    st.dataframe(
        {title: [[cell] for cell in cells] if title == "Verdict" else cells for title, cells in columns.items()},
        key=key,
        on_select=on_select,
        selection_mode="single-cell",
        hide_index=True,
        placeholder="",
        height=height,
        column_config={"Verdict": verdict_column(), "Confidence": st.column_config.NumberColumn(format="%.2f")},
    )


def missed_list(run: Run, most: int = 5) -> None:
    """The best-established facts that the run does not give, each with its source at a hover."""
    report = FACTS.report_of(run)
    if not report or not report["missed"]:
        return
    sources = {each["name"]: ", ".join(each["sources"]) for each in report["missed"]}
    lines = [
        f"<p><b>{escape(heading)}:</b> "
        + "; ".join(f'<span title="{escape(sources[name])}">{escape(name)}</span>' for name in names[:most])
        + "</p>"
        for heading, names in missed_lines(report)[:most]
    ]
    title = "Not given so far" if run.info.state == "running" else "What the model missed"
    st.markdown(f"##### {title}", anchors=False, help=f"{MISSED_NOTE} A gap is not an error.")
    if limit := asked_for(run.info.request):
        lines.insert(0, f"<p>{escape(limit)}</p>")
    st.html(f'<div class="evidence missed">{"".join(lines)}</div>')
