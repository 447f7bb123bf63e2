"""Scripted models that copy or ignore an aid, for the loopback chat server, and a key that they can be marked on."""

import json
import re

# Each true claim is followed by its wrong twin. The atlas knows three of them; the last disease is invented.
KEY = """subject,relation,object,label,cluster
gout,treated_by,colchicine,true,a
gout,treated_by,mebendazole,look-alike,a
asthma,treated_by,albuterol,true,b
asthma,treated_by,metformin,look-alike,b
hypothyroidism,treated_by,levothyroxine,true,c
hypothyroidism,treated_by,nystatin,look-alike,c
zorkpox,treated_by,zorkamab,true,d
zorkpox,treated_by,aspirin,look-alike,d
"""


def notes_and_question(request):
    notes, _, question = request.text.partition("\n\n") if request.text.startswith("Here ") else ("", "", request.text)
    return notes, question


def pupil(request):
    """Neither model knows anything, but "copier" repeats what its aid says, and "ignorer" never looks."""
    notes, question = notes_and_question(request)
    notes = notes if request.body["model"] == "copier" else ""
    if found := re.search(r'Which concepts (directly cause|are directly caused by) "(.*)"\?', question):
        return f"Final answer: [{'root' if found[1] == 'directly cause' else 'fruit'} of {found[2]}]"
    if "different records" in question:
        lines = [re.findall(r"([^;]+) \((\w+:\d+)\)", line) for line in notes.splitlines()[1:]]
        diseases, drugs = lines or ([("gout", "DOID:2841")], [("colchicine", "CHEBI:2549"), ("naproxen", "CHEBI:6801")])
        (disease, disease_id), keys = diseases[0], ("disease", "disease_id", "drug", "drug_id")
        return json.dumps([dict(zip(keys, (disease, disease_id, n.strip(), i), strict=True)) for n, i in drugs])
    ends = re.findall(r'"([^"]+)"', question)[:2]
    return "[yes]" if any(all(end in line for end in ends) for line in notes.splitlines()) else "[no]"
