"""What a text is about: the thing that it names first, most often, and as the owner of symptoms or treatments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import CONDITION, Name, is_vague, known_name, placeless
from medprobe.extraction.answers.grammar.pieces import Splitter
from medprobe.extraction.answers.grammar.statements import parse
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import are_akin
from medprobe.extraction.answers.preparing.prepared import Prepared
from medprobe.parsing.cues import Meaning

_OWNING, _OPENING, _IN_PROSE, _IN_LIST = 2.5, 3.0, 1.0, 0.3
_OPENING_SENTENCES = 3
# The least score of a topic that sentences may leave unsaid, and how far ahead of the next it must be: if it opens
# the text, and if it does not.
_PLAIN, _LEAD, _CLEAR_LEAD = 2.5, 1.3, 1.6


def opening_context(prepared: Prepared, splitter: Splitter, given: str | None) -> tuple[Name | None, Context]:
    """The answer's concept, and what its sentences may take as meant. A doubtful concept lends them nothing."""
    if given:
        known = known_name(given)
        concept = known if known and (known.is_condition or known.is_treatment) else Name(given, CONDITION, "coined")
        return concept, Context(subject=(concept,), complaints=(concept,)).headed([concept])
    ranked = _ranked(prepared, splitter)
    context = Context(complaints=_complaints(prepared, splitter))
    rivals = [
        score
        for name, score, _ in ranked[1:]
        if name.is_disease and ranked[0][0].is_condition and not are_akin(name, ranked[0][0])
    ]
    if ranked and ranked[0][2] and ranked[0][1] >= _LEAD * max(rivals, default=0):
        context = replace(
            context.headed([ranked[0][0]]), subject=(ranked[0][0],), is_near=_defines(prepared, splitter, ranked[0][0])
        )
    conditions = context.conditions or _standing_out([each for each in ranked if each[0].is_condition])
    drugs = context.drugs or _standing_out([each for each in ranked if each[0].is_drug])
    return ranked[0][0] if ranked else None, replace(context, conditions=conditions, drugs=drugs)


def _defines(prepared: Prepared, splitter: Splitter, topic: Name) -> bool:
    """Whether the text opens with a sentence on this disease, as an article would."""
    parsed = parse(next((splitter.pieces(sentence) for sentence, _ in prepared.sentences()), []))
    return topic.is_disease and any(name.key == topic.key for phrase in parsed.subjects[:1] for name in phrase.names)


def _standing_out(ranked: Sequence[tuple[Name, float, bool]]) -> tuple[Name, ...]:
    is_clear = len(ranked) == 1 or (len(ranked) > 1 and ranked[0][1] >= _CLEAR_LEAD * ranked[1][1])
    return (ranked[0][0],) if is_clear else ()


def _ranked(prepared: Prepared, splitter: Splitter) -> list[tuple[Name, float, bool]]:
    """The conditions and drugs, the likeliest topic first. Empty for a text that only lists names."""
    scores: dict[str, float] = defaultdict(float)
    firsts: dict[str, Name] = {}
    plain: set[str] = set()
    for place, (sentence, blocks) in enumerate(prepared.sentences()):
        parsed, kind = parse(splitter.pieces(sentence)), blocks[-1].kind
        owners = [name for phrase in parsed.phrases for name in phrase.owners]
        for each in parsed.statements:
            cue = each.cue.found.cue if each.cue.found else None
            if cue and each.cue.tag == Tag.VERB and cue.means in (Meaning.TREATMENT, Meaning.CAUSE, Meaning.SYMPTOM):
                end = (
                    each.owner
                    if cue.direction == "forward"
                    else each.members
                    if cue.means == Meaning.TREATMENT
                    else None
                )
                owners += end.names if end else []
        subjects = parsed.subjects[0].names if parsed.subjects and not parsed.subjects[0].nouns else []
        # "Loud snoring is a sign of sleep apnea" is about the owner.
        subjects = [] if owners and not any(name.is_drug or name in owners for name in subjects) else subjects
        for phrase in parsed.phrases:
            for name in dict.fromkeys((*phrase.names, *phrase.owners)):
                if not (name.is_condition or name.is_drug) or is_vague(name):
                    continue
                is_listed = kind in ("item", "table") or len(phrase.names) > 2 or bool(phrase.nouns)
                score = _OWNING if name in owners else _IN_LIST if is_listed else _IN_PROSE
                if place < _OPENING_SENTENCES and kind != "item" and (not is_listed or name in owners):
                    score += _OPENING / (place + 1) * (1 if name in subjects[:1] or name in owners else 0.5)
                key = name.concept or name.key
                if (place < _OPENING_SENTENCES and (not is_listed or name in owners)) or (
                    name in owners and key in firsts
                ):
                    plain.add(key)
                scores[key] += score * (
                    1
                    if name.is_disease
                    else 0.7
                    if name.is_condition
                    else 2
                    if name in subjects[:1] and not place and not name.text.endswith("s")
                    else 0.9
                )
                if key not in firsts or (name.standing == "known" and firsts[key].standing != "known"):
                    firsts[key] = name
    ranked = sorted(scores, key=lambda key: -scores[key])
    return [
        (replace(firsts[key], span=None), scores[key], key in plain and scores[key] >= _PLAIN)
        for key in ranked
        if scores[key] >= _IN_PROSE
    ]


def _complaints(prepared: Prepared, splitter: Splitter) -> tuple[Name, ...]:
    """The symptom that the text opens with."""
    opening = [
        sentence for sentence, blocks in islice(prepared.sentences(), _OPENING_SENTENCES) if blocks[-1].kind != "item"
    ]
    names = (piece.name for sentence in opening for piece in splitter.pieces(sentence) if piece.name)
    symptoms = [name for name in names if "symptom" in name.kinds]
    return placeless(sorted(symptoms, key=lambda name: "disease" in name.kinds)[:1])
