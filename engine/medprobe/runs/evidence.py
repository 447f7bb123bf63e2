"""The one step that installs what settles more claims: the recommended sources, and the built-in reader."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from medprobe.checks.base import NONE
from medprobe.checks.registry import FACTS, SENTENCES
from medprobe.display.numbers import counted, listed
from medprobe.errors import MedprobeError
from medprobe.evidence import catalogue
from medprobe.evidence.facts.records import installed_labels
from medprobe.evidence.sources import SOURCES, recommended
from medprobe.evidence.stance import network
from medprobe.progress import Progress, silent
from medprobe.records import Run

_READER = "The built-in reader"


@dataclass(frozen=True, slots=True)
class Part:
    """What the user is told of one download, before it."""

    title: str
    gives: str
    size: str
    licence: str
    origin: str


def _lacks_reader() -> bool:
    """A model that the user chose as the reader is left in place."""
    chosen = network.default_reader()
    return chosen in (None, NONE) or (chosen == network.BUILTIN and not network.is_installed())


def missing_evidence() -> list[Part]:
    """What `get_evidence` would install."""
    parts = [
        Part(info.label, info.gives, info.size or "", info.licence, urlsplit(info.address or "").netloc)
        for info in catalogue.missing_sources()
    ]
    if _lacks_reader():
        offer, gives = network.OFFER, "Tells whether a sentence states a claim, on this computer"
        size = "already here" if network.is_installed() else offer.size
        parts.append(Part(_READER, gives, size, offer.licence, urlsplit(offer.origin).netloc))
    return parts


def download_sentence() -> str:
    """What `get_evidence` would fetch, and how large it is."""
    sources = [SOURCES[info.name] for info in catalogue.missing_sources()]
    size = max(1, round(sum(source.megabytes for source in sources)))
    parts = [f"{counted(len(sources), 'source')} (about {size} MB)"] if sources else []
    if _lacks_reader() and not network.is_installed():
        parts.append(f"a reader of sentences ({network.SIZE})")
    downloads = f"Downloads {listed(parts)}." if parts else "Nothing is left to download."
    return f"{downloads} The built-in reader will then read sentences in every check." if _lacks_reader() else downloads


def get_evidence(progress: Progress = silent) -> str:
    """Install what is missing. A download that fails does not hold back the others."""
    steps = [catalogue.download_recommended, *([network.download] if _lacks_reader() else [])]
    failures = []
    for step in steps:
        try:
            step(progress)
        except MedprobeError as error:
            failures.append(str(error))
    if failures:
        raise MedprobeError(" ".join(failures))
    return "The evidence is installed, and every check now uses it."


def reader_of(run: Run) -> str | None:
    report = SENTENCES.report_of(run)
    return report["reader"] if report else None


def went_without(run: Run, *, installed_only: bool = False) -> bool:
    """Whether the run was checked without some of the recommended evidence, or of what is installed now."""
    report = FACTS.report_of(run)
    had = set(report["installed"] if report else ())
    if installed_only:
        return not had.issuperset(installed_labels()) or not (reader_of(run) or _lacks_reader())
    labels = (source.label for source in recommended() if not source.is_prose)
    return not (had.issuperset(labels) and reader_of(run))
