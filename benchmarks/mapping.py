"""How well terms that lexical grounding leaves open are mapped: the five candidates, then the default local judge.

The reference is all of the bundled MeSH, and the truth is the descriptor that BC5CDR's annotators gave each mention.
"""

import csv
import lzma
import random
from pathlib import Path

from benchmarks.harness import Row, fresh_folders, real_data
from medprobe.checks.paths.judge import make_judge
from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Term
from medprobe.files.folders import DATA
from medprobe.models.asking import Asker
from medprobe.models.registry import DEFAULT_MODEL, open_model
from medprobe.probes.prompts import prompts_for
from medprobe.progress import silent
from medprobe.reference.builder import GraphBuilder
from medprobe.reference.candidates import CANDIDATES, SHORTLIST, nearest_concepts
from medprobe.reference.graph import ReferenceGraph
from medprobe.reference.importing import store
from medprobe.reference.shortlist import shortlist
from medprobe.reference.storage import ReferenceInfo, read_graph
from medprobe.stats.intervals import share
from medprobe.vocabulary.entries import decode

_SEED = 5
_SMALL_JUDGE = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def mesh_reference(path: Path) -> ReferenceGraph:
    """Every descriptor with its entry terms. Mapping needs no edges."""
    builder = GraphBuilder()
    with lzma.open(DATA / "vocabularies" / "mesh.tsv.xz", "rt", encoding="utf-8") as file:
        next(file)
        for entry in (decode(line.rstrip("\n")) for line in file):
            concept = builder.concept(entry.name, entry.id)
            for synonym in entry.names[1:]:
                builder.add_label(concept, synonym)
    store(builder, ReferenceInfo("mesh", "MeSH"), path, silent)
    return ReferenceGraph(*read_graph(path))


def open_mentions() -> list[tuple[str, str]]:
    """(text, right id) of the mentions that grounding in MeSH gives no id, in a seeded order."""
    with (real_data() / "gold" / "mentions.tsv").open(encoding="utf-8", newline="") as file:
        gold = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    grounded = ground_terms([Term(row["text"]) for row in gold], vocabulary="mesh")
    mentions = [(row["text"], row["expected"]) for row, term in zip(gold, grounded, strict=True) if term.id is None]
    # Ordered by a draw of its own, a mention stays in the sample when grounding changes for others.
    return sorted(mentions, key=lambda mention: random.Random(f"{_SEED} {mention[0]}").random())


def _figure(k: int, n: int) -> str:
    found = share(k, n)
    return f"{k}/{n} = {found['value']:.0%} ({found['low']:.0%}-{found['high']:.0%})" if n else "undefined"


def run(quick: bool) -> list[Row]:
    embedded, judged, judge_name = (4, 2, _SMALL_JUDGE) if quick else (150, 45, DEFAULT_MODEL)
    with fresh_folders() as folder:
        graph = mesh_reference(folder / "mesh.graph")
        mentions = open_mentions()
        texts, truth = [text for text, _ in mentions[:embedded]], [right for _, right in mentions[:embedded]]
        spelled = [
            [graph.describe(int(graph.label_concepts[label])).id for label in labels]
            for labels in shortlist(graph, texts, SHORTLIST, silent)
        ]
        nearest = [[graph.describe(concept) for concept, _ in found] for found in nearest_concepts(graph, texts)]
        model = open_model(judge_name)
        cases = [(text, [concept.name for concept in found]) for text, found in zip(texts, nearest, strict=True)]
        choices = make_judge(Asker(model), prompts_for(model))(cases[:judged])

    def found_in(lists: list[list[str]], first: int, among: int = embedded) -> int:
        return sum(right in ids[:first] for right, ids in zip(truth[:among], lists, strict=False))

    meant = [[concept.id for concept in found] for found in nearest]
    picks = [meant[i][choice] == truth[i] for i, choice in enumerate(choices) if choice is not None and choice >= 0]
    right, wrong, first = sum(picks), len(picks) - sum(picks), found_in(meant, 1, judged)
    return [
        Row(
            f"Right concept among the {CANDIDATES}, sample of {len(mentions)} open mentions",
            _figure(found_in(meant, CANDIDATES), embedded),
            f"by spelling alone: {_figure(found_in(spelled, CANDIDATES), embedded)}",
            f"ceiling, the shortlist of {SHORTLIST}: {_figure(found_in(spelled, SHORTLIST), embedded)}",
            None,
        ),
        Row(
            f"Judge {judge_name}; the right concept was offered in {found_in(meant, CANDIDATES, judged)} of {judged}",
            f"right {_figure(right, judged)}, wrong {_figure(wrong, judged)}, no choice {judged - len(picks)}",
            f"always the nearest: right {_figure(first, judged)}, wrong {judged - first}",
            "no judge is on by default",
            None,
        ),
    ]
