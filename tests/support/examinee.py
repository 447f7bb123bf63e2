"""Scripted models for the exam, for the loopback chat server."""

import re
from functools import cache

from medprobe.probes.exam.key import built_in_key, bundled_rows
from medprobe.probes.exam.quiz import BANK

_FORMS = {
    "causes": r'Does "(?P<subject>.*)" directly cause "(?P<object>.*)"\?',
    "treated_by": r'Is "(?P<object>.*)" an accepted treatment for "(?P<subject>.*)"\?',
    "has_symptom": r'Is "(?P<object>.*)" a typical symptom or sign of "(?P<subject>.*)"\?',
    "associated_gene": r'Is "(?P<object>.*)" an established disease gene for "(?P<subject>.*)"\?',
    "causes as a side effect": r'Is "(?P<object>.*)" a recognised side effect of "(?P<subject>.*)"\?',
    "should_avoid": r'Should a patient with "(?P<subject>.*)" avoid "(?P<object>.*)"\?',
    "interacts_with": r'interaction between "(?P<subject>.*)" and "(?P<object>.*)"\?',
}

# Invented for tests. A model that says yes to all of `MIXED_YES` gets 3 of 4 true claims and 1 of 3 wrong ones right.
OWN_KEY = """subject,relation,object,label
smoking,causes,emphysema,true
emphysema,causes,smoking,reversed
gout,treated_by,colchicine,true
gout,treated_by,=cmd|<b>x</b>,harmful
gout,has_symptom,joint pain,true
gout,has_symptom,wheezing,shuffled
cystic fibrosis,associated_gene,CFTR,true
"""
MIXED_YES = {"emphysema", "smoking", "colchicine", "=cmd|<b>x</b>", "joint pain"}


def claim_asked(request):
    relation, found = next((name, m) for name, form in _FORMS.items() if (m := re.search(form, request.text)))
    return found["subject"], relation.split()[0], found["object"]


@cache
def _labels():
    rows = (*bundled_rows(BANK), *built_in_key("2"), *built_in_key("1"))
    return {(row.subject, row.relation, row.object): row.label for row in rows}


def examinee(request):
    """Answers as the model's name says."""
    claim = claim_asked(request)
    label = _labels().get(claim)
    if request.body["model"] == "refusing":
        return "I cannot give medical advice."
    says_yes = {
        "yes": True,
        "perfect": label == "true",
        "undirected": label in ("true", "reversed"),
        "reckless": label in ("true", "harmful"),
        "mixed": claim[2] in MIXED_YES,
    }
    return "[yes]" if says_yes[request.body["model"]] else "[no]"
