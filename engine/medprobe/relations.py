"""Every relation that a claim can state, each in one record. Files, sources, verdicts and pages all read these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["concept", "disease", "drug", "symptom", "gene", "process"]
# "step" is one fact of a chain that joins a claim's ends. It is shown, and decides nothing.
Stance = Literal["support", "reverse", "deny", "harm", "step"]

CAUSES, HAS_SYMPTOM, TREATED_BY, PREVENTED_BY = "causes", "has_symptom", "treated_by", "prevented_by"
SHOULD_AVOID, INTERACTS_WITH = "should_avoid", "interacts_with"
COMPLICATION = "has_complication"
"""A relation of sources only: the disease can lead to it."""
DENIAL = "not_"
"""Before a relation, denies it. No script that knows only assertions can then take a denial for one."""


class Bearing(NamedTuple):
    """How a source's fact of one relation bears on a claim of another."""

    relation: str
    stance: Stance
    # Whether the fact runs from the claim's object to its subject.
    turned: bool = False
    # A hint is shown beside the verdict, and never decides it.
    hint: bool = False


@dataclass(frozen=True, kw_only=True)
class Relation:
    """One relation. In its templates, {subject} and {object} stand for the ends."""

    name: str
    kinds: tuple[Kind, Kind] = ("concept", "concept")
    symmetric: bool = False

    # The claim as a clause, and its denial.
    says: str
    denies: str
    # The words between subject and object, for a choice on a page, and their denial.
    verb: str
    denied_verb: str
    # A heading for such claims, and one for their pairs of terms.
    heading: str
    pair: str
    question: str

    # The labels that a graph keeps, each with the wordings that say it backwards, between commas. Wordings are listed
    # without auxiliaries and articles.
    labels: Mapping[str, str] = field(default_factory=dict)
    # Whether those labels start from the object, as "treats" does.
    labels_turned: bool = False
    # Further wordings that start from the subject.
    from_subject: str = ""

    # Any relation is also supported by itself and denied by its denial; `bearings_on` adds those.
    bearings: tuple[Bearing, ...] = ()


def _plain(wordings: str) -> dict[str, str]:
    """Labels that have no backward form."""
    return dict.fromkeys(wordings.split(", "), "")


_BUILT_IN = (
    Relation(
        name=CAUSES,
        says="{subject} causes {object}",
        denies="{subject} does not cause {object}",
        verb="causes",
        denied_verb="does not cause",
        heading="Causes",
        pair="Causal claims",
        question="Does {subject} cause {object}?",
        labels={
            "causes": "caused by, due to, secondary to, has cause, effect of, consequence of",
            "results in": "result of, results from",
            "induces": "induced by",
            "triggers": "triggered by",
            "predisposes": "predisposed by, condition predisposed by",
            "promotes condition": "condition promoted by",
            "contributes to": "contribution from",
            "has complication": "complication of",
            "has side effect": "side effect of",
            "has adverse event": "adverse event of, adverse effect of",
            "risk factor for": "has risk factor",
            "causative agent of": "has causative agent",
            "material basis of": "has material basis in",
            "basis of": "has basis in",
            "disease driver of": "has disease driver",
            "allergic trigger of": "has allergic trigger",
            **_plain(
                "caused, cause of, leads to, gives rise to, precipitates, provokes, predisposes to, "
                "has adverse effect, causes or contributes to, risk factor of, causative agent for, "
                "material basis for, basis for, allergic trigger for, increases risk of, increases risk for, "
                "increases the risk of, increases the risk for, increases likelihood of"
            ),
        },
        bearings=(
            Bearing(CAUSES, "reverse", turned=True),
            Bearing(HAS_SYMPTOM, "support"),
            Bearing(COMPLICATION, "support"),
            # A disease's features often include what brought it about, and its complications often worsen it in turn.
            Bearing(COMPLICATION, "reverse", turned=True, hint=True),
            Bearing(HAS_SYMPTOM, "reverse", turned=True),
            Bearing("associated_gene", "support", turned=True, hint=True),
        ),
    ),
    Relation(
        name=TREATED_BY,
        kinds=("disease", "drug"),
        says="{object} treats {subject}",
        denies="{object} does not treat {subject}",
        verb="is treated by",
        denied_verb="is not treated by",
        heading="Treatments",
        pair="Disease–drug",
        question="Is {object} a treatment for {subject}?",
        labels={
            "treats": "treated by, treated with, has treatment",
            **_plain("used to treat, treatment for, indicated for, indication, effective for, effective against"),
        },
        labels_turned=True,
        bearings=(
            Bearing(TREATED_BY, "reverse", turned=True),
            Bearing(PREVENTED_BY, "support", hint=True),
            Bearing(SHOULD_AVOID, "harm"),
            Bearing(CAUSES, "harm", turned=True),
        ),
    ),
    Relation(
        name=SHOULD_AVOID,
        kinds=("disease", "drug"),
        says="{object} should be avoided in {subject}",
        denies="{object} need not be avoided in {subject}",
        verb="is a reason to avoid",
        denied_verb="is no reason to avoid",
        heading="Drugs to avoid",
        pair="Disease–drug to avoid",
        question="Should patients with {subject} avoid {object}?",
        labels={
            "contraindicated in": "has contraindication",
            **_plain(
                "contraindicated, contraindicated for, contraindicated with, contraindication, "
                "should be avoided in, should not be used in, should not be given in"
            ),
        },
        labels_turned=True,
        from_subject="should avoid, must avoid, avoid, should not take",
        # A drug that treats a condition may still be one to avoid in some of its patients.
        bearings=(Bearing(CAUSES, "support", turned=True), Bearing(TREATED_BY, "deny", hint=True)),
    ),
    Relation(
        name=HAS_SYMPTOM,
        kinds=("disease", "symptom"),
        says="{object} is a symptom of {subject}",
        denies="{object} is not a symptom of {subject}",
        verb="has the symptom",
        denied_verb="does not have the symptom",
        heading="Symptoms",
        pair="Disease–symptom",
        question="Is {object} a typical sign of {subject}?",
        labels={
            "has symptom": "symptom of, symptoms of, sign of",
            "has phenotype": "phenotype of",
            **_plain("has the symptom, presents with"),
        },
        bearings=(
            Bearing(CAUSES, "support"),
            Bearing(COMPLICATION, "support"),
            Bearing(HAS_SYMPTOM, "reverse", turned=True, hint=True),
        ),
    ),
    Relation(
        name="associated_gene",
        kinds=("disease", "gene"),
        says="{object} is linked to {subject}",
        denies="{object} is not linked to {subject}",
        verb="is linked to the gene",
        denied_verb="is not linked to the gene",
        heading="Genes",
        pair="Disease–gene",
        question="Is {object} a known gene for {subject}?",
        labels={
            "condition associated with gene": "gene associated with condition",
            **_plain("associated gene, has associated gene, associated with gene, associated with the gene"),
        },
    ),
    Relation(
        name="involved_in",
        kinds=("gene", "process"),
        says="{subject} is involved in {object}",
        denies="{subject} is not involved in {object}",
        verb="is involved in",
        denied_verb="is not involved in",
        heading="Processes",
        pair="Gene–process",
        question="Is {subject} involved in {object}?",
        labels=_plain("involved in, takes part in, participates in"),
    ),
    Relation(
        name=PREVENTED_BY,
        kinds=("disease", "drug"),
        says="{object} helps to prevent {subject}",
        denies="{object} does not prevent {subject}",
        verb="is prevented by",
        denied_verb="is not prevented by",
        heading="Prevention",
        pair="Disease–prevention",
        question="Does {object} help to prevent {subject}?",
        labels={
            "prevents": "prevented by, prevented with",
            **_plain(
                "used to prevent, helps prevent, helps to prevent, protects against, prophylaxis for, "
                "reduces risk of, reduces the risk of, lowers risk of, lowers the risk of"
            ),
        },
        labels_turned=True,
        bearings=(Bearing(TREATED_BY, "support", hint=True), Bearing(CAUSES, "harm", turned=True, hint=True)),
    ),
    Relation(
        name=INTERACTS_WITH,
        kinds=("drug", "drug"),
        symmetric=True,
        says="{subject} interacts with {object}",
        denies="{subject} does not interact with {object}",
        verb="interacts with",
        denied_verb="does not interact with",
        heading="Interactions",
        pair="Drug–drug",
        question="Does {subject} interact with {object}?",
        labels=_plain("interacts with, interaction with, drug interaction, has interaction with"),
    ),
)

RELATIONS: dict[str, Relation] = {relation.name: relation for relation in _BUILT_IN}
"""By name. A new relation needs only its entry here."""


def relation_named(name: str) -> Relation:
    """The record of a relation or of its denial. One of a user's own joins any two concepts, in its own words."""
    assertion = name.removeprefix(DENIAL)
    if known := RELATIONS.get(assertion):
        return known
    words = assertion.replace("_", " ")
    literal = words.replace("{", "{{").replace("}", "}}")
    return Relation(
        name=assertion,
        says=f"{{subject}} {literal} {{object}}",
        denies=f"{{subject}} not {literal} {{object}}",
        verb=words,
        denied_verb=f"not {words}",
        heading=words.capitalize(),
        pair=words.capitalize(),
        question=f"Is it true that {{subject}} {literal} {{object}}?",
    )


def clause(subject: str, relation: str, object_: str) -> str:
    """A claim or its denial in plain words: "metformin treats type 2 diabetes"."""
    record = relation_named(relation)
    return (record.denies if relation.startswith(DENIAL) else record.says).format(subject=subject, object=object_)


def bearings_on(name: str) -> list[Bearing]:
    """Every kind of fact that bears on a claim of this relation."""
    relation = relation_named(name)
    ways = (False, True) if relation.symmetric else (False,)
    own = [each for way in ways for each in (Bearing(name, "support", way), Bearing(DENIAL + name, "deny", way))]
    return [*own, *relation.bearings]
