"""Other ways to read a text that no vocabulary knows as it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from medprobe.parsing.abbreviations import abbreviates, is_abbreviation
from medprobe.vocabulary.grounding.paraphrases import CHEMICAL, CONDITION, Kinds, paraphrases
from medprobe.vocabulary.spelling import is_ordinary_word, normalize, respell

_TREATMENT: Kinds = CHEMICAL | {"procedure"}
_HABIT: Kinds = frozenset(("exposure",))
_AGENT: Kinds = CHEMICAL | _HABIT | {"organism"}
_GENE: Kinds = frozenset(("gene",))


@dataclass(frozen=True, slots=True)
class Rewrite:
    """A text to try instead, the kinds of concept that it may lead to, and how to tell the user."""

    text: str
    kinds: Kinds | None = None
    reason: str = ""
    # Whether it is the same name otherwise written, rather than only close.
    faithful: bool = False
    broader: bool = False

    def then(self, step: "Rewrite") -> "Rewrite":
        """This reading, rewritten once more."""
        kinds = self.kinds & step.kinds if self.kinds and step.kinds else self.kinds or step.kinds
        reason = "; ".join(filter(None, (self.reason, step.reason)))
        return Rewrite(step.text, kinds, reason, self.faithful and step.faithful, self.broader or step.broader)


class _Trim(NamedTuple):
    """Words around a term that can be left out, where the term is of these kinds."""

    pattern: re.Pattern[str]
    kinds: Kinds
    narrows: bool


def _before(words: str, kinds: Kinds, *, narrows: bool = True) -> _Trim:
    return _Trim(re.compile(rf"(?:{words.replace('-', '[- ]?')}),? (.+)", re.IGNORECASE), kinds, narrows)


def _after(words: str, kinds: Kinds, *, narrows: bool = True) -> _Trim:
    return _Trim(re.compile(rf"(.+?),? (?:{words.replace('-', '[- ]?')})", re.IGNORECASE), kinds, narrows)


_DOSE = r"\d[\d.,/]*(?:(?:-|\u2013| to )\d[\d.,]*)? ?(?:%|(?:mg|mcg|[µμu]g|g|ml|iu|units?|meq|mmol)\b)"
_ROUTES = (
    "oral|intravenous|IV|intramuscular|IM|subcutaneous|sublingual|topical|inhaled|nebuli[sz]ed|intranasal|nasal|rectal"
    "|vaginal|transdermal|ophthalmic|intravitreal|intrathecal|epidural|intra-articular|injectable|systemic|parenteral"
    "|otic|buccal|intravesical|liposomal"
)
_STAGE = r"(?:stage|grade|class) (?:\d|[IV]{1,3})[ABC]?"
_PARTS = "(?:(?:hand|arm|leg|finger|toe|ankle|limb|shoulder|thigh|wrist|knee|hip|jaw|lip)s?|f(?:ee|oo)t|extremities)"
_TRIMS = (
    # Each says how much, how long or how far, and leaves the condition what it is. Left and right do not.
    _before(
        "(?:mild|moderate)-to-(?:moderate|severe)|mild|moderate|severe|serious|extreme|intense|slight|marked|profound"
        "|significant|massive|excessive|heavy|persistent|prolonged|constant|ongoing|long-standing|long-term|lifelong"
        "|recurrent|recurring|repeated|frequent|occasional|transient|temporary|intermittent|episodic|sustained|sudden"
        "|sudden-onset|new-onset|gradual|rapid|progressive|worsening|advanced|early-stage|late-stage|active|established"
        "|refractory|uncontrolled|(?:poorly|well)-(?:controlled|managed)|untreated|undiagnosed|unexplained"
        "|unintentional|unintended|symptomatic|extensive|widespread|overt|bilateral|unilateral|reversible|irreversible"
        "|permanent|fatal|life-threatening|underlying|pre-existing|prior|previous|past|(?:a )?history of|certain|some"
        "|uncomplicated|regular|daily",
        CONDITION | _HABIT,
    ),
    # A cancer's extent and markers. In the bones, brain and liver, a metastatic cancer is mostly another organ's.
    _before(
        f"{_STAGE}|(?:high|low)-(?:grade|risk)|locally advanced|locali[sz]ed"
        r"|metastatic(?! (?:bone|brain|liver))|(?:un)?resectable|inoperable|relapsed|newly diagnosed"
        r"|end-stage|early|late|(?:treatment|drug|hormone|castration)-resistant"
        r"|(?:HER2|ER|HR|hormone-receptor|EGFR|ALK)-(?:positive|negative)",
        frozenset(("disease",)),
    ),
    _after(_STAGE, frozenset(("disease",))),
    # An acute and a chronic disease are often two diseases, but a symptom or habit stays what it is.
    _before("acute|chronic", _HABIT | {"symptom"}),
    _before("increased|heightened", frozenset(("symptom",))),
    _before("(?:an? )?(?:increased|higher|elevated|greater) risk (?:of|for)(?: developing)?", CONDITION),
    _before("(?:the )?(?:development|onset|presence|episodes?) of|developing|having", CONDITION, narrows=False),
    _after("levels?|counts?", CONDITION, narrows=False),
    _after(f"(?:in|of|on) (?:the |your |one |both )?{_PARTS}(?:,? (?:and |or )?{_PARTS})*", frozenset(("symptom",))),
    _after("episodes?|events?|attacks?|states?|activity|flare-ups?|flares?|exacerbations?", CONDITION),
    # "Asthma symptoms" are asthma's, but "psychotic symptoms" are not yet a psychosis.
    _after("(?<!ic )(?<!ive )symptoms?", CONDITION),
    _before(
        f"{_ROUTES}|{_DOSE}(?: of)?|(?:very )?(?:low|high|standard|full)-(?:doses?(?: of)?|intensity|potency)|daily"
        "|(?:extended|sustained|immediate|delayed|modified|slow)-release|(?:long|short|rapid)-acting|(?:long|short)-term"
        "|over-the-counter|OTC|prescription|prophylactic|empiric(?:al)?|adjuvant|maintenance|supplemental|certain|some"
        "|chronic|prolonged|regular|frequent|excessive|heavy|early|emergency|urgent",
        _TREATMENT,
    ),
    # One kind of a class of drugs, or one way to do a procedure.
    _before(
        r"(?:first|second|third|fourth|next)-(?:generation|line)|newer|older|conventional|traditional|potent|strong|weak"
        r"|(?:non-?)?(?:selective|sedating|drowsy)|(?:broad|narrow)-spectrum|osmotic|bulk-forming|synthetic|generic"
        r"|neoadjuvant|palliative|preventive|intensive|laparoscopic|robotic|minimally invasive|elective|partial|total"
        r"|radical|\w+-based(?= chemo)",
        _TREATMENT,
    ),
    _after(
        f"{_DOSE}.*|{_ROUTES}|PO|XR|XL|ER|SR|CR|DR|IR|ODT|HFA|pens?|implants?|gum|powder|syrup|lozenges?|shots?|tablets?|capsules?|pills?|injections?|infusions?|inhalers?|creams?|gels?"
        "|ointments?|patch(?:es)?|sprays?|(?:eye |ear )?drops|solution|suppositor(?:y|ies)|overuse"
        "|(?:once |twice )?daily",
        CHEMICAL,
    ),
    _after(
        "therapy|therapies|treatments?|medications?|medicines?|drugs?|agents?|supplements?|supplementation",
        _TREATMENT,
        narrows=False,
    ),
    _after("(?:surgery|operation|procedure)", frozenset(("procedure",)), narrows=False),
    _before("(?:the )?(?:use|intake|consumption|inhalation) of|exposure to|taking|using", _AGENT, narrows=False),
    _after("use|usage|intake|consumption|exposure", _AGENT, narrows=False),
    _before("raw|undercooked", _HABIT),
    _after("gas|fumes|dust|vapou?rs?", CHEMICAL),
    _after("genes?|protein|(?:gene )?(?:mutations?|variants?)", _GENE, narrows=False),
    _before("(?:mutations?|variants?) (?:in|of)(?: the)?", _GENE, narrows=False),
)
_BRACKET = re.compile(r"(.*?\S)\s+[(\[]([^()\[\]]+)[)\]](\s.*)?")
_EXAMPLES = r"e\.?g\b|such as |like |including |for example"
_ASIDE = re.compile(rf"{_EXAMPLES}|i\.?e\b|also |especially |particularly |usually |often |if |when ", re.IGNORECASE)
_TRAILING_EXAMPLES = re.compile(rf"(.+?),? (?:{_EXAMPLES}).+", re.IGNORECASE)
_BRACKETED_DOSE = re.compile(rf"{_DOSE}.*|{_ROUTES}", re.IGNORECASE)
_TURNED = re.compile(
    r"(\w+) (?:(?<=injury )to|(?<=damage )to|(?<=infection )(?:with|by)|in|of) (?:the |your )?(.+)", re.IGNORECASE
)
_NOUN_ENDINGS = {"eptic": ("epsy",), "etic": ("esia",), "toxic": ("toxicity",), "ive": ("ion",), "oid": ("oidism",)}
_ADJECTIVE = re.compile(rf"(\w{{3,}}?)({'|'.join(_NOUN_ENDINGS)})")
_ANION = re.compile(r"(\S{4,})ate", re.IGNORECASE)
_SALT = re.compile(
    r"(.{6,}?)(?: (?:(?:di|mono)?hydrochloride|hcl|hydrobromide|(?:di)?mesylate|besylate|tosylate|maleate"
    r"|(?:bi)?tartrate"
    r"|succinate|fumarate|citrate|(?:bi)?sulfate|sulphate|phosphate|bromide|acetate|(?:di)?propionate|furoate|hyclate"
    r"|isethionate|oxalate|sodium|disodium|potassium|calcium|magnesium|(?:mono|di|tri|hemi)?hydrate|anhydrous))+",
    re.IGNORECASE,
)
# Here the salt is the substance: magnesium citrate is not a form of the metal.
_ION = re.compile(
    r"(?!.*(?:tropium|onium|clidinium)$).*(?:um|yl|ene|ic|ous|gen|ose|osine|copper|silver|nickel|cobalt"
    r"|bismuth|manganese|mercury)",
    re.IGNORECASE,
)
# The four letters that tell one maker's biologic from another's, as in "erenumab-aooe".
_MAKERS_SUFFIX = re.compile(r"(.*(?:mab|cept|stim|ase|tin|tox|tecan|pegol|glargine))-[a-z]{4}", re.IGNORECASE)
_LONG_WORD = re.compile(r"[a-z]{7,}")


def split_bracket(text: str) -> tuple[str, str] | None:
    """The text without its bracket, and what the bracket holds."""
    found = _BRACKET.fullmatch(text)
    return (found[1] + (found[3] or ""), found[2].strip()) if found else None


def strip_salt(name: str) -> str | None:
    """The drug of which this is a salt, a hydrate or one maker's version."""
    if found := _MAKERS_SUFFIX.fullmatch(name):
        return found[1]
    found = _SALT.fullmatch(name)
    return found[1] if found and not _ION.fullmatch(found[1]) else None


def rewrite_text(text: str) -> Iterator[Rewrite]:
    """The readings that are one step away."""
    if parts := split_bracket(text):
        outside, inside = parts
        if abbreviates(inside, normalize(outside)):
            yield Rewrite(outside, None, f"“{inside}” is its abbreviation", faithful=True)
        elif abbreviates(outside, normalize(inside)):
            yield Rewrite(inside, None, f"“{outside}” is its abbreviation", faithful=True)
        elif _ASIDE.match(inside):
            yield Rewrite(outside, None, "the words in brackets are left out")
        elif _BRACKETED_DOSE.fullmatch(inside):
            yield _without(text, outside, CHEMICAL, narrows=True)
    elif found := _TRAILING_EXAMPLES.fullmatch(text):
        yield Rewrite(found[1], None, "the examples are left out")
    if found := _TURNED.fullmatch(text):
        yield Rewrite(f"{found[2]} {found[1]}", CONDITION, f"read as “{found[2]} {found[1]}”", faithful=True)
    for reading, kinds in paraphrases(text):
        yield Rewrite(reading, kinds, f"read as “{reading}”")
    if found := _ADJECTIVE.fullmatch(text):
        for noun in _NOUN_ENDINGS[found[2].lower()]:
            yield Rewrite(found[1] + noun, CONDITION, f"read as “{found[1]}{noun}”")
    if found := _ANION.fullmatch(text):
        yield Rewrite(f"{found[1]}ic acid", CHEMICAL, "read as its acid")
    for pattern, kinds, narrows in _TRIMS:
        if found := pattern.fullmatch(text):
            yield _without(text, found[1], kinds, narrows=narrows)
    if drug := strip_salt(text):
        yield _without(text, drug, CHEMICAL, narrows=False)
    yield from _respelled(text)
    if _is_eponym(text):
        yield Rewrite(f"{text} disease", CONDITION, "read as the disease of that name")


def _without(text: str, kept: str, kinds: Kinds, *, narrows: bool) -> Rewrite:
    reason = f"“{text.replace(kept, '', 1).strip(' ,')}” is left out"
    return Rewrite(kept, kinds, reason, faithful=kinds == _GENE and text.lower().endswith("gene"), broader=narrows)


def _respelled(text: str) -> Iterator[Rewrite]:
    """One slip in one word. Never for substances, whose names differ by single letters."""
    lowered = normalize(text)
    slips = [(word, respell(word)) for word in _LONG_WORD.findall(lowered)]
    slips = [(word, known) for word, known in slips if known]
    if len(slips) == 1:
        word, known = slips[0]
        for right in known:
            yield Rewrite(lowered.replace(word, right), CONDITION | {"process"}, f"“{word}” is read as “{right}”")


def _is_eponym(text: str) -> bool:
    surname = normalize(text).removesuffix("'s")
    return surname.isalpha() and len(surname) > 4 and not is_abbreviation(text) and not is_ordinary_word(surname)
