"""What the report of a comparison holds."""

from collections import defaultdict
from collections.abc import Sequence

from medprobe.compare import aid_words, words
from medprobe.compare.comparison import reads_logits
from medprobe.compare.exam_tables import AREA, DIFFICULTY, HARM_TITLE, KIND
from medprobe.compare.figures.aids import aid_figure
from medprobe.compare.figures.ranking import comparison_figures
from medprobe.compare.measures import measure_of
from medprobe.compare.records import Comparison
from medprobe.compare.tables import comparison_tables, error_rows, overview_note
from medprobe.display.numbers import listed
from medprobe.display.sections import Block, Blocks, Chart, Quote, Quotes, Section, Table, chart
from medprobe.report.html.methods import comparison_methods
from medprobe.report.html.page import Page
from medprobe.report.tables import Row
from medprobe.runs.store import list_runs

_MOST_NAMED = 5
_MOST_SENTENCES = 10


def version_rows(comparison: Comparison) -> list[Row]:
    """Every release of the software, a model or a data source that one of the compared runs used."""
    compared = set(comparison.runs)
    runs: dict[tuple[str, str], int] = defaultdict(int)
    for info in list_runs() if compared else ():
        if info.id in compared:
            for item in ({"model": info.request.model or "unnamed"} | info.versions).items():
                runs[item] += 1
    return [{"What": what, "Version": version, "Runs": n} for (what, version), n in sorted(runs.items())]


def _cited(error: Row) -> Row:
    source = Quote(error["Kind"], error["Evidence"], "Open the source" if error["Link"] else "", error["Link"])
    return {"Model": error["Model"], "Error": error["Error"], "Evidence": Quotes([source])}


def _aids(comparison: Comparison, rows: Sequence[Row]) -> Blocks:
    effects = comparison.aids
    drawn = chart(aid_words.TITLE, aid_figure(effects))
    said = [aid_words.MEANING, *aid_words.notes(effects), *aid_words.sentences(effects)] if effects else []
    return [drawn, *said, Table("Every effect", rows, folded=True)]


def comparison_page(comparison: Comparison, measure: str | None = None) -> Page:
    """Leads with `measure`, by default the headline one, and holds every other too."""
    key = measure or comparison.measures[0]
    figures, tables = comparison_figures(comparison, key), comparison_tables(comparison)
    tables.pop("Sources and method", None)
    differences = comparison.differences_of(key)
    if len(differences) > _MOST_SENTENCES:
        differences = [difference for difference in differences if words.ordered_pair(difference)][:_MOST_SENTENCES]
    result: list[Block] = [Chart(measure_of(key).label, figures.pop(measure_of(key).label))]
    result += [words.sentence(comparison, difference) for difference in differences]
    leading = ("Claims by verdict", AREA.title, DIFFICULTY.title, KIND.title, HARM_TITLE)
    result += [Chart(title, figures.pop(title)) for title in leading if title in figures]
    result += [Table("Worst errors", [_cited(row) for row in error_rows(comparison)])]
    result += [Chart(title, figures.pop(title)) for title in ("Differences", "Heat map") if title in figures]

    verdicts = [
        {
            "Measure": measure_of(other).label,
            "Meaning": measure_of(other).meaning,
            "Verdict": " ".join(
                [
                    words.outcome(comparison, other),
                    *words.standing(comparison, other),
                    *words.caveats(comparison, other),
                ]
            ),
        }
        for other in comparison.measures
    ]
    labels = [measure_of(other).label for other in comparison.measures]
    overview = [
        {column: text.replace(" (", "\n(", 1) for column, text in row.items()} for row in tables.pop("Overview", [])
    ]
    measures: list[Block] = [Table("Overview", overview, overview_note(comparison))]
    measures += [Table("Verdicts", verdicts, folded=True)]
    measures += [Chart(label, figures.pop(label), folded=True) for label in labels if label in figures]

    compared = set(comparison.runs)
    infos = [info for info in list_runs() if info.id in compared]
    methods = comparison_methods(
        set(comparison.measures),
        requests=[info.request for info in infos],
        logits=any(map(reads_logits, infos)),
        published=bool(comparison.credit),
    )
    setup = [{"Setting": name, "Value": value} for name, values in comparison.setup.items() for value in values]
    sections = [
        Section(measure_of(key).label, result),
        Section(aid_words.TITLE, _aids(comparison, tables.pop(aid_words.TITLE, []))),
        Section("Every measure", measures),
        Section("In detail", [Chart(title, figure) for title, figure in figures.items()]),
        Section("Tables", [Table(title, rows, folded=True) for title, rows in tables.items()]),
        Section("Methods", [words.METHOD, *methods, *aid_words.methods(comparison.aids)]),
        Section("Data versions", [Table("Settings", setup), Table("Versions", version_rows(comparison))]),
    ]
    models = comparison.models
    who = listed(models) if len(models) <= _MOST_NAMED else f"{len(models)} models"
    return Page(f"Comparison of {who}", words.provenance(comparison), sections, comparison.warnings)
