"""Plain words for association datasets and for claims that were read in."""

from medprobe.display.numbers import counted
from medprobe.probes.registry import ASSOCIATIONS
from medprobe.records import Run

TYPE_WORDS = {"drug": "Drugs", "symptom": "Symptoms", "gene": "Genes"}
STORED_WARNING = "Leave out anything about a real patient. The claims are stored with your runs."


def collection_sentences(run: Run) -> list[str]:
    """What it took to collect a dataset; nothing while that goes on."""
    if not (report := ASSOCIATIONS.report_of(run)):
        return []
    sentences = [
        f"{counted(report['distinct'], 'different association')} in {counted(report['rows'], 'row')}, "
        f"from {counted(report['replies'], 'reply', 'replies')}."
    ]
    faults = {
        counted(report["duplicates"], "repeated record"): report["duplicates"],
        counted(report["invalid_replies"], "invalid reply", "invalid replies"): report["invalid_replies"],
        counted(report["cut_off_replies"], "cut-off reply", "cut-off replies"): report["cut_off_replies"],
        counted(report["invalid_records"], "unreadable record"): report["invalid_records"],
        counted(report["example_copies"], "copy", "copies") + " of the example, left out": report["example_copies"],
    }
    found = [words for words, amount in faults.items() if amount]
    sentences.append(f"The model gave {', '.join(found)}." if found else "No reply was invalid and no record repeated.")
    return sentences
