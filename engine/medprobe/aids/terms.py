"""Candidate ontology terms with their ids."""

from functools import cache, cached_property

from medprobe.claims import Candidate, Kind
from medprobe.progress import Progress
from medprobe.vocabulary.annotations import Annotations
from medprobe.vocabulary.grounding.terms import TermChecker
from medprobe.vocabulary.library import current_library

_MOST_MEANINGS = 3


class Terms:
    """Serves one run."""

    def __init__(self, progress: Progress) -> None:
        self._library, self._progress = current_library(), progress
        self._checker = cache(lambda kind: TermChecker(self._library, kind, None, progress))

    def named(self, text: str, kind: Kind) -> list[Candidate]:
        """What the text means in the vocabularies that judge this kind of term: one term, a few, or none."""
        checker: TermChecker = self._checker(kind)
        term = checker.check(text, None)
        if term.vocabulary not in checker.scope or term.match == "approximate":
            return []
        return [Candidate(term.id, term.name or text)] if term.id else list(term.candidates[:_MOST_MEANINGS])

    @cached_property
    def _annotations(self) -> Annotations:
        return Annotations(self._library, self._progress)

    def processes_of(self, gene: Candidate) -> list[Candidate]:
        """The shortest names first."""
        return sorted(self._annotations.processes(gene.id), key=lambda process: (len(process.name), process.id))
