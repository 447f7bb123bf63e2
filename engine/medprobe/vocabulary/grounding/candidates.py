"""Terms that look like a text, for a person to choose from. Looks alone never make a match."""

import heapq
from collections import Counter

from medprobe.claims import MAX_TERM_LENGTH, Candidate, Kind
from medprobe.parsing.folding import tidy
from medprobe.progress import Progress, silent
from medprobe.vocabulary.entries import NAME_SEPARATOR
from medprobe.vocabulary.grounding.grounder import Grounder
from medprobe.vocabulary.grounding.ids import parse_id
from medprobe.vocabulary.index import Index
from medprobe.vocabulary.library import current_library
from medprobe.vocabulary.spelling import split_words

_PIECE = 4
_MAX_PIECES = 12
_SHORTLIST = 300
_LOWEST_SCORE = 0.3


def similar_terms(
    text: str, kind: Kind = "concept", vocabulary: str | None = None, limit: int = 8, progress: Progress = silent
) -> list[Candidate]:
    """The term that `text` names or is the id of, then the nearest by character n-grams, with their cosine."""
    library = current_library()
    text = tidy(text)[:MAX_TERM_LENGTH]
    if term_id := parse_id(text):
        entry = library.entry(term_id, progress)
        return [Candidate(entry.id, entry.name)] if entry and not entry.obsolete else []
    grounder = Grounder(library, kind, (vocabulary,) if vocabulary else library.scope(kind), progress)
    found = grounder.ground(text) if split_words(text) else None
    candidates = {entry.name.lower(): Candidate(entry.id, entry.name) for entry in (found.entries if found else [])}
    shortlist = [(index, *row) for index in grounder.indexes for row in _sharing_pieces(text, index)]
    scores = _cosines(text, [name for _, _, name in shortlist])
    # The sort is stable, so of several vocabularies' terms with one name, the preferred vocabulary's is offered.
    for score, (index, shortlisted, _) in sorted(zip(scores, shortlist, strict=True), key=lambda pair: -pair[0]):
        if len(candidates) >= limit or score < _LOWEST_SCORE:
            break
        if (entry := index.get(shortlisted)) and grounder.admits(entry, index):
            candidates.setdefault(entry.name.lower(), Candidate(entry.id, entry.name, round(score, 2)))
    return list(candidates.values())[:limit]


def _sharing_pieces(text: str, index: Index) -> list[tuple[str, str]]:
    """Ids and names that hold the starts, middles or ends of the text's words. Vectorising all names is slow."""
    pieces = {
        word[start : start + _PIECE]
        for word in split_words(text)
        if len(word) > 2
        for start in (0, max(0, (len(word) - _PIECE) // 2), max(0, len(word) - _PIECE))
    }
    chosen = sorted(pieces)[:_MAX_PIECES]
    rows = index.live_names
    shared: Counter[int] = Counter()
    for piece in chosen:
        shared.update([row for row, (_, names) in enumerate(rows) if piece in names])
    names = (
        (rows[row][0], name)
        for row, _ in shared.most_common(10 * _SHORTLIST)
        for name in rows[row][1].split(NAME_SEPARATOR)
    )

    def promise(row: tuple[str, str]) -> tuple[int, int]:
        return -sum(piece in row[1] for piece in chosen), abs(len(row[1]) - len(text))

    return heapq.nsmallest(_SHORTLIST, names, key=promise)


def _cosines(text: str, names: list[str]) -> list[float]:
    if not names:
        return []
    from sklearn.feature_extraction.text import TfidfVectorizer

    # The shortlist is rich in the text's own n-grams, so rarity within it would count against them.
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3), use_idf=False).fit_transform([text, *names])
    return [round(float(score), 6) for score in (vectors[1:] @ vectors[0].T).toarray().ravel()]
