"""Claims that are spelled out one to a line: "a -> b", "(a, treats, b)", "cause: a, effect: b" or "a causes b"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise, product

from medprobe.claims import CAUSES, MAX_TERM_LENGTH
from medprobe.extraction.answers.grammar.names import is_term
from medprobe.extraction.answers.grammar.words import DOSE
from medprobe.extraction.answers.preparing.excerpts import is_marked_up
from medprobe.extraction.files.tables import add_row, triple_in
from medprobe.extraction.reading import Reading, excerpt
from medprobe.extraction.several import names_in
from medprobe.files.tables import split_rows
from medprobe.parsing.cues import Meaning, find_cues
from medprobe.parsing.denials import split_denial
from medprobe.parsing.fields import name_and_id, without_controls
from medprobe.parsing.json_scan import JsonObject, Value
from medprobe.parsing.lists import unbracketed, without_list_mark
from medprobe.parsing.record_shapes import Named, Row
from medprobe.parsing.relations import WORDINGS

Statement = tuple[str, str, str]

NOT_PLAIN = "not a plain claim"
_LONGEST_LINE = 4 * MAX_TERM_LENGTH
_MOST_WORDS = 10
_LAST_BRACKETS = re.compile(r"\([^()]*\)\W*$")
_DECORATION = re.compile(
    r"\*\*|__|`|\$|[\u2600-\u2793\U0001f300-\U0001faff]\ufe0f?|\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\](?![\w-])"
)
_FURNITURE = re.compile(r"(?:```|~~~)\w*|[\W_]*|(?:graph|flowchart) [A-Z]{2};?|(?:strict )?digraph\b.*\{|sep=.|// .*")
_ARROW = re.compile(
    r"(?P<both><[-=]+>|[↔⇄⇔⟷])|(?P<back><-+|[←⟵])"
    r"|(?:-+\[:?(?P<boxed>[\w ]{1,40})\]|--(?P<inline>[\w ]{1,40}))?"
    r"(?:[-–—=]{1,4} ?(?:\\?>|&gt;)|[→⟶⇒⟹➔➜➝➞➡]\ufe0f?|\\(?:long)?rightarrow|\\to\b)(?:\|(?P<piped>[\w ]{1,40})\|)?"
)
_ADVERBS = r"(?:(?:can|may|might|could|will|often|usually|commonly|frequently|sometimes|also|directly) ){0,3}"
# Without "is", these two are part of a name, as in "anaemia due to blood loss".
_WORDINGS = "|".join(
    sorted(
        WORDINGS.keys() - {"due to", "secondary to", "avoid", "indication", "contraindicated", "contraindication"},
        key=len,
        reverse=True,
    )
).replace(" ", "[ _]")
_COPULA = rf"(?:is|are|be) {_ADVERBS}(?:(?:an?|the) (?:major |common )?)?"
_VERB = re.compile(rf"(?i) {_ADVERBS}({_COPULA}(?:due|secondary) to|(?:{_COPULA})?(?:{_WORDINGS})) ")
_CLAUSE = re.compile(
    r"\b(?:[Tt]hat|[Ww]hich|[Ww]h(?:o|at|en|ether|ile|y)|[Hh]ow|[Ii]f|because|but|[Tt]h(?:is|ese|ere|ey)|[Ii]t|[Hh]ere"
    r"|is|are|was|were|has|have|do|does|include|includes|[Ww]e|[Yy]ou|following)\b|^(?:of|and|or|for|in|by) "
    r"|^(?i:the|an?|some|many|certain|other|several|common|main|possible) "
)
_CHAIN_BREAK = re.compile(r"(?:; ?|(?<=\w{3})\. |(?<!\d), (?![Tt]ype |[Ss]tage ))(?![^(]*\))")
_CROSSED_OUT = re.compile(r"(?i)(?:[-=][/x]|[/≠]|\bnot|\bnever|n['’]t)$")
_SENTENCE_END = re.compile(r"(?<=\w{3})[.;] (?=[A-Z])")
_EXPLANATION = re.compile(r": | [-–—] |—| \((?:\S+ ){4,}")
_LABEL = re.compile(
    r"(?i)(?:^|(?<=[ ,;|]))(disease|drug|symptom|gene(?:/protein)?|go term|process|cause|effect)( id)?: (?=\S)"
)
_ASIDE = re.compile(
    r"(?i)(?<=\S) \((?:(?:via|through|by|due to|because|from|in|if|when|with|after|over|as|e\.g\.|i\.e\.|such as|a"
    r"|the)[ ,][^()]*|(?:[^()]* )?(?:\w{3,}ly|direct|indirect|rare|common|often|sometimes|possible|risk factor))\)$"
)
_MORE_THAN_A_NAME = re.compile(r" (?:in|for|with|by|to|at|over|among|during|after|through|such as|like|including) ")
_ROUTE = re.compile(r"(?i)(?:oral|intravenous|iv|inhaled|topical|(?:low|high)-dose) ")
_PREDICATE = re.compile(
    r"[A-Za-z]+(?:_[A-Za-z]+)+|[a-z]+(?:[A-Z][a-z]+)+|(?i:(?:is|has|may|can|does)(?: [a-z]+){1,3}"
    r"|(?:[a-z]+ ){1,3}(?:of|to|by|with|in|for|on|from|against|as))|(?P<verb>[A-Za-z]{3,}[^siu]s(?: [a-z]+)?"
    r"|[a-z]{4,}(?:is|u)es)"
)
_DOT_ATTRIBUTES = re.compile(r" ?\[(?=\w+ ?=)")
# Mermaid's dotted and thick links, with or without words on them.
_DRAWN_LINK = re.compile(r"-\.(?:([\w ]{1,40})\.|\.*)->|==([\w ]{1,40})==>")
_DIAGRAM_NODE = re.compile(r"(\w{1,40})[\[({]{1,2}\"?([^\[\]{}\"]+?)\"?[\])}]{1,2}")


def _has_cue(text: str, *meanings: Meaning) -> bool:
    return any(found.cue.means in meanings for found in find_cues(text))


def _is_denied(text: str) -> bool:
    """ "NO synthase" is an enzyme."""
    return _has_cue(text.replace("NO synthase", ""), Meaning.NEGATION, Meaning.HEDGE, Meaning.PSEUDO)


def _bare(name: str) -> str:
    name = _ASIDE.sub("", name.strip(" .,;:!*_"))
    if name[:1] + name[-1:] in ("[]", "()", "“”", "''", '""') and not re.search(r"[\[\]()]", name[1:-1]):
        return name[1:-1].strip()
    return name


def _arrow_statements(text: str) -> list[Statement]:
    """The links of every chain on a line: "a -> b; c -> d" holds two chains."""
    arrows = list(_ARROW.finditer(text))
    breaks = [found for a, b in pairwise(arrows) if (found := _CHAIN_BREAK.search(text, a.end(), b.start()))]
    edges = [0, *(edge for found in breaks for edge in found.span()), len(text)]
    chains = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [statement for chain in chains for statement in _chain_statements(chain)] if arrows else []


def _chain_statements(text: str) -> list[Statement]:
    arrows = list(_ARROW.finditer(text))
    edges = [0, *(edge for arrow in arrows for edge in arrow.span()), len(text)]
    names = [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]
    names = [re.sub(r"(?i)^(?:cause|effect): ", "", name) for name in names]
    names[0] = names[0].rpartition(": ")[2]
    names[-1], *attributes = _DOT_ATTRIBUTES.split(names[-1], maxsplit=1)
    label = re.search(r'\blabel ?= ?"?([\w ]+)', "".join(attributes))
    names[-1] = _EXPLANATION.split(names[-1], maxsplit=1)[0]
    statements = []
    for arrow, first, second in zip(arrows, map(_bare, names), map(_bare, names[1:]), strict=False):
        wording = (arrow["boxed"] or arrow["inline"] or arrow["piped"] or (label and label[1]) or CAUSES).strip()
        if not arrow["back"]:
            statements.append((first, wording, second))
        if arrow["back"] or arrow["both"]:
            statements.append((second, wording, first))
    return statements


def _is_name(text: str) -> bool:
    return bool(text) and len(text.split()) <= _MOST_WORDS and not _CLAUSE.search(text) and not _is_denied(text)


def _is_prose(text: str) -> bool:
    """Whether what stands beside an arrow is part of a sentence that only mentions arrows."""
    wordy = len(text.split()) > _MOST_WORDS // 2 and _CLAUSE.search(text) is not None
    return wordy or text.endswith("(") or text.startswith(")")


def _sentence_statement(sentence: str) -> Statement | None:
    sentence = _EXPLANATION.split(sentence, maxsplit=1)[0] if _VERB.search(sentence.partition(": ")[0]) else sentence
    found = _VERB.search(sentence)
    if not found or sentence.endswith(("?", ":")):
        return None
    first, second = _bare(sentence[: found.start()].rpartition(": ")[2]), _bare(sentence[found.end() :])
    if not _is_name(first) or not _is_name(second) or _VERB.search(f" {second} ") or _is_denied(sentence):
        return None
    return first, re.sub(_ADVERBS, "", found[1].lower()), second


def states_a_claim(text: str) -> bool:
    """Whether `text` is a claim on its own."""
    return len(text) <= _LONGEST_LINE and bool(_arrow_statements(text) or _sentence_statement(text))


def _unfamiliar_triple(line: str) -> list[str] | None:
    """Three cells whose middle one is written like a relation, though the lexicon lacks it."""
    line = unbracketed(without_list_mark(line)).strip("| ")
    for mark in filter(line.__contains__, "\t|;,"):
        for _, cells in split_rows([line], mark):
            found = len(cells) == 3 and all(map(_is_name, cells[::2])) and _PREDICATE.fullmatch(cells[1])
            if found and not (found["verb"] and is_term(cells[1])):
                return cells
    return None


def is_notation(line: str, *, sentences: bool) -> bool:
    """Whether a line would count towards a text being a list of claims; with `sentences`, "a causes b" does."""
    if len(line) > _LONGEST_LINE:
        return False
    text = _DECORATION.sub("", split_denial(without_list_mark(without_controls(line)))[0]).strip()
    return bool(
        _ARROW.search(text)
        or (sentences and _plain_statements(text))
        or _labelled(text)
        or triple_in(line)
        or _unfamiliar_triple(line)
    )


def is_furniture(line: str) -> bool:
    """A fence, a rule, or the opening of a diagram."""
    return len(line) <= _LONGEST_LINE and bool(_FURNITURE.fullmatch(without_controls(line)))


def _plain_statements(text: str) -> list[Statement]:
    """Empty unless every sentence is two names and a relation."""
    statements = []
    for sentence in _SENTENCE_END.split(text):
        if text.startswith("#") or not (statement := _sentence_statement(sentence)):
            return []
        first, wording, second = statement
        # Without the last comma a list cannot be told from one name, as in "ear, nose and throat infection".
        several = re.split(r", (?:and |or )?", second) if re.search(", (?:and|or) ", second) else [second]
        statements += [(first, wording, name) for name in several]
    return statements


def _labelled(text: str) -> list[tuple[str, Value]]:
    parts = _LABEL.split(text)
    if len(parts) <= 4 or parts[0]:
        return []
    keys = [role + (suffix or "") for role, suffix in zip(parts[1::3], parts[2::3], strict=True)]
    return [(key, value.strip(" ,;|.")) for key, value in zip(keys, parts[3::3], strict=True)]


def _says_more(name: str) -> bool:
    """Whether it is a term with more words, as in "gout in older men", "oral iron" or "aspirin 75 mg"."""
    found = _MORE_THAN_A_NAME.search(name) or DOSE.search(name)
    route = _ROUTE.match(name)
    core = name[route.end() if route else 0 : found.start() if found else None].strip()
    return core != name and is_term(core) and not is_term(name)


@dataclass
class Notation:
    """Reads lines in order, since a diagram names its nodes once."""

    reading: Reading
    # In a list of claims, "a causes b" keeps its names as written, and any three cells around a verb are a triple.
    in_list: bool = True
    # Whether a line that is left alone will be read as prose.
    can_defer: bool = True
    # The names behind the short keys of a Mermaid diagram; None outside one.
    _diagram: dict[str, str] | None = None
    # The role "denied" or "unclear", while the line being read has a remark such as "(myth)".
    _attitude: dict[str, Named] = field(default_factory=dict)

    def add(self, number: int, line: str) -> bool:
        """False if the line is not in any notation, and so was neither read nor listed."""
        if len(line) > _LONGEST_LINE:
            return False
        text = without_controls(line)
        if _FURNITURE.fullmatch(text):
            self._diagram = {} if text.startswith(("graph", "flowchart")) else self._diagram
            return True
        if (cells := triple_in(line)) and not _ARROW.search(cells[0]):
            add_row(self.reading, number, cells)
            return True
        if self.can_defer and "? " in text and not _ARROW.search(text):
            return False
        text, attitude = split_denial(without_list_mark(text))
        text = _DECORATION.sub("", text).strip()
        remark = _EXPLANATION.search(text, max(text.rfind(">"), text.rfind("→"), 0))
        remark = remark or _LAST_BRACKETS.search(text)
        if attitude == "asserted" and remark and _has_cue(text[remark.start() :], Meaning.HEDGE):
            attitude = "unclear"
        self._attitude = {} if attitude == "asserted" else {attitude: Named(id="the remark after it")}
        if self._diagram is not None:
            text = _DRAWN_LINK.sub(lambda link: f"--{link[1] or link[2] or ''}-->", text)
            self._diagram.update(_DIAGRAM_NODE.findall(text))
            text = _DIAGRAM_NODE.sub(r"\1", text)
        statements = _arrow_statements(text) or self._statements(text)
        if statements and self._attitude and (len(_ARROW.findall(text)) > 1 or _SENTENCE_END.search(text)):
            self.reading.skip(number, f"denies or doubts a link, without saying which: {excerpt(line)}")
        elif statements:
            if not self.in_list and any(_is_prose(name) for each in statements for name in each[::2]):
                return False
            self._add_statements(number, statements)
        elif pairs := _labelled(text):
            self.reading.add_record(JsonObject(number, [*pairs, ("polarity", attitude)], closed=True))
        elif self.in_list and (cells := _unfamiliar_triple(line)):
            add_row(self.reading, number, cells)
        else:
            return False
        return True

    def _statements(self, text: str) -> list[Statement]:
        statements = _plain_statements(text) if self.in_list else []
        deferred = (
            self.can_defer
            and statements
            and (is_marked_up(text) or any(_says_more(name) for each in statements for name in each[::2]))
        )
        return [] if deferred else statements

    def _add_statements(self, number: int, statements: list[Statement]) -> None:
        for first, wording, second in statements:
            # The format line of a prompt, which a reply often repeats.
            if (first.lower(), second.lower()) == ("cause", "effect"):
                continue
            names = [(self._diagram or {}).get(name, name) for name in (first, second)]
            if _CROSSED_OUT.search(first):
                self.reading.skip(number, f"denies a link, so it is no claim: {excerpt(' -> '.join(names))}")
                continue
            if any(map(_is_prose, names)):
                self.reading.skip(number, f"a sentence rather than two names: {excerpt(' -> '.join(names))}")
                continue
            for pair in product(self._names(first), self._names(second)):
                subject, target = (Named(*name_and_id(name)) for name in pair)
                roles = {"subject": subject, "relation": Named(wording), "object": target}
                self.reading.add(Row(number, roles | self._attitude))

    def _names(self, end: str) -> list[str]:
        if self._diagram is None:
            return names_in(end, self.reading.warn)
        return [self._diagram.get(key.strip(), key) for key in end.split("&")]


def skip_line(reading: Reading, number: int, line: str) -> None:
    long = f"longer than the limit of {_LONGEST_LINE:,} characters" if len(line) > _LONGEST_LINE else None
    reading.skip(number, f"{long or NOT_PLAIN}: {excerpt(line)}")


def add_lines(reading: Reading, lines: Iterable[tuple[int, str]]) -> None:
    """Numbered lines that must each spell out a claim, as in a sheet or a JSON list."""
    notation = Notation(reading, can_defer=False)
    for number, line in lines:
        if not notation.add(number, line):
            skip_line(reading, number, line)
