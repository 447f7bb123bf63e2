"""The same term in another vocabulary."""

from dataclasses import dataclass

from medprobe.parsing.abbreviations import is_abbreviation
from medprobe.vocabulary.entries import Entry
from medprobe.vocabulary.grounding.matching import Level, domain_of, find
from medprobe.vocabulary.index import Index


@dataclass(frozen=True, slots=True)
class Link:
    """`exact` is False where several terms point to this one, which may then be broader than each of them."""

    entry: Entry
    exact: bool


def find_counterpart(entry: Entry, origin: Index, target: Index) -> Link | None:
    """The one term of `target` that shares a name or a cross-reference with `entry`."""
    referenced = _referenced(entry, origin, target)
    named = _same_name(entry, origin, target)
    if named and (not referenced or named.id in referenced):
        return Link(named, exact=True)
    if len(referenced) != 1:
        return None
    (other,) = referenced.values()
    back = _same_name(other, target, origin)
    if back:
        return Link(other, exact=back.id == entry.id)
    return Link(other, exact=len(_referenced(other, target, origin)) == 1)


def _referenced(entry: Entry, origin: Index, target: Index) -> dict[str, Entry]:
    prefix = target.source.prefix + ":"
    forward = (target.get(xref) for xref in entry.xrefs if xref.startswith(prefix))
    return {other.id: other for other in (*forward, *target.pointing_to(entry.id)) if other and not other.obsolete}


def _same_name(entry: Entry, origin: Index, target: Index) -> Entry | None:
    if is_abbreviation(entry.name):
        return None
    found = find(entry.name, target)
    if found is None or found.level > Level.VARIANT or len(found.entries) > 1:
        return None
    other = found.entries[0]
    # "Depression" the mood and a chemical of the same name would be two things.
    chemical = [domain_of(entry, origin) == "chemical", domain_of(other, target) == "chemical"]
    return other if chemical[0] == chemical[1] else None
