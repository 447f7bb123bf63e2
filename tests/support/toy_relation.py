"""A whole relation in one module: one drug can stand in for another."""

from medprobe.relations import Relation

TOY_RELATION = Relation(
    name="replaces",
    kinds=("drug", "drug"),
    says="{subject} replaces {object}",
    denies="{subject} does not replace {object}",
    verb="replaces",
    denied_verb="does not replace",
    heading="Replacements",
    pair="Drug–replacement",
    question="Does {subject} replace {object}?",
    labels={"replaces": "replaced by", "stands in for": ""},
)
