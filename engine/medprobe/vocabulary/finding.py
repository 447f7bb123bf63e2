"""The terms in a passage of running text: at each place the longest known name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from medprobe.parsing.abbreviations import find_definitions, is_abbreviation, names_the_gene
from medprobe.vocabulary import atlas
from medprobe.vocabulary.concepts import ConceptKind
from medprobe.vocabulary.everyday import find_drug, senses_by_key
from medprobe.vocabulary.grounding.grounder import Grounder
from medprobe.vocabulary.grounding.matching import Finding, Level, literal_hits
from medprobe.vocabulary.index import letters_keys
from medprobe.vocabulary.library import Library, current_library
from medprobe.vocabulary.mentions import has_several_meanings
from medprobe.vocabulary.spelling import is_ordinary_word, normalize

_WORD = re.compile(r"[^\W_]+(?:['\u2019]s\b)?")
# What may stand between two words of one name, as in "H. pylori", "Graves' disease" and "HIV/AIDS".
_JOINT = re.compile(r"['\u2019]? +|[-/\u2010-\u2013] ?|(?<=\b[A-Z])\. ?|(?<=\d)[.,](?=\d)")
_OPPOSITE = re.compile(r"\b(?:non[-\u2010-\u2013 ]|(?:anti|pre|pseudo)[-\u2010-\u2013])$", re.IGNORECASE)
_LONGEST_NAME = 9
_GRAMMAR = frozenset(
    "an and are as at be but by can for from had has have if in is it its may no not of on or such than that these "  # noqa: SIM905
    "this to was were when which will with".split()
)
# A letter ends "vitamin A" and "hepatitis B", and these two open "the flu" and "a cold", but that adds nothing.
_NO_START = _GRAMMAR | {"a", "the"}
_NO_END = _GRAMMAR | {"the"}
# Each is some term's name, which a sentence hardly ever means by it.
_TOO_COMMON = frozenset(
    "affect agent base condition control disease disorder drive drug group illnes inhibitor lead leader medication "  # noqa: SIM905
    "medicine orange rose sign symptom syndrome test therapie therapy treatment will".split()
)
# A name runs on past its abbreviation: "angiotensin-converting enzyme (ACE) inhibitors".
_ASIDE = re.compile(r" \([A-Z][\w-]{1,9}\)(?= )")


@dataclass(frozen=True, slots=True)
class Mention:
    """One name in a passage, which is `passage[start:end]`."""

    start: int
    end: int
    text: str
    concept: str
    kinds: frozenset[ConceptKind]
    term_id: str


class Finder:
    """Finds the terms of one library. Each distinct phrase is judged once."""

    def __init__(self, library: Library) -> None:
        self._grounder = Grounder(library, "concept", library.available())
        self._concepts = self._grounder.concepts
        self._genes = library.index("hgnc")
        self._meaning = lru_cache(maxsize=100_000)(self._judge)

    def find(self, text: str) -> list[Mention]:
        """The mentions in order; none overlaps another."""
        defined = find_definitions(text)
        known = []
        for start, end, words, phrase in self._candidates(text, defined):
            term_id = self._defined(phrase, defined[phrase]) if phrase in defined else self._meaning(phrase)
            if term_id is not None:
                concept = self._concepts.of(term_id) if term_id else ""
                kinds = self._concepts.kinds(concept) if concept else frozenset()
                known.append((words, Mention(start, end, text[start:end], concept, kinds, term_id)))
        taken = bytearray(len(text))
        mentions = []
        for _, mention in sorted(known, key=lambda each: (-each[0], not each[1].kinds)):
            if not any(taken[mention.start : mention.end]):
                taken[mention.start : mention.end] = b"\1" * len(mention.text)
                if mention.kinds and not _OPPOSITE.search(text, max(0, mention.start - 7), mention.start):
                    mentions.append(mention)
        return sorted(mentions, key=lambda mention: mention.start)

    def _candidates(self, text: str, defined: dict[str, str]) -> Iterator[tuple[int, int, int, str]]:
        """The start, end, number of words and wording of each stretch whose letters are those of some name."""
        blanked = _ASIDE.sub(lambda aside: " " * len(aside[0]), text)
        spans = [*_stretches(blanked), *((each.start() + 2, each.end() - 1, 1) for each in _ASIDE.finditer(text))]
        if not spans:
            return
        phrases = [" ".join(blanked[start:end].split()) or text[start:end] for start, end, _ in spans]
        keys = letters_keys(normalize("\n".join(phrases)))
        as_array = np.array(keys, np.uint64)
        held = np.logical_or.reduce([index.holds(as_array) for index in self._grounder.indexes]).tolist()
        senses, in_atlas = senses_by_key(), atlas.terms().by_key
        for span, phrase, key, is_held in zip(spans, phrases, keys, held, strict=True):
            if is_held or key in senses or key in in_atlas or phrase in defined or (span[2] < 4 and find_drug(phrase)):
                yield *span, phrase

    def _defined(self, short: str, long: str) -> str | None:
        genes = [entry for entry, slot in literal_hits(short, self._genes) if slot == 0]
        if genes and names_the_gene(long, genes[0].names):
            return genes[0].id
        return self._meaning(long)

    def _judge(self, phrase: str) -> str | None:
        """The term's id; "" for a name whose sense is open, which still hides the names within it; None for no name."""
        if len(phrase) < 2 or not any(map(str.isalpha, phrase)) or phrase.lower().removesuffix("s") in _TOO_COMMON:
            return None
        senses = self._grounder.usual_senses(phrase)
        if senses and all(sense.fit == "alone" for sense in senses):
            return None
        genes = [entry for entry, slot in literal_hits(phrase, self._genes) if slot == 0 and entry.name == phrase]
        if genes and not senses and not has_several_meanings(phrase, self._concepts):
            return genes[0].id
        found = self._grounder.as_written(phrase)
        if found and found.ambiguous and not is_abbreviation(phrase) and _is_atlas_name(phrase):
            found = None
        if found is None or found.level > Level.VARIANT:
            if _is_atlas_name(phrase) and (own := self._grounder.in_atlas(phrase, rewritten=False)):
                return own.id
            found = self._grounder.usual(phrase, narrower=True)
        elif not senses and not _reads_in_prose(phrase, found):
            return None
        return None if found is None else "" if found.ambiguous else found.entries[0].id


def _is_atlas_name(phrase: str) -> bool:
    """One everyday word, such as "rest" or "pressure", is seldom a term when a sentence has it."""
    term = atlas.terms().named(phrase)
    return term is not None and term.kind != "vague" and len(phrase) > 3 and not is_ordinary_word(phrase)


def _reads_in_prose(phrase: str, found: Finding) -> bool:
    """A typed name gets the benefit of the doubt that a word in a sentence does not."""
    entry, domain = found.entries[0], found.index.source.domain
    if is_abbreviation(found.wording) or is_abbreviation(phrase):
        same = phrase.removesuffix("s").replace("-", "") == found.wording.removesuffix("s").replace("-", "")
        return same and (domain != "gene" or found.by_own_name or any(map(str.isdigit, phrase)))
    if " " in phrase or not is_ordinary_word(phrase):
        return domain != "gene" or " " in phrase or phrase == found.wording
    if phrase.lower().removesuffix("s") not in (wording := found.wording.lower(), wording.removesuffix("s")):
        return domain == "condition"
    if domain == "chemical":
        return bool(entry.roles)  # ChEBI also names "group", "label" and "base".
    return found.by_own_name or domain == "condition" or entry.group.startswith(("C", "D", "E"))


def _stretches(text: str) -> Iterator[tuple[int, int, int]]:
    words = [(word.start(), word.end(), word[0]) for word in _WORD.finditer(text)]
    joined = [bool(_JOINT.fullmatch(text, one[1], other[0])) for one, other in pairwise(words)]
    for first, (start, _, opening) in enumerate(words):
        if opening.lower() in _NO_START and not opening[1:].isupper():
            continue
        for last in range(first, min(first + _LONGEST_NAME, len(words))):
            if words[last][2] not in _NO_END:
                yield start, words[last][1], last - first + 1
            if last == len(joined) or not joined[last]:
                break


_finder = lru_cache(maxsize=2)(Finder)


def find_terms(text: str) -> list[Mention]:
    """Every longest known name in the text, in order.

    A short form means what the text defines it as, or else its one usual sense. A name after "non-" is no mention.
    """
    return _finder(current_library()).find(text)
