"""Several graphs of one concept as one: which models gave each edge, and how often over their repeats."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Literal

from medprobe.claims import Term
from medprobe.parsing.folding import fold
from medprobe.records import Run
from medprobe.report.graph.edges import confident, control_threshold
from medprobe.stats.intervals import Share, share

ROOT = "root"
Support = Literal["all", "some", "one"]


@dataclass(slots=True)
class MergedGraph:
    """Nodes go by key: the root's is ROOT, a grounded term's is its id, and any other's its folded text."""

    # The number of runs of each model.
    repeats: dict[str, int]
    # Every spelling of a node; the first is its label.
    names: dict[str, list[str]] = field(default_factory=dict)
    # For each edge, the number of each model's runs that gave it.
    edges: dict[tuple[str, str], Counter[str]] = field(default_factory=dict)
    # The edges that expansion gave, which is the skeleton that a drawing follows.
    skeleton: set[tuple[str, str]] = field(default_factory=set)
    # Yes answers left out for being under a model's confidence threshold.
    hidden: int = 0

    def label(self, node: str) -> str:
        """The first spelling."""
        return self.names[node][0]

    def around(self, edges: Sequence[tuple[str, str]]) -> "MergedGraph":
        """Only these edges, with their ends and the root."""
        kept = {ROOT, *(node for edge in edges for node in edge)}
        return replace(
            self,
            names={node: names for node, names in self.names.items() if node in kept},
            edges={edge: self.edges[edge] for edge in edges},
            skeleton=self.skeleton & set(edges),
        )

    def support(self, edge: tuple[str, str]) -> Support:
        """Whether all of the models gave the edge at least once, some of them, or one."""
        models = len(self.edges[edge])
        return "all" if models == len(self.repeats) else "one" if models == 1 else "some"

    def stability(self, edge: tuple[str, str], model: str) -> Share:
        """The share of a model's repeats that have the edge."""
        return share(self.edges[edge][model], self.repeats[model])

    def mean_stability(self, model: str) -> float | None:
        """The chance that an edge of one repeat is in another repeat too; None without repeats or edges."""
        others = self.repeats[model] - 1
        found = [(given[model] - 1) / others for given in self.edges.values() for _ in range(given[model]) if others]
        return fmean(found) if found else None


def merge_graphs(runs: Mapping[str, Sequence[Run]], *, synonyms: bool = True, every_edge: bool = False) -> MergedGraph:
    """Merge each model's runs. With `synonyms`, names that ground to one term are one node."""
    merged = MergedGraph({model: len(own) for model, own in runs.items()})
    every_run = [run for own in runs.values() for run in own]
    keys = _node_keys(every_run, synonyms)
    for model, own in runs.items():
        for run in own:
            for text in (run.info.request.concept or "", *(term.text for term in _terms(run))):
                names = merged.names.setdefault(keys[fold(text)], [])
                if fold(text) not in map(fold, names):
                    names.append(text)
            claims = run.claims if every_edge else confident(run.claims, control_threshold(run))
            merged.hidden += len(run.claims) - len(claims)
            ends = [((keys[fold(c.subject.text)], keys[fold(c.object.text)]), c.origin) for c in claims]
            for edge in dict.fromkeys(edge for edge, _ in ends if edge[0] != edge[1]):
                merged.edges.setdefault(edge, Counter())[model] += 1
            merged.skeleton |= {edge for edge, origin in ends if origin != "refinement" and edge[0] != edge[1]}
    return merged


def _terms(run: Run) -> list[Term]:
    return [node.term for node in run.nodes] + [term for claim in run.claims for term in (claim.subject, claim.object)]


def _node_keys(runs: Sequence[Run], synonyms: bool) -> dict[str, str]:
    """From folded text to key. A near match is too weak a reason to make two names one."""
    keys = {fold(run.info.request.concept or ""): "" for run in runs}
    roots = set(keys)
    for term in (term for run in runs for term in _terms(run)):
        same = synonyms and (term.corrected or term.match in ("name", "synonym", "variant"))
        keys[fold(term.text)] = keys.get(fold(term.text)) or (term.id if same and term.id else "")
    keys = {text: key or f"text {text}" for text, key in keys.items()}
    root_keys = {keys[text] for text in roots}
    return {text: ROOT if key in root_keys else key for text, key in keys.items()}
