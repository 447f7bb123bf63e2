"""A model's graph laid over the sources' map: one box for the names of one thing, and the main links that it lacks."""

from itertools import islice

from medprobe.checks.base import State
from medprobe.checks.facts.records import Missed
from medprobe.checks.registry import FACTS
from medprobe.checks.verdict.words import worst_first
from medprobe.claims import Claim
from medprobe.display import style
from medprobe.parsing.folding import fold
from medprobe.records import Node, Run
from medprobe.report.graph.diagram import DrawnEdge, DrawnNode, Selection
from medprobe.report.graph.edges import MOST_NODES, Drawing, agreed_errors, causal_claims, ends, is_listed
from medprobe.report.graph.styles import Colouring, node_states

ONLY_IN_SOURCES = State("Only in the sources", style.GREEN, 1.6)
# By the most nodes that the model's graph has: how many missed causes are drawn, and as many effects.
_MISSED_DRAWN = {7: 4, 13: 3, 45: 2}


def _same_names(run: Run) -> list[list[str]]:
    return report.get("same_names", []) if (report := FACTS.report_of(run)) else []


def names_of(run: Run, text: str) -> list[str]:
    """Every wording that the graph has for this thing."""
    return next((group for group in _same_names(run) if text in group), [text])


def model_part(
    run: Run, drawing: Drawing, colouring: Colouring, selected: Selection | None = None, *, alone: bool = False
) -> tuple[list[DrawnNode], list[DrawnEdge]]:
    """What the drawing leaves out of the listed graph keeps its room, unless the drawing is to stand `alone`."""
    placed = drawing.nodes if alone else run.nodes[:MOST_NODES]
    name_of = {fold(node.term.text): node.term.text for node in placed}
    firm = {ends(claim): claim for claim in (*filter(is_listed, causal_claims(run)), *agreed_errors(run))}
    edges = []
    # Where two names share a box, the arrow that shows is the selected one, or else the worst.
    claims = sorted(
        (drawing.edges if alone else firm | drawing.edges).values(),
        key=lambda claim: (not is_listed(claim), worst_first(claim)),
    )
    for claim in sorted(claims, key=lambda claim: (claim.subject.text, claim.object.text) != selected):
        if name_of.keys() >= set(ends(claim)):
            faint = not _touches(run, claim, selected) if selected else ends(claim) not in firm
            loose = ends(claim) not in firm and not alone
            # A question mark on each of a hundred faint arrows would bury the other marks.
            mark = None if faint and loose and claim.verdict.status == "unknown" else colouring.mark(claim)
            cause, effect = (name_of[end] for end in ends(claim))
            hidden = ends(claim) not in drawing.edges
            edges.append(DrawnEdge(cause, effect, colouring.look(claim), mark, faint, hidden, loose))
    return _nodes(run, placed, {node.term.text for node in drawing.nodes}), edges


def _touches(run: Run, claim: Claim, selected: Selection) -> bool:
    if isinstance(selected, tuple):
        return selected == (claim.subject.text, claim.object.text)
    return not set(map(fold, names_of(run, selected))).isdisjoint(ends(claim))


def _nodes(run: Run, nodes: list[Node], shown: set[str]) -> list[DrawnNode]:
    """The names of one thing share the box of the first. Those not `shown` keep their room."""
    states = node_states(run)
    key_of = {fold(text): fold(group[0]) for group in _same_names(run) for text in group}
    # A verdict shows that a wording was understood, though no vocabulary has it.
    understood = (claim for claim in run.claims if claim.verdict.evidence or claim.verdict.detail == "same")
    read = {*key_of, *(end for claim in understood for end in ends(claim))}
    boxes: dict[str, list[Node]] = {}
    for node in nodes:
        boxes.setdefault(key_of.get(key := fold(node.term.text), key), []).append(node)
    return [
        DrawnNode(
            names[0],
            "root" if own[0].role == "root" else "model",
            dashed=states[names[0]] == "unverified" and fold(names[0]) not in read,
            hidden=shown.isdisjoint(names),
            also=tuple(names[1:]),
        )
        for own in boxes.values()
        for names in [[node.term.text for node in own]]
    ]


def missed_facts(run: Run) -> list[Missed]:
    """The causes and effects of the root that the sources have and the graph lacks, the best established first."""
    report, names = FACTS.report_of(run), {fold(node.term.text) for node in run.nodes}
    root = fold(run.nodes[0].term.text) if run.nodes else None
    return [
        each
        for each in (report["missed"] if report else ())
        if each["group"] in ("causes", "effects") and fold(each["concept"]) == root and fold(each["name"]) not in names
    ]


def missed_part(run: Run, *, hidden: bool = False, faint: bool = False) -> tuple[list[DrawnNode], list[DrawnEdge]]:
    """The first few of them, as a part of the picture."""
    most = next((drawn for size, drawn in _MISSED_DRAWN.items() if len(run.nodes) <= size), 0)
    missed, nodes, edges = missed_facts(run), {}, []
    for group in ("causes", "effects"):
        for name in islice((each["name"] for each in missed if each["group"] == group), most):
            root = run.nodes[0].term.text
            nodes[name] = DrawnNode(name, "sources", hidden=hidden)
            ends = (name, root) if group == "causes" else (root, name)
            edges.append(DrawnEdge(*ends, ONLY_IN_SOURCES, None, faint, hidden))
    return list(nodes.values()), edges
