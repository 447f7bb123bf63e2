"""Invented records and claims."""

from medprobe.checks.comention.run import check_literature
from medprobe.claims import Claim, Term
from medprobe.literature.corpus import store
from medprobe.literature.corpus.importing import FileReport, changing
from medprobe.literature.records import Record
from medprobe.progress import silent

SYNONYMS = {
    "gonorrhoea": ["gonorrhea", "GC"],
    "heart attack": ["myocardial infarction"],
    "myocardial infarction": ["heart attack"],
    "aids": ["AIDS"],
    "leukaemia": ["ALL"],
}


def names(term):
    return [term.text, *SYNONYMS.get(term.text, ())]


def ambiguous(text):
    return len(text) <= 2


def claim(subject, object_, relation="causes"):
    return Claim(Term(subject), relation, Term(object_))


def add(name, *records):
    """A record may be given as its abstract alone."""
    entries = [Record("", r, number, 2016) if isinstance(r, str) else r for number, r in enumerate(records, 1)]
    with changing(name, silent) as change:
        change.apply(entries, FileReport(""))
    return name


def check(claims, source, **options):
    return check_literature(claims, source, names=names, ambiguous=ambiguous, **options)


def result(source, subject, object_, relation="causes", **options):
    return check([claim(subject, object_, relation)], source, **options)[0][0].literature


def stored(name):
    """Every record of a corpus, oldest row first."""
    with store.open_store(store.folder_of(name)) as database:
        rows = [row for (row,) in database.execute("SELECT row FROM record")]
        return [record for _, record in sorted(store.records_at(database, rows))]
