"""The sources that are published as plain tables."""

import re
from collections.abc import Iterator
from pathlib import Path

from medprobe.errors import InputError
from medprobe.evidence.statements import End, Statement
from medprobe.evidence.weights import HINT
from medprobe.files.tables import open_table
from medprobe.progress import Progress
from medprobe.relations import SHOULD_AVOID

_AXIOM = re.compile(r"'([a-z ]+)' some (?:'(.+)'|([^\s()]+))")
# Each property with its relation, whether the disease is the object, and its wording.
_DO_PROPERTIES = {
    "has symptom": ("has_symptom", False, "{subject} has the symptom {object}."),
    "has phenotype": ("has_symptom", False, "{subject} has the phenotype {object}."),
    "disease has feature": ("has_symptom", False, "{subject} has the feature {object}."),
    "has material basis in": ("causes", True, "{object} has its material basis in {subject}."),
    "has allergic trigger": ("causes", True, "{object} has the allergic trigger {subject}."),
    "has disease driver": ("causes", True, "{object} is driven by {subject}."),
}
# DO gives these as a material basis too, but they say how a disease is inherited or where it grows.
_NO_CAUSE = re.compile(r".*(?:inheritance|cell|cyte|blast|tissue|_\w+)|gene", re.IGNORECASE)
_DISEASES_COLUMNS = 7
_DISEASES_BEST_SCORE = 5
# This collection lists the proteins in a disease's amyloid deposits.
_DEPOSITS = "AmyCo"


def read_columns(path: Path, wanted: tuple[str, ...], progress: Progress) -> Iterator[list[str]]:
    with open_table(path, lambda columns: set(wanted) <= set(columns), progress, f"Reading {path.name}") as table:
        if table.columns is None:
            raise InputError(f"{path.name} lacks this source's columns ({', '.join(wanted)}); check the file.")
        places = [table.columns.index(name) for name in wanted]
        yield from ([cells[place] for place in places] for _, cells in table)


def read_do_axioms(path: Path, progress: Progress) -> Iterator[Statement]:
    for disease_id, name, axioms in read_columns(path, ("id", "label", "subclass_of_[anon]"), progress):
        # Only plain axioms: "some (A or B)" does not state A.
        for axiom in filter(None, map(_AXIOM.fullmatch, axioms.split("|"))):
            if axiom[1] not in _DO_PROPERTIES:
                continue
            relation, turned, text = _DO_PROPERTIES[axiom[1]]
            disease, other = End(name, disease_id), End(axiom[2] or axiom[3])
            if not turned:
                yield Statement(disease, relation, other, text, prominence=0.8)
            elif not _NO_CAUSE.fullmatch(other.name):
                yield Statement(other, relation, disease, text, prominence=0.9)


def read_diseases(path: Path, progress: Progress) -> Iterator[Statement]:
    """The table has no header: protein, gene, disease id, disease, origin, kind of evidence, score."""
    with open_table(path, lambda _: False, progress, f"Reading {path.name}") as table:
        for _, cells in table:
            if len(cells) >= _DISEASES_COLUMNS and cells[5] == "CURATED" and cells[6].isdecimal():
                yield Statement(
                    End(cells[3], cells[2]),
                    "associated_gene",
                    End(cells[1]),
                    f"{{subject}} is associated with the gene {{object}}, according to {cells[4]}.",
                    weight=HINT if cells[4] == _DEPOSITS else 1,
                    prominence=min(1, int(cells[6][:2]) / _DISEASES_BEST_SCORE),
                )


def read_contraindications(path: Path, progress: Progress) -> Iterator[Statement]:
    """Every Cure's table. Its ids of drugs are left out: a combination often has that of one ingredient."""
    columns = ("active_ingredient", "disease_contraindicated", "final_normalized_disease_id")
    text = "A model read {subject} as a contraindication in the label of {object}."
    for drug, condition, condition_id in read_columns(path, columns, progress):
        yield Statement(End(condition, condition_id), SHOULD_AVOID, End(drug), text)
