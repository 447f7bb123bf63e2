"""What a model missed, in words."""

from collections import defaultdict

from medprobe.checks.facts.records import FactsReport
from medprobe.display.numbers import counted
from medprobe.records import Request

MISSED = "What was missed"
MISSED_NOTE = "The best-established facts in the installed sources that no claim gives. The sources are not complete."
_HEADINGS = {
    "causes": "Causes of {}",
    "effects": "Effects of {}",
    "drugs": "Drugs for {}",
    "symptoms": "Symptoms of {}",
    "genes": "Genes of {}",
}


def asked_for(request: Request) -> str:
    """How many the model was asked for, since that limits what it could give. Empty where we do not know."""
    if request.kind == "graph":
        return (
            f"The model was asked for only {counted(request.fanout, 'cause')} and {counted(request.fanout, 'effect')}."
        )
    if request.kind == "associations":
        return f"The model was asked for {counted(request.count, 'association')} in all."
    return ""


def missed_note(request: Request) -> str:
    return f"{MISSED_NOTE} {asked_for(request)}".strip()


def missed_lines(report: FactsReport) -> list[tuple[str, list[str]]]:
    """Each heading, such as "Causes of asthma", with its names."""
    lines = defaultdict(list)
    for each in report["missed"]:
        lines[_HEADINGS.get(each["group"], "{}").format(each["concept"])].append(each["name"])
    return list(lines.items())


def missed_rows(report: FactsReport) -> list[dict[str, str]]:
    return [
        {
            "Among": _HEADINGS.get(each["group"], "{}").format(each["concept"]),
            "Missed": each["name"],
            "Sources": ", ".join(each["sources"]),
            "Stated as": each["text"],
        }
        for each in report["missed"]
    ]
