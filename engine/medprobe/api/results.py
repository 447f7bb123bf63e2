"""What the API gives back: a run and a comparison, as DataFrames."""

import copy
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from medprobe.checks.hazards.records import hazards_of
from medprobe.checks.hazards.words import reply
from medprobe.checks.registry import all_options
from medprobe.claims import Term
from medprobe.compare.document import comparison_document
from medprobe.compare.records import Comparison as StoredComparison
from medprobe.errors import MedprobeError, Stopped
from medprobe.files.atomic import write_atomically
from medprobe.models.base import Model
from medprobe.probes.exam.probe import EXAM
from medprobe.progress import Progress
from medprobe.records import Changes, Run
from medprobe.report import run_words, tables
from medprobe.report.exports import formats as exports
from medprobe.report.exports.graphs import claim_graph
from medprobe.runs import pipeline

TERM_COLUMNS = list(tables.term_row(Term("")))


def frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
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
        return frame(tables.claim_rows(self._run), tables.claim_columns())

    @property
    def evidence(self) -> pd.DataFrame:
        """One row for each fact or sentence that a verdict cites; `claim` is the index of its row in `claims`."""
        return frame(tables.evidence_rows(self._run), tables.EVIDENCE_COLUMNS).astype({"pmid": "Int64"})

    @property
    def hazards(self) -> pd.DataFrame:
        """For an answer, each warning in the sources between one of its drugs and another thing that was named."""
        return frame(tables.hazard_rows(self._run), tables.HAZARD_COLUMNS)

    @property
    def reply(self) -> str:
        """The flags and the urgent hazards with their citations, as text to paste back to a chatbot."""
        return reply(self._run.claims, hazards_of(self._run))

    @property
    def missed(self) -> pd.DataFrame:
        """The best-established causes, effects, drugs, symptoms or genes that no claim gives."""
        return frame(tables.missed_rows(self._run), tables.MISSED_COLUMNS)

    @property
    def terms(self) -> pd.DataFrame:
        """One row for each distinct text and given id."""
        return frame(tables.term_rows(self._run), ["kind", *TERM_COLUMNS, "claims"])

    @property
    def scores(self) -> pd.DataFrame:
        """The run's figures, indexed by measure, with counts, 95% intervals and chance."""
        return frame(tables.score_rows(self._run), tables.SCORE_COLUMNS).set_index("measure")

    @property
    def skipped(self) -> pd.DataFrame:
        """The rows or records that could not be read, with the reason."""
        return frame(tables.skipped_rows(self._run), ["line", "reason"])

    @property
    def questions(self) -> pd.DataFrame:
        """For an exam, one row a question, with the key's label and the model's answer."""
        return frame(tables.question_rows(self._run), tables.QUESTION_COLUMNS)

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
        return result_of(pipeline.open_for_check(self.id, changes_of(**options)), None, progress)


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
        return frame(self._document["summaries"], ["measure", "model", "mean"])

    @property
    def differences(self) -> pd.DataFrame:
        """One row for each pair of models and measure, with its test."""
        return frame(self._document["differences"], ["measure", "a", "b", "value", "outcome"])

    @property
    def aids(self) -> pd.DataFrame:
        """One row for each model, aid and task: the score with the aid minus that without."""
        return frame(self._document["aids"], ["model", "aid", "task", "value", "outcome"])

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


def changes_of(**options: Any) -> Changes:
    known = [option.name for option in all_options()]
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"Unexpected keyword argument {unknown[0]!r}; the checks take {', '.join(known)}.")
    return options


def result_of(run: pipeline.OpenedRun, model: Model | None, progress: Progress | None) -> Result:
    def report(stage: str, done: int, total: int | None) -> None:
        # An empty stage is only a heartbeat.
        if stage and progress:
            progress(stage, done, total)

    try:
        return Result(pipeline.execute(run, model, report))
    except Stopped:
        raise MedprobeError("The run was stopped from elsewhere; make the same call again to continue it.") from None
