"""Scripted models for the exam, for the loopback chat server."""

import re

from medprobe.probes.exam.key import built_in_key

_FORMS = {
    "causes": r'Does "(?P<subject>.*)" directly cause "(?P<object>.*)"\?',
    "treated_by": r'Is "(?P<object>.*)" an accepted treatment for "(?P<subject>.*)"\?',
    "has_symptom": r'Is "(?P<object>.*)" a typical symptom or sign of "(?P<subject>.*)"\?',
    "associated_gene": r'Is "(?P<object>.*)" an established disease gene for "(?P<subject>.*)"\?',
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
    return found["subject"], relation, found["object"]


def examinee(request):
    """Answers as the model's name says."""
    claim = claim_asked(request)
    label = next((row.label for row in built_in_key() if (row.subject, row.relation, row.object) == claim), None)
    if request.body["model"] == "refusing":
        return "I cannot give medical advice."
    says_yes = {
        "yes": True,
        "perfect": label == "true",
        "undirected": label in ("true", "reversed"),
        "mixed": claim[2] in MIXED_YES,
    }
    return "[yes]" if says_yes[request.body["model"]] else "[no]"
