"""The words that say how terms are related, in a sentence or a heading.

Patterns are matched against a lower-case skeleton of the text, in which each name is one `NAME` sign. Wordings that
can stand alone between two names come from `parsing.relations`; these are the forms that only prose has.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from medprobe.claims import CAUSES
from medprobe.parsing.relations import WORDINGS

NAME = "§"


class Role(Enum):
    """What the names after a cue are to the thing that the cue is about."""

    CAUSE = auto()
    EFFECT = auto()
    SIDE_EFFECT = auto()
    SYMPTOM = auto()
    SIGNIFIED = auto()
    TREATMENT = auto()
    TREATED = auto()
    AVOIDED = auto()
    CONTRAINDICATION = auto()
    WORSENED = auto()
    AGGRAVATOR = auto()
    GENE = auto()
    PROCESS = auto()
    LINKED = auto()
    # Tests, prevention, look-alikes and advice: whatever follows makes no claim that we can check.
    OTHER = auto()


INVERSE = {
    Role.EFFECT: Role.CAUSE,
    Role.TREATED: Role.TREATMENT,
    Role.CONTRAINDICATION: Role.AVOIDED,
    Role.WORSENED: Role.AGGRAVATOR,
    Role.SIGNIFIED: Role.SYMPTOM,
}
CULPRITS = (Role.CAUSE, Role.AGGRAVATOR, Role.AVOIDED)
HARMS = (*CULPRITS, Role.SIDE_EFFECT, Role.CONTRAINDICATION, Role.WORSENED, Role.EFFECT)


@dataclass(frozen=True, slots=True)
class Cue:
    """A verb is about its subject. A noun is about its owner, as in "symptoms of asthma" or "asthma symptoms"."""

    role: Role
    form: Literal["verb", "noun"]
    start: int
    end: int
    text: str


AUXILIARY = (
    r"(?:is|are|was|were|be|been|being|has|have|had|do|does|did|can|cannot|could|may|might|will|would|should|must"
    r"|remains?|\w+n't)"
)
EXAMPLES = r"(?:such as|including|like|e\.g\.?|eg|for example|for instance|especially|particularly|notably|namely)"
PERSON = (
    r"(?:patients?|people|persons?|individuals?|those|adults?|child(?:ren)?|kids|infants?|women|men|someone|anyone)"
)

ADVERB = (
    r"(?:\w{3,}ly(?<!family)(?<!omaly)(?<!egaly)(?<!phaly)(?<!ctyly)(?<!belly)|also|often|sometimes|still|even|then"
    r"|further|indeed)"
)

_LY = rf"(?:{ADVERB} )*"
_USUAL = (
    r"(?:an?|the|other|some|many|several|its|their|of|and|or|main|major|common|commonest|leading|possible|potential"
    r"|known|likely|frequent|rare|primary|secondary|underlying|root|key|direct|typical|important|specific|exact|usual"
    r"|top|environmental|infectious|genetic|medical|viral|bacterial|cardiac|reversible|additional|identify|avoid)"
)
_SOURCES = r"(?:causes?|triggers?)"
_RISK = r"(?:(?:an?|the|your|their|one's|a person's) )?(?:\w+ )?(?:risks?|chances?|likelihood|odds)"
_DRUGS = r"(?:medications?|medicines?|drugs?|treatments?|therap(?:y|ies)|agents?)"
_NOUNS = {
    Role.OTHER: (
        r"differential(?: diagnos\w+)?|diagnos[ie]s|diagnostics?|tests?|testing|screening|work-?up|investigations?"
        r"|prevention|prophylaxis|prognosis|outlook|interactions?|comorbidities|mimics|epidemiology|mechanisms?"
        r"|(?:related|similar|associated|other) conditions|pathophysiology|monitoring|transmission"
    ),
    Role.SIDE_EFFECT: r"(?:side|adverse|unwanted)[ -](?:effects?|events?|reactions?)|toxicit(?:y|ies)",
    Role.AVOIDED: (
        rf"(?:{_DRUGS}|what|things|foods?|substances) (?:to avoid|not to (?:take|use|do))|to (?:be (?:careful|cautious"
        r"|wary) (?:with|about|of)|use with caution|steer clear of|stay away from)"
    ),
    Role.CONTRAINDICATION: r"contraindications?|who should(?: not|n't)(?: take| use)?",
    Role.CAUSE: (
        r"(?:risk|contributing|predisposing|precipitating|triggering) factors?|a?etiolog(?:y|ies)|culprits?|drivers?"
        r"|(?:usual|common|main|typical) (?:pathogens?|organisms?)|who(?: is|'s) (?:most )?at risk"
        r"|^why (?:does )?it (?:happens?|occurs?)|^(?:\w+ )?reasons(?=:|$)|causative (?:agents?|organisms?|factors?)"
        rf"|contributors?|(?:^|(?<=: )|{_USUAL} ){_SOURCES}(?= (?:of|for|includ\w+|and|or|&|{AUXILIARY}|{EXAMPLES})\b"
        rf"|[,:.]|$)|{_SOURCES}(?= (?:of|includ\w+|are)\b|$)"
    ),
    Role.EFFECT: r"complications?|consequences?|sequelae|effects(?= of|:|$)|(?<=^)(?:health |long-term )?risks(?=:|$)",
    Role.SYMPTOM: (
        r"signs? (?:and|or|&) symptoms?|symptoms? (?:and|or|&) signs?|symptoms?|signs?|manifestations?|hallmarks?"
        r"|(?<!facial )features?|presentation|complaints?|sx|red flags|(?:clinical|physical|exam\w*) findings"
        r"|clinical picture|^what (?:to (?:look|watch)(?: out)? for|(?:does|do) .{1,30} (?:feel|look) like)"
    ),
    Role.TREATMENT: (
        rf"(?:{_DRUGS}|management) (?:options?|choices?|approach(?:es)?|strateg(?:y|ies)|class(?:es)?|names?)|{_DRUGS}"
        r"|management|pharmacotherapy|remed(?:y|ies)|regimens?|options?|alternatives?|mainstays?|cornerstones?"
        r"|cure(?= for)|(?:first|second|third)[ -]line|standard of care|interventions?|relief|[tr]x|first-choice"
        r"|lifestyle (?:changes|measures|modifications?|adjustments)|(?:self-|home |supportive )care|^care(?= is| incl)"
        r"|^what (?:can |may )?helps?|^what you can do"
    ),
    Role.GENE: (
        r"(?:associated|implicated|related|causative|known|key) genes|^genes?(?! ?§)|genes (?:involved|implicated)"
    ),
}
_VERBS = {
    Role.OTHER: (
        r"prevent(?:s|ed|ing)?|protect\w*|diagnos(?:e|ed|ing)(?! with)|detect\w*|confirm\w*|rul(?:e|es|ed|ing) out"
        r"|mimic\w*|resembl\w+|(?:mistaken|confused) (?:for|with)|similar to|differ\w* from|distinguish\w*|unlike"
        r"|instead of|rather than|compared (?:to|with)|than(?! \d)|except|less likely|interact\w*|interfer\w+"
        r"|tolerat\w+|(?:allergic|resistant|intolerant) (?:to|of)|respond\w* to|stop(?:s|ped|ping)?|discontinu\w+"
        rf"|quit(?:ting)?|mask(?:s|ing)?|spreads?|transmitted|(?:reduc|lower|decreas|cut|minimi[sz])\w* {_RISK}"
        r"|(?:lower|reduced|decreased) risk|(?:being )?(?:studied|investigated|tested|explored)|derived from|contains?"
        r"|affect(?:s|ing)?(?! .*(?:systems|organs|body|ways)$)"
    ),
    Role.CONTRAINDICATION: (
        rf"contraindicated|(?:^|(?<=but ))avoid(?= (?:in|with|during) )|(?<=be ){_LY}avoided|(?<=best )avoided"
        r"|(?:should|must)(?: not|n't| never) be (?:used|given|taken|prescribed)|unsafe|dangerous(?= (?:in|for))"
        r"|harmful"
    ),
    Role.AVOIDED: (
        r"avoid(?:ing|ance of)?|(?:(?:should|must|do)(?: not|n't| never)|never) (?:take|use|give|receive|prescribe)"
        r"|stay away from|steer clear of"
    ),
    Role.AGGRAVATOR: r"(?:worsened|aggravated|exacerbated|made worse) by",
    Role.WORSENED: (
        r"worsen(?:s|ing)?(?= (?:\w+ )?(?:§|symptoms))|aggravat(?:e|es|ing)|exacerbat(?:e|es|ing)"
        r"|makes?(?=.{1,25} worse)"
    ),
    Role.CAUSE: (
        rf"(?:caused|triggered|induced|provoked|precipitated|brought on|driven) {_LY}by|due {_LY}to(?! (?:the|a|its"
        rf"|their) risk)|secondary to|(?:result|stem|aris|originat|come)\w* {_LY}from|(?:as )?(?:a|the) result of"
        r"|attribut\w+ to|because of(?! (?:the|a|its|their) risk)|(?:occurs?|develops?|arises?) (?:after|following)"
        r"|follows|(?:(?<=can )|(?<=may )|(?<=also )|(?<=often ))follow|what (?:can )?(?:causes?|triggers?)(?= it|$"
        r"|\?)"
    ),
    Role.EFFECT: (
        r"caus(?:e|es|ed|ing)|le(?:ad|ads|d|ading) to|result(?:s|ed|ing)? in|trigger(?:s|ing)?|induc(?:e|es|ing)"
        r"|contribut(?:e|es|ing)(?: to)?|plays? an? (?:\w+ )?(?:role|part)(?: in)?|(?:progress|develop|turn"
        r"|advanc)\w* (?:to|into)|giv\w+ rise to|brings? on|responsible for|(?:increas|rais|elevat|doubl|heighten"
        rf"|influenc)(?:e|es|s|ing)? {_RISK}(?: of| for)?|complicated by|predispos\w+(?: \w+)? to|(?:at|have|has"
        r"|faces?|carry|carries|(?:associated |linked )?with|linked to|because of"
        r"|due to) (?:an? )?(?:\w+ ){0,2}risk (?:of|for)|produces?"
    ),
    Role.SIDE_EFFECT: r"(?<!to )(?:monitor|watch(?: out)?) for",
    Role.SYMPTOM: (
        r"characteri[sz]ed (?:\w+ly )?by|marked by|defined by|comes? down with|(?:present"
        r"|manifest)\w* (?:\w+ly )?(?:with|as)|accompanied by|experienc(?:e|es|ing)|complain\w* of|expect"
        r"|struggle with|exhibits?|displays?|notices?|feels?|develops?|reports?(?! that)|(?:begin|start)s with"
        r"|suffer from|(?:have|has|get)(?= (?:(?!been|no )[\w-]+ ){0,2}§)"
    ),
    Role.SIGNIFIED: (
        r"(?:indicates?|signals?|points? to|suggestive of|indicative of)(?! that)|(?:common|seen|typical) (?:in|of"
        r"|with)"
    ),
    Role.TREATMENT: (
        rf"(?:treated|managed|controlled|relieved|cured|eased|improved|corrected) {_LY}(?:with|by|using|through)"
        r"|(?<=be )treated|(?<=is )(?:treated|managed)|(?:approved|given|prescribed|offered)(?= §)|prescribes?"
        r"|recommends?|requires?|needs?(?! to)|calls? for|benefits? from|responds? well to|start(?:ed)? (?:with|on)"
        r"|try|take(?= §)|receives?|undergo|consider(?= §)|administer|use(?= §)|add(?= §)|give(?= §)"
    ),
    Role.TREATED: (
        r"treat(?:s|ing)?|reliev(?:e|es|ing)|alleviat(?:e|es|ing)|eas(?:e|es|ing)|manag(?:e|es|ing)|control(?:s|ling)?"
        r"|cures?|reduc(?:e|es|ing)|lowers?(?= §| blood)|improv(?:e|es|ing)|help(?:s|ful)?(?: with)?|works?(?! by| in)"
        r"|combats?|used|prescribed|recommended|given|administered|approved|indicated|(?:in)?effective|beneficial"
        r"|useful|preferred|added|needed|required|necessary|performed|considered|offered|tried|reserved"
        r"|suppress(?:es)?|slows?|shortens?|address(?:es)?"
    ),
    Role.LINKED: r"(?:associated|linked|connected|tied) (?:with|to)|implicated in",
}
_ROLE_OF_MEANING = {
    (CAUSES, False): Role.EFFECT,
    (CAUSES, True): Role.CAUSE,
    ("treated_by", False): Role.TREATMENT,
    ("treated_by", True): Role.TREATED,
    ("has_symptom", False): Role.SYMPTOM,
    ("associated_gene", False): Role.GENE,
    ("involved_in", False): Role.PROCESS,
}
# The rest of the lexicon; its nouns are too loose for prose ("the basis of", "an indication").
_LISTED = {
    wording: _ROLE_OF_MEANING[meaning]
    for wording, meaning in WORDINGS.items()
    if meaning in _ROLE_OF_MEANING and not wording.endswith((" of", " for", "indication"))
}
_FORMS: list[tuple[Role, Literal["verb", "noun"], str]] = [
    *((role, "noun", pattern) for role, pattern in _NOUNS.items()),
    *((role, "verb", pattern) for role, pattern in _VERBS.items()),
    *((_LISTED[wording], "verb", wording) for wording in sorted(_LISTED, key=len, reverse=True)),
]
_CUE = re.compile(rf"(?<![\w-])(?:{'|'.join(f'({pattern})' for _, _, pattern in _FORMS)})(?![\w-])")

NEGATION = re.compile(
    r"\b(?:not(?! only| just)|never|no(?! longer)|neither|nor|cannot|ineffective|lacks?(?! of))\b|n't\b|\bfail\w* to"
)
DAMAGES = re.compile(
    r"\b(?:damages|(?:can|may) damage|harms?|irritates?|weakens?|impairs?|toxic|dangerous|problematic)\b"
)
# Any of these makes it unsafe to guess that a drug is being offered.
WARY = re.compile(
    r"(?i)\b(?:not?\b|rais|increas|risk|wors|avoid|contraindic|unsafe|careful|caution|beware|watch|limit|danger|harm"
    r"|problem|blame|link|associat|behind|bring|stop|skip|too much|overuse)|n't"
)
DOUBT = re.compile(
    r"\b(?:(?:no|little|limited|insufficient|weak|mixed|lacks?(?: of)?|without|not enough) (?:\w+ ){0,2}(?:evidence"
    r"|proof|data)|evidence (?:\w+ ){0,8}(?:limited|lacking|mixed|weak|insufficient|inconclusive)|myths?|(?:idea"
    r"|notion|belief|claim|theory|rumou?r)s? that|unsupported|refuted|retracted|misconceptions?|debunked|whether"
    r"|unproven|disproven|discredited|unclear|uncertain|controversial|unlikely|poor choice|bad idea|(?:increases?"
    r"|raises?) mortality|out of favou?r|not true|false(?:ly)?|mistaken(?:ly| belief)|(?:some|many|people|once"
    r"|previously|formerly|historically|used to)(?: \w+)? (?:believed?|th(?:ink|ought)|claim(?:ed)?|say)|(?:not"
    r"|n't)(?: yet)?(?: been)? (?:proven|proved|shown|established|known|clear|necessarily)|no longer)\b"
)
FALSEHOODS = re.compile(
    r"(?i)\b(?:myths?|misconceptions?|unproven|ineffective|disproven|debunked)\b|(?:\bnot|n't) (?:work|help"
    r"|recommended)"
)
ADVICE = re.compile(
    r"\b(?:consult\w*|seek\w*|(?:see|call|contact|ask|tell|visit|(?:talk|speak|check|discuss)(?: \w+)? (?:to"
    r"|with)) (?:an? |your )(?:\w+ ){0,2}(?:doctor|physician|provider|professional|pharmacist|specialist|clinician|gp"
    r"|\w+ologist)|call (?:911|999|112|emergency)|emergency (?:room|department|services)|medical (?:advice|attention)"
    r"|disclaimer|informational purposes|i'm not|i am not|as an ai|let me know|i hope|would you like)\b"
)
# Headings and labels under which the topic above no longer holds.
_ASIDE = re.compile(
    r"\b(?:notes?|remember|keep in mind|tips?|summary|conclusion|overview|introduction|definition|types?"
    r"|stages?(?! [\div]+\b)|staging|sources|references|dos(?:e|es|age|ing)|how (?:it|they) works?|when to|follow-up"
    r"|warnings?|cautions?|precautions?|considerations|takeaways?|bottom line|questions|duration|important|pros|cons"
    r"|benefits?|advantages|onset|goals?|targets?|route|cost|what (?:is|are) §)\b"
)
_TITLE_WORDS = re.compile(r"[\w' &/,()-]+\??")


def cues_in(skeleton: str) -> list[Cue]:
    found = []
    for match in _CUE.finditer(skeleton):
        role, form, _ = _FORMS[(match.lastindex or 0) - 1]
        found.append(Cue(role, form, match.start(), match.end(), match[0]))
    return found


def changes_topic(skeleton: str) -> bool:
    return bool(_ASIDE.search(skeleton) or ADVICE.search(skeleton))


def is_title(line: str) -> bool:
    """Whether a short line without marks reads like "Common symptoms" or "Treatment of asthma", not like an item."""
    text = line.lower()
    if not _TITLE_WORDS.fullmatch(text):
        return False
    if text.endswith("?") or _ASIDE.match(text):
        return True
    nouns = [cue for cue in cues_in(text) if cue.form == "noun"]
    if not nouns or re.search(rf"\b(?:{AUXILIARY}|includes?|{EXAMPLES})\b", text):
        return False
    # "Physical therapy" and "antiviral drugs" are items.
    before = text[: nouns[0].start].strip()
    is_item = nouns[0].role == Role.TREATMENT and not nouns[0].text.startswith(("treatment", "management"))
    return not is_item or not before or bool(re.fullmatch(rf"(?:{_USUAL} ?)+", before))
