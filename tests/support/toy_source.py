"""A whole source of prose in one module: notes, with a title, an address and a text on each line."""

from medprobe.evidence.sources import Source
from medprobe.evidence.texts.pages import Page
from medprobe.evidence.texts.topics import standing_alone


def read_notes(path, progress):
    for line in path.read_text(encoding="utf-8").splitlines():
        title, url, text = line.split("\t")
        yield Page(title, url, list(standing_alone(text, title)))


TOY_SOURCE = Source("notes", "Toy notes", "Invented notes", "CC0", read_pages=read_notes)
