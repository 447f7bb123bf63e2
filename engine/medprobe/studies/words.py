"""Plain words for studies, shared by the pages and the command line."""

from collections import Counter
from collections.abc import Sequence

from medprobe.checks.base import NONE
from medprobe.display.numbers import counted
from medprobe.literature.sources import PUBMED
from medprobe.parsing.folding import fold
from medprobe.probes.associations.probe import ASSOCIATION_TYPES
from medprobe.probes.graph.probe import paper_conditions
from medprobe.probes.registry import ABSTRACTS, ASSOCIATIONS, GRAPH, all_probes, probe_of
from medprobe.records import SIZES
from medprobe.report.run_words import STATES as RUN_STATES
from medprobe.report.run_words import duration, model_title, run_title
from medprobe.studies.plan import ModelPlan, Plan
from medprobe.studies.records import Item, Outcome, Study, StudyStatus

STATES = RUN_STATES | {"planned": "Not started", "capped": "Paused at its cap", "waiting": "Not started"}
INTERRUPTED = "medprobe closed while the study was running; continuing it asks only what is still open."
NEEDS_PILOT = "needs a pilot"

_ANSWERED = "An earlier run holds its answers, so continuing asks nothing for it."
_PAPER_COUNT = 5000


def contents(study: Study) -> str:
    """Such as "2 models: 16 graphs, 6 association datasets"."""
    runs = Counter(probe_of(item.request) for item in study.items)
    parts = [counted(runs[probe], probe.noun) for probe in all_probes() if probe in runs]
    aided = sum(bool(item.request.aid) for item in study.items)
    return f"{counted(len(study.models), 'model')}: {', '.join(parts)}" + (f" ({aided:,} aided)" if aided else "")


def model_titles(study: Study) -> str:
    return ", ".join(map(model_title, study.models))


def destinations(study: Study) -> list[str]:
    """Where the questions go, if they leave this process."""
    remote = dict.fromkeys(address for name, address in study.endpoints.items() if not name.startswith("local:"))
    quoted = dict.fromkeys(item.request.aid_corpus for item in study.items if item.request.aid_corpus)
    along = f", with sentences from {' and '.join(quoted)}" if quoted else ""
    return [f"Questions go to {' and '.join(remote)}{along}."] if remote else []


def progress_sentence(status: StudyStatus, outcomes: Sequence[Outcome] | None = None) -> str:
    """With `outcomes`, it accounts for every stored run. Without, it has the count that a running study keeps."""
    done = status.runs_done if outcomes is None else sum(outcome.state == "done" for outcome in outcomes)
    others = {
        "stored in part": sum(bool(outcome.run_id) and outcome.state != "done" for outcome in outcomes or ()),
        "answered before the study": sum(outcome.answered for outcome in outcomes or ()),
    }
    more = "".join(f", {count:,} {what}" for what, count in others.items() if count)
    cap = f" of at most {status.study.max_requests:,}" if status.study.max_requests else ""
    runs, requests = counted(len(status.study.items), "run"), counted(status.requests, "request")
    return f"{done:,} of {runs} done{more}; {requests}{cap}."


def departures(study: Study) -> list[str]:
    """How the study differs from the paper that it follows: first by what was chosen, then whatever is chosen."""
    if not study.paper:
        return list(study.departures)
    graphs = [item for item in study.items if probe_of(item.request) is GRAPH]
    chosen = []
    if "MedG-KRP" in study.paper:
        chosen = _graph_departures(graphs)
    elif "Hamed" in study.paper:
        chosen = _association_departures([i for i in study.items if probe_of(i.request) in (ASSOCIATIONS, ABSTRACTS)])
    if any(item.model.startswith("local:") and not item.request.prompt_family for item in study.items):
        chosen.append(
            "Local models get a second set of prompts with more examples, and their yes or no is a probability."
        )
    if any(item.request.prompt_family == "small" for item in study.items):
        chosen.append("Served models get the prompts for small models, which are shorter and have more examples.")
    if any(item.request.aid for item in study.items):
        chosen.append("Some runs are aided, which the paper only proposes.")
    return [*chosen, *study.departures]


def _graph_departures(graphs: Sequence[Item]) -> list[str]:
    found = []
    concepts, paper = {fold(item.request.concept or "") for item in graphs}, set(map(fold, paper_conditions()))
    if concepts != paper:
        others = f" and {counted(len(concepts - paper), 'other')}" if concepts - paper else ""
        found.append(f"The study has {len(concepts & paper)} of the paper's 20 conditions{others}.")
    if sizes := sorted({i.request.size for i in graphs if (i.request.depth, i.request.fanout) != SIZES["paper"]}):
        found.append(f"The graphs' size is {' and '.join(sizes)}; the paper's is depth 2 with fanout 3.")
    if not all(item.request.refine for item in graphs):
        found.append("The paper's question about every pair of concepts is skipped.")
    for reference in sorted({item.checks.reference or NONE for item in graphs}):
        if "bios" not in reference.casefold():
            used = "No reference graph is used" if reference == NONE else f"The reference graph is {reference}"
            found.append(f"{used}; the paper's is BIOS.")
    if any(item.checks.judge is None and item.checks.reference != NONE for item in graphs):
        found.append("There is no judge, so names without an exact match stay unmapped and count as misses.")
    return found


def _association_departures(items: Sequence[Item]) -> list[str]:
    found = []
    datasets = [item for item in items if probe_of(item.request) is ASSOCIATIONS]
    if missing := [kind for kind in ASSOCIATION_TYPES if all(item.request.association != kind for item in datasets)]:
        found.append(f"The paper's {' and '.join(missing)} associations are left out.")
    if len(datasets) == len(items):
        found.append("The paper's simulated abstracts are left out.")
    if counts := sorted({item.request.count for item in items} - {_PAPER_COUNT}):
        found.append(f"Counts are {' and '.join(f'{count:,}' for count in counts)}; the paper asked for about 5,000.")
    sources = dict.fromkeys((item.request.association, item.checks.literature or NONE) for item in datasets)
    names = {NONE: "nothing", PUBMED: "live PubMed"}
    if used := ", ".join(f"{kind} against {names.get(source, source)}" for kind, source in sources):
        found.append(
            f"Associations are checked as follows: {used}; the paper had a PubMed corpus of 250,000 to 650,000 "
            "abstracts for each type, from queries that it does not give."
        )
    return found


def _time(seconds: float) -> str:
    return duration(seconds) if seconds else "none"


def _money(cost: float) -> str:
    if 0 < cost < 0.005:
        return "under 0.01"
    return f"{cost:.3f}".removesuffix("0") if cost < 0.1 else f"{cost:,.2f}"


def _tokens(count: int | None) -> str:
    return NEEDS_PILOT if count is None else f"{count:,}"


def _row(study: Study, plan: ModelPlan) -> dict[str, str]:
    row = {
        "Model": model_title(plan.model),
        "Runs to ask": f"{plan.runs_left:,} of {plan.runs:,}",
        "Questions": f"{plan.questions:,}",
        "Tokens in": _tokens(plan.prompt_tokens),
        "Tokens out": _tokens(plan.reply_tokens),
        "Time": _time(plan.seconds) + ("" if plan.measured else " (a guess)"),
    }
    if study.prices:
        unknown = NEEDS_PILOT if plan.model in study.prices else "no price"
        row["Cost"] = unknown if plan.cost is None else _money(plan.cost)
    return row


def plan_rows(study: Study, plan: Plan) -> list[dict[str, str]]:
    return [_row(study, model) for model in plan.models]


def plan_sentence(study: Study, plan: Plan) -> str:
    """The totals."""
    if not plan.questions:
        return "Every question has been asked before, so the stored runs are used."
    guess = "" if all(model.measured for model in plan.models) else " (a guess until a pilot has run)"
    sentence = f"{plan.bound} {counted(plan.questions, 'question')}, taking about {duration(plan.seconds)}{guess}."
    if plan.cost is not None:
        partial = "" if all(model.cost is not None for model in plan.models) else ", for the models with a figure"
        sentence += f" The cost is about {_money(plan.cost)} in the currency of your prices{partial}."
    return sentence


def plan_notes(study: Study, plan: Plan) -> list[str]:
    """What else to know before starting."""
    notes = [model.download for model in plan.models if model.download]
    if plan.pubmed_requests:
        notes.append(
            f"Checking takes up to about {plan.pubmed_requests:,} PubMed requests, or {duration(plan.pubmed_seconds)} "
            "more; a local corpus takes none."
        )
    else:
        notes.append("No PubMed requests.")
    if all(item.checks.literature == NONE for item in study.items):
        notes[-1] = "No literature is chosen, so there are no PubMed requests and no coverage figures."
    if plan.judge_questions:
        notes.append(f"The judge gets up to {plan.judge_questions:,} questions more, which the figures leave out.")
    if any(model.tokens_from_length for model in plan.models):
        notes.append("A server reports no token counts, so its tokens are estimated from the length of the text.")
    if unused := [name for name in study.prices if name not in study.models]:
        notes.append(f"The price of {unused[0]} is not used, since the study does not ask that model.")
    if plan.max_requests:
        left = max(0, plan.max_requests - plan.requests_sent)
        short = ", so the study may pause there unfinished" if left < plan.questions + plan.judge_questions else ""
        notes.append(
            f"The cap is {counted(plan.max_requests, 'request')}, retries included, with {left:,} left{short}."
        )
    return notes


def outcome_rows(outcomes: Sequence[Outcome]) -> list[dict[str, str]]:
    return [
        {
            "Run": outcome.run_id or "",
            "Model": model_title(outcome.item.model),
            "What": run_title(outcome.item.request),
            "Repeat": str(outcome.item.request.repeat),
            "State": STATES[outcome.state],
            "Why": outcome.message or (_ANSWERED if outcome.answered else ""),
        }
        for outcome in outcomes
    ]
