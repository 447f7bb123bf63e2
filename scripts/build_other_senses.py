"""List the longer names that hide shorter ones, and what each gene symbol stands for.

    python -m scripts.build_other_senses

Run it after build_concepts.py, with no release of your own installed. Corpora index themselves again afterwards.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from medprobe.literature.mentions import MARKS, Form, in_both_numbers, words_of
from medprobe.literature.other_senses import GENE_SYMBOLS, LONGER_NAMES, LONGEST_NAME
from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.vocabulary.concepts import LOCAL_PRESSURE, current, reachable
from medprobe.vocabulary.entries import EXACT, NAME, UNSCOPED, Entry, decode
from medprobe.vocabulary.everyday import senses_by_key
from medprobe.vocabulary.mentions import is_prose
from medprobe.vocabulary.releases.catalogue import read_lines
from scripts.build_vocabularies import write

# "Heparin-induced thrombocytopenia" speaks of both.
JOINING = frozenset(("induced", "associated", "related", "due", "with", "and", "or", "in", "to", "by", "after"))
# "Metformin therapy" and "cocaine use" are metformin and cocaine.
EMPTY = frozenset(("therapy", "treatment", "use", "exposure", "drug", "agent", "disease", "disorder", "syndrome"))

GENE_OR_PROTEIN = re.compile(r"([A-Z]{2,8}) (?:Genes?|Proteins?)")

Words = tuple[str, ...]
concepts = current()


def entries(vocabulary: str) -> Iterator[Entry]:
    lines = read_lines(concepts.library.required(vocabulary)).split("\n")
    return (entry for entry in map(decode, lines) if not entry.obsolete and (vocabulary != "chebi" or entry.roles))


def names(vocabulary: str) -> Iterator[tuple[str, str]]:
    for entry in entries(vocabulary):
        for name, scope in zip(entry.names, entry.scopes, strict=True):
            if scope in (NAME, EXACT, UNSCOPED) and is_prose(name) and not is_abbreviation(name):
                yield name, entry.id


def file_names(meanings: dict[Words, set[str]], named: Iterator[tuple[str, str]]) -> None:
    for name, term_id in named:
        words = tuple(words_of(name).lower().split())
        if 0 < len(words) <= LONGEST_NAME and set(MARKS).isdisjoint(words):
            for form in in_both_numbers(Form(words)):
                meanings[form].add(concepts.of(term_id))


@cache
def kinds_of(concept: str) -> set[str]:
    """The concept and all that it is a kind of, by any of its vocabularies."""
    return {concept, *concepts.ancestors(concept), *concepts.classes(concept)}


@cache
def filed_under(concept: str) -> set[str]:
    """MeSH's tree, which is looser: it proves a kind only where the shorter name ends the longer one."""

    def above(term_id: str) -> list[str]:
        return entry.parents if (entry := concepts.library.entry(term_id)) else []

    headings = [member.id for member in concepts.members(concept) if member.id.startswith("MESH:")]
    return set(map(concepts.of, reachable(headings, above)))


def hidden_by(words: Words, meanings: dict[Words, set[str]]) -> Iterator[str]:
    above = set().union(*map(kinds_of, meanings[words]))
    loosely = set() if LOCAL_PRESSURE.search(" ".join(words)) else set().union(*map(filed_under, meanings[words]))
    for first in range(len(words)):
        for last in range(first, len(words)):
            inner, rest = meanings.get(words[first : last + 1], set()), {*words[:first], *words[last + 1 :]}
            related = not inner.isdisjoint(above) or (last == len(words) - 1 and not inner.isdisjoint(loosely))
            if not related and not rest <= EMPTY and any(concepts.kinds(each) - {"anatomy"} for each in inner):
                yield f"{first}{last}"


def longer_names() -> Iterator[str]:
    meanings: dict[Words, set[str]] = defaultdict(set)
    for vocabulary in ("doid", "mondo", "mesh", "chebi"):
        file_names(meanings, names(vocabulary))
    senses = (sense for each in senses_by_key().values() for sense in each if not is_abbreviation(sense.wording))
    file_names(meanings, ((sense.wording, sense.term_id) for sense in senses))
    # HPO's names may not be copied, so they can be hidden but hide nothing.
    longer = sorted(words for words in meanings if len(words) > 1 and JOINING.isdisjoint(words))
    file_names(meanings, names("hpo"))
    by_start = defaultdict(list)
    for words in longer:
        if ranges := " ".join(hidden_by(words, meanings)):
            by_start[words[:2]].append(f"{' '.join(words[2:])}:{ranges}")
    return ("\t".join((*start, *listed)) for start, listed in by_start.items())


def longer_gene_names() -> dict[str, list[str]]:
    """By symbol, what MeSH spells out for "APC gene" or "APC protein". HGNC's copy lacks genes' earlier names."""
    found = defaultdict(list)
    for entry in (each for each in entries("mesh") if not each.name.startswith(("Bacterial", "Viral"))):
        symbols = {match[1] for name in entry.names if (match := GENE_OR_PROTEIN.fullmatch(name))}
        words = [word for name in entry.names for word in re.findall(r"\b[A-Za-z][a-z]{3,}", name)] if symbols else []
        for symbol in symbols:
            found[symbol] += [word for word in map(str.lower, words) if not word.startswith("gene")]
    return found


def gene_symbols() -> Iterator[str]:
    spelled = defaultdict(list)
    for entry in entries("hgnc"):
        for symbol in filter(re.compile("[A-Z]{2,8}").fullmatch, entry.names):
            # An alias means whichever gene bears it, but an approved symbol means only its own.
            spelled[symbol].append((symbol == entry.name, " ".join(entry.names[1:2])))
    in_mesh = longer_gene_names()
    for symbol, genes in sorted(spelled.items()):
        approved = [name for own, name in genes if own]
        names = [*approved, *dict.fromkeys(in_mesh.get(symbol, ()))] if approved else [name for _, name in genes]
        yield f"{symbol}\t{' '.join(names)}"


if __name__ == "__main__":
    write(LONGER_NAMES, "\n".join(longer_names()).encode("utf-8"))
    write(GENE_SYMBOLS, "\n".join(gene_symbols()).encode("utf-8"))
