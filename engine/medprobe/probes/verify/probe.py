"""The record for claims that were made elsewhere. It asks no model."""

from medprobe.claims import CAUSES
from medprobe.probes.base import Probe, ProbeReport
from medprobe.records import Request, RunInfo

ELSEWHERE = "made elsewhere"
METHOD = "The claims were made elsewhere; medprobe asked no model for them and cannot confirm who wrote them."


def _title(request: Request) -> str:
    if request.answer:
        return f"An answer{f' on {request.concept}' if request.concept else ''}, from {request.source}"
    return f"{request.concept}, from {request.source}" if request.concept else f"Claims from {request.source}"


def is_answer(info: RunInfo) -> bool:
    """Whether it is a chatbot's answer, or a file that mixes relations as one does."""
    return info.request.kind == "verify" and (info.request.answer or bool(info.metrics.get("mixed")))


def _cohort(info: RunInfo) -> tuple[str, str]:
    # Whatever relations it holds, an answer is paired with the others on its concept, as a graph is.
    if info.request.concept and (is_answer(info) or info.metrics.get("relation") == CAUSES):
        return "graphs", "single prompt" if info.request.single_prompt else ELSEWHERE
    return "datasets", ""


VERIFY = Probe(
    kind="verify",
    noun="set of claims",
    report_type=ProbeReport,
    title=_title,
    methods=lambda request: METHOD,
    cohort=_cohort,
)
