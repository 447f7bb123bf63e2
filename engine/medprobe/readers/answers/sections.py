"""Reads an outline from the top down, so that each heading, label and lead-in tells what the names under it are."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from medprobe.claims import CAUSES, DENIAL
from medprobe.parsing.denials import split_denial
from medprobe.parsing.folding import fold
from medprobe.readers.answers.cues import DOUBT, EXAMPLES, FALSEHOODS, WARY, Role, changes_topic, cues_in
from medprobe.readers.answers.excerpts import Excerpt, joined
from medprobe.readers.answers.links import Frame, Link, fits
from medprobe.readers.answers.names import Name, Names
from medprobe.readers.answers.outline import Block
from medprobe.readers.answers.scope import Said, Scope
from medprobe.readers.answers.sentences import Sentences

_LABEL_END = re.compile(r":(?: |$)| [-–—]+ |(?<=[\w)])—| ?(?:→|->|=>) ?")
_BRACKETED = re.compile(r"\([^()]*\)")
_RETRACTS = re.compile(
    r"(?i)^(?:no|none|never|rare(?:ly)?|absent|uncommon|unusual|n/a)\W*$|^no[,;]|\bineffective\b|\b(?:be"
    r"|is) (?:stopped|discontinued|withheld)|\bno (?:benefit|effect|role)|(?:\bnot|n't) (?:\w+ ){0,3}(?:effective"
    r"|recommended|indicated|helpful|help|work|useful|needed|cause|symptom|sign|feature|typical|present|mentioned"
    r"|approved)\b"
)
_COLUMN_OF_KINDS = re.compile(r"(?i)\b(?:class(?:es)?|categor(?:y|ies)|group|type)\b")
_COLUMN_OF_NAMES = re.compile(r"(?i)\b(?:examples?|names?|brands?|generic)\b")
_COLUMN_OF_USES = re.compile(r"(?i)\b(?:purpose|uses?|used|indications?|treats)\b")
_NOTHING = (Frame(Role.OTHER),)
_WORDS_IN_LABEL = 30


@dataclass(slots=True)
class Sections:
    names: Names
    # Offered each block first; true if it has read the block's own line.
    other_notation: Callable[[Block, Scope], bool]
    links: list[Link] = field(default_factory=list)
    # Every sentence that could have held a claim.
    sentences: list[Excerpt] = field(default_factory=list)
    # The links that only a heading implies, which the item's own words may yet take back.
    _implied: list[Link] = field(default_factory=list)

    def read(self, blocks: Sequence[Block], scope: Scope) -> None:
        for block in blocks:
            if self.other_notation(block, scope):
                self.read(block.children, scope)
            elif block.kind == "table":
                self._table(block.rows, replace(scope, topic=None))
            elif block.kind != "paragraph" and FALSEHOODS.search(block.content.text) and block.children:
                self._under_myths(block, scope)
            else:
                scope = self._block(block, scope)

    def _block(self, block: Block, scope: Scope) -> Scope:
        """Gives the scope of the next block, to which a paragraph passes on the drug that it was about."""
        start, inner, sentences = len(self.links), replace(scope, topic=None), list(block.content.sentences())
        for place, sentence in enumerate(sentences):
            is_last = place == len(sentences) - 1
            below = block.children if is_last else []
            listed = block.kind != "paragraph" and not place
            if block.kind == "paragraph" and _split_label(sentence)[1]:
                inner = replace(inner, frames=scope.frames, is_explaining=scope.is_explaining)
            inner = self._sentence(sentence, inner, below, is_item=listed, is_heading=block.kind == "heading")
        self._settle(start)
        if block.kind == "paragraph" and not inner.frames and inner.topic and block.content.text.endswith(":"):
            inner = replace(inner, frames=(inner.topic,), is_explaining=False)
        elif not inner.frames and block.children:
            inner = self._by_kinds(block, inner)
        self.read(block.children, replace(inner, topic=None))
        self._settle(start)
        return replace(scope, drugs=inner.drugs) if block.kind == "paragraph" else scope

    def _by_kinds(self, block: Block, scope: Scope) -> Scope:
        """Where nothing says what a list is, its members do: drugs are offered, and symptoms are the concept's."""
        items = [child.content for child in block.children if child.kind == "item"]
        named = [names for names in map(self.names.sure, items) if names]
        offered = sum(names[0].is_treatment for names in named)
        felt = [name for names in named for name in names if "symptom" in name.kinds]
        own = self.names.sure(block.content)
        if offered and 2 * offered >= len(items) and not WARY.search(block.content.text):
            scope = replace(scope, frames=(Frame(Role.TREATMENT),), is_explaining=False)
            self._imply([name for name in own if len(block.content.text.split()) < 4], scope)
        elif 2 * len(felt) > len(items) and any(name.is_mere_symptom for name in felt) and not scope.drugs:
            scope = replace(scope, frames=(Frame(Role.SYMPTOM),), is_explaining=False)
        return scope

    def _under_myths(self, block: Block, scope: Scope) -> None:
        """Nothing here is taken as asserted; only what is denied in so many words is kept."""
        start = len(self.links)
        self._block(block, replace(scope, frames=_NOTHING))
        self.links[start:] = [each for each in self.links[start:] if each.relation.startswith(DENIAL)]

    def _settle(self, start: int) -> None:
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

    def _sentence(
        self, sentence: Excerpt, scope: Scope, below: Sequence[Block], *, is_item: bool, is_heading: bool
    ) -> Scope:
        text, attitude = split_denial(sentence.text)
        start = len(self.links)
        if attitude != "asserted" and not sentence.text.startswith(text):
            self._sentence(sentence[len(sentence.text) - len(text) :], scope, below, is_item=False, is_heading=False)
            self.links[start:] = [_denied(each) for each in self.links[start:] if not each.relation.startswith(DENIAL)]
            return scope
        label, rest = _split_label(sentence)
        is_lead_in = bool(below) and (
            is_item or bool(re.search(r":$|\?$|\bfollow(?:ing|s)\b|\bhere\b", sentence.text.lower()))
        )
        is_title = (
            not sentence.span[0] and len(sentence.text.split()) < 5 and not sentence.text.endswith(".") and not rest
        )
        if not (is_heading or is_title or (is_lead_in and not rest)):
            self.sentences.append(sentence)
        if rest:
            inner = self._labelled(label, rest, scope, below, is_item=is_item)
        elif is_item or is_lead_in:
            inner = self._labelled(label, Excerpt(), scope, below, is_item=is_item, is_heading=is_heading)
        else:
            inner = self._plain(sentence, scope)
        if attitude != "asserted":
            self.links[start:] = [each for each in self.links[start:] if each.relation.startswith(DENIAL)]
        return inner

    def _say(self, text: Excerpt, scope: Scope) -> Said:
        said = Sentences(self.names).read(text, scope)
        self.links += said.links
        return said

    def _plain(self, sentence: Excerpt, scope: Scope) -> Scope:
        """In a section's prose, a sentence that opens with a drug or a symptom puts it forward."""
        said = self._say(sentence, scope)
        roles = (
            (Role.TREATMENT, Role.AVOIDED)
            if scope.is_explaining
            else (Role.TREATMENT, Role.AVOIDED, Role.SYMPTOM, Role.SIDE_EFFECT)
        )
        frames = (
            scope.frames
            if said.is_list and not scope.is_explaining
            else tuple(f for f in scope.frames if f.role in roles)
        )
        self._imply(
            [
                name
                for name in said.leading
                if (name.is_sure or len(said.leading) > 1) and (said.is_list or "exposure" not in name.kinds)
            ],
            replace(scope, frames=frames),
        )
        return _after(said, scope)

    def _imply(self, names: Sequence[Name], scope: Scope) -> bool:
        """Puts each name in the one role that it fits."""
        found = []
        for name in names:
            fitting = [frame for frame in scope.frames if fits(frame.role, name)]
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

    def _labelled(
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
        is_retracted = bool(_RETRACTS.search(remark) or DOUBT.search(remark.lower())) and not scope.has(Role.AVOIDED)
        is_topic = said.opens and not (names and is_item and (said.is_list or not (rest or below)))
        if is_topic:
            inner = replace(
                _after(said, scope), frames=self._frames(label, said, scope, is_heading=is_heading), is_explaining=False
            )
            inner = inner if rest or below else _after(said, scope)
        elif (
            not any(name.kinds for name in names)
            and changes_topic(label.text.lower())
            and (rest or below or is_heading)
        ):
            inner = replace(scope, frames=_NOTHING)
        elif said.is_list and (owned := _as_owner(names, scope)):
            inner = owned
        else:
            is_category = not any(name.concept or name.is_treatment for name in names) and (
                is_heading or self._holds_members(rest, below, scope)
            )
            members = said.leading if is_item and not is_category and not is_retracted else ()
            if scope.is_explaining:
                members = [
                    name
                    for name in members
                    if name.is_treatment
                    or (said.is_list and name.is_sure and scope.subject and _is_plural(scope.subject[0]))
                ]
            stated = self._imply(members, scope)
            inner = replace(_after(said, scope), is_explaining=scope.is_explaining or stated or bool(names))
            if names and "disease" in names[0].kinds and said.is_list and below:
                frames = tuple(replace(frame, about=scope.about(frame)) for frame in scope.frames)
                inner = replace(inner, condition=names[0], frames=frames)
        return self._rest(rest, inner, below, is_retracted=is_retracted) if rest else inner

    def _rest(self, rest: Excerpt, scope: Scope, below: Sequence[Block], *, is_retracted: bool) -> Scope:
        label, more = _split_label(rest)
        if more or (below and rest.text.endswith(":")):
            return self._labelled(label, more, scope, below, is_item=True)
        said = self._say(rest, scope)
        names = list(() if is_retracted else said.leading)
        if scope.is_explaining:
            lists = (scope.subject and _is_plural(scope.subject[0])) or re.search(rf"(?i)\b{EXAMPLES}", rest.text)
            names = [
                name
                for name in names
                if name.is_sure and (lists or (scope.has(Role.TREATMENT, Role.AVOIDED) and not name.is_condition))
            ]
        elif not any(name.is_sure for name in names) and len(names) < 2 and not said.is_list:
            names = []
        self._imply(names, scope)
        drugs = tuple(name for name in names if name.is_treatment)
        return replace(scope, drugs=drugs or scope.drugs, subject=scope.subject or said.subject)

    def _frames(self, label: Excerpt, said: Said, scope: Scope, *, is_heading: bool) -> tuple[Frame, ...]:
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
        texts = [rest] if rest else [_split_label(block.content)[0] for block in below]
        said = [Sentences(self.names).read(text, scope) for text in texts]
        names = (name for each in said if each.is_list or not rest for name in each.leading if name.is_sure)
        return any(fits(frame.role, name) for name in names for frame in scope.frames)

    def _table(self, rows: list[list[Excerpt]], scope: Scope) -> None:
        header, *body = rows
        if not re.search(r"[^\W\d_]", "".join(row[0].text for row in body)):
            header, *body = (row[1:] or row for row in rows)
        topics = [Sentences(self.names).read(cell, scope) for cell in header]
        compares = any(
            topic.is_list and topic.leading[:1] and topic.leading[0].standing != "phrase" for topic in topics[1:]
        )
        for row in body:
            start = len(self.links)
            self.sentences.append(joined(row))
            if compares:
                self._compared(row, topics, scope)
            elif (
                not self._column(header[0], scope)
                and (asked := self._column(row[0], scope))
                and not self.names.sure(row[0])
            ):
                for sentence in (sentence for cell in row[1:2] for sentence in cell.sentences()):
                    self._rest(sentence, asked, (), is_retracted=bool(_RETRACTS.search(sentence.text)))
            else:
                self._described(row, header, scope)
            self._settle(start)

    def _compared(self, row: list[Excerpt], topics: list[Said], scope: Scope) -> None:
        """Each column is about its own disease or drug, and each row about one topic or symptom."""
        for topic, cell in zip(topics[1:], row[1:], strict=False):
            if cell and (
                owned := _as_owner([name for name in topic.leading if name.is_sure], replace(scope, frames=()))
            ):
                frames = tuple(replace(frame, about=()) for frame in scope.frames if frame.role == Role.SYMPTOM)
                inner = replace(
                    owned, frames=frames or ((Frame(Role.SYMPTOM),) if owned.condition != scope.condition else ())
                )
                start = len(self.links)
                sentences = list(cell.sentences())
                inner = self._labelled(row[0], sentences[0], inner, (), is_item=True)
                for sentence in sentences[1:]:
                    inner = self._plain(sentence, inner)
                self.links[start:] = [
                    each if each.span and each.span[0] >= cell.span[0] else replace(each, span=cell.span)
                    for each in self.links[start:]
                ]

    def _described(self, row: list[Excerpt], header: list[Excerpt], scope: Scope) -> None:
        """The first cell is an item, and each further one says what its column's heading asks."""
        listed = self._column(header[0], scope) or scope
        is_retracted = any(_RETRACTS.search(cell.text) and len(cell.text.split()) > 1 for cell in row[1:])
        inner = self._labelled(
            row[0], Excerpt(), replace(listed, frames=()) if is_retracted else listed, (), is_item=True
        )
        if not inner.subject and listed.frames:
            inner = replace(inner, is_explaining=False)
        for heading, cell in zip(header[1:], row[1:], strict=False):
            own = self._column(heading, inner)
            if own is None and _COLUMN_OF_USES.search(heading.text) and inner.drugs:
                own = replace(inner, frames=(Frame(Role.TREATED),), is_explaining=False)
            elif own is None:
                lists = _COLUMN_OF_NAMES.search(heading.text) or _COLUMN_OF_KINDS.search(heading.text)
                own = replace(inner, frames=listed.frames if lists else ())
            if is_retracted:
                own = replace(own, frames=tuple(frame for frame in own.frames if frame.role != Role.TREATMENT))
            for sentence in cell.sentences():
                after = self._rest(sentence, own, (), is_retracted=bool(_RETRACTS.search(sentence.text)))
                inner = inner if _COLUMN_OF_KINDS.search(heading.text) else replace(inner, drugs=after.drugs)

    def _column(self, heading: Excerpt, scope: Scope) -> Scope | None:
        said = Sentences(self.names).read(heading, replace(scope, subject=()))
        if not said.opens or not any(cue.form == "noun" for cue in cues_in(heading.text.lower())):
            return None
        frames = self._frames(heading, said, scope, is_heading=False)
        # Beside a drug, "Effect" is what it is given for.
        frames = _NOTHING if frames[0].role == Role.EFFECT and scope.drugs else frames
        return replace(scope, frames=frames, is_explaining=False)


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


def _as_owner(names: Sequence[Name], scope: Scope) -> Scope | None:
    """The scope under a label that says whose list follows: a disease over drugs, or a drug over side effects."""
    if not names or names[0].standing == "phrase" or (scope.has(Role.TREATMENT) and fits(Role.TREATMENT, names[0])):
        return None
    first, roles = names[0], {frame.role for frame in scope.frames} - {Role.OTHER}
    is_form = bool(scope.condition and fold(scope.condition.text) in fold(first.text))
    if first.is_condition and (
        roles & {Role.TREATMENT, Role.AVOIDED, Role.GENE} or is_form or (not roles and "disease" in first.kinds)
    ):
        frames = tuple(replace(frame, about=tuple(names)) for frame in scope.frames)
        return replace(scope, condition=first, subject=tuple(names), frames=frames, is_explaining=False)
    if first.is_treatment and roles <= {Role.SIDE_EFFECT, Role.CONTRAINDICATION}:
        frames = tuple(replace(frame, about=()) for frame in scope.frames)
        return replace(scope, drugs=tuple(names), subject=tuple(names), frames=frames, is_explaining=False)
    return None


def _split_label(sentence: Excerpt) -> tuple[Excerpt, Excerpt]:
    masked = _BRACKETED.sub(lambda found: "_" * len(found[0]), sentence.text)
    found = _LABEL_END.search(masked)
    # Two dashes enclose an aside.
    if not found or (
        found[0].strip() != ":" and (masked.count(found[0]) > 1 or len(masked[: found.start()].split()) > 8)
    ):
        return sentence, Excerpt()
    return sentence[: found.start()], sentence[found.end() :]
