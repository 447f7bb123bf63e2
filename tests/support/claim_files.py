"""The same two claims in every format that is read."""

import gzip
import io
import json

import networkx as nx
import openpyxl
import pandas as pd

CAUSAL = [("smoking", "causes", "emphysema"), ("Sjögren syndrome", "causes", "dry eye")]
PAIRS = [(cause, effect) for cause, _, effect in CAUSAL]
FRAME = pd.DataFrame(PAIRS, columns=["cause", "effect"])


def lines(template, head="", tail=""):
    return head + "\n".join(template % pair for pair in PAIRS) + tail


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{index}")
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def numbered_graph():
    return nx.convert_node_labels_to_integers(nx.DiGraph(PAIRS), label_attribute="label")


FORMATS = {
    "csv": lines("%s,%s", "cause,effect\n"),
    "semicolons under a title": lines("%s;%s;x", "Causes, by our team\n\nCause ;EFFECT;Source\n"),
    "tsv triples": lines("%s\tleads to\t%s", "Subject\tPredicate\tObject\n"),
    "triples without header": lines("%s,causes,%s"),
    "markdown": lines("| **%s** | %s |", "## Links\n| Cause | Effect |\n|:--|--:|\n"),
    "markdown without outer pipes": lines("%s | %s", "cause | effect\n--- | ---\n"),
    "fenced csv": lines("%s,%s", "```csv\ncause,effect\n", "\n```"),
    "json": FRAME.to_json(orient="records", indent=1),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json columns": FRAME.to_json(),
    "json split": FRAME.to_json(orient="split"),
    "json triples": json.dumps(CAUSAL),
    "json sentences": json.dumps([" ".join(claim) for claim in CAUSAL]),
    "json node-link": json.dumps(nx.node_link_data(numbered_graph())),
    "graphml": "\n".join(nx.generate_graphml(nx.DiGraph(PAIRS))),
    "graphml with labels": "\n".join(nx.generate_graphml(numbered_graph())),
    "arrows": lines("%s -> %s"),
    "tight arrows": lines("%s→%s"),
    "explained arrows": lines("1. **%s** --> **%s**: well known [2]", "Here are the links:\n"),
    "bracketed arrows": lines("[%s] => [%s]", "cause -> effect\n"),
    "sentences": lines("- %s can directly cause %s."),
    "one paragraph": "smoking leads to emphysema. Sjögren syndrome causes dry eye.",
    "passive": "emphysema is often caused by smoking\ndry eye <- Sjögren syndrome",
    "labelled": lines("Cause: %s, Effect: %s"),
    "dot": lines('"%s" -> "%s" [color=red];', "digraph G {\n", "\n}"),
    "mermaid": "```mermaid\ngraph TD\nA[smoking] --> B[emphysema]\nC[Sjögren syndrome]-->|causes|D(dry eye)\n```",
    "after thinking": lines("%s -> %s", "<think>\nperhaps tea -> gout\n</think>\n"),
    "xlsx": workbook([["Notes"]], [["Title"], [], ["cause", "effect"], *PAIRS]),
    "gzip": gzip.compress(lines("%s,%s", "cause,effect\n").encode()),
    "utf-16": lines("%s\t%s", "cause\teffect\n").replace("\n", "\r\n").encode("utf-16"),
    "cp1252": lines("%s -> %s").encode("cp1252"),
}
