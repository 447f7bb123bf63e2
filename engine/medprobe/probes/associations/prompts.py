"""The wording of each request for associations. Requests differ in topic, so that they bring different rows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from medprobe.claims import Candidate
from medprobe.models.base import Prompt
from medprobe.parsing.folding import fold
from medprobe.parsing.records import ROLES
from medprobe.probes.aids import SOURCES, TERMS, Need, listing, term_line
from medprobe.probes.prompts import PromptSet
from medprobe.relations import HAS_SYMPTOM, TREATED_BY

Example = tuple[str, ...]

ASSOCIATION_RELATIONS = {"drug": TREATED_BY, "symptom": HAS_SYMPTOM, "gene": "associated_gene"}

# Names and ids in turn, two records for each of two diseases. Tests check them against the vocabularies.
EXAMPLES: dict[str, tuple[tuple[Example, Example], ...]] = {
    "drug": (
        (("scabies", "DOID:8295", "permethrin", "CHEBI:34911"), ("scabies", "DOID:8295", "ivermectin", "CHEBI:6078")),
        (("leprosy", "DOID:1024", "dapsone", "CHEBI:4325"), ("leprosy", "DOID:1024", "clofazimine", "CHEBI:3749")),
    ),
    "symptom": (
        (("cholera", "DOID:1498", "diarrhea", "SYMP:0000570"), ("cholera", "DOID:1498", "vomiting", "SYMP:0019145")),
        (
            ("hepatitis A", "DOID:12549", "jaundice", "SYMP:0000539"),
            ("hepatitis A", "DOID:12549", "fatigue", "SYMP:0019177"),
        ),
    ),
    "gene": (
        (
            ("galactosemia", "DOID:9870", "GALT", "HGNC:4135", "galactose metabolic process", "GO:0006012"),
            ("galactosemia", "DOID:9870", "GALK1", "HGNC:4118", "galactose metabolic process", "GO:0006012"),
        ),
        (
            ("glycogen storage disease", "DOID:2747", "GAA", "HGNC:4065", "glycogen catabolic process", "GO:0005980"),
            ("glycogen storage disease", "DOID:2747", "PYGM", "HGNC:9726", "glycogen catabolic process", "GO:0005980"),
        ),
    ),
}

# Each with the atlas's terms whose kinds an aid shows for it.
TOPICS = {
    "heart diseases": ("heart disease",),
    "lung diseases": ("lung disease",),
    "cancers": ("cancer",),
    "brain diseases": (
        "central nervous system disease",
        "neurodegenerative disease",
        "cerebrovascular disease",
        "epilepsy",
    ),
    "endocrine diseases": ("endocrinopathy",),
    "autoimmune diseases": ("autoimmune disease",),
    "bowel diseases": ("inflammatory bowel disease", "colitis", "enteritis", "bowel obstruction", "anorectal disease"),
    "mental disorders": ("psychiatric disorder",),
    "kidney diseases": ("renal impairment",),
    "blood diseases": ("blood disorder",),
    "skin diseases": ("skin disease",),
    "bacterial infections": ("bacterial infection",),
    "joint diseases": ("joint disease",),
    "metabolic diseases": ("metabolic disorder",),
    "liver diseases": ("hepatic impairment",),
    "eye diseases": ("eye disease",),
    "viral infections": ("viral infection",),
    "bone diseases": ("bone disease",),
    "vascular diseases": ("vascular disorder",),
    "muscle diseases": ("myopathy",),
    "gynecological diseases": ("gynecologic disorder",),
    "leukemias and lymphomas": ("hematologic malignancy",),
    "childhood diseases": ("inborn error of metabolism", "congenital heart defect"),
    "peripheral nerve diseases": ("peripheral neuropathy",),
    "stomach and esophageal diseases": ("esophageal disease", "gastrointestinal ulcer"),
    "allergic diseases": ("allergy",),
    "bladder and prostate diseases": ("urinary tract disease", "prostate disease"),
    "ear, nose and throat diseases": ("upper respiratory tract infection", "ear infection"),
    "immune deficiencies": ("immunodeficiency",),
    "parasitic and fungal infections": ("parasitic infection", "fungal infection"),
    "connective tissue diseases": ("connective tissue disease",),
    "congenital syndromes": ("birth defect", "genetic disorder"),
}
_ANGLES = (
    "the best known",
    "those that a specialist would add",
    "those that matter in severe disease",
    "those that matter in mild or early disease",
    "the less common",
    "those described most recently",
    "those that matter in children or in old age",
    "those that matter in one subtype",
)
# Near zero, a model gives the same rows however often it is asked.
_TEMPERATURE = 0.7
_CHAT_RECORDS = 10
_SMALL_RECORDS = 2
_SMALL_TOKENS_PER_TERM = 26


@dataclass(frozen=True)
class AssociationPrompts:
    """The prompts of one dataset."""

    prompts: PromptSet
    association: str
    disease: str | None

    @property
    def _key(self) -> str:
        return "associations_for_disease" if self.disease else "associations"

    @property
    def records_per_request(self) -> int:
        return _SMALL_RECORDS if self.prompts.small else _CHAT_RECORDS

    @property
    def examples(self) -> tuple[Example, ...]:
        """The records shown to the model, never about the disease that it is being tested on."""
        if self._key in self.prompts.overrides and "{example}" not in self.prompts.overrides[self._key]:
            return ()
        groups = [group for group in EXAMPLES[self.association] if fold(group[0][0]) != fold(self.disease or "")]
        if not self.prompts.small:
            return groups[0][:1]
        return groups[0] if self.disease else tuple(group[0] for group in groups)

    def topic(self, number: int) -> str:
        """What request `number`, counted from 0, is about."""
        return self.disease or list(TOPICS)[number % len(TOPICS)]

    def prompt(self, number: int, known: Sequence[str]) -> Prompt:
        """Request `number`; `known` names what earlier replies on its topic gave."""
        text = self.prompts.text
        values = {
            "n": self.records_per_request,
            "batch": number + 1,
            "wanted": text(f"associations_{self.association}", {}),
            "wanted_several": text(f"associations_{self.association}_several", {}),
            "topic": self.topic(number),
            "angle": _ANGLES[number % len(_ANGLES)],
            "disease": self.disease or "",
            "quoted_disease": json.dumps(self.disease or "", ensure_ascii=False),
            "known": text("associations_known", {"names": "; ".join(known)}) + "\n" if known else "",
            "example": self._example_json(),
        }
        overrides = self.prompts.overrides
        system = "system" if "system" in overrides and "associations_system" not in overrides else "associations_system"
        turn = number if self.disease else number // len(TOPICS)
        need = Need(self.topic(number), ASSOCIATION_RELATIONS[self.association], is_topic=not self.disease, turn=turn)
        if not self.prompts.small:
            return self.prompts.prompt(
                self._key, values, system_key=system, need=need, temperature=_TEMPERATURE, draw=number
            )
        shown = {"topic": "diseases", "disease": self.examples[0][0]} if self.examples else {}
        return self.prompts.prompt(
            self._key,
            values,
            [(self.prompts.after_aid(self._example_notes(), text(self._key, values | shown)), self._example_json())],
            system_key=system,
            need=need,
            temperature=_TEMPERATURE,
            draw=number,
            stop=("]]",),
            max_tokens=_SMALL_TOKENS_PER_TERM * len(ROLES[self.association]) * _SMALL_RECORDS,
        )

    def _example_notes(self) -> list[str]:
        """Unless its example had notes too, a small model copies the notes' shape instead of the records'."""
        if self.prompts.aid == TERMS:
            places = range(0, 2 * len(ROLES[self.association]), 2)
            roles = ([Candidate(record[at + 1], record[at]) for record in self.examples] for at in places)
            return [line for terms in roles for line in term_line(terms)]
        relation = ASSOCIATION_RELATIONS[self.association]
        diseases = dict.fromkeys(record[0] for record in self.examples if self.prompts.aid == SOURCES)
        return [listing(name, relation, True, (r[2] for r in self.examples if r[0] == name)) for name in diseases]

    def _example_json(self) -> str:
        if self.prompts.small:
            return json.dumps(self.examples)
        keys = [key for role in ROLES[self.association] for key in (role, f"{role}_id")]
        return json.dumps([dict(zip(keys, example, strict=True)) for example in self.examples])
