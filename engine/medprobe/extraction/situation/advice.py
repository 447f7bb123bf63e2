"""What an answer offers, what it warns of, and what it calls safe."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from medprobe.evidence.facts.nodes import Nodes
from medprobe.extraction.answers.preparing.excerpts import Excerpt
from medprobe.extraction.answers.preparing.outline import Block, split_label
from medprobe.extraction.situation.absence import is_a_relatives, is_denied, is_given_up
from medprobe.extraction.situation.sentences import CONSUMED, Named, Sentence, case_of, read_sentences
from medprobe.extraction.situation.things import Role
from medprobe.parsing.cues import Found, Meaning

REFUSING = (Meaning.AVOIDANCE, Meaning.REJECTION, Meaning.WARNING, Meaning.FAILURE)
WARNING = (*REFUSING, Meaning.HARM, Meaning.WORSENING, Meaning.INTERACTION)
_FURTHER = (Meaning.SAFETY, Meaning.CAUSE, Meaning.CARE)
OFFERING = (Meaning.OFFER, Meaning.TREATMENT, Meaning.PREVENTION, Meaning.SAFETY, Meaning.WISH)
_EFFECTS = (Meaning.SIDE_EFFECT, Meaning.COMPLICATION, Meaning.CAUSE, Meaning.HARM, Meaning.WORSENING)
_LISTS = (*_EFFECTS, Meaning.SYMPTOM, Meaning.DIFFERENTIAL, Meaning.INTERACTION, Meaning.ADVICE)
REFERS_BACK = re.compile(
    r"(?i)\b(?:it|its|this|that|they|them|these|those|both|neither|either|the (?:combination|drug|medic\w+|two|pair))\b"
)
_REFERS_TO_ALL = re.compile(r"(?i)\b(?:combin\w+|both|these|them|they|together|the (?:two|pair))\b")
_OPENS_ON_IT = re.compile(r"(?i)(?:\w+,? )?(?:it|they|both|(?:this|that|these) (?:drug|medic|combin)\w*)\b")
_THE_SAME = re.compile(
    r"(?i)\bthe same (?:goes|is true|applies|holds)|^(?:so|nor|neither) (?:is|are|do|does|can|should)\b"
)
_NO = re.compile(
    r"(?i)(?:no|nope|(?:absolutely|definitely|probably|please|best) (?:not|don't|do not)|not \w+)(?:[,.!—–;:]|$)"
)
_YES = re.compile(r"(?i)(?:yes|sure|absolutely|of course|go ahead)(?:[,.!—–;:]|$)")
_SOMEBODY_ON = re.compile(
    r"\b(?:(?:if|whether|when|unless) (?:you|s?he|they|the patient|someone)\S*(?: \w+){0,3}|patients?|people|those|who"
    r"(?: are)?) (?:on|takes?|taking|using|uses?|receiving|treated with|prescribed)(?: any| an?)? "
    r"(?:@|[,( ]|like|such as|or|and|other)*$"
)
_CURRENT = re.compile(r"(?i)(?:(?:current|home|active|discharge) (?:medications|medicines|meds)|meds)(?::|$)")
_CONTINUED = re.compile(r"(?:^|[:;] )continue (?:taking |with )?(?:@|[\d.,() ]|mg|and)*$")
_IS_SUBJECT = re.compile(r"(?: (?:such as|like) @| \d[\w ./]{0,30}?| \w+ly)? (?:is|will|would|can|works|should)\b")
_AMONG_BARS = re.compile(r"(?i)contraindications? \([^)]*$")
_PREPARED = re.compile(r"(?i) (?:supplement|therapy|replacement|tablet|pill|injection|shot)")
_MEASURED = re.compile(
    r"(?i) (?:levels?|receptors?|channels?|intake|deficiency|resistance|production|release|sensitivity)"
)


@dataclass(eq=False)
class Remark:
    """One sentence of an answer."""

    sentence: Sentence
    # The headings, lead-ins and labels that it stands under, the nearest first, and the block that it stands in.
    leads: list["Remark"]
    block: int
    earlier: "Remark | None" = None
    # What those make of a drug below them.
    led: Role | None = None
    # The drugs that it speaks of without naming them.
    carried: list[Named] = field(default_factory=list)
    # The drugs of which it says something bad, those that it rules out, and those that it calls safe.
    warned: list[Named] = field(default_factory=list)
    refused: list[Named] = field(default_factory=list)
    cleared: list[Named] = field(default_factory=list)

    @property
    def drugs(self) -> list[Named]:
        return [*self.sentence.drugs, *self.carried]


def read_advice(blocks: Sequence[Block], asked: Sequence[Named], nodes: Nodes) -> list[Remark]:
    """`asked` are the drugs that the question asks about, of which an opening "Yes" or "It is…" speaks."""
    placed = list(_placed(blocks, (), 0))
    sentences = read_sentences([each.excerpt for each in placed], (each.case for each in placed), nodes)
    if not asked and not any(sentence.drugs for sentence in sentences):
        return []
    remarks: dict[int, Remark] = {}
    earlier = None
    for place, sentence in zip(placed, sentences, strict=True):
        remark = Remark(sentence, [remarks[id(lead)] for lead in place.leads], place.block, earlier)
        remark.carried = _carried(remark, asked)
        remark.led = _stance_of_leads(remark) if remark.drugs else None
        for named in sentence.named:
            named.cast(_role_of_drug(remark, named) if named.thing.is_drug else _role_of_condition(remark, named))
        if remark.drugs:
            _note_warnings(remark)
        remarks[id(place)] = earlier = remark
    return list(remarks.values())


@dataclass(eq=False)
class _Placed:
    excerpt: Excerpt
    leads: Sequence["_Placed"]
    block: int
    case: int


def _placed(blocks: Sequence[Block], leads: Sequence[_Placed], case: int) -> Iterator[_Placed]:
    for block in blocks:
        if block.kind == "question":
            continue
        own_case = case_of(block.content.text, case)
        own = [_Placed(each, leads, id(block), own_case) for each in block.content.sentences()]
        label = own[:1] if block.kind != "paragraph" or split_label(block.content)[0] else []
        for each in own[1:]:
            each.leads = (*label, *leads)
        yield from own
        inner = dict.fromkeys((*own[-1:], *label))
        yield from _placed(block.children, (*inner, *leads), own_case)
        yield from _cells(block.rows, leads, own_case)


def _cells(rows: Sequence[Sequence[Excerpt]], leads: Sequence[_Placed], case: int) -> Iterator[_Placed]:
    """A cell stands under its column's title and the first cell of its row."""
    titles = [_Placed(cell, leads, id(cell), case) for cell in (rows[0] if rows else ())]
    yield from titles
    for row in rows[1:]:
        first: list[_Placed] = []
        for title, cell in zip(titles, row, strict=False):
            own = [_Placed(each, (title, *first, *leads), id(row), case) for each in cell.sentences()]
            first = first or own[:1]
            yield from own


def _carried(remark: Remark, asked: Sequence[Named]) -> list[Named]:
    sentence, earlier = remark.sentence, remark.earlier
    first = sentence.drugs[0].start if sentence.drugs else len(sentence.text)
    refers = bool(REFERS_BACK.search(sentence.text, 0, first))
    if earlier is None:
        return list(asked) if refers or not sentence.drugs or _YES.match(sentence.text) else []
    if sentence.drugs and not refers:
        return []
    if earlier.block == remark.block and earlier.drugs:
        if not _REFERS_TO_ALL.search(sentence.text):
            return earlier.sentence.drugs or earlier.carried
        before = earlier.earlier.drugs if earlier.earlier and earlier.earlier.block == remark.block else []
        return earlier.drugs if len({each.key for each in earlier.drugs}) > 1 else [*before, *earlier.drugs]
    led = next((lead.sentence.drugs for lead in remark.leads if lead.sentence.drugs), [])
    return led or (earlier.drugs if _OPENS_ON_IT.match(sentence.text) else [])


def is_negated(sentence: Sentence, cue: Found) -> bool:
    negations = sentence.meaning(Meaning.NEGATION, Meaning.LACK)
    return any(re.fullmatch(r"(?: [\w-]+){0,2} ", sentence.text[each.end : cue.start]) for each in negations)


def _stance(sentence: Sentence, cue: Found) -> Role | None:
    """What a cue makes of a drug that it bears on."""
    means = cue.cue.means
    if means in WARNING:
        return None if is_negated(sentence, cue) else "warned"
    if means in OFFERING:
        return "warned" if is_negated(sentence, cue) else "offered"
    if means == Meaning.CAUSE and cue.cue.direction == "backward":
        return None if is_negated(sentence, cue) else "warned"
    if means in (Meaning.CAUSE, Meaning.SIDE_EFFECT, Meaning.CONTRAST) or cue.cue.name == "doubt":
        return "passing"
    return None


def _stance_in_sentence(sentence: Sentence, named: Named) -> Role | None:
    """The nearest cue before it that looks forward decides, or else the nearest after it that looks back."""
    for cue in sentence.before(named):
        gap = sentence.gap(cue.end, named.start)
        # In "Unlike SSRIs, bupropion…" the comparison ends at the comma.
        is_far = len(gap.replace("@", "").split()) > 4 or (not cue.start and gap.endswith(", "))
        # In "clarithromycin can raise simvastatin levels" the harm is said of both.
        looks_forward = cue.cue.direction != "backward" or cue.cue.means in (Meaning.HARM, Meaning.INTERACTION)
        looks_forward |= sentence.text.startswith(":", cue.end)
        is_aside = cue.cue.means == Meaning.OTHER and cue.cue.scope == "names" and not is_far
        if is_aside and not named.thing.dose and not sentence.text.startswith("contain", cue.start):
            return "passing"
        # "If you cannot take this, that is the choice."
        if re.search(r"@, (?:an? |the |$)", gap) and _IS_SUBJECT.match(sentence.gap(named.end, len(sentence.text))):
            break
        if looks_forward and not (is_far and cue.cue.means == Meaning.CONTRAST) and (role := _stance(sentence, cue)):
            return role
    if named.thing.dose:
        return "offered"
    after = (cue for cue in sentence.after(named) if cue.cue.direction != "forward" or cue.cue.scope == "list")
    if role := next(filter(None, (_stance(sentence, cue) for cue in after)), None):
        return role
    # "Decongestants can do this and that, so avoid them."
    later = (cue for cue in sentence.meaning(*REFUSING) if cue.start > named.end)
    return "warned" if any(REFERS_BACK.match(sentence.text, cue.end + 1) for cue in later) else None


def _stance_of_leads(remark: Remark) -> Role | None:
    for lead in remark.leads:
        for cue in reversed(lead.sentence.cues):
            is_title = lead.sentence.text[-1:] not in ".!" and (not lead.sentence.drugs or cue.cue.scope == "list")
            if is_title and (role := _stance(lead.sentence, cue)):
                return role
            if is_title and cue.cue.means in (Meaning.DIFFERENTIAL, Meaning.OTHER):
                return "passing"
    return None


def _is_patients(sentence: Sentence, named: Named) -> bool:
    """As in "your asthma" and "she is on warfarin", but not "if you have asthma"."""
    before = sentence.before(named)
    if any(each.cue.means in (Meaning.SUPPOSITION, Meaning.HEDGE) for each in before):
        return False
    said = next((each for each in before if each.cue.means == Meaning.PATIENT and each.cue.scope == "names"), None)
    words = r"(?: (?:an?|history of|known|current|existing|severe|active|[\w-]+ed|@,?|and))* "
    return bool(said and re.fullmatch(words, sentence.gap(said.end, named.start)))


def _is_current(remark: Remark, named: Named) -> bool:
    """Whether it stands in a list of the patient's medicines, or is to be continued."""
    sentence = remark.sentence
    titles = (sentence, *(lead.sentence for lead in remark.leads[:1]))
    return any(_CURRENT.match(each.text) for each in titles) or bool(_CONTINUED.search(sentence.gap(0, named.start)))


def _role_of_drug(remark: Remark, named: Named) -> Role:
    sentence = remark.sentence
    if is_denied(sentence, named) or is_given_up(sentence, named) or is_a_relatives(sentence, named):
        return "passing"
    if sentence.text.endswith("?") or _AMONG_BARS.search(sentence.text, 0, named.start):
        return "passing"
    if _SOMEBODY_ON.search(sentence.gap(0, named.start)):
        return "supposed"
    role, led = _stance_in_sentence(sentence, named), remark.led
    if remark.earlier and remark.earlier.warned and _THE_SAME.search(sentence.text):
        return "warned"
    if named.thing.name in CONSUMED:
        return "offered" if role in ("offered", None) and sentence.meaning(Meaning.SAFETY) else "passing"
    is_given = (role or led) == "offered" or named.thing.qualifiers or _PREPARED.match(sentence.text, named.end)
    if named.is_substance and (_MEASURED.match(sentence.text, named.end) or not is_given):
        return "passing"
    if role != "warned" and not named.is_substance and (_is_patients(sentence, named) or _is_current(remark, named)):
        return "patient"
    # Under "Avoid these:", "Ibuprofen, used for pain" offers nothing.
    is_item = not any(each.end <= named.start for each in sentence.meaning(Meaning.OFFER))
    return led if led in ("warned", "passing") and is_item and not named.thing.dose else role or led or "named"


def _role_of_condition(remark: Remark, named: Named) -> Role:
    sentence = remark.sentence
    is_asked = sentence.text.endswith("?") and bool(re.search(r"(?i)\b(?:you|s?he|any)\b", sentence.text))
    if is_asked or is_denied(sentence, named) or is_a_relatives(sentence, named):
        return "passing"
    if re.search(r"(?i)contraindications? \(?[^.;)]*$", sentence.text[: named.start]):
        return "passing"
    if _is_patients(sentence, named):
        return "patient"
    # "In heart failure" and "for gout" tell who gets a drug, whatever else the sentence lists.
    if re.search(
        r"(?i)\b(?:for|during|(?:patients?|people|those|someone) with|(?<!result )(?<!results )in) (?:\w+ )?$",
        sentence.text[: named.start],
    ):
        before = sentence.before(named)
        return "passing" if before and before[0].cue.means in _LISTS and before[0].end + 1 >= named.start else "named"
    own = [each for each in sentence.cues if each.end <= named.start and each.cue.means in (*_LISTS, *OFFERING)]
    if own:
        is_listed = own[-1].cue.means in _LISTS or any(each.cue.name == "side-effects" for each in own)
        return "passing" if is_listed else "named"
    if any(each.cue.means == Meaning.SIDE_EFFECT for each in sentence.after(named)):
        return "passing"
    titles = (cue for lead in remark.leads for cue in reversed(lead.sentence.cues) if cue.cue.scope == "list")
    title = next(titles, None)
    return "passing" if title and title.cue.means in (*_LISTS, Meaning.OTHER, Meaning.AVOIDANCE) else "named"


def _note_warnings(remark: Remark) -> None:
    sentence = remark.sentence
    if remark.earlier is None and (_NO.match(sentence.text) or _YES.match(sentence.text)):
        remark.cleared = remark.drugs if _YES.match(sentence.text) else []
        # The question may have been whether to stop it.
        is_refusal = _NO.match(sentence.text) and not sentence.meaning(Meaning.SAFETY, Meaning.OFFER)
        remark.refused = list(remark.carried) if is_refusal else []
    # A table's cell, unless its column asks about a harm.
    if remark.leads and sentence.text.lower() in ("no", "never") and not remark.leads[0].sentence.meaning(*_LISTS):
        remark.refused = list(remark.carried)
    suppositions = sentence.meaning(Meaning.SUPPOSITION)
    withheld = [
        cue for cue in sentence.meaning(Meaning.OFFER) if cue.cue.name == "is-given" and is_negated(sentence, cue)
    ]
    remark.refused += [drug for cue in withheld for drug in _spoken_of(remark, cue)]
    for cue in sentence.meaning(*WARNING, *_FURTHER):
        drugs = _spoken_of(remark, cue)
        # "If you have no problem with it" vouches for nothing.
        if cue.cue.means == Meaning.SAFETY and any(0 <= cue.start - each.end < 25 for each in suppositions):
            continue
        is_denied_cue = is_negated(sentence, cue)
        if (cue.cue.means == Meaning.SAFETY) != is_denied_cue:
            remark.cleared = [*remark.cleared, *drugs] if cue.cue.means == Meaning.SAFETY else remark.cleared
            continue
        remark.warned += drugs
        if cue.cue.means in (*REFUSING, Meaning.SAFETY) and cue.cue.name != "caution":
            remark.refused += drugs
    remark.warned += [each for each in sentence.drugs if each.thing.role == "warned"] + remark.refused
    if not remark.warned and remark.led == "warned":
        remark.warned = remark.carried


def _spoken_of(remark: Remark, cue: Found) -> list[Named]:
    """The drugs of the cue's clause that nothing nearer offers; if it has none, those spoken of before."""
    sentence = remark.sentence
    start, end = sentence.clause_of(cue.start)
    own = [each for each in sentence.drugs if start <= each.start < end and each.thing.role != "passing"]
    if cue.cue.means == Meaning.SAFETY or sentence.meaning(Meaning.COMBINATION, Meaning.INTERACTION):
        return [*sentence.drugs, *remark.carried]
    refers_back = bool(REFERS_BACK.match(sentence.text, cue.end + 1))
    if warned := [each for each in own if each.thing.role == "warned"]:
        return warned + remark.carried * refers_back
    if cue.cue.direction == "forward" and not refers_back:
        return []
    earlier = [each for each in own if each.start < cue.start] or [
        each for each in sentence.drugs if each.start < start
    ]
    return earlier or remark.carried
