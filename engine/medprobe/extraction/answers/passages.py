"""Reads the sentences of a paragraph, an item or a cell, each in the light of those before it."""

from dataclasses import replace

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import Name, placeless
from medprobe.extraction.answers.grammar.pieces import Splitter
from medprobe.extraction.answers.links import NOTHING, Link, Names, has_condition, is_remedy, links_of
from medprobe.extraction.answers.preparing.excerpts import Excerpt
from medprobe.extraction.answers.sentences.gist import Gist
from medprobe.extraction.answers.sentences.reading import Said, read_sentence
from medprobe.parsing.cues import Meaning
from medprobe.relations import DENIAL, TREATED_BY
from medprobe.vocabulary.concepts import current

_NO_CONTEXT = Context()


class Passages:
    """Gathers the links of one answer."""

    def __init__(self, splitter: Splitter) -> None:
        self._splitter = splitter
        self.links: list[Link] = []
        self.aliases: list[tuple[Name, Name]] = []

    def names_in(self, text: Excerpt) -> list[Name]:
        pieces = (piece for sentence in text.sentences() for piece in self._splitter.pieces(sentence))
        return [piece.name for piece in pieces if piece.name and piece.name.is_sure]

    def peek(self, text: Excerpt, context: Context = _NO_CONTEXT) -> Said:
        """What the first sentence says, without keeping its links."""
        return read_sentence(self._splitter.pieces(next(text.sentences(), text)), context)

    def sentence(self, sentence: Excerpt, context: Context) -> Said:
        said = read_sentence(self._splitter.pieces(sentence), context)
        self.aliases += said.aliases
        if said.opens and said.opens.about:
            said.opens = replace(said.opens, about=placeless(said.opens.about))
        if said.carries and said.carries.about:
            said.carries = replace(said.carries, about=placeless(said.carries.about))
        if sentence.text.endswith("?"):
            return Said(gist=Gist(said.gist.subject, has_verb=True), opens=said.opens)
        # A sentence that names neither end says too little, unless a label has just named one.
        labelled = {name.key for name in context.label}
        links = (
            link
            for link in said.links
            if link.span or (link.relation != TREATED_BY and {link.subject.key, link.object.key} & labelled)
        )
        # What "does not treat" or "is no cure" is seldom the drug that was last named.
        links = (link for link in links if link.relation != DENIAL + TREATED_BY or _names_remedy(link, labelled))
        self.links += [link if link.span else replace(link, span=sentence.span) for link in links]
        return said

    def add_members(self, names: Names, context: Context, *, is_list: bool = False) -> None:
        """Adds names to the list that the context is in. With `is_list`, they need not be terms."""
        if frame := context.frame:
            members = [name for name in names if (name.is_sure or is_list) and not (context.offers and name.is_habit)]
            if frame.meaning == Meaning.OFFER:
                # "You may need:" also lists tests and advice.
                members = [name for name in members if name.is_drug and not name.is_measured]
            self.links += links_of(frame, members, context.about(frame), is_list=is_list)

    def read(self, text: Excerpt, context: Context, *, is_item: bool = False) -> tuple[Context, Said]:
        """The context after the text, and what its last sentence said."""
        said, context = Said(), replace(context, announced=None)
        for place, sentence in enumerate(text.sentences()):
            if not context.is_near and any(
                name.key == topic.key for name in self.names_in(sentence) for topic in context.conditions
            ):
                context = replace(context, is_near=True)
            said = self.sentence(sentence, context)
            if context.offers:
                self._add_remedies(said, context)
            elif not context.frame and context.announced and not said.opens:
                self._add_remedies(said, replace(context, frame=context.announced))
            elif context.frame and not place and (is_item or not said.gist.has_verb):
                self._add_findings(said, context)
            context = self._after(sentence, said, context)
        return context, said

    def _add_remedies(self, said: Said, context: Context) -> None:
        """The drugs in a list of remedies, as in "Beta blockers: drugs such as atenolol slow the heart"."""
        assert context.frame is not None
        is_described = context.frame.meaning in (Meaning.PREVENTION, Meaning.OFFER) and said.gist.has_verb
        remedies = [
            name
            for name in said.gist.mentioned
            if not said.gist.has_verb or not (name.kinds == {"chemical"} or name.is_measured)
        ]
        is_far = said.gist.has_verb and not (context.frame.about or context.is_near)
        self.add_members(() if is_described or is_far else remedies, context)

    def _add_findings(self, said: Said, context: Context) -> None:
        """After a label that is a member, only its examples are: "Asthma: wheeze" lists one cause of cough."""
        assert context.frame is not None
        frame, members = context.frame, [name for name in context.label if name.is_sure]
        takes_findings = frame.meaning not in (Meaning.AVOIDANCE, Meaning.INTERACTION) or not frame.lists_agents
        named = dict.fromkeys((*said.gist.leading, *(said.gist.mentioned if takes_findings else ())))
        named = named if not (members and said.gist.restates) else {}
        names = [name for name in named if not members or any(_may_be_kind(name, each) for each in members)]
        if said.gist.has_verb and frame.lists_symptoms:
            # A whole sentence in a list of symptoms may be about another disease.
            names = [name for name in names if name.is_mere_symptom and not said.links]
        self.add_members(names, context)

    def _after(self, sentence: Excerpt, said: Said, context: Context) -> Context:
        subject = placeless(name for name in said.gist.subject if name.is_sure or name.may_be_drug)
        if said.gist.has_verb:
            is_defined = said.defines and len(subject) == 1 and not has_condition(context.label)
            is_labelled = any(map(is_remedy, context.label))
            context = context.turned_to(
                [
                    name
                    for name in subject
                    if (name.is_treatment and not is_labelled) or (name.is_disease and is_defined)
                ]
            )
        if said.topic and not has_condition(context.label):
            context = context.turned_to([said.topic])
        if not context.drugs and not context.label:
            drugs = {name.key: name for name in self.names_in(sentence) if name.is_drug}
            context = replace(context, drugs=placeless(drugs.values()) if len(drugs) == 1 else ())
        # In an answer on a drug, "it" after a sentence on a side effect could be either.
        if (context.is_on_drugs and has_condition(subject)) or (context.label and not said.gist.has_verb):
            subject = ()
        is_aside = said.opens == NOTHING or (
            said.opens is not None and said.opens.meaning == Meaning.DRUG and not said.opens.about
        )
        carried = (None if is_aside else said.opens) or said.carries or (None if said.links else context.carried)
        announced = (None if is_aside else said.opens) or (None if said.gist.objects else context.announced)
        announced = announced if announced and announced.offers and announced.meaning != Meaning.OFFER else None
        subject = subject or (() if said.gist.subject else context.subject)
        return replace(context, subject=subject, carried=carried, announced=announced)


def _names_remedy(link: Link, labelled: set[str]) -> bool:
    return bool(link.object.span) or link.object.key in labelled


def _may_be_kind(name: Name, group: Name) -> bool:
    if group.standing == "known" and group.is_condition and not (group.text.endswith("s") and name.is_disease):
        return bool(name.concept and group.concept in current().ancestors(name.concept))
    return (name.is_sure and not name.is_mere_symptom) or group.is_mere_symptom
