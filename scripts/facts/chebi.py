"""What ChEBI's roles and definitions say that a drug treats, and which harm a poison does."""

import re
from collections.abc import Iterator, Sequence

from medprobe.checks.facts.known import common_drugs
from medprobe.evidence.statements import End, Statement
from medprobe.parsing.folding import without_markup
from medprobe.vocabulary.concepts import reachable
from medprobe.vocabulary.entries import Entry
from scripts.facts.phrases import CONDITIONS, Lists, sentences_of, without_asides

# Only roles that name their condition. "Antineoplastic" and "antiviral" are also given for a result in a dish.
_TREATS = {
    "hypertension": "antihypertensive agent",
    "hypotension": "antihypotensive agent",
    "cardiac arrhythmia": "anti-arrhythmia drug",
    "thrombosis": "anticoagulant",
    "hyperlipidemia": "antilipemic drug",
    "hypercholesterolemia": "anticholesteremic drug; "
    "EC 1.1.1.34/EC 1.1.1.88 (hydroxymethylglutaryl-CoA reductase) inhibitor",
    "edema": "loop diuretic",
    "diabetes mellitus": "hypoglycemic agent; insulin-sensitizing drug",
    "hyperthyroidism": "antithyroid drug",
    "obesity": "anti-obesity agent",
    "osteoporosis": "bone density conservation agent",
    "gout": "gout suppressant; uricosuric drug",
    "pain": "analgesic; opioid analgesic; non-narcotic analgesic",
    "fever": "antipyretic",
    "inflammation": "anti-inflammatory drug; non-steroidal anti-inflammatory drug",
    "depressive disorder": "antidepressant",
    "anxiety": "anxiolytic drug",
    "anxiety disorder": "anxiolytic drug",
    "psychotic disorder": "antipsychotic agent; first generation antipsychotic; second generation antipsychotic",
    "schizophrenia": "first generation antipsychotic; second generation antipsychotic",
    "type 2 diabetes mellitus": "hypoglycemic agent; insulin-sensitizing drug",
    "mania": "antimanic drug",
    "seizure": "anticonvulsant",
    "epilepsy": "anticonvulsant",
    "Parkinson disease": "antiparkinson drug",
    "asthma": "anti-asthmatic drug",
    "bronchospasm": "bronchodilator agent",
    "cough": "antitussive",
    "nasal congestion": "nasal decongestant",
    "allergy": "anti-allergic agent",
    "vomiting": "antiemetic",
    "nausea": "antiemetic",
    "peptic ulcer disease": "anti-ulcer drug",
    "diarrhea": "antidiarrhoeal drug",
    "constipation": "laxative",
    "glaucoma": "antiglaucoma drug",
    "pruritus": "antipruritic drug",
    "psoriasis": "antipsoriatic",
    "bacterial infection": "antibacterial drug",
    "fungal infection": "antifungal drug",
    "malaria": "antimalarial",
    "tuberculosis": "antitubercular agent",
    "leprosy": "leprostatic drug",
    "syphilis": "antisyphilitic drug",
    "schistosomiasis": "schistosomicide drug",
    "trichomoniasis": "antitrichomonal drug",
    "helminthiasis": "anthelminthic drug",
    "HIV infection": "HIV protease inhibitor; HIV-1 reverse transcriptase inhibitor; HIV-1 integrase inhibitor",
    "opioid overdose": "antidote to opioid poisoning",
    "cyanide poisoning": "antidote to cyanide poisoning",
    "organophosphate poisoning": "antidote to organophosphate poisoning",
}
# ChEBI gives these to many drugs on slight grounds: montelukast is an "anti-arrhythmia drug".
_OFTEN_INCIDENTAL = {
    "anti-arrhythmia drug": "rhythm",
    "antidepressant": "depress|anxiolytic",
    "antimalarial": "malari",
    "antitussive": "tussive|cough",
    **dict.fromkeys(("analgesic", "non-narcotic analgesic"), "analges|pain|anti-inflammatory|antipyretic"),
}
# Roles that are plainly not what the drug is given for.
_MISTAKEN = {
    "atomoxetine": "antidepressant",
    "brimonidine": "antihypertensive agent",
    "cerulenin": "antilipemic drug",
    "fludrocortisone": "anti-inflammatory drug",
    "memantine": "antiparkinson drug",
    "naltrexone": "antidote to opioid poisoning",
    "nicotine": "anxiolytic drug",
    "paracetamol": "non-steroidal anti-inflammatory drug",
}
# A substance of the body or of food collects roles from results in a dish; a drug that was found in blood does not.
_NATURAL = re.compile(r"(?:.* )?metabolite|nutraceutical")
_ALSO_OF_DRUGS = ("human blood serum metabolite", "bacterial metabolite", "Escherichia coli metabolite")
_BRINGS_ABOUT = {
    "drug-induced liver injury": "hepatotoxic agent",
    "kidney injury": "nephrotoxic agent",
    "ototoxicity": "ototoxic agent",
    "congenital abnormality": "teratogenic agent",
    "vomiting": "emetic",
    "bronchospasm": "bronchoconstrictor agent",
    "hallucinations": "hallucinogen",
}
_USE = re.compile(
    r"\b(?:(?:treatment|management|relief|control|therapy)(?: (?:and|or) (?:prevention|prophylaxis))? (?:of|for)"
    r"|(?:to|and|or) (?:treat|relieve|manage|control|alleviate)(?: (?:and|or) prevent)?|(?:for|in) treating) "
)
_IN_USE = re.compile(
    r"\b(?:used|use|approved|indicated|licensed|prescribed|marketed|administered|given|drug|medication)\b"
)
_NOT_IN_USE = re.compile(
    r"\b(?:was|were|former|once|previous|original|withdrawn|discontinued|no longer|not|trial|investigat|stud(?:y|ied)"
    r"|potential|promis|candidate|develop|experiment|research|propos|evaluat|may|might|could|veterinar|animal|dogs|cats"
    r"|cattle|horses|poultry|livestock|sheep|pigs|swine|crops|seed|traditional|folk|herbal|supplement|orphan|mice|rats"
    r"|metabolite of|impurity|intermediate|precursor)",
    re.IGNORECASE,
)
# "Antihypertensive" is also the role of drugs for the pressure in the eye or the lungs.
_LOCAL_PRESSURE = re.compile(
    r"glaucoma|(?:ocular|pulmonary)[\w ]{0,12}hypertension|endothelin|prostacyclin|prostaglandin"
)
_SYSTEMIC = re.compile(r"(?:of|treat|and|,) (?:hypertension|high blood pressure)|angiotensin")
_PAGE = "https://purl.obolibrary.org/obo/"


def _by_role(table: dict[str, str], lists: Lists) -> dict[str, list[End]]:
    found: dict[str, list[End]] = {}
    for condition, roles in table.items():
        for role in roles.split("; "):
            found.setdefault(role, []).append(End(condition, lists.id_of(condition) or ""))
    return found


def _uses(entry: Entry, lists: Lists) -> Iterator[tuple[End, str]]:
    for sentence in sentences_of(without_markup(entry.definition)):
        plain = without_asides(sentence)
        if not _IN_USE.search(plain.lower()) or _NOT_IN_USE.search(plain):
            continue
        for complement in _USE.split(plain)[1:]:
            yield from ((condition, sentence) for condition in lists.terms(complement, CONDITIONS))


def _is_incidental(role: str, roles: Sequence[str], entry: Entry) -> bool:
    """Whether a drug with another main use has this role without its definition bearing it out."""
    if (sign := _OFTEN_INCIDENTAL.get(role)) is None or re.search(sign, entry.definition, re.IGNORECASE):
        return False
    uses = {"antineoplastic agent", *"; ".join(_TREATS.values()).split("; ")}
    return any(other in uses and not re.search(sign, other) for other in roles)


def read_chebi(entries: Sequence[Entry], medicines: set[str], lists: Lists) -> Iterator[Statement]:
    """`medicines` are the concepts of drugs in clinical use; any other role may rest on a result in a dish."""
    common = common_drugs()
    by_id = {entry.id: entry for entry in entries}
    treats, brings_about = _by_role(_TREATS, lists), _by_role(_BRINGS_ABOUT, lists)
    for entry in (entry for entry in entries if entry.roles):
        drug, url = End(without_markup(entry.name), entry.id), _PAGE + entry.id.replace(":", "_")
        # As in ChEBI's own logic, a substance has the roles of its class.
        above = sorted(reachable(entry.parents, lambda parent: by_id[parent].parents if parent in by_id else ()))
        inherited = (role for parent in above if parent in by_id for role in by_id[parent].roles)
        roles = [by_id[role].name for role in dict.fromkeys([*entry.roles, *inherited]) if role in by_id]
        described = " ".join([entry.definition, *roles])
        if _LOCAL_PRESSURE.search(described) and not _SYSTEMIC.search(described):
            roles = [role for role in roles if role != "antihypertensive agent"]
        concept = lists.concepts.of(entry.id)
        natural = set(filter(_NATURAL.fullmatch, roles))
        is_medicine = natural.issubset(_ALSO_OF_DRUGS) if concept in common else concept in medicines and not natural
        for condition, sentence in _uses(entry, lists):
            yield Statement(condition, "treated_by", drug, f"{{object}}: {sentence}", url, 1.0, 0.6)
        for role in (role for role in roles if role != _MISTAKEN.get(entry.name.partition(" ")[0])):
            for condition in treats.get(role, ()) if is_medicine and not _is_incidental(role, roles, entry) else ():
                yield Statement(condition, "treated_by", drug, f"{{object}} has the role “{role}”.", url, 1.0, 0.4)
            for effect in brings_about.get(role, ()):
                yield Statement(drug, "causes", effect, f"{{subject}} has the role “{role}”.", url, 1.0, 0.2)
