"""DrugCentral's indications of 2016, less those that belong to another drug.

The table joins drugs to products by parts of their names, so morphine has apomorphine's uses and cisplatin has an
antibiotic's; and each ingredient has the uses of its combinations. A model read every drug with several indications
and wrote the corrections below. They only ever weaken a row or take it away.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from medprobe.evidence.facts.formats.tables import read_columns
from medprobe.evidence.statements import End, Statement
from medprobe.evidence.weights import HINT
from medprobe.progress import Progress
from medprobe.relations import PREVENTED_BY, TREATED_BY

_CANCER = "carcinoma|cancer|tumor|malignan|lymphoma|leukemia|myeloma|blastoma|sarcoma|neoplasm|fungoides"
_STOMACH = "ulcer|reflux|esophagitis|dyspepsia|heartburn|hypersecret|zollinger|mastocytosis|endocrine|pylori"
_CALCIUM = "calc[ei]|osteo|kalemia|magnesemia|cardiac arrest|electrolyte"
_SEIZURES = "epilep|seizure"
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
    "amlodipine": "hypertension|angina|coronary",
    "ammonium lactate": "dry skin|ichthyosis",
    "apraclonidine": _EYE,
    "ascorbic acid": "deficiency|scurvy",
    "barbital": "insomnia",
    "benzoyl peroxide": "acne",
    "betaine": "homocystinuria",
    "bleomycin": _CANCER,
    "caffeine": "apnea|headache|migraine",
    "calcium acetate": _CALCIUM,
    "calcium carbonate": f"{_CALCIUM}|{_STOMACH}",
    "calcium gluconate": f"{_CALCIUM}|hydrofluoric",
    "chlordiazepoxide": "anxiety|apprehension|withdrawal",
    "cisplatin": _CANCER,
    "cyclizine": "motion sickness",
    "cyclophosphamide": f"{_CANCER}|glomerulo",
    "dactinomycin": f"{_CANCER}|trophoblastic",
    "dexlansoprazole": _STOMACH,
    "dimethicone": "skin|rash|flatulence",
    "dipyridamole": "platelet|thromb|perfusion",
    "docusate sodium": "constipation",
    "epoprostenol": "pulmonary",
    "esomeprazole": _STOMACH,
    "fusidic acid": "skin|impetigo|conjunctivitis",
    "ganciclovir": "cytomegalo|cmv|herpes",
    "homatropine": "uveitis|cycloplegia|mydriasis",
    "iron": "anemia|iron",
    "isoprenaline": "cardiac|shock|block",
    "isotretinoin": "acne",
    "lansoprazole": _STOMACH,
    "levomefolic acid": "folate",
    "lithium carbonate": "bipolar",
    "misoprostol": "ulcer|postpartum",
    "mitomycin": _CANCER,
    "naloxone": "toxicity|respiratory|overdose",
    "nicotine": "smoking|nicotine",
    "nicotinic acid": "pellagra|niacin|lipid|cholesterol|triglycerid",
    "norepinephrine": "hypotension|shock",
    "norfloxacin": "urinary|cystitis|prostatitis|gonococcal|gonorrhea",
    "oxycodone": "pain",
    "paclitaxel": _CANCER,
    "perazine": "schizophrenia",
    "phenobarbital": _SEIZURES,
    "phentermine": "obesity",
    "phenytoin": _SEIZURES,
    "phytomenadione": "prothrombin|hemorrh|vitamin k",
    "potassium chloride": "kalemia",
    "potassium citrate": "kalemia|calculi",
    "primidone": _SEIZURES,
    "probenecid": "gout|uric",
    "procaine": "block|anesthe",
    "promazine": "schizophrenia|psychotic",
    "pyridoxine": "deficiency",
    "pyrithione": "dandruff|tinea|seborrheic",
    "retinol": "deficiency",
    "rifampicin": "tubercul|meningococc",
    "salicylic acid": "dandruff|skin|psoriasis|kerato|acne|corns|seborrheic|wart",
    "sodium chloride": "hypovolemia|electrolyte|natremia|dry nose|corneal|heat|dehydration",
    "sodium citrate": "acidosis|calculi",
    "terbutaline": "asthma|bronch|emphysema",
    "thiamine": "vitamin|wernicke|beriberi",
    "tranexamic acid": "menorrhagia|hemorrhag",
    "trientine": "wilson",
    "vasopressin": "insipidus",
    "Vitamin E": "deficiency",
    "voglibose": "diabetes",
}
# Of these drugs' rows, those that name one of these words are another's.
_BORROWED = {
    "acetylcysteine": "amyloidosis",
    "acetylsalicylic acid": f"{_COLD}|insomnia|dyspepsia|spasm|lipid|cholesterol",
    "aciclovir": "puberty|carcinoma",
    "amphotericin B": "acne|diaper",
    "atorvastatin": "hypertension|angina",
    "atropine": f"{_COLD}|pain|constipation|bowel|growth|turner|noonan|dwarfism|cachexia|prader",
    "chlorphenamine": _PAIN,
    "clonidine": _EYE,
    "codeine": "fever|rhin|congestion",
    "cortisone": "tinea|acne vulgaris",
    "desonide": f"{_COLD}|crohn|asthma",
    "dexrazoxane": "cmv",
    "dextromethorphan": f"{_PAIN}|rhin|congestion",
    "digoxin": "toxicity",
    "diphenhydramine": _PAIN,
    "doxylamine": _PAIN,
    "ephedrine": _PAIN,
    "ferrous fumarate": "acne",
    "guaifenesin": f"{_PAIN}|rhin",
    "hydrocortisone": "tinea|acne vulgaris",
    "betamethasone": "tinea",
    "betamethasone dipropionate": "tinea",
    "ibuprofen": "insomnia|rhin|congestion|cough",
    "levothyroxine": "hyperlipidemia",
    "iodine": _CANCER,
    "lidocaine": "scabies|pediculosis",
    "lisinopril": "ocular",
    "lorazepam": "atonic|absence",
    "mepyramine": _PAIN,
    "morphine": "parkinson",
    "naltrexone": "pain",
    "naproxen": "rhin|congestion",
    "paracetamol": "insomnia|spasm|rhin|congestion|cough|sneez|conjunctivitis",
    "pheniramine": _PAIN,
    "phenylephrine": "fever|headache",
    "pseudoephedrine": "fever|cough",
    "scopolamine": _COLD,
    "sirolimus": "carcinoma",
    "sodium bicarbonate": "pain|headache|diarrhea",
    "sulfadiazine": "colitis",
    "sulfafurazole": "colitis|arthritis",
    "sulfamethizole": "glaucoma",
    "tobramycin": "allergic|inflammation",
    "triamcinolone": "candidiasis",
    "triamcinolone acetonide": "candidiasis",
}
# These protect against another drug, boost it or prepare for it, and are listed under the disease that it treats.
_COMPANIONS = frozenset(
    [
        *("mesna", "leucovorin", "levofolinic acid", "gimeracil", "oteracil", "tipiracil", "plerixafor"),
        *("clavulanic acid", "sulbactam", "tazobactam", "avibactam", "cobicistat", "carbidopa", "benserazide"),
    ]
)
_PREVENTION = re.compile(r"^(?:Primary )?Prevent(?:ion of)? | Prevention\b")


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
        if not _is_use(drug, condition):
            continue
        if (prevented := _PREVENTION.sub("", condition)) != condition:
            yield Statement(End(prevented), PREVENTED_BY, each.object, "{object} is indicated to prevent {subject}.")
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
