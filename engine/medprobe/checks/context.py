"""What a run lends to its checks."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from medprobe.checks.base import NONE
from medprobe.claims import Claim, Kind, Term
from medprobe.literature.mentions import Names, Wording, wording_of
from medprobe.literature.periods import parse_periods
from medprobe.literature.records import Record
from medprobe.literature.sources import PUBMED
from medprobe.models.asking import Asker, Journal
from medprobe.models.registry import open_model
from medprobe.progress import Progress, silent
from medprobe.records import Checks, Node, Request
from medprobe.vocabulary.lookup import is_ambiguous_abbreviation, name_finder

if TYPE_CHECKING:
    from medprobe.literature.corpus.counting import Corpus
    from medprobe.literature.pubmed.client import PubMed

NCBI_KEY = "ncbi"
"""The entry of a session's keys that holds its NCBI key."""


@dataclass
class Context:
    """Serves all the checks of one pass over a run. Use it in `with`, which closes the corpus."""

    # With defaults filled in.
    options: Checks
    request: Request
    # The journal for a role and a model's name, so that a stopped check continues where it was.
    journal: Callable[[str, str], Journal]
    # Including those without a claim. The check of terms grounds them.
    nodes: list[Node] = field(default_factory=list)
    progress: Progress = silent
    # Shows the claim in this row as its result arrives.
    show: Callable[[int, Claim], None] = lambda *_: None
    keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    _open: ExitStack = field(default_factory=ExitStack)
    _wordings: dict[tuple[str, str | None, Kind], Wording] = field(default_factory=dict)

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @property
    def root(self) -> str | None:
        """The concept that the user asked about."""
        return self.request.concept

    @property
    def source(self) -> str | None:
        """The name of a corpus, "pubmed", or None."""
        return None if self.options.literature == NONE else self.options.literature

    @cached_property
    def names(self) -> Names:
        """The wordings that count as a mention of a term."""
        return name_finder()

    def wording(self, term: Term, kind: Kind) -> Wording:
        """How a term is searched for in papers."""
        if (key := (term.text, term.id, kind)) not in self._wordings:
            literal = self.options.literal
            self._wordings[key] = wording_of(term, kind, self.names, is_ambiguous_abbreviation, literal=literal)
        return self._wordings[key]

    @cached_property
    def corpus(self) -> "Corpus | None":
        """The chosen corpus, opened once for all claims and checks. It may hold simulated abstracts."""
        if self.source is None or self.source == PUBMED:
            return None
        from medprobe.literature.corpus.counting import open_corpus

        return self._open.enter_context(open_corpus(self.source, parse_periods(self.options.periods), self.progress))

    @cached_property
    def pubmed(self) -> "PubMed":
        from medprobe.literature.pubmed.client import PubMed

        return PubMed(self.progress, self.keys.get(NCBI_KEY))

    def papers(self, claim: Claim, limit: int) -> list[Record]:
        """The newest papers of the chosen corpus that mention both terms; never simulated or retracted ones."""
        if self.corpus and not self.corpus.info.simulated_by:
            found = (self.corpus.find(self.wording(term, kind)) for kind, term in claim.ends)
            return self.corpus.records(self.corpus.together(*found), limit)
        return []

    def asker(self, role: str, model: str) -> Asker:
        """Asks a model that helps with a check, such as the "judge". Its usage never counts as the tested model's."""
        helper = open_model(model, keys=self.keys)
        journal = self.journal(role, helper.name)
        return Asker(helper, journal, progress=self.progress, private=self.request.kind == "verify")
