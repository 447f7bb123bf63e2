"""Check the atlas, and bring its VERSION up to date. Run this after any change to its files.

python -m scripts.check_atlas DATA    # DATA holds pages/ and knowledge/medquad.tar.gz, the copies that were read
python -m scripts.check_atlas         # all but the anchors
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from medprobe.files import atlas as files
from medprobe.parsing.atlas import Entry, Page
from medprobe.vocabulary import atlas
from scripts.atlas.anchors import unanchored
from scripts.atlas.pages import load_copies


def term_faults(entries: Sequence[Entry]) -> Iterator[str]:
    """Each wording must lead to one term, each parent must be a term, and each name of a fact a wording."""
    terms = list(atlas.terms())
    names = {term.name for term in terms}
    wordings = Counter(wording for term in terms for wording in (term.name, *term.synonyms))
    yield from (f"terms.tsv has {wording!r} more than once" for wording, count in wordings.items() if count > 1)
    ids = Counter(term.id for term in terms)
    yield from (f"terms.tsv has the id {term_id} more than once" for term_id, count in ids.items() if count > 1)
    for term in terms:
        if term.kind not in get_args(atlas.TermKind):
            yield f"{term.name!r} has the unknown kind {term.kind!r}"
        for parent in {parent.removeprefix(atlas.USUAL) for parent in term.parents} - names:
            yield f"{term.name!r} has the parent {parent!r}, which is no term's name"
    used = {end.name for entry in entries for end in (entry.first, entry.second)}
    yield from (f"terms.tsv lacks {name!r}" for name in sorted(used - wordings.keys()))


def anchor_faults(entries: Sequence[Entry], data: Path) -> Iterator[str]:
    """Each fact's section must name both its ends."""
    texts: dict[tuple[Page, str], list[str]] = defaultdict(list)
    for copy in load_copies(data):
        for heading, text in copy.sections.items():
            texts[Page(copy.source, copy.title, copy.date, copy.url), heading].append(text)
    for entry in entries:
        place = f"{entry.topic}: {entry.page.source}, {entry.page.title}, {entry.section}"
        if not (copies := texts.get((entry.page, entry.section))):
            yield f"{place} is in none of the copies"
        elif all(missing := [unanchored(entry, text) for text in copies]):
            yield f"{place} does not name {missing[0][0].anchor or missing[0][0].name!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path)
    data = parser.parse_args().data
    entries = list(files.entries())
    if faults := [*term_faults(entries), *(anchor_faults(entries, data) if data else ())]:
        sys.exit("\n".join(faults))
    files.VERSION.write_text(f"{files.checksum()}\n", encoding="ascii")
    topics = Counter(path.parent.name for path in files.topic_files())
    print(f"{len(entries):,} facts from {len({entry.page for entry in entries}):,} pages, on {dict(topics)}")


if __name__ == "__main__":
    main()
