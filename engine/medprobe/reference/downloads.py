"""The reference graphs that their publishers offer openly. BIOS is not among them: users fetch it under its licence."""

import shutil
from collections.abc import Mapping
from functools import partial

from medprobe.errors import InputError
from medprobe.files.download import DownloadError, download
from medprobe.files.folders import cache, file_name_for
from medprobe.files.locks import locked
from medprobe.files.offers import Offer
from medprobe.progress import Progress
from medprobe.reference.catalogue import add_reference

_HETIONET = "https://github.com/hetio/hetionet/raw/main/hetnet/tsv"


def install(name: str, title: str, files: Mapping[str, str], progress: Progress) -> str:
    """Fetch {file name: address} and import them as `name`. After a stop, whole files are not fetched again."""
    folder = cache() / "downloads" / file_name_for(f"reference {name}")
    with locked(folder.with_suffix(".lock"), patience=0):
        for file, url in files.items():
            if not (folder / file).is_file():
                download(url, folder / file, progress)
        try:
            info = add_reference(name, [folder / file for file in files], progress, title=title)
        except InputError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise DownloadError(
                f"What arrived for {title} could not be read; check that no proxy or sign-in page is in the way, "
                f"or fetch {' and '.join(files.values())} yourself and use `medprobe reference add`."
            ) from error
        shutil.rmtree(folder, ignore_errors=True)
    return f"{title} is installed as the reference graph {name}: {info.concepts:,} concepts and {info.edges:,} edges."


DOWNLOADS: dict[str, Offer] = {
    "causenet": Offer(
        title="CauseNet: about 200,000 causal relations mined from the web, not curated",
        size="135 MB",
        licence="CC BY 4.0",
        origin="zenodo.org",
        install=partial(
            install,
            "causenet",
            "CauseNet",
            {"causenet-precision.jsonl.bz2": "https://zenodo.org/records/3876154/files/causenet-precision.jsonl.bz2"},
        ),
    ),
    "hetionet": Offer(
        title="Hetionet: 2.3 million links among genes, drugs, symptoms and 137 common diseases",
        size="about 15 MB",
        licence="CC0, with sources under licences of their own",
        origin="github.com",
        install=partial(
            install,
            "hetionet",
            "Hetionet",
            {file: f"{_HETIONET}/{file}" for file in ("hetionet-v1.0-nodes.tsv", "hetionet-v1.0-edges.sif.gz")},
        ),
    ),
    "primekg": Offer(
        title="PrimeKG: 4 million links among diseases, drugs, phenotypes and genes",
        size="about 1 GB",
        licence="Each source's own; see github.com/mims-harvard/PrimeKG",
        origin="dataverse.harvard.edu",
        install=partial(
            install, "primekg", "PrimeKG", {"kg.csv": "https://dataverse.harvard.edu/api/access/datafile/6180620"}
        ),
    ),
}
