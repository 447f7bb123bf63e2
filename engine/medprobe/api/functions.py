"""The functions of the API."""

import logging
import os
from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, Literal, overload

import pandas as pd

from medprobe.api.results import TERM_COLUMNS, Comparison, Result, changes_of, frame, result_of
from medprobe.checks.facts.topic import Fact, look_up
from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Kind, Term
from medprobe.compare.backdrop import with_backdrop
from medprobe.compare.comparison import compare_stored
from medprobe.errors import InputError
from medprobe.evidence.labels.fetching import fetch_label
from medprobe.evidence.labels.passages import label_document
from medprobe.extraction.files.claims import PASTED, read_claims, read_pasted
from medprobe.files.spreadsheet import csv_bytes
from medprobe.models.registry import DEFAULT_MODEL, better_model_notice, open_model
from medprobe.probes.exam.probe import UNCHECKED, exam_request
from medprobe.progress import Progress, silent
from medprobe.records import SIZES, Association, Changes, Request
from medprobe.report import tables
from medprobe.runs import pipeline, store
from medprobe.runs.answers import helper_for
from medprobe.runs.requests import with_aid
from medprobe.runs.verifying import open_reading, parts_of

_Claims = str | os.PathLike[str] | pd.DataFrame | None
_KINDS = ("concept", "disease", "drug", "symptom", "gene", "process")


def _probe(request: Request, checks: Changes, concurrency: int | None, progress: Progress | None) -> Result:
    if request.model is None:
        logging.getLogger("medprobe").warning(better_model_notice())
    model = open_model(request.model or DEFAULT_MODEL, concurrency=concurrency)
    return result_of(pipeline.open_run(request, checks, model), model, progress)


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
    checks = changes_of(literature=literature, periods=periods, reference=reference, reader=reader, **options)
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
    checks = changes_of(literature=literature, periods=periods, reference=reference, reader=reader, **options)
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
    checks = changes_of(literature=literature, periods=periods, reference=reference, reader=reader, **options)
    opened = (
        open_reading(part.reading, source=source, model=part.model, concept=part.concept, checks=checks)
        for part in parts_of(reading, model, concept, split=split)
    )
    results = [result_of(run, None, progress) for run in opened]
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
    return frame([tables.term_row(term) for term in ground_terms(terms, kind, vocabulary)], TERM_COLUMNS)


def load_run(run_id: str, *, check: int | None = None) -> Result:
    """A stored run or a recorded example, by the id that `medprobe runs` lists; `check` picks an earlier result."""
    return Result(store.load_run(run_id, check))


def atlas(name: str) -> pd.DataFrame:
    """What the sources hold on a condition or drug: one row a fact, with its limit, rank and citation.

    The table is empty if they hold nothing; its `attrs["nearest"]` then has the nearest names in the atlas.
    """
    topic = look_up(name)
    table = frame(list(map(asdict, topic.facts)), [field.name for field in fields(Fact)])
    table.attrs.update(name=topic.name, id=topic.id, nearest=list(topic.nearest))
    return table


def label(drug: str, *terms: str, route: str | None = None) -> dict[str, Any]:
    """A drug's current US label from openFDA, as `medprobe label --json` gives it, with its passages on `terms`."""
    return label_document(fetch_label(drug, route), terms)


def list_runs(*, examples: bool = False) -> pd.DataFrame:
    """Your stored runs, newest first, or the recorded examples: one row a run."""
    return frame(list(map(tables.run_row, store.list_runs(recorded=examples))), tables.RUN_COLUMNS)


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
