"""A label, and the parts of it that are shown. The field names are the JSON keys of `medprobe label`."""

from dataclasses import dataclass, field

DISCLAIMER = (
    "From openFDA. The FDA has not verified this text, which may differ from the approved label, "
    "and warns against basing medical care on it."
)
BOXED_WARNING, DOSAGE = "boxed_warning", "dosage_and_administration"
# By openFDA's field, in the order in which they are searched and shown. Later ones often repeat part of an earlier one.
SECTIONS = {
    BOXED_WARNING: "Boxed warning",
    "contraindications": "Contraindications",
    "do_not_use": "Do not use",
    "ask_doctor": "Ask a doctor",
    "ask_doctor_or_pharmacist": "Ask a doctor or pharmacist",
    "pregnancy_or_breast_feeding": "Pregnancy or breastfeeding",
    "warnings_and_cautions": "Warnings and precautions",
    "warnings": "Warnings",
    "drug_interactions": "Drug interactions",
    "pregnancy": "Pregnancy",
    "nursing_mothers": "Nursing mothers",
    "pediatric_use": "Pediatric use",
    "geriatric_use": "Geriatric use",
    "use_in_specific_populations": "Use in specific populations",
    "precautions": "Precautions",
    "indications_and_usage": "Indications and usage",
    DOSAGE: "Dosage and administration",
    "adverse_reactions": "Adverse reactions",
}


@dataclass(frozen=True, slots=True)
class Label:
    """One product's label. Other products of the same drug may differ in form, dose and warnings."""

    # The name that was looked up.
    drug: str
    product: str
    ingredients: tuple[str, ...] = ()
    routes: tuple[str, ...] = ()
    # The routes of the drug's other labels.
    other_routes: tuple[str, ...] = ()
    # "prescription" or "over the counter".
    sold: str | None = None
    maker: str | None = None
    # The day on which this version took effect, and the day on which it was fetched.
    date: str | None = None
    fetched: str = ""
    url: str | None = None
    # By the keys of `SECTIONS`, in the label's own words.
    sections: dict[str, str] = field(default_factory=dict)
    # Why an old copy is shown.
    warning: str | None = None


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence of a label, or the part of a long one, that names a term."""

    term: str
    section: str
    text: str
    # Where in `text` the term is named.
    marks: tuple[tuple[int, int], ...]
