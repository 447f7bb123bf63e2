"""One sentence made ready for `clauses`: doses and asides go, and what stands in brackets is put in its place."""

import re
from dataclasses import replace

from medprobe.extraction.answers.cues import AUXILIARY, DOUBT, EXAMPLES, NAME, NEGATION, Role
from medprobe.extraction.answers.excerpts import LONGEST_SENTENCE, Excerpt
from medprobe.extraction.answers.links import Frame
from medprobe.extraction.answers.naming.names import Name, Skeleton
from medprobe.extraction.answers.naming.terms import Names
from medprobe.extraction.answers.scope import Said, Scope
from medprobe.extraction.answers.sentences.clauses import read_sentence
from medprobe.parsing.abbreviations import is_abbreviation

_AMOUNT = r"\d[\d.,/]*(?: ?(?:[-–]|to) ?\d[\d.,/]*)? ?(?:%|(?:mg|mcg|[µμu]g|g|m[lL]|IU|units?|mEq|puffs?)\b(?:/\w+)*)"
_DOSE = re.compile(
    rf" {_AMOUNT}(?: (?:PO|IV|IM|SC|orally|BID|TID|QID|QD|PRN|bid|tid|q\d+h|once|twice|daily|nightly|weekly|as needed"
    r"|(?:\w+ times )?(?:a|per) (?:day|week)|at (?:night|bedtime)|every [\d–-]+ hours|for [\d–-]+ (?:days|weeks)))*"
    r"|[\"“”®™]"
)
_AROUND_GENE = re.compile(r"\((?=[A-Z][A-Z\d]+\) gene)|(?<=[A-Z\d])\)(?= gene)")
# Words that stand between the parts of a statement, or only describe the name before them.
_INTERPOSED = re.compile(
    rf", which [^,§]*,(?= (?:{AUXILIARY}|include))|(?<=§), which (?:encodes?|codes? for|makes?) [^,]*"
    r"|(?<=§)(?<!, §)(?<!and §), an? (?:[\w-]+ ){0,3}§(?=\.?$| that| which| taken| used)"
    r"|(?<=§)(?<!, §), an? (?:[\w-]+ ){0,3}§,(?! (?:§|an?|and|or|the)(?!\w))(?![^,]*,)|§ (?:high|rich) in "
    r"|(?<=§), (?:also |sometimes |often )?(?:known as|called) [^,]*,|(?:(?<=occurs)|(?<=happens)"
    r"|(?<=develops)) when [^;]*?(?= (?:due to|because of|as a result of))"
)
_NOT_FOR = re.compile(r"(?i)(?:but )?not (?:if|in|for|with|during) ")
_DASHED = re.compile(r"(?<=§) ?[—–] ?(§[^—–]*?) ?[—–] ?")
_RANGE = re.compile(r"(\brang\w+ from [^.;]*?) to ")
_BRACKETS = re.compile(r"(?:^| )\(((?:[^()]|\([^()]*\))*)\)")
_OPENS_EXAMPLES = re.compile(
    rf"(?i)(?:{EXAMPLES}|i\.e\.|or|also (?:called|known as)|brand(?: names?)?|mainly|usually)[,: ]+"
)


class Sentences:
    def __init__(self, names: Names) -> None:
        self._names = names

    def read(self, sentence: Excerpt, scope: Scope) -> Said:
        if len(sentence.text) > LONGEST_SENTENCE:
            return Said()
        sentence = sentence.without(_DOSE).without(_AROUND_GENE)
        asides = [sentence[found.start(1) : found.end(1)] for found in _BRACKETS.finditer(sentence.text)]
        main = sentence.without(_BRACKETS).tidied()
        skeleton, further = self._names.skeleton(main), []
        for aside in filter(None, asides):
            at = _name_before(main, skeleton, aside)
            owner = None if at is None else skeleton.names[at]
            listed = self._listed(aside)
            if owner and owner.is_treatment and (unless := _NOT_FOR.match(aside.text)):
                conditions = tuple(self._names.sure(aside[unless.end() :]))
                further += scope.links(Frame(Role.AVOIDED, conditions), [owner]) if conditions else []
            elif DOUBT.search(aside.text.lower()) or (not listed and NEGATION.match(aside.text.lower())):
                skeleton.names.pop(-1 if at is None else at, None)
            elif at is not None and owner and listed:
                skeleton.names[at] = _with_examples(owner, listed)
            elif listed and not _is_within_name(skeleton, aside):
                skeleton = _inserted(main, skeleton, aside, listed)
            elif owner and owner.is_sure:
                drugs = (owner,) if owner.is_treatment else scope.drugs
                further += self.read(aside, replace(scope, subject=(owner,), drugs=drugs, frames=())).links
        said = read_sentence(_straightened(skeleton), scope)
        said.links += further
        return said

    def _listed(self, aside: Excerpt) -> list[Name]:
        """The names in brackets that hold nothing else."""
        opening = _OPENS_EXAMPLES.match(aside.text)
        if self._names.is_defined(aside.text):
            return []
        said = self.read(aside[opening.end() if opening else 0 :], Scope())
        names = [
            name
            for name in said.leading
            if name.is_sure and not (name.standing == "phrase" and is_abbreviation(name.text))
        ]
        return names if said.is_list else []


def _straightened(skeleton: Skeleton) -> Skeleton:
    gone = {at for found in _INTERPOSED.finditer(skeleton.text) for at in range(*found.span())}
    kept = [at for at in range(len(skeleton.text)) if at not in gone]
    text = _RANGE.sub(r"\1 or ", "".join(skeleton.text[at] for at in kept))
    text = _DASHED.sub(r" such as \1 ", text)
    names = [skeleton.names.get(at) for at in kept if skeleton.text[at] == NAME]
    places = [at for at, sign in enumerate(text) if sign == NAME]
    return Skeleton(text, {at: name for at, name in zip(places, names, strict=True) if name})


def _name_before(main: Excerpt, skeleton: Skeleton, aside: Excerpt) -> int | None:
    end = max((place + 1 for place in main.places if place < aside.span[0]), default=0)
    return next((at for at, name in skeleton.names.items() if name.span and _ends_at(name, end)), None)


def _ends_at(name: Name, end: int) -> bool:
    """A mere phrase may have run on past the brackets."""
    start, stop = name.span or (0, 0)
    return stop == end or (not name.is_sure and start < end < stop)


def _is_within_name(skeleton: Skeleton, aside: Excerpt) -> bool:
    return any(name.span and name.span[0] < aside.span[0] < name.span[1] for name in skeleton.names.values())


def _with_examples(owner: Name, listed: list[Name]) -> Name:
    """A brand gives way to its generic name, and everyday words to the term that they explain."""
    known = [name for name in listed if name.standing == "known"]
    same = [name for name in known if name.key == owner.key]
    if same and owner.is_treatment and owner.text[0].isupper() and same[0].text.islower() and owner.span:
        owner = replace(same[0], span=(owner.span[0], (same[0].span or owner.span)[1] + 1))
    elif not owner.is_sure and known and (len(listed) == 1 or not known[0].kinds & {"exposure", "procedure"}):
        owner, listed = known[0], known[1:]
    alike = (
        name for name in listed if name.key != owner.key and (not name.kinds or name.is_condition == owner.is_condition)
    )
    return replace(owner, examples=tuple(name for name in alike if name.kinds or owner.is_treatment))


def _inserted(main: Excerpt, skeleton: Skeleton, aside: Excerpt, listed: list[Name]) -> Skeleton:
    """ "Painkilling drugs (ibuprofen)" is read as "painkilling drugs such as ibuprofen"."""
    following = [name.span for name in skeleton.names.values() if name.span and name.span[0] > aside.span[0]]
    is_named = [any(start <= place < end for start, end in following) for place in main.places]
    after = sum(place > aside.span[0] and not named for place, named in zip(main.places, is_named, strict=True))
    cut = len(skeleton.text) - after - len(following)
    words = " such as §"
    names = {at + len(words) * (at >= cut): name for at, name in skeleton.names.items()}
    names[cut + len(words) - 1] = replace(listed[0], examples=tuple(listed[1:]))
    return Skeleton(skeleton.text[:cut] + words + skeleton.text[cut:], dict(sorted(names.items())))
