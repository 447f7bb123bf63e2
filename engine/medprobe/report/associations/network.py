"""The part of a dataset that fits one picture, and where its terms go.

Each step of a record has a column of its own (disease, then drug, symptom or gene, then process), so that lines
run only between neighbouring columns.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from medprobe.claims import Claim, Term
from medprobe.parsing.folding import fold

_ROWS = 12
_MOST_LINKS = 30
_MOST_LINKS_WITH_PROCESSES = 20
_FEWEST_PER_DISEASE = 5

# The column and the folded name: anemia the disease and anemia the symptom are two nodes.
Key = tuple[int, str]
Link = tuple[Key, Key]


@dataclass(frozen=True, slots=True)
class Network:
    terms: dict[Key, Term]
    columns: dict[Key, int]
    links: dict[Link, Claim]
    # Different links among all the claims given.
    total: int


def link_of(claim: Claim) -> Link:
    column = 1 if claim.relation == "involved_in" else 0
    return (column, fold(claim.subject.text)), (column + 1, fold(claim.object.text))


def _chosen(links: Sequence[Link]) -> list[Link]:
    """The links of the best connected diseases, with the processes of their genes."""
    onward: dict[Key, list[Link]] = defaultdict(list)
    for link in links:
        onward[link[0]].append(link)
    reached = {end for _, end in links}
    starts = sorted((key for key in onward if key not in reached), key=lambda key: -len(onward[key]))
    most = _MOST_LINKS_WITH_PROCESSES if any(key in reached for key in onward) else _MOST_LINKS
    each = most if len(links) <= most else max(_FEWEST_PER_DISEASE, most // max(len(starts), 1))
    first = [link for key in starts for link in onward[key][:each]][:most]
    genes = dict.fromkeys(end for _, end in first)
    return first + [link for key in genes for link in onward.get(key, [])[: max(1, most // len(genes))]]


def _groups(links: Sequence[Link]) -> list[list[Key]]:
    """The connected parts, each in depth-first order, which keeps neighbours close."""
    neighbours: dict[Key, list[Key]] = defaultdict(list)
    for start, end in links:
        neighbours[start].append(end)
        neighbours[end].append(start)
    seen: set[Key] = set()

    def walk(key: Key) -> list[Key]:
        if key in seen:
            return []
        seen.add(key)
        return [key, *(found for other in neighbours[key] for found in walk(other))]

    return [group for key in neighbours if (group := walk(key))]


def _columns(group: Sequence[Key], links: Sequence[Link]) -> dict[int, list[Key]]:
    """A tall part spreads to both sides of its diseases, unless a process joins the two sides."""
    middle = [key for key in group if key[0] == 1]
    left = set(middle[1::2]) if len(middle) > _ROWS and any(key[0] == 0 for key in group) else set()
    left |= {end for start, end in links if start in left}
    if any(start[0] == 1 and start not in left and end in left for start, end in links):
        left = set()
    columns: dict[int, list[Key]] = defaultdict(list)
    for key in group:
        columns[-key[0] if key in left else key[0]].append(key)
    return columns


def _placed(links: Sequence[Link]) -> dict[Key, int]:
    """The column of each name. Parts stand one above the other, and then side by side."""
    parts = [_columns(group, links) for group in _groups(links)]
    heights = [max(map(len, columns.values())) for columns in parts]
    panel_rows = max([*heights, min(_ROWS, max(6, -(-sum(heights) // 2)))])
    placed: dict[Key, int] = {}
    left = top = width = 0
    for columns, height in zip(parts, heights, strict=True):
        if top + height > panel_rows:
            left, top, width = left + width, 0, 0
        for column, keys in columns.items():
            placed |= dict.fromkeys(keys, left + column - min(columns))
        top, width = top + height, max(width, len(columns))
    return placed


def network(claims: Sequence[Claim]) -> Network:
    """The picture of `claims`; repeated claims are one link."""
    every: dict[Link, Claim] = {}
    for claim in claims:
        every.setdefault(link_of(claim), claim)
    links = {link: every[link] for link in _chosen(list(every))}
    terms = {key: term for link, c in links.items() for key, term in zip(link, (c.subject, c.object), strict=True)}
    return Network(terms, _placed(list(links)), links, len(every))
