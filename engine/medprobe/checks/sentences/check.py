"""The reader's place among the checks: its option, and what a report says of it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from medprobe.checks.base import NONE, Check, Option
from medprobe.checks.sentences.records import SentencesReport
from medprobe.claims import Claim, Findings
from medprobe.display.numbers import counted, listed
from medprobe.display.sections import Blocks
from medprobe.errors import InputError, ModelError
from medprobe.evidence.stance import network
from medprobe.evidence.stance.network import BUILTIN
from medprobe.models.registry import open_model
from medprobe.models.remote.presets import PRESETS
from medprobe.records import Checks, Request, Run

if TYPE_CHECKING:
    from medprobe.checks.context import Context

READER = "reader"


def _resolve(checks: Checks) -> Checks:
    """Without a choice it stays unset, so that a run which is checked again takes up a reader installed since."""
    name = checks.get(READER) or network.default_reader()
    if name is None:
        return checks
    if (word := name.strip().lower()) in (BUILTIN, NONE):
        return checks.changed({READER: word})
    if ":" not in name:
        raise InputError(f"There is no reader {name[:100]!r}; choose {BUILTIN}, {NONE}, or a model as BACKEND:NAME.")
    return checks.changed({READER: open_model(name).name})


def _bare(model: str) -> str:
    """A model's name without its back end, publisher and server."""
    name = model.lower().partition("@")[0]
    backend, _, rest = name.partition(":")
    return (rest if backend in ("local", *PRESETS) else name).rpartition("/")[2]


def refuse_own_reader(checks: Checks, request: Request) -> None:
    name = checks.get(READER)
    if name not in (None, NONE, BUILTIN) and request.model and _bare(name) == _bare(request.model):
        raise InputError(
            f"{name} is the model under test, so it cannot read the evidence too; choose another reader, or {BUILTIN}."
        )


def _notices(checks: Checks) -> list[str]:
    name = checks.get(READER)
    if name == BUILTIN:
        missing = not network.is_installed()
        return [f"The built-in reader ({network.SIZE}, MIT licence) is downloaded once from huggingface.co."] * missing
    if name in (None, NONE) or name.startswith("local:"):
        return []
    return [f"Each claim's terms and sentences, those of your own corpus included, are sent to {name}."]


def _run(claims: Sequence[Claim], context: "Context") -> tuple[list[Claim], SentencesReport]:
    if (name := context.options.get(READER)) in (None, NONE):
        return list(claims), SentencesReport(reader=None, sources=[], read=0, with_evidence=0)
    from medprobe.checks.sentences.run import check_sentences

    refuse_own_reader(context.options, context.request)
    try:
        return check_sentences(claims, name, context)
    except ModelError as error:
        if name != BUILTIN:
            raise
        absent = f"{error} No sentence was read, so the verdicts rest on facts alone."
        return list(claims), SentencesReport(
            reader=None, sources=[], read=0, with_evidence=0, warnings=[absent], shortfall=absent
        )


def _section(run: Run, report: SentencesReport) -> Blocks:
    if not run.claims or not report["reader"]:
        return []
    who = "The built-in reader" if report["reader"] == BUILTIN else report["reader"]
    return [
        f"{who} read {counted(report['read'], 'sentence')} from {listed(report['sources'])}, and found evidence on "
        f"{counted(report['with_evidence'], 'distinct claim')}."
    ]


SENTENCES = Check[SentencesReport, Findings](
    name="sentences",
    title="Sentences",
    report_type=SentencesReport,
    result_type=Findings,
    run=_run,
    options=(
        Option(
            READER, str, "Who reads sentences for evidence: 'builtin' (0.4 GB), 'none' or a model.", metavar="MODEL"
        ),
    ),
    resolve=_resolve,
    refuse=refuse_own_reader,
    notices=_notices,
    # Also without a reader, so that a comparison notices that some of its runs had one.
    setup=lambda _, report: {"Reader": report["reader"] or NONE},
    settings={"Reader": "which claims get a verdict depends on who read the sentences"},
    columns=lambda claims: [{} for _ in claims],
    section=_section,
    method=(
        "Where a reader was chosen, it read up to eight sentences that hold both terms of a claim, and told whether "
        "each states it. The built-in reader can only support a claim. Aims and questions do not count, and a hedged "
        "statement is only a hint. Simulated abstracts and retracted papers are never read."
    ),
)
