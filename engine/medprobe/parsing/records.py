"""Claims out of records, whether a model wrote them as JSON or a person as rows of a table."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from medprobe.claims import CAUSES, MAX_TERM_LENGTH, Claim, Skipped, Term
from medprobe.errors import InputError
from medprobe.parsing.fields import is_spreadsheet_error
from medprobe.parsing.json_scan import JsonList, JsonObject, json_values
from medprobe.parsing.record_shapes import Flattener, Named, Row
from medprobe.parsing.relations import relation_of, stated

ROLES = {
    "drug": ("disease", "drug"),
    "symptom": ("disease", "symptom"),
    "gene": ("disease", "gene", "process"),
}
"""What one record of each type of association holds."""

_ASSOCIATIONS = (
    ("disease", "treated_by", "drug"),
    ("disease", "should_avoid", "avoided"),
    ("disease", "has_symptom", "symptom"),
    ("disease", "associated_gene", "gene"),
    ("gene", "involved_in", "process"),
)
# In order of precedence: "source" is often a citation, and "effect" or "outcome" a remark on a drug.
_SHAPES = (
    (("subject", "", "object"),),
    (("cause", CAUSES, "effect"),),
    _ASSOCIATIONS,
    (("source", "", "target"),),
    (("cause", CAUSES, "disease"),),
)
BROKEN = "this record is cut off or is not valid JSON"


@lru_cache(maxsize=256)
def shape_of(roles: frozenset[str]) -> tuple[tuple[str, str, str], ...]:
    """The (subject role, relation, object role) that these roles can fill; the relation is "" where a row states it."""
    fitting = ([link for link in shape if link[0] in roles and link[2] in roles] for shape in _SHAPES)
    return tuple(next(filter(None, fitting), ()))


def _fault(role: str, named: Named) -> str | None:
    if named.text is None:
        return f"the {role} has an id but no name" if named.id else f"no {role} in this row"
    if is_spreadsheet_error(named.text):
        return f"the {role} is the spreadsheet error {named.text}"
    if max(len(named.text), len(named.id or "")) > MAX_TERM_LENGTH:
        return f"the {role} is longer than the limit of {MAX_TERM_LENGTH} characters"
    return None


def _missing(roles: set[str]) -> str:
    if "process" in roles:
        return "no gene in this row"
    if "disease" in roles:
        return "no drug, symptom or gene in this row"
    for first, _, second in (link for shape in _SHAPES for link in shape):
        if roles & {first, second}:
            return f"no {second if first in roles else first} in this row"
    return "no claim in this row"


def _overrides(wording: str | None, relation: str) -> bool:
    """Whether a row says something else than its columns imply, such as "contraindicated" beside a drug."""
    if not wording or wording.lower().startswith(("associat", "is associat")):
        return False
    return relation_of(wording) != relation or relation == CAUSES


def _claim(row: Row, link: tuple[str, str, str], wording: str | None) -> Claim:
    first, relation, second = link
    subject, target = (Term(row.roles[role].text or "", given_id=row.roles[role].id) for role in (first, second))
    claim = stated(subject, wording, target, row.line) if wording else Claim(subject, relation or CAUSES, target)
    # Columns called disease and drug say which end is which, whatever way round the wording runs.
    assertion = claim.relation.removeprefix("not_")
    if (first, second) == ("disease", "drug") and assertion == CAUSES:
        claim = replace(claim, subject=target, object=subject)
    elif first == "disease" and assertion in (relation, "should_avoid", "prevented_by"):
        claim = replace(claim, subject=subject, object=target)
    return replace(claim, relation=f"not_{assertion}" if "denied" in row.roles else claim.relation, line=row.line)


def row_claims(row: Row) -> tuple[list[Claim], Skipped | None]:
    """The claims of one record, and what kept all or part of it from being read."""
    if not row.whole:
        return [], Skipped(row.line, BROKEN)
    roles = row.roles
    if "other" in roles and "gene" in roles:
        roles = {"process": roles["other"]} | roles
    links = shape_of(frozenset(roles))
    if not links:
        return [], Skipped(row.line, _missing(set(roles)))
    if "unclear" in roles:
        return [], Skipped(row.line, f"“{roles['unclear'].id}” leaves open whether this is claimed or denied")
    claims, faults = [], []
    used: set[str] = set()
    for first, relation, second in links:
        wording = roles["relation"].text if "relation" in roles else None
        states_relation = _overrides(wording, relation) and len(links) == 1 if relation else "relation" in roles
        needed = (first, "relation", second) if states_relation else (first, second)
        if fault := next(filter(None, (_fault(role, roles[role]) for role in needed)), None):
            faults.append((fault, needed))
            continue
        used.update(needed)
        if all((roles[role].text or "").isdigit() for role in (first, second)):
            return [], Skipped(row.line, "both ends are numbers, not names; add columns that name them")
        claims.append(
            _claim(replace(row, roles=roles), (first, relation, second), wording if states_relation else None)
        )
    for fault, needed in faults:
        # An empty cell beside a claim is no loss; a filled one that went unused is.
        if not claims or any(roles[role] != Named() for role in needed if role not in used):
            return claims, Skipped(row.line, fault)
    return claims, None


@dataclass(slots=True)
class Records:
    """What one reply holds: the claims of each record, and the records that could not be read."""

    records: list[list[Claim]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def _is_empty_answer(value: JsonObject | JsonList) -> bool:
    if isinstance(value, JsonList):
        return value.closed and not value.items
    return value.closed and any(isinstance(inner, JsonList) and _is_empty_answer(inner) for _, inner in value.pairs)


def association_records(text: str, association: str, disease: str | None = None) -> Records | None:
    """The records of one type in a model's reply. None if it has none and is not an empty list either.

    `disease` stands in where a record about the one disease that was asked for does not repeat its name.
    """
    roles = ROLES[association]
    flattener = Flattener(roles)
    try:
        values = list(json_values(text))
    except InputError:
        return None
    found = Records()
    for row in (row for value in values for row in flattener.rows(value)):
        wanted = {role: row.roles.get(role, Named()) for role in roles}
        if wanted["disease"].text is None:
            wanted["disease"] = Named(disease, wanted["disease"].id)
        claims, skipped = row_claims(Row(row.line, wanted, row.whole))
        said = relation_of(row.roles.get("relation", Named()).text or "") or ""
        if {"denied", "unclear"} & row.roles.keys() or said.startswith(("not_", "should_avoid")):
            claims, skipped = [], Skipped(row.line, "the record itself denies or doubts this association")
        if claims and claims[0].kinds[0] == "disease":
            found.records.append(claims)
        elif skipped or claims:
            found.skipped.append(skipped or Skipped(row.line, "no disease in this row"))
    return found if found.records or (not found.skipped and any(map(_is_empty_answer, values))) else None
