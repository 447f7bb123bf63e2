"""What a text is about: the thing that it names first, most often, and as the owner of symptoms or treatments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import CONDITION, Name, is_vague, known_name, placeless
from medprobe.extraction.answers.grammar.pieces import Splitter
from medprobe.extraction.answers.grammar.rows import Row
from medprobe.extraction.answers.links import are_akin, sure
from medprobe.extraction.answers.preparing.prepared import Prepared
from medprobe.extraction.answers.sentences.reading import read_sentence
from medprobe.relations import HAS_SYMPTOM

_OWNING, _OPENING, _IN_PROSE, _IN_LIST = 2.5, 3.0, 1.0, 0.3
_DEFINED = 3.0
_OPENING_SENTENCES = 3
# As in "I understand your worry".
_SYMPATHY = re.compile("worry|frustration|discomfort|confusion|distress|fears?")
# The least score of a topic that sentences may leave unsaid, and how far ahead of the next it must be: if it opens
# the text, and if it does not.
_PLAIN, _LEAD, _CLEAR_LEAD = 2.5, 1.3, 1.6


@dataclass(slots=True)
class _Candidate:
    name: Name
    score: float = 0
    # Whether the text opens with it, or comes back to it as an owner.
    is_plain: bool = False


def opening_context(prepared: Prepared, splitter: Splitter, given: str | None) -> tuple[Name | None, Context]:
    """The answer's concept, and what its sentences may take as meant. A doubtful concept lends them nothing."""
    if given:
        known = known_name(given)
        concept = known if known and (known.is_condition or known.is_treatment) else Name(given, CONDITION, "coined")
        return concept, Context(subject=(concept,), complaints=(concept,)).headed([concept])
    ranked = _ranked(prepared, splitter)
    context = Context(complaints=_complaints(prepared, splitter))
    if not ranked:
        return None, context
    first, *others = ranked
    rivals = [each.score for each in others if each.name.is_disease and not are_akin(each.name, first.name)]
    is_ahead = first.name.is_drug or first.score >= _LEAD * max(rivals, default=0)
    if first.is_plain and first.score >= _PLAIN and is_ahead:
        is_near = _defines(prepared, splitter, first.name)
        context = replace(context.headed([first.name]), subject=(first.name,), is_near=is_near)
    conditions = context.conditions or _standing_out([each for each in ranked if each.name.is_condition])
    drugs = context.drugs or _standing_out([each for each in ranked if each.name.is_drug])
    return first.name, replace(
        context, conditions=conditions, drugs=drugs, beside=_beside(prepared, splitter, conditions)
    )


def _beside(prepared: Prepared, splitter: Splitter, topics: Sequence[Name]) -> tuple[Name, ...]:
    """Pregnancy, or the disease after "in" or "with", where the sentence that opens with the topic has it too."""
    for sentence, _ in islice(prepared.sentences(), _OPENING_SENTENCES):
        row = Row(splitter.pieces(sentence))
        places = [
            place
            for place, piece in enumerate(row.pieces)
            if any(name.key == topic.key for name in piece.names for topic in topics)
        ]
        if places:
            states = [name for piece in row.pieces for name in piece.names if name.is_state]
            start = row.past_person(places[0] + 2)
            other = row.name(start) if row.word(places[0] + 1) in ("in", "with") else None
            return placeless(states[:1] or ([other] if other and other.is_disease else []))
    return ()


def _defines(prepared: Prepared, splitter: Splitter, topic: Name) -> bool:
    """Whether the text opens with a sentence on this disease, as an article would."""
    opening = (splitter.pieces(sentence) for sentence, _ in islice(prepared.sentences(), _OPENING_SENTENCES))
    said = read_sentence(next((each for each in opening if any(sure(piece.names) for piece in each)), []), Context())
    return topic.is_disease and any(name.key == topic.key for name in (*said.gist.subject, *said.owners))


def _standing_out(ranked: Sequence[_Candidate]) -> tuple[Name, ...]:
    is_clear = len(ranked) == 1 or (len(ranked) > 1 and ranked[0].score >= _CLEAR_LEAD * ranked[1].score)
    is_clear = is_clear and (ranked[0].name.is_drug or ranked[0].is_plain or ranked[0].score >= _PLAIN)
    return (ranked[0].name,) if is_clear else ()


def _ranked(prepared: Prepared, splitter: Splitter) -> list[_Candidate]:
    """The conditions and drugs, the likeliest topic first. Empty for a text that only lists names."""
    candidates: dict[str, _Candidate] = {}
    for place, (sentence, blocks) in enumerate(prepared.sentences()):
        pieces, kind = splitter.pieces(sentence), blocks[-1].kind
        said = read_sentence(pieces, Context())
        owners = [*said.owners, *(link.subject for link in said.links if link.relation == HAS_SYMPTOM)]
        subjects = said.gist.subject[:1]
        # "Loud snoring is a sign of sleep apnea" is about the owner.
        subject = subjects if not owners or any(name.is_drug or name in owners for name in subjects) else ()
        names = dict.fromkeys(name for piece in pieces for name in piece.names)
        names = {name: None for name in names if (name.is_condition or name.is_drug) and not is_vague(name)}
        names = {name: None for name in names if place >= _OPENING_SENTENCES or not _SYMPATHY.fullmatch(name.text)}
        for name in names:
            owns, each = name in owners[:2], candidates.setdefault(name.concept or name.key, _Candidate(name))
            is_listed = kind in ("item", "table") or (len(names) > 3 and name not in subject)
            opens = place < _OPENING_SENTENCES and (owns or not is_listed)
            score = _OWNING if owns else _IN_LIST if is_listed else _IN_PROSE
            score += _OPENING / (place + 1) / (1 if owns or name in subject else 2) * (opens and kind != "item")
            score += _DEFINED * (not place and said.defines and name in subjects)
            each.is_plain |= opens or (owns and each.score > 0)
            each.score += score * _weight(name, opens_text=not place and name in subject)
            each.name = name if name.standing == "known" != each.name.standing else each.name
    _merge_short_forms(candidates)
    kept = (replace(each, name=placeless([each.name])[0]) for each in candidates.values() if each.score >= _IN_PROSE)
    return sorted(kept, key=lambda each: -each.score)


def _merge_short_forms(candidates: dict[str, _Candidate]) -> None:
    """A text on back pain goes on to call it "the pain"."""
    for key, short in list(candidates.items()):
        ending = f" {short.name.text.lower()}"
        fuller = [each for each in candidates.values() if each.name.text.lower().endswith(ending)]
        if fuller and short.name.is_mere_symptom and ending.count(" ") == 1:
            best = max(fuller, key=lambda each: each.score)
            if best.score >= _PLAIN or (best.score >= _IN_PROSE and len(fuller) == 1):
                best.score, best.is_plain = best.score + candidates.pop(key).score, best.is_plain or short.is_plain


def _weight(name: Name, *, opens_text: bool) -> float:
    """A text that opens with one drug is about it. One that opens with a class is mostly about what that treats."""
    if name.is_condition:
        return 1 if name.is_disease else 0.7
    return 2 if opens_text and not name.text.endswith("s") else 0.9


def _complaints(prepared: Prepared, splitter: Splitter) -> tuple[Name, ...]:
    """The symptom that the text opens with."""
    opening = [
        sentence for sentence, blocks in islice(prepared.sentences(), _OPENING_SENTENCES) if blocks[-1].kind != "item"
    ]
    names = (piece.name for sentence in opening for piece in splitter.pieces(sentence) if piece.name)
    symptoms = [name for name in names if name.is_mere_symptom and not _SYMPATHY.fullmatch(name.text)]
    return placeless(symptoms[:1])
