"""The panel beside the graph, and the table of edges beneath it."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from html import escape

import streamlit as st

from medprobe.checks.facts.records import Missed
from medprobe.checks.facts.words import asked_for
from medprobe.checks.registry import VERDICT, all_checks
from medprobe.checks.verdict.words import worst_first
from medprobe.claims import Claim
from medprobe.display.sections import Table
from medprobe.parsing.folding import fold
from medprobe.probes.graph.edges import edge_key
from medprobe.probes.graph.run import expansion_key
from medprobe.probes.registry import GRAPH
from medprobe.records import Exchange, PairAnswer, Run, RunInfo
from medprobe.report.graph.edges import causal_claims
from medprobe.report.graph.overlay import missed_facts, names_of
from medprobe.report.graph.styles import BY_ANSWER, node_states
from medprobe.report.run_words import ANSWERS
from medprobe.runs import store
from medprobe.runs.store import Activity
from pages.widgets.checks.history import earlier_notice
from pages.widgets.checks.results import claim_results, frame_of
from pages.widgets.checks.terms import term_panel
from pages.widgets.checks.verdict import error_rates, verdict_panel, verdict_table
from pages.widgets.explore.overview import map_button, overview
from pages.widgets.explore.state import View, open_claim, select
from pages.widgets.shared.run_status import show_activity
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import change
from pages.widgets.shared.starting import check_again

_EDGES_LISTED = 60
# For a selection made further down the page.
_INTO_VIEW = """<script>document.querySelector("[class*=st-key-panel-]").scrollIntoView({block: "nearest"})</script>"""


def details(run: Run, activity: Activity, view: View) -> None:
    info, names = activity.info, [node.term.text for node in run.nodes]
    missed = next((each for each in missed_facts(run) if each["name"] == view.node), None)
    selection = view.edge or (view.node if view.node in names or missed else None)
    # A panel of its own for each selection, which so opens at its top.
    with st.container(border=True, gap="xsmall", key=f"panel-{zlib.crc32(ascii(selection).encode())}"):
        # Here, where they do not move the graph.
        if info.state != "running":
            show_activity(activity)
            earlier_notice(info)
        if view.edge:
            _edge(run, info, *view.edge)
        elif view.node in names:
            _node(run, view, names.index(view.node))
        elif missed:
            _missed(run, missed)
        else:
            overview(run, info, view)
        if selection:
            st.html(_INTO_VIEW, unsafe_allow_javascript=True)


def _title(text: str, back: Callable[[], None]) -> None:
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.markdown(f"##### {text}", width="stretch", anchors=False)
        st.button("Back", icon=":material/arrow_back:", type="tertiary", on_click=back)


def _missed(run: Run, missed: Missed) -> None:
    _title(plain(missed["name"]), lambda: select(None))
    cited = f"<span>{escape(missed['text'])}</span><cite>{escape('; '.join(missed['sources']))}</cite>"
    st.html(f'<div class="evidence"><div class="cited">{cited}</div></div>')
    st.caption(f"The sources have this, and the model did not give it. {asked_for(run.info.request)}")
    map_button(missed["name"])


def _node(run: Run, view: View, place: int) -> None:
    term = run.nodes[place].term
    _title(plain(term.text), lambda: select(None))
    if node_states(run)[term.text] != "pending":
        editable = run.info.state == "done" and not run.info.recorded
        term_panel(term, "concept", partial(check_again, run) if editable else None, brief=True)
    else:
        st.caption("This name has not been looked up yet.")
    claims, names = view.claims_of(run), names_of(run, term.text)
    if others := [name for name in names if name != term.text]:
        st.caption(plain(f"The model also calls it: {'; '.join(others)}."))
    st.markdown(f"**Links of {plain(term.text)}**")
    keys = set(map(fold, names))
    _edge_buttons("Caused by", [(c.subject.text, c) for c in claims if fold(c.object.text) in keys], view)
    _edge_buttons("Causes", [(c.object.text, c) for c in claims if fold(c.subject.text) in keys], view)
    map_button(term.text)


def _edge_buttons(title: str, edges: Sequence[tuple[str, Claim]], view: View) -> None:
    if not edges:
        return
    st.caption(f"{title}, says the model:")
    ranked = sorted(edges, key=lambda edge: worst_first(edge[1]))
    with st.container(gap=None, key=f"rows-{title}"):
        for place, (other, claim) in enumerate(ranked[:_EDGES_LISTED]):
            state = view.colouring.look(claim).label
            st.button(
                f"{plain(other)} :gray[· {state.lower()}]",
                key=f"explore.edge.{title}.{place}",
                type="tertiary",
                on_click=open_claim,
                args=(claim,),
            )
    if len(ranked) > _EDGES_LISTED:
        st.caption(f"The table below has the other {len(ranked) - _EDGES_LISTED:,}.")


def _edge(run: Run, info: RunInfo, cause: str, effect: str) -> None:
    claim = next((c for c in causal_claims(run) if (c.subject.text, c.object.text) == (cause, effect)), None)
    _title(f"{plain(cause)} → {plain(effect)}", lambda: change(cause=None, effect=None))
    if claim is None:
        st.caption("This graph has no such edge.")
        return
    verdict_panel(claim, running=info.state == "running")
    if GRAPH.made(run.info):
        _answers(run, claim)
    claim_results(run, claim)
    error_rates()


def _answers(run: Run, claim: Claim) -> None:
    cause, effect = claim.subject.text, claim.object.text
    answers = {(pair.cause, pair.effect): pair for pair in run.answers}
    listed = "The model listed this link by itself." if claim.origin == "expansion" else "Added by a yes when asked."
    if claim.answer == "no":
        listed = "The model listed this link, then **contradicted itself** when asked."
    st.markdown(
        f"**What the model said**  \n{listed}  \nModel's answer: {_answer(answers.get((cause, effect)))}"
        f"  \nThe reverse direction: {_answer(answers.get((effect, cause)))}"
    )
    trace = st.expander("Reasoning, prompts and replies", key="explore.trace", on_change="rerun")
    if trace.open:
        questions = {
            "This direction": edge_key(cause, effect),
            "The reverse direction": edge_key(effect, cause),
            "Listing the causes": expansion_key("causes", effect),
            "Listing the effects": expansion_key("effects", cause),
        }
        exchanges = store.exchanges(run.info.id)
        with trace:
            for title, key in list(questions.items())[: 4 if claim.origin == "expansion" else 2]:
                for exchange in (exchange for exchange in exchanges if exchange.key == key):
                    _exchange(title, exchange)
    elif claim.probability is None and (own := store.exchanges(run.info.id, edge_key(cause, effect))):
        st.code(own[-1].reply.text[-600:], language=None, wrap_lines=True)


def _answer(pair: PairAnswer | None) -> str:
    confidence = "" if not pair or pair.probability is None else f" (probability of yes {pair.probability:.2f})"
    return f"**{ANSWERS[pair.answer if pair else None]}**{confidence}"


def _exchange(title: str, exchange: Exchange) -> None:
    prompt, reply = exchange.prompt, exchange.reply
    sent = ", ".join(f"{name} {value}" for name, value in reply.sent.items())
    st.caption(plain(f"{title}, asked {reply.asked_at[:16].replace('T', ' ')} UTC ({sent})"))
    turns = [f"{message.role.upper()}: {message.content}" for message in prompt.messages]
    if prompt.yes_or_no:
        turns.append(f"ASSISTANT, begun for it: {prompt.start}")
        turns.append(f"READ FROM THE LOGITS, with no reasoning: {reply.text} (probability {reply.probability})")
    else:
        turns += [f"REASONING: {reply.reasoning}"] if reply.reasoning else []
        turns.append(f"REPLY{'' if reply.finish == 'stop' else f' ({reply.finish})'}: {reply.text}")
    st.code("\n\n".join(turns), language=None, wrap_lines=True, height=240)


def edge_table(run: Run) -> None:
    """Every edge, whatever the filters hide. Choosing a row opens it beside the graph."""
    claims = sorted(causal_claims(run), key=worst_first)
    rows = [
        {"Cause": claim.subject.text, "Effect": claim.object.text, **VERDICT.cells_of(claim)}
        | {"Why": claim.verdict.reason or None}
        | {"Model": BY_ANSWER.look(claim).label if run.answers else None, "Confidence": claim.probability}
        | {heading: cell for check in all_checks() for heading, cell in check.cells_of(claim).items()}
        for claim in claims
    ]
    key = f"explore.table.{run.info.id}"

    def open_row() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            select((claims[row].subject.text, claims[row].object.text))

    st.caption("Click a row to open that link beside the graph.")
    verdict_table(frame_of(Table("Edges", rows)), key=key, on_select=open_row)
