"""Where literature comes from: a local corpus, live PubMed, or nowhere."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from medprobe.errors import InputError, StorageError
from medprobe.files.preferences import preference, set_preference
from medprobe.literature.corpus import store
from medprobe.literature.corpus.store import CorpusInfo
from medprobe.parsing.folding import tidy

PUBMED = "pubmed"
NONE = "none"
STARTER = "starter-corpus"
PUBMED_DESCRIPTION = "All of PubMed, asked live"

_DEFAULT = "literature.source"


@dataclass(frozen=True, slots=True)
class Source:
    """Something that can serve as evidence. `corpus` is None for live PubMed."""

    name: str
    description: str
    corpus: CorpusInfo | None = None


def find_corpus(name: str) -> CorpusInfo | None:
    return store.info_at(store.folder_of(tidy(name)))


def corpus_info(name: str) -> CorpusInfo:
    """The corpus of that name, which must exist."""
    if info := find_corpus(name):
        return info
    if name == STARTER:
        raise InputError(f"The starter corpus is not installed; get it with `medprobe download {STARTER}`.")
    choices = ", ".join([*(source.name for source in list_sources()), NONE])
    raise InputError(
        f"There is no corpus {name[:100]!r}; choose one of {choices}, or add it with `medprobe corpus add`."
    )


def _corpus_folders() -> list[Path]:
    return sorted(path.parent for path in store.corpora_folder().glob("*/records.sqlite") if not path.parent.suffix)


def list_corpora() -> list[CorpusInfo]:
    """Every corpus that can be opened, simulated ones included."""
    found = []
    for folder in _corpus_folders():
        with suppress(StorageError):
            found.append(store.info_at(folder))
    return [info for info in found if info]


def unreadable_corpora() -> list[str]:
    """One sentence for each corpus that is damaged or comes from a newer release."""
    problems = []
    for folder in _corpus_folders():
        try:
            store.info_at(folder)
        except StorageError as error:
            problems.append(str(error))
    return problems


def describe(info: CorpusInfo) -> str:
    """What a corpus is, in the words that every result carries."""
    if info.simulated_by:
        return f"Simulated abstracts written by {info.simulated_by}, not real papers"
    if info.description:
        return info.description
    years = f" from {info.first_year}" if info.first_year else ""
    return f"Local records{years}" + (f" to {info.last_year}" if info.last_year != info.first_year else "")


def list_sources() -> list[Source]:
    """What can be chosen as evidence: the real corpora, then live PubMed."""
    local = [Source(info.name, describe(info), info) for info in list_corpora() if not info.simulated_by]
    return [*local, Source(PUBMED, PUBMED_DESCRIPTION)]


def default_source() -> str | None:
    """What the user last chose, or else the starter corpus if it is installed."""
    chosen = preference(_DEFAULT)
    if chosen in (NONE, PUBMED):
        return None if chosen == NONE else PUBMED
    for name in filter(None, (chosen, STARTER)):
        if (info := find_corpus(name)) and not info.simulated_by:
            return info.name
    return None


def resolve_source(name: str | None) -> str | None:
    """The source that a name stands for: None means the user's default, and "none" gives None."""
    if name is None:
        return default_source()
    word = name.strip().casefold()
    if word in (NONE, PUBMED):
        return None if word == NONE else PUBMED
    return corpus_info(name).name


def set_default_source(name: str | None) -> None:
    """Remember the source for checks that name none; None forgets the choice."""
    source = None if name is None else resolve_source(name) or NONE
    if source not in (None, NONE, PUBMED) and corpus_info(str(source)).simulated_by:
        raise InputError(f"{source!r} holds simulated abstracts, which are never evidence; choose a real corpus.")
    set_preference(_DEFAULT, source)
