"""Sentences on a concept from a local corpus."""

from functools import cache

from medprobe.aids.facts import likeness
from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Term
from medprobe.literature.corpus.counting import Corpus, Found, Rows
from medprobe.literature.mentions import Text, wording_of, words_of
from medprobe.literature.passages import split_sentences
from medprobe.parsing.folding import tidy
from medprobe.probes.aids import Need
from medprobe.relations import relation_named
from medprobe.vocabulary.lookup import is_ambiguous_abbreviation, name_finder

_RECORDS_READ = 30
_SHORTEST, _LONGEST = 40, 240


class Passages:
    """Serves one run."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._names = corpus, name_finder()
        self._find = cache(self._records_on)
        self._on = cache(lambda found_as: self._sentences(self._find(found_as), self._find(found_as).rows))

    def _records_on(self, text: str) -> Found:
        [term] = ground_terms([Term(text)])
        return self._corpus.find(wording_of(term, "concept", self._names, is_ambiguous_abbreviation))

    def _sentences(self, concept: Found, rows: Rows) -> list[str]:
        """Those of the newest records that mention the concept."""
        records = self._corpus.records(rows, _RECORDS_READ)
        sentences = (tidy(text) for record in records for text in split_sentences(record.abstract))
        return [
            text
            for text in sentences
            if _SHORTEST <= len(text) <= _LONGEST and Text(words_of(text), text).spans(concept.wording.forms)
        ]

    def on(self, concept: str, need: Need, most: int) -> list[str]:
        """Those nearest in wording to the question. Records that also mention its second term are searched too."""
        sentences: list[str] = self._on(concept)
        if need.other:
            found = self._find(concept)
            sentences = self._sentences(found, self._corpus.together(found, self._find(need.other))) + sentences
        asked = f"{need.other} {relation_named(need.relation).heading}"
        return [f'"{text}"' for text in sorted(dict.fromkeys(sentences), key=lambda s: -likeness(s, asked))[:most]]
