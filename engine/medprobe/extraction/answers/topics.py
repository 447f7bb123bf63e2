"""What a text is about: the thing that it names first, most often, and as the owner of symptoms or treatments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import CONDITION, Name, is_vague, known_name, placeless
from medprobe.extraction.answers.grammar.pieces import Splitter
from medprobe.extraction.answers.grammar.statements import Parse, parse
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import are_akin
from medprobe.extraction.answers.preparing.prepared import Prepared
from medprobe.parsing.cues import Meaning

_OWNING, _OPENING, _IN_PROSE, _IN_LIST = 2.5, 3.0, 1.0, 0.3
_OPENING_SENTENCES = 3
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
    ranked, context = _ranked(prepared, splitter), Context(complaints=_complaints(prepared, splitter))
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
    return first.name, replace(context, conditions=conditions, drugs=drugs)


def _defines(prepared: Prepared, splitter: Splitter, topic: Name) -> bool:
    """Whether the text opens with a sentence on this disease, as an article would."""
    parsed = parse(next((splitter.pieces(sentence) for sentence, _ in prepared.sentences()), []))
    return topic.is_disease and any(name.key == topic.key for phrase in parsed.subjects[:1] for name in phrase.names)


def _standing_out(ranked: Sequence[_Candidate]) -> tuple[Name, ...]:
    is_clear = len(ranked) == 1 or (len(ranked) > 1 and ranked[0].score >= _CLEAR_LEAD * ranked[1].score)
    return (ranked[0].name,) if is_clear else ()


def _ranked(prepared: Prepared, splitter: Splitter) -> list[_Candidate]:
    """The conditions and drugs, the likeliest topic first. Empty for a text that only lists names."""
    candidates: dict[str, _Candidate] = {}
    for place, (sentence, blocks) in enumerate(prepared.sentences()):
        parsed, kind = parse(splitter.pieces(sentence)), blocks[-1].kind
        owners = _owners(parsed)
        subjects = [name for phrase in parsed.subjects[:1] if not phrase.nouns for name in phrase.names]
        # "Loud snoring is a sign of sleep apnea" is about the owner.
        subject = subjects[:1] if not owners or any(name.is_drug or name in owners for name in subjects) else []
        for phrase in parsed.phrases:
            is_listed = kind in ("item", "table") or len(phrase.names) > 2 or bool(phrase.nouns)
            for name in dict.fromkeys((*phrase.names, *phrase.owners)):
                if not (name.is_condition or name.is_drug) or is_vague(name):
                    continue
                owns, each = name in owners, candidates.setdefault(name.concept or name.key, _Candidate(name))
                opens = place < _OPENING_SENTENCES and (owns or not is_listed)
                score = _OWNING if owns else _IN_LIST if is_listed else _IN_PROSE
                score += _OPENING / (place + 1) / (1 if owns or name in subject else 2) * (opens and kind != "item")
                each.is_plain |= opens or (owns and each.score > 0)
                each.score += score * _weight(name, opens_text=not place and name in subject)
                each.name = name if name.standing == "known" != each.name.standing else each.name
    kept = (replace(each, name=placeless([each.name])[0]) for each in candidates.values() if each.score >= _IN_PROSE)
    return sorted(kept, key=lambda each: -each.score)


def _owners(parsed: Parse) -> list[Name]:
    """The names that have symptoms, causes or treatments in this sentence."""
    owners = [name for phrase in parsed.phrases for name in phrase.owners]
    for each in parsed.statements:
        if each.cue.found and each.cue.tag == Tag.VERB:
            is_forward = each.cue.found.cue.direction == "forward"
            meanings = (Meaning.TREATMENT, Meaning.CAUSE, Meaning.SYMPTOM) if is_forward else (Meaning.TREATMENT,)
            end = each.owner if is_forward else each.members
            owners += end.names if end and each.cue.means in meanings else []
    return owners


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
    symptoms = [name for name in names if "symptom" in name.kinds]
    return placeless(sorted(symptoms, key=lambda name: "disease" in name.kinds)[:1])
