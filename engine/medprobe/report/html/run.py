"""What the report of one run holds."""

from functools import partial
from typing import TYPE_CHECKING

from medprobe.checks.metrics import all_measures
from medprobe.checks.registry import FACTS, PATHS, VERDICT, all_checks
from medprobe.checks.terms.words import id_label, match_label
from medprobe.claims import Claim, Term
from medprobe.compare.comparison import reads_logits
from medprobe.compare.words import LOGIT_NOTE
from medprobe.display import numbers, style
from medprobe.display.sections import Block, Chart, Pictures, Section, Table
from medprobe.probes.abstracts.probe import SIMULATED
from medprobe.probes.registry import EXAM, GRAPH
from medprobe.records import Run
from medprobe.report import run_words, tables
from medprobe.report.associations.words import collection_sentences
from medprobe.report.exam.sections import exam_sections
from medprobe.report.exports.picture import colourings, graph_svg
from medprobe.report.graph.styles import all_colourings
from medprobe.report.html.methods import run_methods
from medprobe.report.html.page import Page
from medprobe.report.tables import Row

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_SOURCE_WIDTH = 120


def run_page(run: Run) -> Page:
    info = run.info
    tabs = {all_colourings()[by].title: graph_svg(run, by) for by in colourings(run)}
    about = [{"Setting": name, "Value": value} for name, value in tables.settings(run).items()]
    versions = [{"What": name, "Version": version} for name, version in tables.versions(run).items()]
    skipped = [{"Line": row.line, "Reason": row.reason} for row in run.skipped]
    abstracts = [{"Simulated abstract": row["simulated_abstract"]} for row in tables.abstract_rows(run)]
    of_checks = _check_sections(run)
    answers = (VERDICT.title, FACTS.title)
    sections = [
        *_exam_sections(run),
        *(section for section in of_checks if section.title in answers),
        Section("The graph", [Pictures(tabs) if tabs else None]),
        Section("Figures", [] if EXAM.made(info) else [*collection_sentences(run), _figures_table(run)]),
        *(section for section in of_checks if section.title not in answers),
        Section("Claims", [Table("Claims", _claim_rows(run)), Table("Rows that could not be read", skipped)]),
        Section("Simulated abstracts", [SIMULATED, Table("Abstracts", abstracts)] if abstracts else []),
        Section("Methods", [*run_methods(run), Table("Settings", about)]),
        Section("Data versions", [Table("Data versions", versions)]),
    ]
    title = f"{run_words.run_title(info.request)}, by {run_words.model_title(info.request.model)}"
    return Page(title, run_words.provenance(run), sections, tables.cautions(info))


def run_figures(run: Run) -> "dict[str, Figure]":
    """The report's charts by title."""
    blocks = (block for section in (*_exam_sections(run), *_check_sections(run)) for block in section.blocks)
    return {block.title: block.figure for block in blocks if isinstance(block, Chart)}


def _exam_sections(run: Run) -> list[Section]:
    return [Section(each.title, [_headed(run, block) for block in each.blocks]) for each in exam_sections(run)]


def _check_sections(run: Run) -> list[Section]:
    return [
        Section(check.title, [_headed(run, block) for block in check.section(run, report)])
        for check in all_checks()
        if (report := check.report_of(run)) is not None
    ]


def _headed(run: Run, block: Block | None) -> Block | None:
    """A chart is headed with its run and source, so that saved for a slide it still says what it shows."""
    if not isinstance(block, Chart):
        return block
    title, figure = block.title, block.figure
    source = f"{run_words.run_title(run.info.request)}. {run_words.provenance(run)}"
    small = style.wrap(source, _SOURCE_WIDTH)
    room = 50 + 17 * (small.count("<br>") + 1)
    place = {"x": 0, "xref": "container", "y": 1, "yref": "container", "yanchor": "top", "pad": {"l": 4, "t": 24}}
    heading = {"text": title, "font": {"size": 19}, "subtitle": {"text": small, "font": {"size": 13}}, **place}
    layout = figure.layout
    figure.update_layout(title=heading, margin_t=(layout.margin.t or 0) + room, height=(layout.height or 450) + room)
    return block


def _count(k: int | None, n: int) -> str:
    return f"of {n:,}" if k is None else numbers.out_of(k, n)


def _figures_table(run: Run) -> Table:
    from_logits, measures = bool(run.answers) and reads_logits(run.info), all_measures()
    rows = []
    for score in tables.score_rows(run):
        # The reference's own section gives its scores with the warning that they need.
        if (measure := measures[score["measure"]]) in PATHS.measures:
            continue
        write, counted = partial(numbers.scaled, scale=measure.scale), score["n"] is not None
        rows.append(
            {
                "Measure": measure.label + (" †" if from_logits and measure.follows_yes_rate else ""),
                "Value": ("at least " if score["at_least"] else "") + write(score["value"]),
                "Count": _count(score["k"], score["n"]) if counted else "",
                "95% interval": numbers.interval(score["low"], score["high"], write) if counted else "",
                "Chance": "" if score["chance"] is None else write(score["chance"]),
                "Meaning": measure.meaning,
            }
        )
    notes = [f"† This figure {LOGIT_NOTE}."] if from_logits else []
    if (report := GRAPH.report_of(run)) and (control := report.get("control")):
        false_yes = control["false_yes"]
        notes.append(f"The model said yes to {false_yes['k']} of {false_yes['n']} model-labelled pairs that are false.")
    return Table("Figures", rows, " ".join(notes))


def _claim_rows(run: Run) -> list[Row]:
    checked = tables.terms_checked(run)
    return [_claim_row(claim, checked=checked) for claim in run.claims]


def _term_cell(term: Term, checked: bool) -> str:
    if not checked or (term.verified and term.id_verdict in (None, "correct")):
        return term.text
    remarks = [] if term.verified else [match_label(term).lower()]
    remarks += [f"{term.given_id}: {label.lower()}"] if (label := id_label(term)) else []
    return f"{term.text}\n({'; '.join(remarks)})"


def _claim_row(claim: Claim, *, checked: bool) -> Row:
    return {
        "Subject": _term_cell(claim.subject, checked),
        "Relation": claim.relation.replace("_", " "),
        "Object": _term_cell(claim.object, checked),
        "Listed": None if claim.origin is None else claim.origin == "expansion",
        "When asked": run_words.ANSWERS[claim.answer] if claim.answer else None,
        "Probability of yes": claim.probability,
        **{heading: cell for check in all_checks() for heading, cell in check.cells_of(claim).items()},
        **{f"Your {heading}": cell for heading, cell in claim.extra.items()},
    }
