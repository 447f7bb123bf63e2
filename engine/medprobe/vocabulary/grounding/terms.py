"""Fill in a `Term`: its match, the verdict on its id, and the words that explain both."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from medprobe.claims import MAX_TERM_LENGTH, Candidate, Kind, Match, Term
from medprobe.corrections import Correction, corrections_in, remember
from medprobe.errors import InputError
from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.parsing.folding import fold, tidy
from medprobe.progress import Progress
from medprobe.vocabulary import atlas
from medprobe.vocabulary.grounding.grounder import Grounder, InAtlas
from medprobe.vocabulary.grounding.ids import judge_id, parse_id
from medprobe.vocabulary.grounding.matching import Finding, Level, literal_hits
from medprobe.vocabulary.library import Library, current_library
from medprobe.vocabulary.sources import FALLBACKS, LABELS, source_of

_MATCHES: dict[Level, Match] = {
    Level.NAME: "name",
    Level.SYNONYM: "synonym",
    Level.VARIANT: "variant",
    Level.APPROXIMATE: "approximate",
}
_MAX_CANDIDATES = 20


class TermChecker:
    """Checks terms of one kind, each distinct text and id once."""

    def __init__(self, library: Library, kind: Kind, vocabulary: str | None, progress: Progress) -> None:
        self.scope = (vocabulary,) if vocabulary else library.scope(kind)
        self._library = library
        self._progress = progress
        self._grounder = Grounder(library, kind, self.scope, progress, fall_back=not vocabulary)
        self._corrections = {
            key: correction
            for key, correction in corrections_in(kind).items()
            if not vocabulary or _vocabulary_of(correction) in (vocabulary, None)
        }
        self._checked: dict[tuple[str, str | None], Term] = {}
        labels = [LABELS[name] for name in (*self.scope, *(() if vocabulary else FALLBACKS[kind]))]
        self._scope_words = " or ".join(labels) if len(labels) < 3 else "any installed vocabulary"
        self._typed = bool(vocabulary) or kind != "concept"

    def check(self, text: str, given_id: str | None) -> Term:
        """The term as given, with everything that grounding adds."""
        term = self._checked.get((text, given_id))
        if term is None:
            if given_id is None:
                term = self._ground(text)
            else:
                term = replace(self.check(text, None), given_id=given_id)
                if tidy(given_id):
                    verdict, note = judge_id(term, given_id, self._library, self._progress)
                    term = replace(term, id_verdict=verdict, id_note=note)
            self._checked[text, given_id] = term
        return term

    def _ground(self, given: str) -> Term:
        text = tidy(given)
        if len(text) > MAX_TERM_LENGTH or not any(map(str.isalnum, text)):
            return Term(given, match_note=f"A name needs a letter or digit, and at most {MAX_TERM_LENGTH} characters.")
        found = self._grounder.ground(text)
        # The vocabularies come first, so that the paper's rates stay theirs alone.
        settled = found and (found.level <= Level.VARIANT or is_abbreviation(text))
        own = None if settled else self._grounder.in_atlas(text, rewritten=not found)
        # An id of a vocabulary is worth more than one of the atlas's own, unless it takes in more than the text.
        close = found and not found.broader and not found.ambiguous
        if own and not (close and own.vocabulary == atlas.NAME_IN_RECORDS):
            term = _from_atlas(given, own)
        else:
            term = self._found(given, text, found) if found else self._not_found(given, text)
        correction = self._corrections.get(fold(text)) if self._corrections else None
        return _corrected(term, correction) if correction else term

    def _literal(self, text: str, found: Finding | None) -> tuple[bool, bool]:
        """The paper's two tests, which only the slot's own vocabulary can pass."""
        if found and (not self._typed or found.index in self._grounder.indexes):
            indexes = [found.index]
        else:
            indexes = self._grounder.indexes if found else []
        slots = [slot for index in indexes for _, slot in literal_hits(text, index)]
        return 0 in slots, any(slots)

    def _found(self, given: str, text: str, found: Finding) -> Term:
        source, entry = found.index.source, found.entries[0]
        by_name, by_synonym = self._literal(text, found)
        if found.ambiguous:
            return Term(
                given,
                match="ambiguous",
                vocabulary=source.name,
                by_name=by_name,
                by_synonym=by_synonym,
                candidates=tuple(Candidate(each.id, each.name) for each in found.entries[:_MAX_CANDIDATES]),
                match_note=f"Fits {len(found.entries)} terms equally well, so none was chosen."
                if len(found.entries) > 1
                else f"{source.label} lists it for {entry.name}, but so few letters may mean something else.",
            )
        return Term(
            given,
            entry.id,
            _MATCHES[found.level],
            name=entry.name,
            vocabulary=source.name,
            by_name=by_name,
            by_synonym=by_synonym,
            match_note=_explain(found),
            broader=found.broader,
        )

    def _not_found(self, given: str, text: str) -> Term:
        note = f"Not found in {self._scope_words}, which does not make it false."
        other = self._grounder.elsewhere(text)
        if other is None:
            return Term(given, match_note=note)
        entry = other.entries[0]
        note += f" {other.index.source.label} has {entry.name} ({entry.id})."
        return Term(given, candidates=(Candidate(entry.id, entry.name),), match_note=note)


def _from_atlas(given: str, found: InAtlas) -> Term:
    reading = found.reading
    start = "The atlas's name for" if reading.faithful else "By the atlas's names, close to"
    return Term(
        given,
        found.id,
        "variant" if reading.faithful else "approximate",
        name=found.name,
        vocabulary=found.vocabulary,
        match_note=f"{start} {found.name} ({found.id}){reading.reason and f': {reading.reason}'}.",
        broader=reading.broader,
    )


def _explain(found: Finding) -> str:
    entry, label = found.entries[0], found.index.source.label
    if found.level == Level.NAME:
        return f"The {label} name of {entry.id}."
    named = f"{entry.name} ({entry.id})"
    if found.level == Level.SYNONYM:
        return f"A synonym of {named} in {label}{', which is broader than the text' if found.broader else ''}."
    reason = found.reason or (f"{label} has the synonym “{found.wording}”" if found.wording != entry.name else None)
    start = f"Another way to write {named}" if found.level == Level.VARIANT else f"Close to {named}, but not identical"
    if found.broader:
        start = f"Matched to {named}, which is broader than the text"
    return f"{start}: {reason}." if reason else f"{start}."


def correct(text: str, kind: Kind, term_id: str | None) -> Correction:
    """Remember that `text` means `term_id`, which must be a live term of an installed vocabulary, or no term."""
    return remember(text, kind, None if term_id is None else _live_term(term_id))


def _live_term(typed: str) -> Candidate:
    term_id = parse_id(typed)
    source = source_of(term_id) if term_id else None
    if term_id is None or source is None:
        raise InputError(f"{tidy(typed)[:60]!r} is not an id of a known vocabulary; write it like DOID:2841.")
    entry = current_library().index(source.name).get(term_id)
    if entry is None or entry.obsolete:
        raise InputError(f"{term_id} is not a current term of {LABELS[source.name]}; check the id, or search by name.")
    return Candidate(entry.id, entry.name)


def _vocabulary_of(correction: Correction) -> str | None:
    source = source_of(correction.term_id or "")
    return source.name if source else None


def _corrected(term: Term, correction: Correction) -> Term:
    """The paper's literal rates stay as they were: a correction is the user's judgement, not the model's wording."""
    chosen = correction.term_id
    return replace(
        term,
        id=chosen,
        name=correction.name,
        vocabulary=_vocabulary_of(correction),
        match="none" if chosen is None else term.match if chosen == term.id else "variant",
        candidates=(),
        match_note=f"You matched this to {correction.name} ({chosen})."
        if chosen
        else "You marked this as no known term.",
        corrected=True,
        broader=False,
    )


def id_as_compared(given_id: str) -> str:
    """One spelling for each given id, well formed or not."""
    return parse_id(given_id) or tidy(given_id).upper()


def reused_ids(terms: Iterable[Term]) -> dict[str, list[str]]:
    """The ids given for more than one term, with those terms' texts. Two names of one term are no reuse."""
    meanings: dict[str, dict[str, str]] = defaultdict(dict)
    for term in {(term.text, term.given_id): term for term in terms if term.id_verdict}.values():
        meaning = "its own term" if term.id_verdict == "correct" else term.id or fold(term.text)
        meanings[id_as_compared(term.given_id or "")].setdefault(meaning, term.text)
    return {given: list(texts.values()) for given, texts in meanings.items() if len(texts) > 1}


def flag_reuse(term: Term, reused: dict[str, list[str]]) -> Term:
    """Mark a term whose id was also given for another."""
    texts = reused.get(id_as_compared(term.given_id)) if reused and term.given_id and term.id_verdict else None
    if not texts:
        return term
    return replace(term, id_reused=True, id_note=f"{term.id_note} This id was given for {len(texts)} different terms.")
