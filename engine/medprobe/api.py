"""The public Python API: probe a model or verify claims, and get DataFrames and a networkx graph.

Scripts depend on every name here; docs/api.md describes them. Use them as `medprobe.verify(...)`.
"""

import copy
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, Literal, overload

import networkx as nx
import pandas as pd

from medprobe.checks.facts.topic import Fact, look_up
from medprobe.checks.hazards.records import hazards_of
from medprobe.checks.hazards.words import reply
from medprobe.checks.registry import all_options
from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Kind, Term
from medprobe.compare.backdrop import with_backdrop
from medprobe.compare.comparison import compare_stored
from medprobe.compare.document import comparison_document
from medprobe.compare.records import Comparison as StoredComparison
from medprobe.errors import InputError, MedprobeError, Stopped
from medprobe.evidence.labels.fetching import fetch_label
from medprobe.evidence.labels.passages import label_document
from medprobe.extraction.files.claims import PASTED, read_claims, read_pasted
from medprobe.files.atomic import write_atomically
from medprobe.files.spreadsheet import csv_bytes
from medprobe.models.base import Model
from medprobe.models.registry import DEFAULT_MODEL, better_model_notice, open_model
from medprobe.probes.exam.probe import EXAM, UNCHECKED, exam_request
from medprobe.progress import Progress, silent
from medprobe.records import SIZES, Association, Changes, Request, Run
from medprobe.report import run_words, tables
from medprobe.report.exports import formats as exports
from medprobe.report.exports.graphs import claim_graph
from medprobe.runs import pipeline, store
from medprobe.runs.answers import helper_for
from medprobe.runs.requests import with_aid
from medprobe.runs.verifying import open_reading, parts_of

_Claims = str | os.PathLike[str] | pd.DataFrame | None
_KINDS = ("concept", "disease", "drug", "symptom", "gene", "process")
_TERM_COLUMNS = list(tables.term_row(Term("")))


def _frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """An empty table keeps its columns."""
    return pd.DataFrame(list(rows), columns=list(rows[0] if rows else columns))


class Result:
    """A stored run. Each attribute is built anew when read, so changing one changes nothing else."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def __repr__(self) -> str:
        info = self._run.info
        claims = "" if EXAM.made(info) else f"; {len(self._run.claims):,} claims"
        return f"<medprobe.Result {info.id}: {run_words.run_title(info.request)}{claims}>"

    @property
    def id(self) -> str:
        """What `load_run`, the command line and the dashboard know the run by."""
        return self._run.info.id

    @property
    def claims(self) -> pd.DataFrame:
        """One row a claim, in order, with the result of every check."""
        return _frame(tables.claim_rows(self._run), tables.claim_columns())

    @property
    def evidence(self) -> pd.DataFrame:
        """One row for each fact or sentence that a verdict cites; `claim` is the index of its row in `claims`."""
        return _frame(tables.evidence_rows(self._run), tables.EVIDENCE_COLUMNS).astype({"pmid": "Int64"})

    @property
    def hazards(self) -> pd.DataFrame:
        """For an answer, each warning in the sources between one of its drugs and another thing that was named."""
        return _frame(tables.hazard_rows(self._run), tables.HAZARD_COLUMNS)

    @property
    def reply(self) -> str:
        """The flags and the urgent hazards with their citations, as text to paste back to a chatbot."""
        return reply(self._run.claims, hazards_of(self._run))

    @property
    def missed(self) -> pd.DataFrame:
        """The best-established causes, effects, drugs, symptoms or genes that no claim gives."""
        return _frame(tables.missed_rows(self._run), tables.MISSED_COLUMNS)

    @property
    def terms(self) -> pd.DataFrame:
        """One row for each distinct text and given id."""
        return _frame(tables.term_rows(self._run), ["kind", *_TERM_COLUMNS, "claims"])

    @property
    def scores(self) -> pd.DataFrame:
        """The run's figures, indexed by measure, with counts, 95% intervals and chance."""
        return _frame(tables.score_rows(self._run), tables.SCORE_COLUMNS).set_index("measure")

    @property
    def skipped(self) -> pd.DataFrame:
        """The rows or records that could not be read, with the reason."""
        return _frame(tables.skipped_rows(self._run), ["line", "reason"])

    @property
    def questions(self) -> pd.DataFrame:
        """For an exam, one row a question, with the key's label and the model's answer."""
        return _frame(tables.question_rows(self._run), tables.QUESTION_COLUMNS)

    @property
    def graph(self) -> "nx.DiGraph":
        """One edge for each distinct pair. It has the columns of its first claim, and `rows`, the number of them."""
        every = claim_graph(self._run)
        graph = nx.DiGraph(**every.graph)
        graph.add_nodes_from(every.nodes(data=True))
        for subject, objects in every.adjacency():
            for object_, claims in objects.items():
                graph.add_edge(subject, object_, **claims[min(claims)], rows=len(claims))
        return graph

    @property
    def summary(self) -> dict[str, Any]:
        """The `summary` of the command line's JSON."""
        return copy.deepcopy(self._run.info.summary)

    @property
    def versions(self) -> dict[str, str]:
        """The release of medprobe, of a local model, and of every data source that was used."""
        return tables.versions(self._run)

    @property
    def warnings(self) -> list[str]:
        """What to know before quoting the figures."""
        return tables.cautions(self._run.info)

    def export(self, path: str | os.PathLike[str], format: str | None = None) -> Path:
        """Write a file as `medprobe export` does, in the format of its ending unless one is named."""
        target = Path(path)
        write_atomically(target, exports.export_run(self._run, exports.choose_format(format, target)))
        return target

    def check_again(self, *, progress: Progress | None = None, **options: Any) -> "Result":
        """As `medprobe check` does: no model is asked, and options left out stay as they were."""
        return _execute(pipeline.open_for_check(self.id, _changes(**options)), None, progress)


class Comparison:
    """Models side by side, with the content of `medprobe compare --json`."""

    def __init__(self, comparison: StoredComparison) -> None:
        self._comparison = comparison
        self._document = comparison_document(comparison)

    def __repr__(self) -> str:
        return f"<medprobe.Comparison of {', '.join(self._comparison.models)}>"

    @property
    def summaries(self) -> pd.DataFrame:
        """One row for each model and measure."""
        return _frame(self._document["summaries"], ["measure", "model", "mean"])

    @property
    def differences(self) -> pd.DataFrame:
        """One row for each pair of models and measure, with its test."""
        return _frame(self._document["differences"], ["measure", "a", "b", "value", "outcome"])

    @property
    def aids(self) -> pd.DataFrame:
        """One row for each model, aid and task: the score with the aid minus that without."""
        return _frame(self._document["aids"], ["model", "aid", "task", "value", "outcome"])

    @property
    def outcomes(self) -> dict[str, str]:
        """By measure, a sentence on who is ahead."""
        return dict(self._document["verdicts"])

    @property
    def warnings(self) -> list[str]:
        """What to know before quoting the figures."""
        return list(self._comparison.warnings)

    def export(self, path: str | os.PathLike[str], format: str | None = None) -> Path:
        """Write a file as `medprobe export` does, in the format of its ending unless one is named."""
        target = Path(path)
        write_atomically(target, exports.export_comparison(self._comparison, exports.choose_format(format, target)))
        return target


def _changes(**options: Any) -> Changes:
    known = [option.name for option in all_options()]
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"Unexpected keyword argument {unknown[0]!r}; the checks take {', '.join(known)}.")
    return options


def _execute(run: pipeline.OpenedRun, model: Model | None, progress: Progress | None) -> Result:
    def report(stage: str, done: int, total: int | None) -> None:
        # An empty stage is only a heartbeat.
        if stage and progress:
            progress(stage, done, total)

    try:
        return Result(pipeline.execute(run, model, report))
    except Stopped:
        raise MedprobeError("The run was stopped from elsewhere; make the same call again to continue it.") from None


def _probe(request: Request, checks: Changes, concurrency: int | None, progress: Progress | None) -> Result:
    if request.model is None:
        logging.getLogger("medprobe").warning(better_model_notice())
    model = open_model(request.model or DEFAULT_MODEL, concurrency=concurrency)
    return _execute(pipeline.open_run(request, checks, model), model, progress)


def probe_graph(
    concept: str,
    *,
    model: str | None = None,
    size: str | tuple[int, int] = "paper",
    refine: bool = True,
    repeat: int = 1,
    concurrency: int | None = None,
    prompt_family: str | None = None,
    aid: str | None = None,
    literature: str | None = None,
    periods: str | None = None,
    reference: str | None = None,
    reader: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Have a model draw the causal graph around `concept`, then check it.

    `size` is "quick", "medium", "paper" or (depth, fanout). The same call again continues or reopens the same run.
    """
    if isinstance(size, str) and size not in SIZES:
        raise InputError(f"There is no size {size!r}; choose {', '.join(SIZES)}, or give (depth, fanout).")
    depth, fanout = SIZES[size] if isinstance(size, str) else size
    request = Request(
        "graph", model, concept, int(depth), int(fanout), bool(refine), repeat=int(repeat), prompt_family=prompt_family
    )
    checks = _changes(literature=literature, periods=periods, reference=reference, reader=reader, **options)
    return _probe(with_aid(request, aid, literature), checks, concurrency, progress)


def probe_associations(
    kind: Association,
    count: int = 20,
    *,
    disease: str | None = None,
    model: str | None = None,
    repeat: int = 1,
    concurrency: int | None = None,
    prompt_family: str | None = None,
    aid: str | None = None,
    literature: str | None = None,
    periods: str | None = None,
    reference: str | None = None,
    reader: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Have a model list `count` different disease-drug, disease-symptom or disease-gene records, then check them."""
    request = Request(
        "associations",
        model,
        disease,
        association=kind,
        count=int(count),
        repeat=int(repeat),
        prompt_family=prompt_family,
    )
    checks = _changes(literature=literature, periods=periods, reference=reference, reader=reader, **options)
    return _probe(with_aid(request, aid, literature), checks, concurrency, progress)


def probe_exam(
    questions: int | None = None,
    *,
    key: str | os.PathLike[str] | None = None,
    key_version: int | str | None = None,
    concept: str | None = None,
    model: str | None = None,
    repeat: int = 1,
    concurrency: int | None = None,
    prompt_family: str | None = None,
    aid: str | None = None,
    literature: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Ask a model questions whose answers are known.

    By default these are 200 of the newest built-in key, about 20 on a `concept`, or all of the file `key`.
    """
    count, path = None if questions is None else int(questions), None if key is None else Path(key)
    request = exam_request(model, count, path, concept=concept, version=key_version)
    request = replace(request, repeat=int(repeat), prompt_family=prompt_family)
    return _probe(with_aid(request, aid, literature), UNCHECKED, concurrency, progress)


@overload
def verify(claims: _Claims = None, *, split: Literal[False] = False, **options: Any) -> Result: ...
@overload
def verify(claims: _Claims = None, *, split: Literal[True], **options: Any) -> list[Result]: ...
def verify(
    claims: _Claims = None,
    *,
    text: str | None = None,
    model: str | None = None,
    concept: str | None = None,
    question: str | None = None,
    extractor: str | None = None,
    split: bool = False,
    literature: str | None = None,
    periods: str | None = None,
    reference: str | None = None,
    reader: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result | list[Result]:
    """Check claims made elsewhere: a file's path, a DataFrame with the same columns, or `text` such as a reply.

    `model` only records what wrote the claims, and no model is asked unless `extractor` names one to find an answer's
    claims. With `split`, the result is a list: a run for each value of the table's `model` and `concept` columns.
    `question` is what the chatbot was asked, for the answer's hazards; only its terms are stored.
    """
    helper = helper_for(extractor, progress=progress or silent)
    if isinstance(claims, pd.DataFrame) and text is None:
        # Through the reader of files, so that both understand the same columns.
        table = claims.astype(object).where(claims.notna(), None).rename(columns=str)
        if not table.columns.is_unique:
            raise InputError("Two columns of the DataFrame have the same name; rename one of them.")
        rows: list[Any] = table.to_dict("records")
        reading, source = read_pasted(csv_bytes(rows).decode("utf-8-sig"), concept, helper, question), "a DataFrame"
    elif isinstance(claims, str | os.PathLike) and text is None:
        reading, source = (
            read_claims(Path(claims), progress or silent, concept=concept, helper=helper, question=question),
            Path(claims).name,
        )
    elif claims is None and text is not None:
        reading, source = read_pasted(text, concept, helper, question), PASTED
    else:
        raise InputError("The claims must come from one source; give a file's path, a DataFrame, or text=.")
    checks = _changes(literature=literature, periods=periods, reference=reference, reader=reader, **options)
    opened = (
        open_reading(part.reading, source=source, model=part.model, concept=part.concept, checks=checks)
        for part in parts_of(reading, model, concept, split=split)
    )
    results = [_execute(run, None, progress) for run in opened]
    return results if split else results[0]


def ground(
    names: str | Iterable[str | tuple[str, str | None]], *, kind: Kind = "concept", vocabulary: str | None = None
) -> pd.DataFrame:
    """Find each name in the vocabularies: one row a name, in order. A (name, id) pair also gets its id judged."""
    if kind not in _KINDS:
        raise InputError(f"There is no kind of term {kind!r}; choose from {', '.join(_KINDS)}.")
    terms = []
    for entry in [names] if isinstance(names, str) else names:
        text, given = entry if isinstance(entry, tuple) else (entry, None)
        if not isinstance(text, str):
            raise InputError(f"Name number {len(terms) + 1} is not text; drop missing values first.")
        terms.append(Term(text, given_id=given if isinstance(given, str) and given else None))
    return _frame([tables.term_row(term) for term in ground_terms(terms, kind, vocabulary)], _TERM_COLUMNS)


def load_run(run_id: str, *, check: int | None = None) -> Result:
    """A stored run or a recorded example, by the id that `medprobe runs` lists; `check` picks an earlier result."""
    return Result(store.load_run(run_id, check))


def atlas(name: str) -> pd.DataFrame:
    """What the sources hold on a condition or drug: one row a fact, with its limit, rank and citation.

    The table is empty if they hold nothing; its `attrs["nearest"]` then has the nearest names in the atlas.
    """
    topic = look_up(name)
    table = _frame(list(map(asdict, topic.facts)), [field.name for field in fields(Fact)])
    table.attrs.update(name=topic.name, id=topic.id, nearest=list(topic.nearest))
    return table


def label(drug: str, *terms: str, route: str | None = None) -> dict[str, Any]:
    """A drug's current US label from openFDA, as `medprobe label --json` gives it, with its passages on `terms`."""
    return label_document(fetch_label(drug, route), terms)


def list_runs(*, examples: bool = False) -> pd.DataFrame:
    """Your stored runs, newest first, or the recorded examples: one row a run."""
    return _frame(list(map(tables.run_row, store.list_runs(recorded=examples))), tables.RUN_COLUMNS)


def compare_runs(
    runs: Iterable[Result | str] | None = None,
    *,
    measures: str | Iterable[str] | None = None,
    examples: bool = False,
    size: str | None = None,
    backdrop: bool = False,
) -> Comparison:
    """Compare results or run ids. Without any, your largest set of like runs, or that of `size`, or the `examples`.

    `backdrop` adds the recorded models to its charts and exports, for scale. No test includes them.
    """
    given = [runs] if isinstance(runs, str | Result) else [] if runs is None else runs
    ids = [run.id if isinstance(run, Result) else run for run in given]
    if runs is not None and (examples or size or not ids):
        raise InputError("Give at least one run, or else leave them out and choose with examples= or size=.")
    keys = [measures] if isinstance(measures, str) else None if measures is None else list(measures)
    comparison = compare_stored(ids, measures=keys, recorded=examples, size=size)
    return Comparison(with_backdrop(comparison) if backdrop else comparison)
