"""Find a text among one vocabulary's own names."""

from dataclasses import dataclass
from enum import IntEnum

from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.vocabulary.entries import BORROWED, EXACT, LOOSE, NAME, RELATED, UNSCOPED, Entry
from medprobe.vocabulary.grounding.likeness import Likeness, compare_chemicals, compare_phrases, compare_symbols
from medprobe.vocabulary.index import Index, letters_key, words_key
from medprobe.vocabulary.sources import Domain
from medprobe.vocabulary.spelling import is_ordinary_word


class Level(IntEnum):
    """How well a text fits; lower is better."""

    NAME = 0
    SYNONYM = 1
    VARIANT = 2
    APPROXIMATE = 3


_TRUST = {NAME: 0, EXACT: 1, UNSCOPED: 1, RELATED: 2, BORROWED: 3, LOOSE: 4}

# Approved symbols that are English words, though too rare in the vocabularies' prose for `is_ordinary_word`.
_SYMBOLS_THAT_ARE_WORDS = frozenset(
    [
        *("ace", "ado", "ankh", "app", "bad", "bid", "boll", "cad", "camp", "cask", "cast", "chad", "chat", "clam"),
        *("cop", "cope", "eras", "err", "fry", "fur", "gal", "gale", "hunk", "ilk", "kin", "kit", "lad", "lox", "mall"),
        *("mica", "nags", "numb", "pals", "pang", "pip", "poll", "pomp", "prep", "ran", "sag", "sell", "ski", "snap"),
        *("spar", "star", "stat", "strap", "sync", "tank", "tax", "timeless", "trio", "tub", "vim"),
    ]
)

Hit = tuple[Entry, int]


@dataclass(slots=True)
class Finding:
    """The terms of one vocabulary that fit a text best."""

    index: Index
    level: Level
    entries: list[Entry]
    # The vocabulary's own wording that the text met.
    wording: str
    # Why it fits, where the level and the wording do not say it all.
    reason: str | None = None
    # Whether the term takes in more than the text does.
    broader: bool = False
    # A short form may mean something that no vocabulary lists, so even one term for it settles nothing.
    doubtful: bool = False

    @property
    def ambiguous(self) -> bool:
        """Whether the text leaves open which term it means."""
        return self.doubtful or len(self.entries) > 1

    @property
    def by_own_name(self) -> bool:
        """Whether the text met the term's name, or a synonym that only respells it."""
        return self.wording == self.entries[0].name or is_same_wording(self.wording, self.entries[0].name)


def domain_of(entry: Entry, index: Index) -> Domain:
    """What sort of thing a term is. MeSH holds every sort, and tells them apart by tree numbers."""
    if index.source.domain != "mixed":
        return index.source.domain
    if "C" in entry.group or "F" in entry.group.replace("F04", ""):  # F04 holds psychiatry and its therapies.
        return "condition"
    return "chemical" if "D" in entry.group else "mixed"


def literal_hits(text: str, index: Index, key: int | None = None) -> list[Hit]:
    """The names and synonyms equal to the text, ignoring case: the paper's test. `key` is its `letters_key`."""
    lowered = text.lower()
    return [
        (entry, slot)
        for entry, slot in index.named(letters_key(text) if key is None else key)
        if slot < len(entry.names) and entry.names[slot].lower() == lowered and entry.scopes[slot] != BORROWED
    ]


def find(text: str, index: Index, *, any_case: bool = False) -> Finding | None:
    """The best fit. `any_case` is for a text known to be a symbol, where "cat" can only be CAT."""
    literal = [hit for hit in literal_hits(text, index) if any_case or _hit_fits(text, hit, index)]
    if named := [hit for hit in literal if hit[1] == 0]:
        return _best(text, named, index, Level.NAME)
    if literal and (index.source.domain in ("gene", "chemical") or is_abbreviation(text)):
        return _best(text, literal, index, Level.SYNONYM)

    variants, approximations = _alike(text, index, names_only=bool(literal), any_case=any_case)
    if literal:
        # A variant of one term's name outranks another term's synonym.
        renamed = {entry.id for entry, _ in variants}
        agreeing = [hit for hit in literal if not renamed or hit[0].id in renamed]
        return _best(text, agreeing, index, Level.SYNONYM) if agreeing else _best(text, variants, index, Level.VARIANT)
    if variants:
        return _best(text, variants, index, Level.VARIANT)
    return _best(text, approximations, index, Level.APPROXIMATE) if approximations else None


def find_by_name(text: str, index: Index) -> Finding | None:
    """The terms whose own name the text is, however it is spelled."""
    variants, _ = _alike(text, index, names_only=True, any_case=False)
    if not variants:
        return None
    literal = [hit for hit in variants if hit[0].name.lower() == text.lower()]
    return _best(text, literal or variants, index, Level.NAME if literal else Level.VARIANT)


def _alike(text: str, index: Index, *, names_only: bool, any_case: bool) -> tuple[list[Hit], list[Hit]]:
    hits = index.named(letters_key(text))
    if index.source.domain not in ("gene", "chemical"):
        hits += index.named(words_key(text))
    variants: list[Hit] = []
    approximations: list[Hit] = []
    # One good name a term is enough, and the most trusted comes first.
    settled = set()
    for entry, slot in sorted((hit for hit in hits if hit[1] < len(hit[0].names)), key=_trust):
        if entry.obsolete or entry.id in settled or (names_only and slot):
            continue
        name = entry.names[slot]
        likeness = (
            _compare(text, name, domain_of(entry, index)) if any_case or _hit_fits(text, (entry, slot), index) else None
        )
        if likeness == "variant":
            variants.append((entry, slot))
            settled.add(entry.id)
        elif likeness and entry.scopes[slot] != LOOSE:
            approximations.append((entry, slot))
    return variants, approximations


def is_same_wording(text: str, wording: str) -> bool:
    """Whether the text is this wording, but for plural, spelling, punctuation and harmless case."""
    return _case_fits(text, wording) and _compare(text, wording, "mixed") == "variant"


def _compare(text: str, name: str, domain: Domain) -> Likeness | None:
    if domain == "gene":
        return compare_symbols(text, name)
    if is_abbreviation(name) or is_abbreviation(text):
        # Only a lower-case s makes a plural: "NSAIDs", but not "AIDS" from "AID".
        singulars = [each[:-1] if each[-2:-1].isupper() and each[-1] == "s" else each for each in (text, name)]
        return compare_symbols(*singulars)
    if domain == "chemical":
        return compare_chemicals(text, name)
    return compare_phrases(text, name, derived=domain == "condition")


def _hit_fits(text: str, hit: Hit, index: Index) -> bool:
    """Many aliases of genes spell a word, as RACE does, so one of letters alone counts only in its own case."""
    entry, slot = hit
    name = entry.names[slot]
    if index.source.domain == "gene" and name.isalpha() and is_abbreviation(name) and not is_abbreviation(text):
        return not slot and text.lower() not in _SYMBOLS_THAT_ARE_WORDS and _case_fits(text, name)
    return _case_fits(text, name)


def _case_fits(text: str, name: str) -> bool:
    """An abbreviation in another case counts only if it cannot be a word: "copd" does, "all" does not."""
    if text == name or not is_abbreviation(name) or (len(text) > 2 and is_abbreviation(text)):
        return True
    # "Tac" is somebody's own short form, not a sloppy TAC.
    return len(text) > (2 if text.islower() else 3) and not is_ordinary_word(text)


def _trust(hit: Hit) -> int:
    return _TRUST[hit[0].scopes[hit[1]]]


def _best(text: str, hits: list[Hit], index: Index, level: Level) -> Finding:
    if len(hits) > 1:
        hits = [hit for hit in hits if hit[0].names[hit[1]] == text and is_abbreviation(text)] or hits
        trusted = min(map(_trust, hits))
        hits = [hit for hit in hits if _trust(hit) == trusted]
    entries = list({entry.id: entry for entry, _ in hits}.values())
    entry, slot = hits[0]
    reason = f"MeSH gives “{entry.names[slot]}” for the same substance" if entry.scopes[slot] == BORROWED else None
    return Finding(index, level, entries, entry.names[slot], reason)
