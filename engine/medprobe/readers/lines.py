"""Claims in plain lines: "a -> b", "smoking causes emphysema", or names listed under "Causes of asthma".

Only plain statements are read. A denial, a question or a longer sentence is listed as skipped rather than guessed at.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise, product

from medprobe.claims import CAUSES, MAX_TERM_LENGTH
from medprobe.parsing.denials import split_denial
from medprobe.parsing.fields import name_and_id, without_controls
from medprobe.parsing.json_scan import JsonObject, Value
from medprobe.parsing.record_shapes import Named, Row
from medprobe.parsing.relations import WORDINGS
from medprobe.readers.reading import Reading, excerpt
from medprobe.readers.several import names_in
from medprobe.readers.tables import add_row, triple_in

Statement = tuple[str, str, str]

_LONGEST_LINE = 4 * MAX_TERM_LENGTH
_MOST_WORDS = 10
_BULLET = re.compile(r"(?:> ?)*(?:[-*+•‣◦▪–] |[•‣◦▪]|\(?\d{1,6}[.)] )")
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
_DENIAL = re.compile(
    r"(?i)\b(?:not|never|no(?! ?synthase)|neither|nor|cannot|rarely|unlikely|myth|false|fail(?:s|ed)? to)\b|n['’]t\b"
)
_CLAUSE = re.compile(
    r"\b(?:[Tt]hat|[Ww]hich|[Ww]h(?:o|at|en|ether|ile|y)|[Hh]ow|[Ii]f|because|but|[Tt]h(?:is|ese|ere|ey)|[Ii]t|[Hh]ere"
    r"|is|are|was|were|has|have|do|does|include|includes|[Ww]e|[Yy]ou|following)\b|^(?:of|and|or|for|in|by) "
)
_CHAIN_BREAK = re.compile(r"(?:; ?|(?<=\w{3})\. |(?<!\d), (?![Tt]ype |[Ss]tage ))(?![^(]*\))")
_CROSSED_OUT = re.compile(r"(?i)(?:[-=][/x]|[/≠]|\bnot|\bnever|n['’]t)$")
_SENTENCE_END = re.compile(r"(?<=\w{3})[.;] (?=[A-Z])")
_EXPLANATION = re.compile(r": | [-–—] |—| \((?:\S+ ){4,}")
_LABEL = re.compile(
    r"(?i)(?:^|(?<=[ ,;|]))(disease|drug|symptom|gene(?:/protein)?|go term|process|cause|effect)( id)?: (?=\S)"
)
_HEADING = re.compile(
    r"(?i)(?:(?:direct|common|main|key|major|possible) )*"
    r"(causes|effects|complications|consequences|symptoms|treatments|drugs|medications|genes)(?: (?:of|for) (.+))?"
)
_UNDER_HEADING = {
    "causes": "is caused by",
    "symptoms": "has symptom",
    "genes": "associated gene",
    **dict.fromkeys(("effects", "complications", "consequences"), CAUSES),
    **dict.fromkeys(("treatments", "drugs", "medications"), "treated by"),
}
_DOT_ATTRIBUTES = re.compile(r" ?\[(?=\w+ ?=)")
_DIAGRAM_NODE = re.compile(r"(\w{1,40})[\[({]{1,2}\"?([^\[\]{}\"]+?)\"?[\])}]{1,2}")


def _bare(name: str) -> str:
    name = name.strip(" .,;:!*_")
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
    return bool(text) and len(text.split()) <= _MOST_WORDS and not _CLAUSE.search(text) and not _DENIAL.search(text)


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
    if not _is_name(first) or not _is_name(second) or _VERB.search(f" {second} ") or _DENIAL.search(sentence):
        return None
    return first, re.sub(_ADVERBS, "", found[1].lower()), second


def states_a_claim(text: str) -> bool:
    """Whether `text` is a claim on its own."""
    return len(text) <= _LONGEST_LINE and bool(_arrow_statements(text) or _sentence_statement(text))


@dataclass
class LineReader:
    """Reads lines in order, remembering the heading that they stand under."""

    reading: Reading
    # What a bare heading such as "Causes" is about.
    concept: str | None = None
    _heading: tuple[str, str] | None = None
    _indent: int | None = None
    # The names behind the short keys of a Mermaid diagram; None outside one.
    _diagram: dict[str, str] | None = None
    # The role "denied" or "unclear", while the line being read has a remark such as "(myth)".
    _attitude: dict[str, Named] = field(default_factory=dict)

    def add(self, number: int, line: str) -> None:
        if len(line) > _LONGEST_LINE:
            self.reading.skip(number, f"longer than the limit of {_LONGEST_LINE:,} characters: {excerpt(line)}")
            return
        text = without_controls(line)
        if _FURNITURE.fullmatch(text):
            self._diagram = {} if text.startswith(("graph", "flowchart")) else self._diagram
            return
        if (cells := triple_in(line)) and not _ARROW.search(cells[0]):
            add_row(self.reading, number, cells)
            return
        bullet = _BULLET.match(text)
        text, attitude = split_denial(text[bullet.end() if bullet else 0 :])
        self._attitude = {} if attitude == "asserted" else {attitude: Named(id="the remark after it")}
        text = _DECORATION.sub("", text).strip()
        if self._diagram is not None:
            self._diagram.update(_DIAGRAM_NODE.findall(text))
            text = _DIAGRAM_NODE.sub(r"\1", text)
        if self._attitude and (len(_ARROW.findall(text)) > 1 or _SENTENCE_END.search(text)):
            self.reading.skip(number, f"denies or doubts a link, without saying which: {excerpt(line)}")
        elif statements := _arrow_statements(text):
            self._add_statements(number, statements)
        elif len(parts := _LABEL.split(text)) > 4 and not parts[0]:
            keys = [role + (suffix or "") for role, suffix in zip(parts[1::3], parts[2::3], strict=True)]
            pairs: list[tuple[str, Value]] = [(k, v.strip(" ,;|.")) for k, v in zip(keys, parts[3::3], strict=True)]
            self.reading.add_record(JsonObject(number, [*pairs, ("polarity", attitude)], closed=True))
        elif not self._is_heading(text, is_item=bool(bullet)):
            self._add_prose(number, text, len(line) - len(line.lstrip()) if bullet else None)

    def _is_heading(self, text: str, *, is_item: bool) -> bool:
        found = _HEADING.fullmatch(text.strip("#*: "))
        about = found and (found[2] or self.concept)
        if found and about and _is_name(about) and not _VERB.search(f" {about} "):
            self._heading, self._indent = (about, _UNDER_HEADING[found[1].lower()]), None
            return True
        marked = text.startswith("#") or (text.endswith(":") and not is_item)
        if marked or not is_item:
            self._heading = None
        return marked and not states_a_claim(text.strip("#: "))

    def _add_prose(self, number: int, text: str, indent: int | None) -> None:
        if self._heading and indent is not None:
            self._indent = indent if self._indent is None else self._indent
            name = _bare(_EXPLANATION.split(text, maxsplit=1)[0])
            # An item that ends in a colon is a category, and its own items are set deeper.
            if indent == self._indent and _is_name(name) and not text.endswith(":") and not states_a_claim(name):
                self._add_statements(number, [(*self._heading, name)])
                return
        for sentence in _SENTENCE_END.split(text):
            if not text.startswith("#") and (statement := _sentence_statement(sentence)):
                first, wording, second = statement
                # Without the last comma a list cannot be told from one name, as in "ear, nose and throat infection".
                several = re.split(r", (?:and |or )?", second) if re.search(", (?:and|or) ", second) else [second]
                self._add_statements(number, [(first, wording, name) for name in several])
            elif _VERB.search(sentence) and _DENIAL.search(sentence):
                self.reading.skip(number, f"denies or doubts a link, so it is no claim: {excerpt(sentence)}")
            else:
                self.reading.skip(number, f"not a plain claim: {excerpt(sentence)}")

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
