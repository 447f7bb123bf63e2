"""Whether GO's curators link a gene to a process."""

from functools import lru_cache

from medprobe.claims import Annotation, Candidate, Term
from medprobe.progress import Progress
from medprobe.vocabulary.library import Library
from medprobe.vocabulary.releases.catalogue import Release, read_lines
from medprobe.vocabulary.sources import ANNOTATIONS

_NOT_PROCESSES = ("molecular_function", "cellular_component")


class Annotations:
    """Judges grounded gene-process pairs."""

    def __init__(self, library: Library, progress: Progress) -> None:
        self._go = library.index("go", progress)
        self._genes = library.index("hgnc", progress)
        self._lines = _lines_by_symbol(library.required(ANNOTATIONS))
        self._ancestors: dict[str, set[str]] = {}
        self._of_gene: dict[str, tuple[set[str], set[str], set[str]]] = {}

    def judge(self, gene: Term, process: Term) -> Annotation:
        """An annotation holds for every parent process; a NOT annotation holds for every child."""
        entry = self._go.get(process.id) if process.id and process.vocabulary == "go" else None
        if gene.id is None or gene.vocabulary != "hgnc" or entry is None or entry.group in _NOT_PROCESSES:
            return "not_checked"
        direct, implied, denied = self._annotations(gene.id)
        if entry.id in direct:
            return "annotated"
        if entry.id in implied:
            return "via_child"
        return "not_annotated" if denied.isdisjoint(self._with_ancestors(entry.id)) else "negated"

    def processes(self, gene_id: str) -> list[Candidate]:
        """Those that the gene itself is annotated with."""
        entries = filter(None, map(self._go.get, self._annotations(gene_id)[0]))
        return [Candidate(entry.id, entry.name) for entry in entries if entry.group not in _NOT_PROCESSES]

    def _annotations(self, gene_id: str) -> tuple[set[str], set[str], set[str]]:
        if gene_id not in self._of_gene:
            gene = self._genes.get(gene_id)
            _, *lists = self._lines.get(gene.name.upper() if gene else "", "\t\t").split("\t")
            direct, denied = ({entry.id for entry in map(self._go.get, ids.split()) if entry} for ids in lists)
            self._of_gene[gene_id] = direct, set().union(*map(self._with_ancestors, direct)), denied
        return self._of_gene[gene_id]

    def _with_ancestors(self, process_id: str) -> set[str]:
        if process_id not in self._ancestors:
            seen, waiting = set(), [process_id]
            while waiting:
                current = waiting.pop()
                if current in self._ancestors:
                    seen |= self._ancestors[current]
                elif current not in seen and (entry := self._go.get(current)):
                    seen.add(current)
                    waiting += entry.parents
            self._ancestors[process_id] = seen
        return self._ancestors[process_id]


@lru_cache(maxsize=1)
def _lines_by_symbol(release: Release) -> dict[str, str]:
    """Each line is a symbol, its processes, and the processes that it is known not to take part in."""
    return {line.partition("\t")[0].upper(): line for line in read_lines(release).split("\n")}
