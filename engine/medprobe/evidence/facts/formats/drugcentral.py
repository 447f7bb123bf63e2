"""DrugCentral's indications of 2016, less those that belong to another drug.

The table joins drugs to products by parts of their names, so morphine has apomorphine's uses and cisplatin has an
antibiotic's; and each ingredient has the uses of its combinations. So its treatments are left out for every drug whose
label the atlas has read. For the other drugs, a model wrote the corrections below, which only ever take a row away.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from medprobe.evidence.facts.formats.tables import read_columns
from medprobe.evidence.statements import End, Statement
from medprobe.evidence.weights import HINT
from medprobe.files.atlas import topics
from medprobe.progress import Progress
from medprobe.relations import PREVENTED_BY, TREATED_BY
from medprobe.vocabulary import atlas
from medprobe.vocabulary.grounding.rewrites import strip_salt

_CANCER = "carcinoma|cancer|tumor|malignan|lymphoma|leukemia|myeloma|blastoma|sarcoma|neoplasm|fungoides"
_STOMACH = "ulcer|reflux|esophagitis|dyspepsia|heartburn|hypersecret|zollinger|mastocytosis|endocrine|pylori"
_CALCIUM = "calc[ei]|osteo|kalemia|magnesemia|cardiac arrest|electrolyte"
_EYE = "glaucoma|ocular"
_PAIN = "pain|fever|headache|myalgia|migraine|dysmenorrhea|toothache|sore throat"
_COLD = "cold symptoms|rhin|cough|congestion|sneez|conjunctivitis|flu-like|sinus headache"

# Excipients, counter-ions, and names that are only part of a drug's name.
_NO_USE = re.compile(
    r"(?:sodium|potassium|calcium) (?:phosphate|lactate|sulfate)|glucose|glycerol|glycine|serine|cysteine|choline"
    r"|(?:citric|acetic|phosphoric|succinic|tartaric|lactic|benzoic) acid|(?:eth|prop|isoprop|phenylprop)anol|phenol"
    r"|benzyl alcohol|propylene glycol|ammonia|tyramine|histamine|inositol|amanozine|bendazol|calcium dobesilate"
    r"|chlorazanil|drostanolone propionate|esaprazole|estrone|etebenecid|ethenzamide|exifone|metahexamide|orthocaine"
    r"|pecazine|pempidine|phenicarbazide|silicon dioxide|thiram|tosylchloramide sodium|trolnitrate|vindesine|butacaine"
    r"|cilastatin|benzalkonium|carbamide|ferric oxide|trometamol|meglumine antimonate"
)
# Of these drugs' rows, only those that name one of these words are their own.
_OWN = {
    "algeldrate": _STOMACH,
    "ammonium lactate": "dry skin|ichthyosis",
    "apraclonidine": _EYE,
    "ascorbic acid": "deficiency|scurvy",
    "barbital": "insomnia",
    "betaine": "homocystinuria",
    "caffeine": "apnea|headache|migraine",
    "calcium acetate": _CALCIUM,
    "calcium carbonate": f"{_CALCIUM}|{_STOMACH}",
    "cyclizine": "motion sickness",
    "dactinomycin": f"{_CANCER}|trophoblastic",
    "dimethicone": "skin|rash|flatulence",
    "docusate sodium": "constipation",
    "fusidic acid": "skin|impetigo|conjunctivitis",
    "homatropine": "uveitis|cycloplegia|mydriasis",
    "isoprenaline": "cardiac|shock|block",
    "levomefolic acid": "folate",
    "mitomycin": _CANCER,
    "norfloxacin": "urinary|cystitis|prostatitis|gonococcal|gonorrhea",
    "perazine": "schizophrenia",
    "phytomenadione": "prothrombin|hemorrh|vitamin k",
    "potassium citrate": "kalemia|calculi",
    "procaine": "block|anesthe",
    "promazine": "schizophrenia|psychotic",
    "pyrithione": "dandruff|tinea|seborrheic",
    "salicylic acid": "dandruff|skin|psoriasis|kerato|acne|corns|seborrheic|wart",
    "sodium chloride": "hypovolemia|electrolyte|natremia|dry nose|corneal|heat|dehydration",
    "sodium citrate": "acidosis|calculi",
    "trientine": "wilson",
    "Vitamin E": "deficiency",
    "voglibose": "diabetes",
}
# Of these drugs' rows, those that name one of these words are another's.
_BORROWED = {
    "cortisone": "tinea|acne vulgaris",
    "desonide": f"{_COLD}|crohn|asthma",
    "dexrazoxane": "cmv",
    "ferrous fumarate": "acne",
    "iodine": _CANCER,
    "mepyramine": _PAIN,
    "pheniramine": _PAIN,
    "sodium bicarbonate": "pain|headache|diarrhea",
    "sulfadiazine": "colitis",
    "sulfafurazole": "colitis|arthritis",
    "sulfamethizole": "glaucoma",
}
# Of the atlas's drugs, these have other drugs' rows of prevention too, so none of theirs is kept.
_ALL_MIXED_UP = re.compile(
    "amlodipine|cisplatin|cyclophosphamide|iron|misoprostol|naloxone|nicotinic acid|norepinephrine|phenobarbital"
    "|phentermine|retinol|thiamine"
)
# These protect against another drug, boost it or prepare for it, and are listed under the disease that it treats.
_COMPANIONS = frozenset(
    [
        *("mesna", "leucovorin", "levofolinic acid", "gimeracil", "oteracil", "tipiracil", "plerixafor"),
        *("clavulanic acid", "sulbactam", "tazobactam", "avibactam", "cobicistat", "carbidopa", "benserazide"),
    ]
)
_PREVENTION = re.compile(r"^(?:Primary )?Prevent(?:ion of)? | Prevention\b")


@cache
def _read_drugs() -> set[atlas.AtlasTerm | None]:
    return {atlas.terms().named(topic) for topic in topics("drugs")} - {None}


def _is_in_atlas(drug: str) -> bool:
    """Whether the atlas has read the drug's own label, which is newer than this table and not mixed up."""
    return any(atlas.terms().named(name) in _read_drugs() for name in (drug, strip_salt(drug) or drug))


def _is_use(drug: str, condition: str) -> bool:
    condition = condition.lower()
    if _NO_USE.fullmatch(drug) or condition.startswith("diagnostic "):
        return False
    if drug in _OWN:
        return re.search(_OWN[drug], condition) is not None
    return drug not in _BORROWED or re.search(_BORROWED[drug], condition) is None


def amended(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Without the rows of other drugs, and with prevention and companion drugs told from treatment."""
    for each in statements:
        condition, drug = each.subject.name, each.object.name
        if not _is_use(drug, condition) or _ALL_MIXED_UP.fullmatch(drug):
            continue
        if (prevented := _PREVENTION.sub("", condition)) != condition:
            yield Statement(End(prevented), PREVENTED_BY, each.object, "{object} is indicated to prevent {subject}.")
        elif each.relation == TREATED_BY and _is_in_atlas(drug):
            continue
        elif drug in _COMPANIONS and each.relation == TREATED_BY:
            yield each._replace(text="{object} is listed for {subject}, as a companion to other drugs.", weight=HINT)
        else:
            yield each


def read_drugcentral(path: Path, progress: Progress) -> Iterator[Statement]:
    # Its DOID column is left out, since it often holds a sibling of the condition that is named.
    for drug, condition, umls in read_columns(path, ("drug_name", "indication_fdb", "umls_cui"), progress):
        if _is_use(drug, condition):
            # The vocabularies file only some of the analogues under insulin.
            end = End(drug, under=("insulin",) if drug.startswith("insulin ") else ())
            yield Statement(
                End(condition, umls and f"UMLS:{umls}"), TREATED_BY, end, "{object} is indicated for {subject}."
            )
