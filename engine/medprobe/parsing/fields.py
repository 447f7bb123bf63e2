"""What a column heading or JSON key stands for, and the name and id inside a value."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from medprobe.parsing.folding import tidy, without_markup

# "given" is the id as a model wrote it, in medprobe's own exports, where "id" is what grounding found.
Slot = Literal["text", "id", "given"]


def _by_word(words_by_role: dict[str, str]) -> dict[str, str]:
    return {word: role for role, words in words_by_role.items() for word in words.split()}


_ROLES = _by_word(
    {
        "subject": "subject subj",
        "object": "object obj",
        "source": "source from head src",
        "target": "target to tail dst",
        "relation": "relation relationship predicate rel",
        "cause": "cause exposure",
        "effect": "effect outcome consequence",
        "disease": "disease condition disorder diagnosis diagnoses illness indication",
        "drug": "drug medication medicine treatment chemical compound therapy therapies",
        "symptom": "symptom sign phenotype",
        "gene": "gene protein",
        "process": "process pathway",
    }
)
_ONTOLOGIES = _by_word(
    {
        "disease": "doid do mondo omim orpha orphanet",
        "drug": "chebi drugbank rxnorm chembl",
        "symptom": "symp hp hpo",
        "gene": "hgnc ncbigene entrez",
        "process": "go",
    }
)
_ID_WORDS = frozenset(["id", "identifier", "code", "curie", "accession", "mesh"])
_NAME_WORDS = frozenset(["name", "label", "term", "text", "symbol"])
_FILLERS = frozenset(
    ["ontology", "associated", "related", "biological", "genetic", "generic", "common", "node", "concept", "or", "and"]
)
_AVOIDED = re.compile(
    r"(?i)contraindicated[ _]?(?:drug|medication|medicine)s?|(?:drug|medication|medicine)s?[ _]?to[ _]?avoid"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_PREFIXES = "|".join([*_ONTOLOGIES, "symptom"])
_ID = rf"(?:[A-Za-z]{{2,12}}: ?[A-Za-z]{{0,2}}\d{{1,12}}|(?i:{_PREFIXES})(?:_\d{{1,12}}|: ?[\w?-]{{1,20}}))"
_ONLY_ID = re.compile(_ID)
_NAME_THEN_ID = re.compile(rf"(?P<text>.+?) ?[(\[](?:(?i:id):? )?(?P<id>{_ID})[)\]]")
_ID_THEN_NAME = re.compile(rf"(?P<id>{_ID})(?: ?\((?P<bracketed>.+)\)|(?: ?[:!|,]| [-–—])? (?P<text>.+))")
_LONGEST_WITH_ID = 600
_NOTHING = frozenset(
    [
        *("", "-", "--", "---", "–", "—", ".", "?", "??", "???", "...", "…", "\\n"),
        *("n/a", "n.a.", "n/d", "#n/a", "<na>"),
        *("none", "nil", "null", "nan", "undefined", "unknown", "missing", "tbd", "(blank)", "(empty)", "(none)"),
        *("not applicable", "not available", "not specified", "not reported", "none known"),
    ]
)
_NO_ID = _NOTHING | {"na", "not found", "no id"}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z][A-Z/0_]{1,12}[!?]|Err:5\d\d")
# What a program numbers its nodes with: "1", "n12", "C0004096", "K40.9", "B", a UUID or an address.
_KEY = re.compile(r"[A-Za-z]|(?=\S*\d)(?:[\w.:/#-]+)|https?://\S+")
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_WRAPPERS = ("**", "__", "*", "`", '"')


class Field(NamedTuple):
    """`role` is None for a bare "name" or "id", which belongs to whatever it stands beside."""

    role: str | None
    slot: Slot


def _singular(word: str) -> str:
    forms = (word, word.removesuffix("s"), word.removesuffix("es"))
    return next((form for form in forms if form in _ROLES or form in _ID_WORDS or form in _NAME_WORDS), word)


@lru_cache(maxsize=4096)
def field_of(key: str) -> Field | None:
    """Read "Disease ID", "drugName" or "GO term"; None for a key about something else, such as "drug_class"."""
    if _AVOIDED.fullmatch(key):
        return Field("avoided", "text")
    plain = re.sub(r"(?i)chebi|doid|mesh|ids?(?![a-z])", lambda found: f" {found[0].lower()} ", key[:80])
    words = [_singular(word.lower()) for word in _WORD.findall(plain)]
    words = [word for word in words if word not in _FILLERS]
    roles = {_ROLES[word] for word in words if word in _ROLES}
    ontologies = {_ONTOLOGIES[word] for word in words if word in _ONTOLOGIES}
    rest = {word for word in words if word not in _ROLES and word not in _ONTOLOGIES}
    if roles == {"relation"}:
        return Field("relation", "text") if rest <= {"type", *_NAME_WORDS} else None
    if not words or len(roles or ontologies) > 1 or not rest <= {"given", *_ID_WORDS, *_NAME_WORDS}:
        return None
    role = next(iter(roles or ontologies), None)
    if rest & _ID_WORDS and not rest & {"name"}:
        return Field(role, "given" if "given" in rest else "id")
    # "DOID" and "disease DOID" hold ids, but "GO process" and "GO term" hold names.
    return Field(role, "id" if ontologies and not rest and "process" not in roles else "text")


def is_id(text: str) -> bool:
    """Whether `text` has the form PREFIX:123, right or wrong."""
    return _ONLY_ID.fullmatch(text) is not None


def is_key(text: str) -> bool:
    """Whether `text` may be a mere key, to which a name beside it is preferred."""
    return _KEY.fullmatch(text) is not None


def is_class(text: str) -> bool:
    """Whether a node's label says what sort of thing it is, as ":Drug" does, and not which."""
    return text.startswith((":", "biolink:")) or text.lower() in _ROLES or text.lower() in ("node", "entity", "concept")


def is_spreadsheet_error(text: str) -> bool:
    """Whether `text` is what a broken formula leaves, such as "#REF!"."""
    return _SPREADSHEET_ERROR.fullmatch(text) is not None


def is_nothing(name: str) -> bool:
    """Whether a name only marks an empty place. R writes "NA", while "Na" is sodium."""
    return name.lower() in _NOTHING or name == "NA"


def role_of_id(identifier: str) -> str | None:
    """What kind of thing an id's prefix stands for."""
    prefix = re.split("[:_]", identifier, maxsplit=1)[0].lower()
    return _ONTOLOGIES.get(prefix) or (prefix if prefix in ("disease", "drug", "symptom", "gene") else None)


def without_controls(text: str) -> str:
    """Like `tidy`, and also without the colour codes of text that was copied from a terminal."""
    return tidy(TERMINAL_COLOUR.sub("", text))


def plain_name(text: str) -> str:
    """`text` without spacing, colour codes, HTML, emphasis or quotes around it."""
    name = without_controls(without_markup(text))
    for mark in _WRAPPERS if name.startswith(_WRAPPERS) else ():
        if len(name) > 2 * len(mark) and name.startswith(mark) and name.endswith(mark):
            inner = name[len(mark) : -len(mark)]
            name = name if mark in inner else inner.strip()
    return name


def name_and_id(value: str, slot: Slot = "text") -> tuple[str | None, str | None]:
    """Split "Asthma (DOID:2841)" or "DOID:2841 Asthma". Placeholders such as "N/A" give neither."""
    text = plain_name(value)
    if is_nothing(text) or (slot != "text" and (text.lower() in _NO_ID or is_spreadsheet_error(text))):
        return None, None
    if len(text) <= _LONGEST_WITH_ID and (":" in text or "_" in text):
        if is_id(text):
            return None, text
        if found := _NAME_THEN_ID.fullmatch(text):
            return plain_name(found["text"]), found["id"]
        if (found := _ID_THEN_NAME.fullmatch(text)) and (found["bracketed"] or role_of_id(found["id"])):
            return plain_name(found["bracketed"] or found["text"]), found["id"]
    return (text, None) if slot == "text" else (None, text)
