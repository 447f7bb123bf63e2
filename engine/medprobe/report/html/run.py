"""What the report of one run holds."""

from typing import TYPE_CHECKING

from medprobe.checks.comention import figures
from medprobe.checks.comention import words as literature_words
from medprobe.checks.paths import figures as reference_figures
from medprobe.checks.paths import words as reference_words
from medprobe.checks.terms import figures as vocabulary_figures
from medprobe.checks.terms import words as vocabulary_words
from medprobe.checks.terms.measures import Basis
from medprobe.claims import Claim, Term
from medprobe.compare.comparison import reads_logits
from medprobe.compare.measures import MEASURES
from medprobe.compare.words import LOGIT_NOTE, number
from medprobe.records import Run
from medprobe.report import run_words, style, tables
from medprobe.report.associations import words as association_words
from medprobe.report.exports import picture as export_picture
from medprobe.report.graph.styles import COLOURINGS
from medprobe.report.html.methods import run_methods
from medprobe.report.html.page import Block, Chart, Page, Pictures, Pubmed, Section, Table
from medprobe.report.tables import Row

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Blocks = list[Block | None]

_PMIDS_SHOWN = 3
_SOURCE_WIDTH = 120
# The reference's own section gives these with the verdict that they need.
_REFERENCE_MEASURES = ("precision", "recall", "mapped_precision", "true_recall")


def run_page(run: Run) -> Page:
    info = run.info
    tabs = {COLOURINGS[by]: export_picture.graph_svg(run, by) for by in export_picture.colourings(run)}
    about = [{"Setting": name, "Value": value} for name, value in tables.settings(run).items()]
    versions = [{"What": name, "Version": version} for name, version in tables.versions(run).items()]
    skipped = [{"Line": row.line, "Reason": row.reason} for row in run.skipped]
    abstracts = [{"Simulated abstract": row["simulated_abstract"]} for row in tables.abstract_rows(run)]
    sections = [
        Section("The graph", [Pictures(tabs) if tabs else None]),
        Section("Figures", [*association_words.collection_sentences(run), _figures_table(run)]),
        Section("Terms and ids", _terms(run)),
        Section("Literature", _literature(run)),
        Section("Reference graph", _reference(run)),
        Section("Claims", [Table("Claims", _claim_rows(run)), Table("Rows that could not be read", skipped)]),
        Section(
            "Simulated abstracts", [literature_words.SIMULATED, Table("Abstracts", abstracts)] if abstracts else []
        ),
        Section("Methods", [*run_methods(run), Table("Settings", about)]),
        Section("Data versions", [Table("Data versions", versions)]),
    ]
    title = f"{run_words.run_title(info.request)}, by {run_words.model_title(info.request.model)}"
    return Page(title, run_words.provenance(run), sections, tables.cautions(info))


def run_figures(run: Run) -> "dict[str, Figure]":
    """The report's charts by title."""
    blocks = [*_terms(run), *_literature(run), *_reference(run)]
    return {block.title: block.figure for block in blocks if isinstance(block, Chart)}


def _chart(run: Run, title: str, figure: "Figure | None", *, folded: bool = False) -> Chart | None:
    """Headed with its run and source, so that a chart saved for a slide still says what it shows."""
    if figure is None:
        return None
    source = f"{run_words.run_title(run.info.request)}. {run_words.provenance(run)}"
    small = style.wrap(source, _SOURCE_WIDTH)
    room = 50 + 17 * (small.count("<br>") + 1)
    place = {"x": 0, "xref": "container", "y": 1, "yref": "container", "yanchor": "top", "pad": {"l": 4, "t": 24}}
    heading = {"text": title, "font": {"size": 19}, "subtitle": {"text": small, "font": {"size": 13}}, **place}
    layout = figure.layout
    figure.update_layout(title=heading, margin_t=(layout.margin.t or 0) + room, height=(layout.height or 450) + room)
    return Chart(title, figure, folded)


def _figures_table(run: Run) -> Table:
    from_logits = bool(run.answers) and reads_logits(run.info)
    rows = []
    for score in tables.score_rows(run):
        if (key := score["measure"]) in _REFERENCE_MEASURES:
            continue
        counted = score["n"] is not None
        rows.append(
            {
                "Measure": score["label"] + (" †" if from_logits and MEASURES[key].follows_yes_rate else ""),
                "Value": ("at least " if score["at_least"] else "") + number(key, score["value"]),
                "Count": f"{score['k']:,} of {score['n']:,}" if counted else "",
                "95% interval": f"{number(key, score['low'])} to {number(key, score['high'])}" if counted else "",
                "Chance": "" if score["chance"] is None else number(key, score["chance"]),
                "Meaning": score["meaning"],
            }
        )
    notes = [f"† This figure {LOGIT_NOTE}."] if from_logits else []
    if control := run.reports.get("probe", {}).get("control"):
        false_yes = control["false_yes"]
        notes.append(f"The model said yes to {false_yes['k']} of {false_yes['n']} model-labelled pairs that are false.")
    if run.info.request.concept and tables.terms_checked(run):
        notes.append("These figures on terms leave out the concept that was asked about.")
    return Table("Figures", rows, " ".join(notes))


def _terms(run: Run) -> Blocks:
    report = run.reports.get("vocabulary")
    if not report or not report["kinds"]:
        return []
    # A graph names a concept once for each of its edges, which says nothing about the name.
    basis: Basis = "terms" if run.nodes else "rows"
    root = ", the concept that was asked about included" if run.info.request.concept else ""
    counted = f"Counted over {vocabulary_words.BASIS_WORDS[basis].lower()}{root}; 95% intervals are in brackets."
    blocks: Blocks = [
        vocabulary_words.METHOD,
        Table("Terms found in a vocabulary", vocabulary_words.term_rows(report, basis), counted),
        _chart(run, "Terms", vocabulary_figures.term_accuracy(report, basis)),
        Table("Ids", vocabulary_words.id_rows(report, basis)),
        _chart(run, "Ids", vocabulary_figures.id_verdicts(report, basis)),
    ]
    if annotations := report["annotations"]:
        blocks.append(Table("Genes and processes", vocabulary_words.annotation_rows(annotations)))
        blocks.append(vocabulary_words.annotation_sentence(annotations))
    return [
        *blocks,
        Table("Commonest unverified terms", vocabulary_words.unverified_rows(report), folded=True),
        Table("Ids given for several terms", vocabulary_words.reused_rows(report), folded=True),
        Table("Every term", [_term_row(term, n) for _, term, n in tables.counted_terms(run)], folded=True),
    ]


def _term_row(term: Term, claims: int) -> Row:
    return {
        "Term": term.text,
        "Claims": claims,
        "Result": vocabulary_words.match_label(term),
        "Matched to": f"{term.name} ({term.id})" if term.id else "",
        "Given id": term.given_id or "",
        "Verdict on the id": ". ".join(filter(None, (vocabulary_words.id_label(term), term.id_note))),
    }


def _literature(run: Run) -> Blocks:
    report = run.reports.get("literature")
    if not report or not run.claims:
        return []
    if report["kind"] == "none":
        return ["The claims were not checked against the literature."]
    source = f"Source: {literature_words.source_title(report)}."
    if report["kind"] == "simulated":
        return [f"{source} {literature_words.SIMULATED}"]
    words, meanings = literature_words.STATUS_WORDS, literature_words.STATUS_MEANINGS
    statuses = [
        {"Result": words[status], "Distinct claims": count, "Meaning": meanings[status]}
        for status, count in report["overall"]["statuses"].items()
    ]
    coverage = figures.coverage_figure([(run_words.model_title(run.info.request.model), report)])
    return [
        f"{source} {literature_words.CO_MENTION}",
        Table("Claims by result", statuses),
        _chart(run, "Literature by period", coverage),
        "Lines on the bars are 95% intervals. A period with more records finds more claims." if coverage else None,
        _chart(run, "Mean counts by period", figures.paper_figure(report), folded=True),
        Table("Figures by period", literature_words.period_rows(report), folded=True),
    ]


def _reference(run: Run) -> Blocks:
    report = run.reports.get("reference")
    if not report or not run.claims:
        return []
    if not report["reference"]:
        return [reference_words.headline(report)]
    findings = [reference_words.headline, reference_words.headline_figure, reference_words.coverage]
    return [
        " ".join(filter(None, (finding(report) for finding in findings))),
        reference_words.EMBEDDED_LIMITS if report["embedded"] else None,
        Table("Scores", reference_words.score_rows(report)),
        _chart(run, "Reference paths", reference_figures.precision_by_length(report)),
        Table("How terms were mapped", reference_words.mapping_rows(report), folded=True),
    ]


def _claim_rows(run: Run) -> list[Row]:
    checked = tables.terms_checked(run)
    return [_claim_row(claim, checked=checked) for claim in run.claims]


def _term_cell(term: Term, checked: bool) -> str:
    if not checked or (term.verified and term.id_verdict in (None, "correct")):
        return term.text
    remarks = [] if term.verified else [vocabulary_words.match_label(term).lower()]
    remarks += [f"{term.given_id}: {label.lower()}"] if (label := vocabulary_words.id_label(term)) else []
    return f"{term.text}\n({'; '.join(remarks)})"


def _claim_row(claim: Claim, *, checked: bool) -> Row:
    literature, state = claim.literature, reference_words.edge_state(claim.reference)
    pmids = tables.pmids(claim)[:_PMIDS_SHOWN]
    return {
        "Subject": _term_cell(claim.subject, checked),
        "Relation": claim.relation.replace("_", " "),
        "Object": _term_cell(claim.object, checked),
        "Listed": None if claim.origin is None else claim.origin == "expansion",
        "When asked": run_words.ANSWERS[claim.answer] if claim.answer else None,
        "Probability of yes": claim.probability,
        "GO": vocabulary_words.ANNOTATION_WORDS[claim.annotation] if claim.annotation else None,
        "Literature": literature_words.status_with_count(literature),
        "In simulated abstracts": literature.simulated,
        "Some PMIDs": Pubmed(pmids) if pmids else None,
        "Reference": reference_words.EDGE_WORDS[state],
    }
