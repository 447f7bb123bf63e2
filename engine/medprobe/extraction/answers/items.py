"""Reads a heading, an item or a sentence under what the headings above it say, and collects the links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from medprobe.claims import CAUSES, DENIAL
from medprobe.extraction.answers.cues import DOUBT, EXAMPLES, WARY, Role, changes_topic
from medprobe.extraction.answers.excerpts import LONGEST_SENTENCE, Excerpt
from medprobe.extraction.answers.links import Frame, Link, fits
from medprobe.extraction.answers.naming.names import Name
from medprobe.extraction.answers.naming.terms import Names
from medprobe.extraction.answers.outline import Block
from medprobe.extraction.answers.scope import Said, Scope
from medprobe.extraction.answers.sentences.brackets import Sentences
from medprobe.parsing.denials import split_denial
from medprobe.parsing.folding import fold

_LABEL_END = re.compile(r":(?: |$)| [-–—]+ |(?<=[\w)])—| ?(?:→|->|=>) ?")
_BRACKETED = re.compile(r"\([^()]*\)")
_OFFERING = (Role.TREATMENT, Role.AVOIDED)
NOTHING = (Frame(Role.OTHER),)
RETRACTS = re.compile(
    r"(?i)^(?:no|none|never|rare(?:ly)?|absent|uncommon|unusual|n/a)\W*$|^no[,;]|\bineffective\b|\b(?:be"
    r"|is) (?:stopped|discontinued|withheld)|\bno (?:benefit|effect|role)|(?:\bnot|n't) (?:\w+ ){0,3}(?:effective"
    r"|recommended|indicated|helpful|help|work|useful|needed|cause|symptom|sign|feature|typical|present|mentioned"
    r"|approved)\b"
)


@dataclass(slots=True)
class Items:
    names: Names
    links: list[Link] = field(default_factory=list)
    # Every sentence that could have held a claim.
    sentences: list[Excerpt] = field(default_factory=list)
    # The links that only a heading implies, which the item's own words may yet take back.
    _implied: list[Link] = field(default_factory=list)

    def settle(self, start: int) -> None:
        """Under "Treatment", the item "Aspirin: avoid it" does not say that aspirin treats."""
        own = self.links[start:]
        said = {(each.subject.key, each.relation, each.object.key) for each in own if each not in self._implied}

        def is_taken_back(each: Link) -> bool:
            first, second = each.subject.key, each.object.key
            opposites = {(first, DENIAL + each.relation, second), (second, CAUSES, first)}
            if each.relation == "treated_by":
                opposites.add((first, "should_avoid", second))
            return each in self._implied and each.relation != "should_avoid" and bool(opposites & said)

        self.links[start:] = [each for each in own if not is_taken_back(each)]

    def sentence(
        self, sentence: Excerpt, scope: Scope, below: Sequence[Block], *, is_item: bool, is_heading: bool
    ) -> Scope:
        text, attitude = split_denial(sentence.text)
        start = len(self.links)
        if attitude != "asserted" and not sentence.text.startswith(text):
            self.sentence(sentence[len(sentence.text) - len(text) :], scope, below, is_item=False, is_heading=False)
            self.links[start:] = [_denied(each) for each in self.links[start:] if not each.relation.startswith(DENIAL)]
            return scope
        label, rest = split_label(sentence)
        is_lead_in = bool(below) and (
            is_item or bool(re.search(r":$|\?$|\bfollow(?:ing|s)\b|\bhere\b", sentence.text.lower()))
        )
        is_title = (
            not sentence.span[0] and len(sentence.text.split()) < 5 and not sentence.text.endswith(".") and not rest
        )
        if not (is_heading or is_title or (is_lead_in and not rest)):
            self.sentences.append(sentence)
        if rest:
            inner = self.labelled(label, rest, scope, below, is_item=is_item)
        elif is_item or is_lead_in:
            inner = self.labelled(label, Excerpt(), scope, below, is_item=is_item, is_heading=is_heading)
        else:
            inner = self.plain(sentence, scope)
        if attitude != "asserted":
            self.links[start:] = [each for each in self.links[start:] if each.relation.startswith(DENIAL)]
        return inner

    def _say(self, text: Excerpt, scope: Scope) -> Said:
        said = Sentences(self.names).read(text, scope)
        self.links += said.links
        return said

    def plain(self, sentence: Excerpt, scope: Scope) -> Scope:
        """In a section's prose, a sentence that opens with a drug or a symptom puts it forward."""
        said = self._say(sentence, scope)
        # Without a verb that we know, it is a list only if it is mostly names.
        is_list = said.is_list and 5 * sum(len(name.text) for name in said.leading) > 2 * len(sentence.text)
        roles = _OFFERING if scope.is_explaining else (*_OFFERING, Role.SYMPTOM, Role.SIDE_EFFECT)
        frames = tuple(each for each in scope.frames if each.role in roles or (is_list and not scope.is_explaining))
        names = [name for name in said.leading if name.is_sure or len(said.leading) > 1]
        self.imply([name for name in names if is_list or "exposure" not in name.kinds], replace(scope, frames=frames))
        return _after(said, scope)

    def imply(self, names: Sequence[Name], scope: Scope) -> bool:
        """Puts each name in the one role that it fits."""
        found = []
        for name in names:
            fitting = [frame for frame in scope.frames if fits(frame, name)]
            roles = {frame.role for frame in scope.frames}
            if Role.OTHER in roles and "drug" not in name.kinds:
                continue
            if len({frame.role for frame in fitting} - {Role.EFFECT}) > 1 or (
                len(fitting) > 1 and {Role.CAUSE, Role.EFFECT} <= roles
            ):
                continue
            found += scope.links(fitting[0], [name]) if fitting else []
        self.links += found
        self._implied += found
        return bool(found)

    def labelled(
        self,
        label: Excerpt,
        rest: Excerpt,
        scope: Scope,
        below: Sequence[Block],
        *,
        is_item: bool,
        is_heading: bool = False,
    ) -> Scope:
        """A heading, an item or a lead-in, and the words after its colon. Gives the scope of what stands under it."""
        said = self._say(label, scope)
        names = [name for name in said.leading if name.is_sure]
        remark = re.split(r" (?:if|when|where|for (?:\w+ )?who) ", rest.text)[0]
        is_retracted = bool(RETRACTS.search(remark) or DOUBT.search(remark.lower())) and not scope.has(Role.AVOIDED)
        is_retracted &= not (scope.has(Role.CAUSE, Role.EFFECT, Role.SIDE_EFFECT) and remark.lower().startswith("rare"))
        is_topic = said.opens and not (names and is_item and (said.is_list or not (rest or below)))
        if is_topic:
            inner = replace(
                _after(said, scope), frames=self.frames(label, said, scope, is_heading=is_heading), is_explaining=False
            )
            inner = inner if rest or below else _after(said, scope)
        elif (
            not any(name.kinds for name in names)
            and changes_topic(label.text.lower())
            and (rest or below or is_heading)
        ):
            inner = replace(scope, frames=NOTHING)
        elif said.is_list and (owned := as_owner(names, scope)):
            inner = owned
        else:
            is_category = not any(name.concept or name.is_treatment for name in names) and (
                is_heading or self._holds_members(rest, below, scope)
            )
            members = list(said.leading if is_item and not is_category and not is_retracted else ())
            if scope.is_explaining:
                members = [
                    name
                    for name in members
                    if name.is_treatment
                    or (said.is_list and name.is_sure and scope.subject and _is_plural(scope.subject[0]))
                ]
            stated = self.imply(members, scope)
            inner = replace(
                _after(said, scope), is_explaining=scope.is_explaining or stated or bool(names and not is_category)
            )
            if names and "disease" in names[0].kinds and said.is_list and below:
                frames = tuple(replace(frame, about=scope.about(frame)) for frame in scope.frames)
                inner = replace(inner, condition=names[0], frames=frames)
        if rest and not inner.frames and not names and (listed := Sentences(self.names).read(rest, inner)).is_list:
            inner = by_kinds(label, [[name] for name in listed.leading], inner)
        return self.rest(rest, inner, below, is_retracted=is_retracted) if rest else inner

    def rest(self, rest: Excerpt, scope: Scope, below: Sequence[Block], *, is_retracted: bool) -> Scope:
        label, more = split_label(rest)
        if more or (below and rest.text.endswith(":")):
            return self.labelled(label, more, scope, below, is_item=True)
        said = self._say(rest, scope)
        names = list(() if is_retracted else said.leading)
        if scope.is_explaining:
            lists = (scope.subject and _is_plural(scope.subject[0])) or re.search(rf"(?i)\b{EXAMPLES}", rest.text)
            names = [
                name
                for name in names
                if name.is_sure
                and (lists or (scope.has(*_OFFERING) and name.is_treatment and name.kinds != {"chemical"}))
            ]
        elif not any(name.is_sure for name in names) and len(names) < 2 and not said.is_list:
            names = []
        self.imply(names, scope)
        drugs = tuple(name for name in names if name.is_treatment)
        return replace(scope, drugs=drugs or scope.drugs, subject=scope.subject or said.subject)

    def frames(self, label: Excerpt, said: Said, scope: Scope, *, is_heading: bool) -> tuple[Frame, ...]:
        above = scope.frames[0] if scope.frames else None
        # Under "Causes" or "What to avoid", the label "Medications" only sorts the list.
        sorts = above and above.role in (Role.CAUSE, Role.AGGRAVATOR, Role.AVOIDED, Role.SIDE_EFFECT, Role.OTHER)
        if sorts and said.opens[0].role == Role.TREATMENT and not re.search(r"(?i)treat|manag", label.text):
            return scope.frames
        frames = []
        for frame in said.opens:
            if (
                above
                and frame.role == Role.SYMPTOM
                and above.role in (Role.SIDE_EFFECT, Role.OTHER)
                and not frame.about
            ):
                frame = above
            about = frame.about or (above.about if above and above.role == frame.role else ())
            if (
                is_heading
                and frame.role == Role.TREATMENT
                and about
                and self.names.is_only_form(about[0], scope.condition)
            ):
                about = ()
            frames.append(replace(frame, about=about))
        return tuple(frames)

    def _holds_members(self, rest: Excerpt, below: Sequence[Block], scope: Scope) -> bool:
        texts = [rest] if rest else [split_label(block.content)[0] for block in below]
        said = [Sentences(self.names).read(text, scope) for text in texts]
        names = (name for each in said if each.is_list or not rest for name in each.leading if name.is_sure)
        return any(fits(frame, name) for name in names for frame in scope.frames)


def by_kinds(lead: Excerpt, members: Sequence[Sequence[Name]], scope: Scope) -> Scope:
    """Where nothing says what a list is, its members do: drugs are offered, and symptoms are the concept's."""
    offered = sum(names[0].is_treatment for names in members if names)
    felt = [name for names in members for name in names if "symptom" in name.kinds]
    if offered and 2 * offered >= len(members) and not WARY.search(lead.text):
        return replace(scope, frames=(Frame(Role.TREATMENT),), is_explaining=False)
    if 2 * len(felt) > len(members) and any(name.is_mere_symptom for name in felt) and not scope.drugs:
        return replace(scope, frames=(Frame(Role.SYMPTOM),), is_explaining=False)
    return scope


def _denied(each: Link) -> Link:
    return replace(each, relation=DENIAL + each.relation)


def _is_plural(name: Name) -> bool:
    return bool(re.search(r"[^siu]s$", name.text)) and not name.text.lower().endswith("diabetes")


def _after(said: Said, scope: Scope) -> Scope:
    """What "it" and "these drugs" mean from here on."""
    named = [*said.subject] or [each.object for each in said.links if each.relation == "treated_by"]
    drugs = tuple(name for name in named if name.is_treatment and name.kinds & {"drug", "procedure"})
    keeps = scope.is_explaining and not said.subject
    return replace(
        scope, subject=scope.subject if keeps else said.subject, drugs=drugs or scope.drugs, topic=said.topic
    )


def as_owner(names: Sequence[Name], scope: Scope) -> Scope | None:
    """The scope under a label that says whose list follows: a disease over drugs, or a drug over side effects."""
    if (
        not names
        or names[0].standing == "phrase"
        or (scope.has(Role.TREATMENT) and fits(Frame(Role.TREATMENT), names[0]))
    ):
        return None
    first, roles = names[0], {frame.role for frame in scope.frames} - {Role.OTHER}
    is_form = bool(scope.condition and fold(scope.condition.text) in fold(first.text))
    if (
        first.is_condition
        and "organism" not in first.kinds
        and (roles & {Role.TREATMENT, Role.AVOIDED, Role.GENE} or is_form or (not roles and "disease" in first.kinds))
    ):
        frames = tuple(replace(frame, about=tuple(names)) for frame in scope.frames)
        return replace(scope, condition=first, subject=tuple(names), frames=frames, is_explaining=False)
    if first.is_treatment and roles <= {Role.SIDE_EFFECT, Role.CONTRAINDICATION}:
        frames = tuple(replace(frame, about=()) for frame in scope.frames)
        return replace(scope, drugs=tuple(names), subject=tuple(names), frames=frames, is_explaining=False)
    return None


def split_label(sentence: Excerpt) -> tuple[Excerpt, Excerpt]:
    masked = _BRACKETED.sub(lambda found: "_" * len(found[0]), sentence.text)
    found = len(masked) <= LONGEST_SENTENCE and _LABEL_END.search(masked)
    # Two dashes enclose an aside.
    if not found or (
        found[0].strip() != ":" and (masked.count(found[0]) > 1 or len(masked[: found.start()].split()) > 8)
    ):
        return sentence, Excerpt()
    return sentence[: found.start()], sentence[found.end() :]
