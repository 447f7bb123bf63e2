"""The Global Burden of Disease's risk factors, pathogens and sequelae. Its Python files are parsed, never run."""

import ast
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from medprobe.evidence.statements import End, Statement
from medprobe.evidence.weights import HINT
from medprobe.relations import COMPLICATION
from scripts.facts.phrases import CONDITIONS, Lists

# GBD's names, and the terms that the vocabularies have for them. Names that need no help are left out.
# Terms joined by "=" go by the first of them.
_MAJOR_RISKS = {
    "smoking": "smoking = tobacco smoking = cigarette smoking",
    "high systolic blood pressure": "hypertension",
    "high fasting plasma glucose": "hyperglycemia; diabetes mellitus",
    "high body mass index": "obesity = overweight",
    "high ldl cholesterol": "hypercholesterolemia = increased LDL cholesterol concentration",
    "high alcohol use": "alcohol use = alcohol drinking = alcohol abuse = ethanol",
    "low physical activity": "physical inactivity = sedentary behavior",
    "kidney dysfunction": "chronic kidney disease = renal insufficiency",
    "low bone mineral density": "osteoporosis = reduced bone mineral density",
}
_OTHER_RISKS = {
    "tobacco": "smoking = tobacco use = tobacco",
    "secondhand smoke": "passive smoking",
    "chewing tobacco": "smokeless tobacco",
    "air pollution": "air pollution",
    "particulate matter pollution": "particulate matter",
    "household air pollution from solid fuels": "indoor air pollution",
    "ambient ozone pollution": "ozone",
    "nitrogen dioxide pollution": "nitrogen dioxide",
    "residential radon": "radon",
    "lead exposure": "lead = lead poisoning",
    "unsafe sex": "unsafe sex",
    "injected drug use": "intravenous substance abuse",
    "diet high in sodium": "high salt intake = dietary sodium = dietary sodium chloride",
    "diet high in red meat": "red meat",
    "diet high in processed meat": "processed meat",
    "diet high in sugar sweetened beverages": "sugar-sweetened beverages",
    "diet high in trans fatty acids": "trans fatty acids",
    "vitamin a deficiency": "vitamin A deficiency",
    "zinc deficiency": "zinc deficiency",
    "occupational noise": "occupational noise = noise",
    "bullying victimization": "bullying",
    "intimate partner violence": "intimate partner violence",
    "sexual violence against children": "child sexual abuse",
}
_CAUSES = {
    "hiv aids": "HIV infection",
    "diarrheal diseases": "diarrhea",
    "lower respiratory infections": "lower respiratory tract infection; pneumonia",
    "upper respiratory infections": "upper respiratory tract infection",
    "tracheal bronchus and lung cancer": "lung cancer",
    "colon and rectum cancer": "colorectal cancer = colon cancer",
    "lip and oral cavity cancer": "oral cancer",
    "other pharynx cancer": "pharynx cancer",
    "gallbladder and biliary tract cancer": "gallbladder cancer",
    "total cancers": "cancer",
    "ischemic heart disease": "coronary artery disease = ischemic heart disease; myocardial infarction",
    "atrial fibrillation and flutter": "atrial fibrillation",
    "lower extremity peripheral arterial disease": "peripheral arterial disease",
    "non rheumatic calcific aortic valve disease": "aortic valve disease",
    "non rheumatic degenerative mitral valve disease": "mitral valve disease",
    "other cardiomyopathy": "cardiomyopathy",
    "interstitial lung disease and pulmonary sarcoidosis": "interstitial lung disease",
    "cirrhosis and other chronic liver diseases": "liver cirrhosis; liver disease",
    "gallbladder and biliary diseases": "gallbladder disease",
    "alzheimers disease and other dementias": "dementia",
    "idiopathic epilepsy": "epilepsy",
    "diabetes mellitus type 1": "type 1 diabetes mellitus",
    "diabetes mellitus type 2": "type 2 diabetes mellitus",
    "age related and other hearing loss": "hearing loss",
    "sickle cell disorders": "sickle cell disease",
    "neonatal preterm birth": "premature birth",
    "zika virus": "Zika virus infection",
    "covid 19": "COVID-19",
    "alcohol use": "alcohol use = alcohol drinking = alcohol abuse = ethanol",
    "alcohol": "alcohol use = alcohol drinking = alcohol abuse = ethanol",
    "cirrhosis": "liver cirrhosis",
    "nash": "nonalcoholic steatohepatitis",
    "vision impairment": "visual impairment",
    "symptomatic claudication": "intermittent claudication",
    "ringing": "tinnitus",
    "primary infertility": "infertility",
    # Injuries and their like are named for how they came about, which the vocabularies would misread.
    **dict.fromkeys(("falls", "injuries", "poisonings", "foreign body", "neoplasms", "headache disorders"), ""),
}
# GBD also pairs a risk with what it lowers, and does not mark which.
_LOWERS = re.compile(
    r"(?:smoking|tobacco): parkinsons disease|high body mass index: .*tuberculosis.*"
    r"|diet high in red meat: .*(?:hemorrhage|stroke)"
    r"|.*: diabetes mellitus type 1"
)
_PROMINENCE = {
    **dict.fromkeys(("smoking", "high systolic blood pressure"), 1.0),
    **dict.fromkeys(
        ("residential radon", "secondhand smoke", "air pollution", "occupational exposure to asbestos"), 0.7
    ),
    **dict.fromkeys(("high fasting plasma glucose", "kidney dysfunction"), 0.6),
    **dict.fromkeys(("sexual violence against children", "intimate partner violence", "bullying victimization"), 0.2),
}
_EITHER_WAY = re.compile(r"high alcohol use: (?:ischemic heart|diabetes|prostate|alzheimers).*")
# GBD also gives a risk the outcomes of another risk that it raises, and does not mark which. These come by way of
# blood glucose, blood pressure and birth weight, in that order.
_MEDIATED = re.compile(
    r"(?:.* meat|.* beverages|low physical activity): .*(?:tuberculosis|peripheral arterial|kidney disease).*"
    r"|(?:.* meat|.* beverages): .*stroke"
    r"|(?:diet high in sodium|lead exposure): (?!.*(?:cancer|mental)).*"
    r"|(?:.*air|particulate matter) pollution.*: (?:diarrheal|upper resp|otitis|meningitis|encephalitis|sudden inf).*"
)
_DEGREE = re.compile(r"\b(?:mild|moderate|moderately|severe|profound|complete|borderline|treated|asymptomatic) ")


def _records(wheel: Path, file: str, kind: str) -> list[dict[str | None, Any]]:
    with zipfile.ZipFile(wheel) as archive:
        tree = ast.parse(archive.read(f"vivarium/gbd_mapping/{file}.py"))
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call) and getattr(node.func, "id", "") == kind)
    return [{keyword.arg: keyword.value for keyword in call.keywords} for call in calls]


def _words(node: Any) -> str:
    """Of 'a_name', `causes.a_name` or `sequelae['a_name']`."""
    name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "slice", node).value
    return str(name).replace("_", " ")


def read_gbd(wheel: Path, lists: Lists) -> Iterator[Statement]:
    def ends(name: str, aliases: dict[str, str] = _CAUSES) -> list[End]:
        if name not in aliases:
            return [End(name, term_id)] if (term_id := lists.id_of(name)) else []
        terms = [term.split(" = ") for term in aliases[name].split("; ") if term]
        return [End(wordings[0], lists.id_of(each) or "") for wordings in terms for each in wordings]

    def conditions(name: str) -> list[End]:
        return [end for end in ends(name) if CONDITIONS & lists.concepts.kinds(lists.concepts.of(end.id))]

    def paired(firsts: list[End], relation: str, seconds: list[End], *rest: Any) -> Iterator[Statement]:
        pairs = ((first, second) for first in firsts for second in seconds if not lists.are_kin(first, second))
        return (Statement(first, relation, second, *rest) for first, second in pairs)

    causes = _records(wheel, "cause", "Cause")
    groups = {_words(cause["name"]) for cause in causes if cause["level"].value in (0, 1, 2)}
    risks = _MAJOR_RISKS | _OTHER_RISKS
    for record in _records(wheel, "risk_factor", "RiskFactor"):
        risk = _words(record["name"])
        if (substance := risk.removeprefix("occupational exposure to ")) != risk:
            risks[risk] = substance.replace("diesel engine", "diesel")
        for outcome in map(_words, record["affected_causes"].elts) if risk in risks else ():
            if not _LOWERS.fullmatch(pair := f"{risk}: {outcome}"):
                weight = HINT if _EITHER_WAY.fullmatch(pair) or _MEDIATED.fullmatch(pair) else 1.0
                prominence = 0.1 if outcome in groups else _PROMINENCE.get(risk, 0.8 if risk in _MAJOR_RISKS else 0.5)
                text = f"{risk.capitalize()} is a risk factor for {outcome}."
                yield from paired(ends(risk, risks), "causes", conditions(outcome), text, "", weight, prominence)

    for record in causes:
        cause = _words(record["name"])
        effect, _, origin = cause.partition(" due to ")
        if chronic := re.fullmatch(r"chronic (hepatitis .) including (cirrhosis)", cause):
            origin, effect = chronic.groups()
        if origin:
            yield from paired(
                ends(origin), "causes", conditions(effect), f"Some {effect} is due to {origin}.", "", 1.0, 0.9
            )
        for pathogen in map(_words, record["etiologies"].elts):
            name = pathogen.removesuffix(" spp")
            yield from paired(
                ends(name), "causes", conditions(cause), f"{name.capitalize()} is a cause of {cause}.", "", 1.0, 0.4
            )
        for sequela in map(_words, record["sequelae"].elts):
            effects, due, _ = _DEGREE.sub("", sequela).partition(" due to ")
            for effect in re.split(" (?:and|with) ", effects) if due and "without" not in effects else ():
                text = f"{effect.capitalize()} is a sequela of {cause}."
                yield from paired(conditions(cause), COMPLICATION, conditions(effect), text, "", 1.0, 0.7)
