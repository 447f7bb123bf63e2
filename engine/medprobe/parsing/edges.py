"""Which of a node's values is its name, and which of an edge's is its relation."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from medprobe.parsing.fields import is_class, is_id, is_key
from medprobe.parsing.relations import is_known

_NAME_KEYS = ("name", "preferredname", "displayname", "nodename", "label", "nodelabel", "text", "sharedname", "title")
_RELATION_KEY = re.compile(
    r"(?:edge|link|interaction|association)(?:type|label|name)?|label|verb|type|metaedge|property|sharedinteraction"
)
_NO_RELATION = frozenset(["", "directed", "undirected", "mutual"])
_NUMBERED = re.compile(r"(?i)(?:n|v|node)?[ _]?\d+|[a-z]")
_LONGEST_WORDING = 60


@lru_cache(maxsize=4096)
def _bare(key: str) -> str:
    return re.sub(r"[^a-z]", "", key[:80].lower())


_CYPHER_NODE = re.compile(r"\(\w{0,40}(?::\w{1,40}){0,5} ?\{name: ?([\"'])([^{}\n]{1,200}?)\1(?:,[^{}\n]{0,500})?\}\)")


def node_name(key: str, data: Mapping[str, str]) -> str:
    """The name of the node `key`. Neo4j's label is a class such as ":Drug", and igraph's name a number."""
    values = {_bare(title): value for title, value in data.items()}
    written = [values[title] for title in _NAME_KEYS if values.get(title)]
    names = [name for name in written if not is_class(name)]
    telling = [name for name in names if name != key and not _NUMBERED.fullmatch(name) and not is_id(name)]
    classes = [name for name in written if not name.startswith(":")] if is_key(key) else []
    return (telling or names or classes or [key])[0]


def relation_key(pairs: Iterable[tuple[str, str]], *, implied: bool) -> str | None:
    """Among keys that have no other use, the one that holds the relation.

    Any key may hold a wording of the lexicon. Unless the ends have `implied` a relation, as "disease" and "drug" do,
    keys such as "Edge Label" hold it whatever they say.
    """
    filled = [(key, value) for key, value in pairs if value.lower() not in _NO_RELATION]
    labels = [] if implied else [key for key, _ in filled if _RELATION_KEY.fullmatch(_bare(key))]
    known = [
        key for key, value in filled if len(value) <= _LONGEST_WORDING and value[-1:].isalpha() and is_known(value)
    ]
    return next(iter([key for key in known if key in labels] or known or labels), None)


def with_cypher_nodes_named(text: str) -> str:
    """Each "(:Drug {name: 'aspirin'})" as "(aspirin)", padded so that offsets hold."""
    return _CYPHER_NODE.sub(lambda node: f"({node[2]})".ljust(len(node[0])), text) if "{name:" in text else text
