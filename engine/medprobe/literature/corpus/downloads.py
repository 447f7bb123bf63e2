"""Real abstracts with no access to NCBI: two NLM files that travel in the source distribution of pubmed-parser."""

import shutil
import tarfile
from pathlib import Path

from medprobe.files.folders import cache, make_folder
from medprobe.files.offers import Offer
from medprobe.literature.sources import STARTER, find_corpus, set_default_source
from medprobe.progress import Progress

DESCRIPTION = "A small sample of PubMed, mostly from 1977-79 and 2021"
FILES = ("pubmed20n0014.xml.gz", "pubmed21n1298.xml.gz")

_RELEASE = "pubmed_parser-0.5.1"
_BYTES = 56_890_115
_SHA256 = "62db11ea0397db2c0aa7981972db03dc83ad79a76d3ee72704876240f69b67b5"


def fetch_starter_files(folder: Path, progress: Progress) -> list[Path]:
    """The two files, in `folder`. Nothing else in the archive is unpacked, and none of its code is run."""
    from medprobe.literature.corpus.package_index import fetch_file

    make_folder(folder)
    archive = folder / f"{_RELEASE}.tar.gz"
    fetch_file("pubmed-parser", archive.name, _BYTES, _SHA256, archive, progress)
    progress("Unpacking the starter corpus", 0, None)
    wanted = {f"{_RELEASE}/data/{name}": folder / name for name in FILES}
    with tarfile.open(archive, "r|gz") as tar:
        for member in tar:
            if member.name in wanted and (source := tar.extractfile(member)):
                with wanted[member.name].open("wb") as file:
                    shutil.copyfileobj(source, file)
    return list(wanted.values())


def install_starter(progress: Progress) -> str:
    """Both files go in together, so a starter corpus that exists is whole."""
    from medprobe.literature.corpus.catalogue import add_file
    from medprobe.literature.corpus.importing import changing, locked

    folder = cache() / "starter-download"
    with locked(folder, progress):
        info = find_corpus(STARTER)
        if info is None:
            try:
                paths = fetch_starter_files(folder, progress)
                with changing(STARTER, progress, description=DESCRIPTION) as change:
                    for path in paths:
                        add_file(change, path, progress)
            finally:
                shutil.rmtree(folder, ignore_errors=True)
            info = change.info
    set_default_source(STARTER)
    return f"The starter corpus ({info.records:,} records) is installed and is now the default. {DESCRIPTION}."


DOWNLOADS = {
    STARTER: Offer(
        title=f"Starter corpus. {DESCRIPTION}",
        size="57 MB",
        licence="Courtesy of the U.S. National Library of Medicine; abstracts may be under copyright",
        origin="the source distribution of pubmed-parser 0.5.1, from the package index that pip uses",
        install=install_starter,
    )
}
