"""A run's claims as a networkx graph, GraphML and DOT."""

import io
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from medprobe.checks.base import DOTTED
from medprobe.checks.verdict.words import LOOKS
from medprobe.parsing.folding import fold
from medprobe.records import Run
from medprobe.report import run_words, tables

if TYPE_CHECKING:
    import networkx as nx

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _known(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Neither file format has a null, so what is unknown is left out."""
    return {
        _NOT_IN_XML.sub("", key): _NOT_IN_XML.sub("", value) if isinstance(value, str) else value
        for key, value in attributes.items()
        if value is not None
    }


def claim_graph(run: Run) -> "nx.MultiDiGraph":
    """One edge for each claim, keyed by its row. Names that differ only in case and punctuation are one node."""
    import networkx as nx

    info, checked = run.info, tables.terms_checked(run)
    about = {"name": run_words.run_title(info.request), "run": info.id, "model": info.request.model}
    versions = "; ".join(f"{name}: {version}" for name, version in tables.versions(run).items())
    graph = nx.MultiDiGraph(**_known(about | {"state": info.state, "versions": versions}))
    places = {fold(node.term.text): {"level": node.level, "role": node.role} for node in run.nodes}
    ends = [("concept", node.term) for node in run.nodes]
    ends += [end for claim in run.claims for end in claim.ends]
    nodes: dict[str, str] = {}
    by_text: dict[str, str] = {}
    for kind, term in ends:
        if term.text in by_text:
            continue
        key = fold(term.text) or term.text
        name = by_text[term.text] = nodes.setdefault(key, _NOT_IN_XML.sub("", term.text))
        if name not in graph:
            found = {"term_id": term.id, "matched_name": term.name, "match": term.match if checked else None}
            graph.add_node(name, **_known({"label": name, "kind": kind, **found, **places.get(key, {})}))
    given_ids: dict[str, set[str | None]] = defaultdict(set)
    # A column of the user's, such as "weight" or "label", must not steer a program that reads the graph.
    for number, row in enumerate(tables.claim_rows(run, mark_extra=True)):
        names = {end: by_text[row.pop(end)] for end in ("subject", "object")}
        graph.add_edge(*names.values(), number, **_known(row))
        for end, name in names.items():
            given_ids[name].add(row[f"{end}_given_id"])
    for name, given in given_ids.items():
        # A name that was given several ids has them only on its edges.
        if len(given) == 1:
            graph.nodes[name].update(_known({"given_id": given.pop()}))
    return graph


def graphml_bytes(run: Run) -> bytes:
    """For Gephi, Cytoscape, networkx and `medprobe verify`."""
    import networkx as nx

    content = io.BytesIO()
    nx.write_graphml(claim_graph(run), content, infer_numeric_types=True)
    return content.getvalue()


def _quoted(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _attributes(attributes: Mapping[str, Any], label: str | None) -> str:
    # Graphviz reads character entities in a label, even a quoted one.
    shown = {"label": label.replace("&", "&amp;")} if label else {}
    pairs = (f"{_quoted(key)}={_quoted(value)}" for key, value in {**attributes, **shown}.items())
    return f"[{', '.join(pairs)}]"


def _line(edge: Mapping[str, Any]) -> dict[str, Any]:
    if edge["verdict"] == "not_checked":
        return {}
    state = LOOKS["harm" if edge["verdict_harm"] else edge["verdict"]].edge
    dashes = "solid" if not state.dashes else "dotted" if state.dashes == DOTTED else "dashed"
    return {"color": state.colour, "penwidth": state.width, "style": dashes}


def dot_bytes(run: Run) -> bytes:
    """For Graphviz. Every value is quoted, so no name is read as an HTML label, a port or an attribute."""
    graph = claim_graph(run)
    mixed = len({claim.relation for claim in run.claims}) > 1
    lines = [
        "digraph medprobe {",
        f"  graph {_attributes({**graph.graph, 'rankdir': 'LR'}, None)};",
        '  node [shape=box, style=rounded, fontname="Helvetica"];',
    ]
    for name, attributes in graph.nodes(data=True):
        look = {"penwidth": 3} if attributes.get("role") == "root" else {}
        lines.append(f"  {_quoted(name)} {_attributes(attributes | look, name)};")
    for subject, object_, attributes in graph.edges(data=True):
        label = attributes["relation"] if mixed else None
        lines.append(
            f"  {_quoted(subject)} -> {_quoted(object_)} {_attributes(attributes | _line(attributes), label)};"
        )
    return "\n".join([*lines, "}\n"]).encode("utf-8")
