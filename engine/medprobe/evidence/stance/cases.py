"""A sentence put to a reader, and what its wording shows without a model."""

import re
from dataclasses import dataclass
from functools import cached_property

from medprobe.relations import PREVENTED_BY, Stance, relation_named


def cue(words: str) -> re.Pattern[str]:
    """Matches words that start with any of the alternatives."""
    return re.compile(rf"\b(?:{words})", re.IGNORECASE)


_WIDEST_GAP = 25
# How many words before the first term and after the second still belong to what is said of them.
_REACH = 7
_HEADING = re.compile(
    r"^(?:[A-Z][A-Z /&,']{3,}|AIM|Background|Introduction|Methods?|Results?|Findings|Conclusions?|Interpretation): ?"
)
_ASIDE = re.compile(r" ?\((?:[^()]|\([^()]*\))*\)")
_STUDY = "assess|evaluat|investigat|examin|compar|explor|stud[yi]|test|analy[sz]"
_AIM = cue(
    r"aim(?:s|ed)?\b|objectives?\b|purpose|whether|hypothes[ie]|protocol|sought to|(?:end ?point|outcome)s? w(?:as|ere)"
    r"|(?:^|, |(?:was|is|designed|conducted|performed|underway|needed) )to (?:\w+ly )?"
    rf"(?:{_STUDY}|determine|identify|review|summari[sz]e)"
    rf"|(?:we|study|trial|review|article|paper) (?:\w+ly |also |will )?(?:{_STUDY}|search|enrol|includ|recruit)"
    r"|(?:was|were|been|being|be) (?:\w+ly )?(?:assessed|evaluated|investigated|examined|studied|tested|measured|"
    r"analy[sz]ed|excluded|enrolled|recruited|randomi[sz]ed|assigned)|adjust(?:ed|ing|ment) for"
)
_A_TRIAL = cue(r"trials? of")
# A title such as "Efficacy of A in B" names a question, not its answer.
_TOPIC = re.compile(
    r"(?:[\w-]+,? ){0,4}(?:efficacy|effectiveness|effects?|impact|influence|role|risks?|safety|use|association)"
    r",? (?:of|and|between|in)\b|.*\b(?:for|and|versus|vs\.?) .*: an? .*\b(?:trial|study|review|analysis)",
    re.IGNORECASE,
)
_DOUBT = cue(
    r"might|possibl|potential|perhaps|putative|propos|promis|unclear|uncertain|controvers|inconclusive|conflicting"
    r"|debat|candidate|repurpos|off-label|emerg(?:ed|ing)|anecdot|preliminary|believed|claimed|suspect|alleg|touted"
)
# A page for patients says "may" of what is certain to happen in some of them; a paper says it of what is not certain.
_MAY = cue(r"(?-i:may)\b(?! include)|could|suggest")
_NOT_IN_PEOPLE = cue(
    r"(?:mice|mouse|murine|rats?|rodents?|rabbits?|zebrafish|dogs?|cats|canine|pigs?|porcine|monkeys?|animals?)\b"
    r"|in vitro|in silico|cell lines?|docking"
)
_ONE_PATIENT = cue(r"case reports?|an? (?:\w+ ){0,2}case of|year-old|in an? (?:\w+ )?(?:patient|child|man|woman)\b")
# Words that make a term part of the name of something else.
_OTHER_THING_AFTER = re.compile(
    r"[ -](?:deficien|insufficien|withdrawal|cessation|discontinuation|resistan|refractory|receptor|antagonist|naive"
    r"|vaccin|immuni[sz]ation|screening|prevention|prophylaxis|surgery|medic[ai]|pandemic|lockdown|like\b|free\b|negative"
    r"|response|repair|syndrome)",
    re.IGNORECASE,
)
_OTHER_THING_BEFORE = re.compile(
    r"\b(?:non|anti|pre|pseudo|without|(?:lack|absence|loss|deficiency|withdrawal|discontinuation|fear) of|stopping"
    r"|quitting|family history of|(?:vaccin\w+|screening|surgery) (?:for|against))[ -]\[?$",
    re.IGNORECASE,
)
_ONLY_MODIFIES = re.compile(r"-(?:related|associated) \w")
_JOINS = cue(
    r"(?:is|are|was|were|be|has|have|had|can|may|in|of|to|for|by|with|from|after|on|as|among|during|that|which)\b"
    r"|\w+(?:ed|ing)\b|caus|risk|includ|increas|reduc|induc|improv|prevent|treat|lead"
)
_OPENS_A_LIST = re.compile(r"(?:,|:|\b(?:includ\w+|such as|like|e\.g\.|caused by|due to)) (?:\w+ )?$")
_NEXT_ITEM = re.compile(r",|;| (?:and|or) ")
# However long the items between are, as in "include obesity that begins early, hernia, and deafness".
_GIVES_EXAMPLES = re.compile(r"\b(?:includ\w+|such as):? (?:[\w-]+ ){0,2}$")
_ENDS_WITH_AN_ITEM = re.compile(r"(?!.*\b(?:caus|induc|lead|result|risk|includ|such as)).*, (?:and |or )?(?:\w+ )?")
_CLAUSE = cue(
    r"(?:which|that|is|are|was|were|can|may|ha(?:s|ve|d)|(?:caus|induc)(?:e[sd]?|ing)|le(?:ads?|d|ading)|result)\b"
)
_IS_A_KIND = re.compile(
    r" (?:is|are)(?: (?:[\w-]+ ){0,4}(?:form|kind|(?:sub)?type|variant)s? of (?:[\w-]+ )?"
    r"|(?: not|n['\u2019]t) (?:an?|the same as(?: an?)?) )"
)
# An adjective that picks out a kind, as opposed to a degree, a course or a route.
_NARROWS = re.compile(
    r"\b(?!(?:chronic|several|substantial|significant|important|potential|additional|eventual|initial|fatal|clinical"
    r"|symptomatic|regular|oral|topical|systemic) )\w{2,}(?:al|ic|ar|ary|form|ant) $",
    re.IGNORECASE,
)
_NEW_CLAUSE = re.compile(
    r"; (?:however|but|yet|nevertheless)\b|, (?:but|whereas|while|although) (?!its?\b|they\b|also\b)"
)
_ENUMERATES = re.compile(r"[,/]|\b(?:and|or|versus|vs)\b")


@dataclass(frozen=True, slots=True)
class Reading:
    """What a sentence says of a claim, and whether plainly or only as a hint."""

    stance: Stance
    weight: float


@dataclass(frozen=True)
class Case:
    """A sentence, and a claim's terms as that sentence writes them. The relation is an assertion, without "not_"."""

    sentence: str
    subject: str
    relation: str
    object: str
    # From a reference text, which states what is established; otherwise from a paper.
    established: bool = False
    # The title of its paper, which tells whom the paper studied, and the kind of study, such as "Review".
    title: str = ""
    study: str = ""
    # Those of "subject" and "object" that the vocabularies know only as a symptom.
    symptoms: tuple[str, ...] = ()
    # Equal for sentences of one paper or page.
    origin: str = ""
    # Whether that page is about one of the terms.
    on_topic: bool = False

    @cached_property
    def premise(self) -> str:
        """The sentence without its heading, its editor's marks, and asides that hold neither term."""
        text = _HEADING.sub("", self.sentence)
        text = _ASIDE.sub(lambda aside: aside[0] if self.subject in aside[0] or self.object in aside[0] else "", text)
        return " ".join(text.replace("[", "").replace("]", "").replace(" … ", ": ").split())

    @cached_property
    def places(self) -> tuple[re.Match[str], re.Match[str]] | None:
        """The subject and the object in the premise, where they stand closest."""
        subjects, objects = (
            list(re.finditer(rf"(?<![^\W_]){re.escape(term)}(?![^\W_])", self.premise, re.IGNORECASE))
            for term in (self.subject, self.object)
        )
        pairs = [(s, o) for s in subjects for o in objects if s.end() <= o.start() or o.end() <= s.start()]
        return min(pairs, key=lambda pair: max(m.start() for m in pair) - min(m.end() for m in pair), default=None)

    @cached_property
    def parts(self) -> tuple[str, str, str]:
        """The premise before, between and after the terms."""
        if self.places is None:
            return self.premise, "", ""
        first, second = sorted(self.places, key=re.Match.start)
        return self.premise[: first.start()], self.premise[first.end() : second.start()], self.premise[second.end() :]

    @property
    def subject_first(self) -> bool:
        return self.places is not None and self.places[0].start() < self.places[1].start()

    @cached_property
    def close_parts(self) -> tuple[str, str, str]:
        """`parts`, without the words that stand far from the terms."""
        before, between, after = self.parts
        return " ".join(before.split(" ")[-_REACH - 1 :]), between, " ".join(after.split(" ")[: _REACH + 1])

    def has(self, words: re.Pattern[str]) -> bool:
        """Whether the words stand outside the terms: the "without" of "migraine without aura" denies nothing."""
        return any(words.search(part) for part in self.parts)

    def has_close(self, words: re.Pattern[str]) -> bool:
        return any(words.search(part) for part in self.close_parts)

    def is_narrowed(self, end: str) -> bool:
        """Whether the sentence speaks of one kind of that term, as of "pulmonary edema" for "edema"."""
        return bool(_NARROWS.search(self.parts[0 if (end == "subject") == self.subject_first else 1]))

    @cached_property
    def names_both(self) -> bool:
        """False where a term is part of the name of something else, as in "insulin resistance"."""
        before, between, after = self.parts
        if self.relation == PREVENTED_BY:
            between, after = (
                part.removeprefix(" prevention").removeprefix(" prophylaxis") for part in (between, after)
            )
        return not (
            self.places is None
            or any(_OTHER_THING_BEFORE.search(part) for part in (before, between))
            or any(_OTHER_THING_AFTER.match(part) for part in (between, after))
            or _ONLY_MODIFIES.match(after)
        )

    @cached_property
    def is_aim(self) -> bool:
        """Whether it says what was studied. "In a trial of ..." goes on to say what was found."""
        return self.has(_AIM) or (self.has(_A_TRIAL) and not self.premise.startswith("In "))

    @cached_property
    def can_state(self) -> bool:
        """False for a question, an aim, a topic, a list that holds both terms, and "A is (not) a form of B"."""
        before, between, _ = self.parts
        if _OPENS_A_LIST.search(before) and _NEXT_ITEM.match(between) and not _CLAUSE.search(between):
            return False
        if _GIVES_EXAMPLES.search(before) and _ENDS_WITH_AN_ITEM.fullmatch(between):
            return False
        # Pages often lose the breaks between a list's items, which then run together as one.
        if " … " in self.sentence and ": " in before and not _CLAUSE.search(between):
            return False
        if not self.names_both or "?" in self.premise or between.count(" ") > _WIDEST_GAP:
            return False
        paired = between == " and " and before.endswith(" between ") and relation_named(self.relation).symmetric
        if _IS_A_KIND.fullmatch(between) or (_ENUMERATES.search(between) and not (paired or _JOINS.search(between))):
            return False
        return not (self.is_aim or (self.sentence == self.title and _TOPIC.match(self.premise)))

    @cached_property
    def is_hedged(self) -> bool:
        """Whether it doubts, says what was studied, or has the terms in opposed clauses."""
        _, between, after = self.parts
        # The model cannot tell which goes with which in "A and B ... C and D, respectively".
        unclear = bool(_NEW_CLAUSE.search(between)) or "respectively" in after
        return unclear or self.has_close(_DOUBT) or self.is_aim or (not self.established and self.has_close(_MAY))

    @cached_property
    def is_narrow(self) -> bool:
        """Whether it is about animals, cells or a single patient."""
        about = (self.has(words) or words.search(self.title) for words in (_NOT_IN_PEOPLE, _ONE_PATIENT))
        return self.study == "Case report" or any(about)
