"""What a clause sets beside a cue: "for gout", "in patients with asthma", "with warfarin", "if you are pregnant"."""

import re

from medprobe.extraction.answers.grammar.clauses import Role, Verb
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.rows import Fits
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.links import are_akin, is_ailment
from medprobe.extraction.answers.sentences.ends import Ends, fitting
from medprobe.parsing.cues import Meaning

WHERE = re.compile(r"for|in|during|against|if|with|while|among|by|when|in (?:the )?cases? of")
BESIDE = re.compile(r"(?:.* )?with|alongside|while (?:on|taking|using)|on")
_FOR = re.compile(r"for|against")
_HAD = re.compile(r"on|with|from|for")
_A_WHILE = re.compile(r"(?i)\d|\b(?:days?|weeks?|months?|years?|hours?|periods?|term|cases?|ones|while)$")


def settings(ends: Ends, cue: Verb | int, wanted: re.Pattern[str]) -> list[int]:
    """The places of these prepositions: after the cue, then before it in its clause."""
    row, place = ends.row, cue.place if isinstance(cue, Verb) else cue
    clause = ends.parse.clause_at(place)
    end = cue.objects.stop if isinstance(cue, Verb) else clause.end
    end = min(end, clause.subject.start) if place < clause.subject.start else end
    # A later "which" or cue has settings of its own, though an "if" holds for all.
    others = (
        verb.start
        for verb in clause.verbs
        if verb.role == Role.RELATIVE or (verb.role == Role.PARTICIPLE and row.tag(verb.place) != Tag.ACT)
    )
    compared = (each for each in range(place, end) if row.means(each) == Meaning.CONTRAST)
    stop = min((each for each in (*others, *compared) if each > place), default=end)
    after = [each for each in range(place + 1, end) if each < stop or row.tag(each) == Tag.IF]
    before = range(clause.start, min(clause.main.start if clause.main else place, place))
    return [
        each
        for each in (*after, *reversed(before))
        if row.tag(each) in (Tag.PREPOSITION, Tag.IF)
        and wanted.fullmatch("in" if row.word(each) == "to" and row.tag(each + 1) == Tag.PERSON else row.word(each))
        and ends.parse.clause_at(each) is clause
    ]


def names_of(ends: Ends, setting: int, fits: Fits) -> tuple[Name, ...]:
    row, parse = ends.row, ends.parse
    if row.tag(setting) != Tag.IF:
        return ends.following(setting + 1, fits)
    stretch = next((each for each in parse.suppositions if each.start == setting + 1), range(0))
    clauses = [each for each in parse.clauses if each.is_supposed and each.start in stretch]
    parts = [part for each in clauses for part in (each.subject, *(verb.objects for verb in each.verbs))]
    places = [each for part in parts for each in ends.places(part, fits, _HAD) if not parse.qualifiers(each)]
    return fitting((name for each in places for name in row.pieces[each].names), fits)


def named_beside(ends: Ends, cue: Verb | int, wanted: re.Pattern[str], fits: Fits) -> tuple[Name, ...]:
    return tuple(name for each in settings(ends, cue, wanted) for name in names_of(ends, each, fits))


def condition_beside(ends: Ends, cue: Verb | int, wanted: re.Pattern[str] = WHERE) -> tuple[Name, ...] | None:
    """The condition that the sentence names beside a cue. None leaves it to the section, and () to no one."""
    places = settings(ends, cue, wanted)
    purposes = [each for each in places if _FOR.fullmatch(ends.row.word(each))]
    for place in (*purposes, *places):
        if found := names_of(ends, place, is_ailment):
            return found
    unknown = (ends.row.name(each + 1) for each in purposes)
    is_unknown = any(name and name.standing == "phrase" and not _A_WHILE.search(name.text) for name in unknown)
    return () if is_unknown else None


def treated_beside(ends: Ends, cue: Verb | int) -> tuple[Name, ...] | None:
    """ "In patients with diabetes" may only narrow a treatment of the section's condition, which "for" never does."""
    is_for_whom = all(ends.row.tag(each + 1) == Tag.PERSON for each in settings(ends, cue, _FOR))
    if not is_for_whom and (purpose := condition_beside(ends, cue, _FOR)) is not None:
        return purpose
    context, found = ends.context, condition_beside(ends, cue)
    if not found or not context.conditions or is_topic(ends, found):
        return found
    opening = ends.parse.clause_at(cue.place if isinstance(cue, Verb) else cue).start
    if ends.row.word(opening) == "if" and len(found) == 1 and found[0].is_disease:
        return found
    return None if context.offers else () if context.is_near else found


def is_topic(ends: Ends, names: tuple[Name, ...]) -> bool:
    return any(are_akin(name, topic) for name in names for topic in ends.context.conditions)
