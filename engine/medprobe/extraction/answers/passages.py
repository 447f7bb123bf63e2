"""Reads the sentences of a paragraph, an item or a cell, each in the light of those before it."""

from dataclasses import replace

from medprobe.extraction.answers.context import Context
from medprobe.extraction.answers.grammar.names import Name, placeless
from medprobe.extraction.answers.grammar.pieces import Splitter
from medprobe.extraction.answers.links import NOTHING, REMEDIES, Frame, Link, Names, has_condition, links_of
from medprobe.extraction.answers.preparing.excerpts import Excerpt
from medprobe.extraction.answers.sentences import Said, read_sentence
from medprobe.parsing.cues import Meaning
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
        if sentence.text.endswith("?"):
            return Said(opens=said.opens, subject=said.subject, has_verb=True)
        self.links += [link if link.span else replace(link, span=sentence.span) for link in said.links]
        return said

    def add_members(self, names: Names, context: Context, *, is_list: bool = False) -> None:
        """Adds names to the list that the context is in. With `is_list`, they need not be terms."""
        if frame := context.frame:
            members = [name for name in names if (name.is_sure or is_list) and not (context.offers and name.is_habit)]
            self.links += links_of(frame, members, context.about(frame), is_list=is_list)

    def read(self, text: Excerpt, context: Context, label: Names | None = None) -> tuple[Context, Said]:
        """The context after the text, and what its last sentence said. `label` is None outside a list."""
        said = Said()
        for place, sentence in enumerate(text.sentences()):
            if not context.is_near and any(
                name.key == topic.key for name in self.names_in(sentence) for topic in context.conditions
            ):
                context = replace(context, is_near=True)
            said = self.sentence(sentence, context)
            if context.frame and (not place or (label is not None and context.frame.meaning in REMEDIES)):
                self._add_leading(said, context, context.frame, label)
            context = self._after(sentence, said, context, label)
        return context, said

    def _add_leading(self, said: Said, context: Context, frame: Frame, label: Names | None) -> None:
        """The names that open a sentence in a list, as in "Beta blockers: drugs such as atenolol slow the heart"."""
        if frame.lists_agents and frame.meaning in REMEDIES:
            is_described = frame.meaning == Meaning.PREVENTION and said.has_verb
            leading = [name for name in said.leading if not said.has_verb or name.kinds != {"chemical"}]
            self.add_members(() if said.objects or said.has_own or is_described else leading, context)
        elif label is not None or not said.has_verb:
            # After a label that is a member, only its examples are: "Asthma: wheeze" lists one cause of cough.
            members = [name for name in label or () if name.is_sure]
            names = [name for name in said.leading if not members or any(_may_be_kind(name, each) for each in members)]
            is_list = not said.has_verb and not members and any(name.is_sure for name in names)
            self.add_members(names, context, is_list=is_list)

    def _after(self, sentence: Excerpt, said: Said, context: Context, label: Names | None) -> Context:
        subject = placeless(name for name in said.subject if name.is_sure or name.may_be_drug)
        is_defined = said.defines and len(subject) == 1 and not has_condition(label or ())
        if said.has_verb:
            context = context.turned_to(
                [name for name in subject if name.is_treatment or (name.is_disease and is_defined)]
            )
        if (opens := said.opens) and _names_a_topic(opens) and not (said.links and context.is_on_condition):
            context = context.turned_to(opens.about or ())
        if not context.drugs and not label:
            drugs = {name.key: name for name in self.names_in(sentence) if name.is_drug}
            context = replace(context, drugs=placeless(drugs.values()) if len(drugs) == 1 else ())
        # In an answer on a drug, "it" after a sentence on a side effect could be either.
        if context.is_on_drugs and has_condition(subject):
            subject = ()
        # "It" cannot mean a plural.
        keeps_subject = not subject and (label or all(name.text.endswith("s") for name in said.subject))
        is_aside = said.opens == NOTHING or (
            said.opens is not None and said.opens.meaning == Meaning.DRUG and not said.opens.about
        )
        carried = (context.carried if is_aside else None) or said.opens or (None if said.links else context.carried)
        subject = context.subject if keeps_subject else subject
        return replace(context, subject=subject, carried=carried, follows_label=False)


def _names_a_topic(frame: Frame) -> bool:
    is_owned = frame.lists_agents and frame.meaning in (*REMEDIES, Meaning.SYMPTOM, Meaning.CAUSE)
    return is_owned and len(frame.about or ()) == 1


def _may_be_kind(name: Name, group: Name) -> bool:
    if group.standing == "known" and group.is_condition and not (group.text.endswith("s") and name.is_disease):
        return bool(name.concept and group.concept in current().ancestors(name.concept))
    return (name.is_sure and not name.is_mere_symptom) or group.is_mere_symptom
