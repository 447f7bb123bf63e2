"""The terms that a list in running text names: "fever, a dry cough and severe loss of appetite"."""

import re
from collections.abc import Iterator
from functools import cache

from medprobe.evidence.statements import End
from medprobe.progress import silent
from medprobe.vocabulary import concepts
from medprobe.vocabulary.grounding.grounder import Grounder
from medprobe.vocabulary.grounding.matching import Level
from medprobe.vocabulary.library import current_library

CONDITIONS = frozenset(("disease", "symptom"))
AGENTS = CONDITIONS | {"chemical", "exposure", "organism", "procedure"}

_ASIDE = re.compile(r" ?\((?:[^()]|\([^()]*\))*\)")
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)A-Z]{2}\.)(?<!spp\.)\s+(?=[A-Z])")
_BETWEEN_ITEMS = re.compile(r", (?:and/or |and |or )?| (?:and/or|and|or|as well as|such as|including|especially) |: ")
# What follows these says where, when or in whom, and the items after it may belong to that.
_TAIL = re.compile(
    r" (?:in|of|on|at|to|for|with|by|from|during|after|before|upon|when|that|which|who|as|due|secondary|following"
    r"|associated|caused|induced|affecting|involving|occurring|lasting|\w+ly)\b.*"
)
_NEW_CLAUSE = re.compile(r"\b(?:is|are|was|were|has|have|it|can|may|but|without|not|no|while|whereas|although)\b")
_CARRIER = re.compile(
    r"(?:.* )?(?:(?:exposure to|infections? (?:with|by)|(?:use|ingestion|inhalation"
    r"|intake|consumption|episodes?|attacks?"
    r"|presence|onset|development|combination|triad|history|symptoms|signs|forms?|types?|degrees?|bouts|cases) of) )"
)
# Leaving out such a word would name another thing, or its opposite.
_ESSENTIAL = re.compile(
    r"\b(?:non|anti|pre|post|pseudo|low|high|(?:de|in)creas|reduc|diminish|absen|impair|poor|deficien|insufficien|defect"
    r"|abnormal|inadequa|normal|less|loss|lack|delay|alter|elevat|pulmonary|portal|ocular|intracranial|maternal|false)"
)
_DESCRIBES = re.compile(r"(?:(?!(?:in|of|on|at|to|for|with|by|from|than|like)\b)[\w'-]+ )*")
_SMALL_WORDS = frozenset(("a", "an", "the", "of", "in", "to", "with", "by"))
# These are the words of nearly every definition.
_VAGUE = re.compile(
    r"diseases?|disorders?|syndromes?|conditions?|symptoms?|signs?|infections?|inflammation|neoplasms?|tumou?rs?"
    r"|lesions?|deficiency|abnormalit(?:y|ies)|anomal(?:y|ies)|malformations?|proteins?|enzymes?|complications?|growth"
    r"|agents?|drugs?|acids?|bacteri(?:a|um)|virus(?:es)?|fung(?:us|i)|parasites?|mutations?|deletions?|atrophy|disability"
    r"|hyperplasia|necrosis|fibrosis|degeneration|dysplasia|defects?|injury|death|mass|recurrence|relapse|behaviou?rs?"
    r"|humans?|animals?|hormones?|antibodies|antigens?|substances?|treatments?|therapy|surgery|course|progression|stress"
    r"|dissection|cavity|rupture|stenosis|occlusion|obstruction|larvae?|primates|food|water|blood|fluid|dust|pressure"
    r"|ions?|biologic|nutrients|calorie intake"
)


def sentences_of(definition: str) -> list[str]:
    return _SENTENCE_END.split(definition)


def without_asides(text: str) -> str:
    return _ASIDE.sub("", text)


class Lists:
    def __init__(self) -> None:
        library = current_library()
        self.concepts = concepts.current()
        self._grounder = Grounder(library, "concept", library.scope("concept"), silent)
        self.id_of = cache(self._id_of)

    def _id_of(self, name: str) -> str | None:
        """Of the term that has just this name."""
        found = self._grounder.ground(name)
        return found.entries[0].id if found and found.level <= Level.VARIANT and not found.ambiguous else None

    def end(self, name: str, kinds: frozenset[str] = AGENTS) -> End | None:
        term_id = None if len(name) < 3 or _VAGUE.fullmatch(name.lower()) else self.id_of(name)
        return End(name, term_id) if term_id and kinds & self.concepts.kinds(self.concepts.of(term_id)) else None

    def are_kin(self, one: End, other: End) -> bool:
        first, second = self.concepts.of(one.id), self.concepts.of(other.id)
        return first == second or first in self.concepts.ancestors(second) or second in self.concepts.ancestors(first)

    def _head(self, phrase: str, kinds: frozenset[str]) -> End | None:
        """The longest term that ends the phrase."""
        words = phrase.split()
        for start in range(len(words)):
            dropped = "".join(f"{word} " for word in words[:start])
            if _ESSENTIAL.search(dropped.lower()) or not _DESCRIBES.fullmatch(dropped):
                return None
            if words[start] not in _SMALL_WORDS and (end := self.end(" ".join(words[start:]), kinds)):
                return end
        return None

    def terms(self, text: str, kinds: frozenset[str]) -> Iterator[End]:
        """Up to the first new clause. A term counts only as the head of its item: "cancer pain" is no cancer."""
        for item in _BETWEEN_ITEMS.split(text.partition(";")[0].strip(" .,:")):
            clause = _NEW_CLAUSE.search(item)
            if re.match(r"(?:in|for|after|during|from) ", item):
                return
            if clause and not re.search(r"\b(?:that|which|but|without) ", item[: clause.end() + 1]):
                return
            item = item[carrier.end() :] if (carrier := _CARRIER.match(item)) and not _ESSENTIAL.search(item) else item
            if end := self._head(item, kinds) or self._head(_TAIL.sub("", item), kinds):
                yield end
            if (
                clause
                or re.search(r"\bpain (?:in|of|with|after|following) ", item)
                or re.search(
                    r"\b(?:patients|people|those|due to|caused by|secondary to|induced by|associated|from)\b", item
                )
            ):
                return
