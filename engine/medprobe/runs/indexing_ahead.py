"""Indexing on the second core from the moment that a check is asked for, while the first core loads and reads."""

from contextlib import AbstractContextManager

from medprobe.files.second_core import as_second_core, second_core
from medprobe.vocabulary.library import current_library

_FACTS = "facts:"


def indexing_ahead() -> AbstractContextManager[None]:
    """Does nothing unless the cache is new. One process serves throughout, so it loads the vocabularies only once."""
    library = current_library()
    missing = [name for name in library.available() if not library.is_indexed(name)]
    # The second core takes the list from its end, leaves its first entry, and so ends on the largest source of facts.
    return second_core(__name__, [*missing[:1], f"{_FACTS}hpo", *missing[1:]] if missing else [])


def _build(name: str) -> None:
    if name.startswith(_FACTS):
        from medprobe.evidence.facts.records import index_source

        index_source(name.removeprefix(_FACTS))
    else:
        current_library().index(name)


if __name__ == "__main__":
    as_second_core(_build)
