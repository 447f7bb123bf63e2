"""Current releases, from their publishers."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from medprobe.files.atomic import cannot_write
from medprobe.files.download import download
from medprobe.files.folders import cache, make_folder
from medprobe.files.offers import Offer
from medprobe.progress import Progress
from medprobe.vocabulary.sources import ANNOTATIONS, LABELS, TITLES

_OBO = "https://purl.obolibrary.org/obo/"
_BY = "CC BY 4.0"
# Address, size and licence.
_PUBLISHED = {
    "doid": (f"{_OBO}doid.obo", "about 7 MB", "CC0"),
    "symp": (f"{_OBO}symp.obo", "about 0.3 MB", "CC0"),
    "chebi": ("https://ftp.ebi.ac.uk/pub/databases/chebi/ontology/chebi.obo.gz", "about 45 MB", _BY),
    "go": (f"{_OBO}go/go-basic.obo", "about 35 MB", _BY),
    ANNOTATIONS: ("https://current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz", "about 15 MB", _BY),
    "hgnc": (
        "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt",
        "about 15 MB",
        "CC0",
    ),
    "mondo": (f"{_OBO}mondo.obo", "about 50 MB", _BY),
    "hpo": (f"{_OBO}hp.obo", "about 10 MB", "HPO's own: cite it, show its version and do not alter it"),
}
_ABANDONED_AFTER_SECONDS = 24 * 3600


def address(name: str) -> str:
    """Where a release is fetched from. MEDPROBE_VOCABULARY_MIRROR names a folder that has the same file names."""
    published = _PUBLISHED[name][0]
    mirror = os.environ.get("MEDPROBE_VOCABULARY_MIRROR")
    return f"{mirror.rstrip('/')}/{published.rpartition('/')[2]}" if mirror else published


def _fetch(name: str, progress: Progress) -> str:
    from medprobe.vocabulary.releases.install import add_vocabulary

    url = address(name)
    with _scratch_folder() as folder:
        installed = add_vocabulary(name, download(url, folder / url.rpartition("/")[2], progress), progress)
    return " ".join([installed.sentence, *installed.warnings])


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    parent = cache() / "vocabularies" / "downloads"
    try:
        make_folder(parent)
        scratch = tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)
    except OSError as error:
        raise cannot_write(parent, error) from error
    # A killed download cannot clear up after itself.
    for folder in parent.iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(folder)
    with scratch as path:
        yield Path(path)


DOWNLOADS: dict[str, Offer] = {
    name: Offer(f"{LABELS[name]}: {TITLES[name]}", size, licence, address(name), partial(_fetch, name))
    for name, (_, size, licence) in _PUBLISHED.items()
}
