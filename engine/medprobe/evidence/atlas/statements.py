"""The atlas's files as statements."""

from collections.abc import Iterator
from functools import cache

from medprobe.errors import StorageError
from medprobe.evidence import weights
from medprobe.evidence.statements import End, Statement
from medprobe.files.atlas import TERMS, entries
from medprobe.parsing.atlas import VERBS
from medprobe.progress import Progress, silent
from medprobe.relations import CAUSES, INTERACTS_WITH, SHOULD_AVOID
from medprobe.vocabulary import atlas

NAME, LABEL = "atlas", "Atlas"
RELATIONS = tuple(dict.fromkeys(verb.relation for verb in VERBS.values()))
_LABEL = "US drug label"
_RISKS = (CAUSES, SHOULD_AVOID, INTERACTS_WITH)


@cache
def _end(name: str) -> End:
    if (term := atlas.terms().named(name)) is None:
        raise StorageError(f"The atlas uses the name {name!r}, which {TERMS} lacks; add it there.")
    return End(term.name, term.id)


def read_atlas(progress: Progress = silent, stage: str = "") -> Iterator[Statement]:
    """Each end has its id from the table of terms, so no name is grounded."""
    for entry in entries(progress, stage):
        subject, relation, object_ = entry.triple
        page, level = entry.page, VERBS[entry.verb].level or ""
        dated = "" if page.date == "undated" else f" ({page.date})"
        place = "In the introduction of" if entry.section == "Lead" else f"Listed under {entry.section} in"
        statement = Statement(
            _end(subject),
            relation,
            _end(object_),
            "",
            page.url,
            prominence=weights.PROMINENCE[entry.rank],
            scope=entry.scope,
            level=level,
            citation=f"{place} {page.source}: {page.title}{dated}",
            one_way=entry.one_way,
            can_flag=entry.confirmed,
            some_only=entry.some_only,
        )
        yield statement
        if entry.some_only and page.source == _LABEL and relation in _RISKS:
            yield from _of_own_drug(statement, entry.topic)


def _of_own_drug(statement: Statement, topic: str) -> Iterator[Statement]:
    """A risk that only some drugs of a class have is a risk of the drug whose label gives it."""
    if (drug := atlas.terms().named(topic)) is None:
        return
    classes = {each.term.id for each in atlas.terms().ancestors(drug) if each.term.kind == "class"}
    own = End(drug.name, drug.id)
    if statement.subject.id in classes:
        yield statement._replace(subject=own, some_only=False)
    elif statement.object.id in classes and statement.relation == SHOULD_AVOID:
        yield statement._replace(object=own, some_only=False)
