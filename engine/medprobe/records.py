"""What a run is: the request, the choice of checks, and the results."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from medprobe.claims import Answer, Claim, OpenRecord, Skipped, Term
from medprobe.models.base import Prompt, Reply

Association = Literal["drug", "symptom", "gene"]
State = Literal["running", "done", "stopped", "interrupted", "failed"]

SIZES = {"quick": (1, 3), "medium": (2, 2), "paper": (2, 3)}
"""Size name to (depth, fanout)."""


@dataclass(frozen=True, slots=True)
class KeyRow:
    """One question of an exam, with its answer."""

    subject: str
    relation: str
    object: str
    # "true", or what sort of wrong claim it is.
    label: str
    # Shared by questions that are not independent, such as a claim and its reverse.
    cluster: str = ""
    # What the label rests on, and where that comes from.
    fact: str = ""
    source: str = ""
    url: str = ""
    # The condition or drug that the question is about, where the key says.
    topic: str = ""
    # The kind of knowledge, such as "side effects", and how well known the fact is, where the key says.
    area: str = ""
    difficulty: str = ""


@dataclass(frozen=True, slots=True)
class Request:
    """What is asked. Equal requests to the same endpoint are one run, which is how a repeated command continues."""

    # Names the probe that answers it.
    kind: str
    # For "verify", the name that the user gave to whatever wrote the claims.
    model: str | None = None
    # The root of a graph, or the one disease of a dataset.
    concept: str | None = None
    depth: int = 2
    fanout: int = 3
    refine: bool = True
    association: Association | None = None
    count: int = 0
    # The corpus that simulated abstracts go into.
    corpus: str | None = None
    # For "verify": the file's name or "pasted text". For an exam: the name of the user's key file.
    source: str | None = None
    single_prompt: bool = False
    repeat: int = 1
    # The user's overrides of the prompt set, by key.
    prompts: dict[str, str] = field(default_factory=dict)
    # "chat" or "small"; None for the one that suits the model.
    prompt_family: str | None = None
    # For an exam: the version of the built-in key, or the digest of the user's.
    key_version: str | None = None
    # The questions taken from the user's key, so that the run continues and travels without the file.
    key: tuple[KeyRow, ...] = ()
    # For "verify": whether the text that the claims were read from is kept, to be shown with them marked.
    answer: bool = False
    # The id of a smaller run, made elsewhere, whose answers are reused.
    grown_from: str | None = None
    # What the model is given to help it: "terms", "sources" or "graph". None for a plain run.
    aid: str | None = None
    # The local corpus whose sentences the aid "sources" shows.
    aid_corpus: str | None = None

    @property
    def size(self) -> str:
        """The size's name, or its numbers when it has none."""
        named = (name for name, shape in SIZES.items() if shape == (self.depth, self.fanout))
        return next(named, f"depth {self.depth}, fanout {self.fanout}")


@dataclass(frozen=True, slots=True)
class Checks(OpenRecord):
    """What the claims are checked against. None takes the user's default and "none" skips that check."""

    literature: str | None = None
    periods: str | None = None
    literal: bool = False
    # Shuffled baselines cost live PubMed many requests, so there None means no and for a corpus yes.
    baseline: bool | None = None
    reference: str | None = None
    judge: str | None = None
    embed_all: bool = False
    # The options of any other check, by name.
    others: dict[str, Any] = field(default_factory=dict, hash=False)

    def values(self) -> dict[str, Any]:
        """Every option by name."""
        return {name: getattr(self, name) for name in _OWN_OPTIONS} | self.others

    def get(self, name: str) -> Any:
        """One option; None if it was never set."""
        return self.values().get(name)

    def given(self) -> dict[str, Any]:
        """The options that are not at their default."""
        defaults = Checks().values()
        return {name: value for name, value in self.values().items() if value != defaults.get(name)}

    def changed(self, changes: Mapping[str, Any]) -> "Checks":
        """The same choice with these options set."""
        values = self.values() | dict(changes)
        own = {name: values.pop(name) for name in _OWN_OPTIONS}
        return replace(self, **own, others=values)


_OWN_OPTIONS = [field.name for field in fields(Checks) if field.name != "others"]

Changes = Checks | Mapping[str, Any]
"""Options to set on a run. One that is absent or None, or at its default in a `Checks`, stays as the run has it."""


@dataclass(frozen=True, slots=True)
class Node:
    """A concept in a causal graph."""

    term: Term
    # Steps from the root, and the node whose expansion named it first (None for the root).
    level: int = 0
    parent: str | None = None
    role: Literal["root", "cause", "effect"] = "root"


@dataclass(frozen=True, slots=True)
class PairAnswer:
    """The answer to one edge question, kept whether or not it made an edge."""

    cause: str
    effect: str
    answer: Answer
    probability: float | None = None


@dataclass(frozen=True, slots=True)
class Exchange:
    """One prompt and its reply. `key` names the question; a question has one exchange per attempt."""

    key: str
    prompt: Prompt
    reply: Reply


@dataclass(slots=True)
class RunInfo:
    """The small part of a run: enough to list and compare runs without loading their claims."""

    id: str
    request: Request
    checks: Checks = field(default_factory=Checks)
    state: State = "running"
    # Why it failed or stopped.
    message: str | None = None
    created: str = ""
    endpoint: str | None = None
    prompt_set: str | None = None
    # A recorded example that ships with medprobe; read-only.
    recorded: bool = False
    warnings: list[str] = field(default_factory=list)
    # The model's revision, and the release of every vocabulary, corpus and reference used.
    versions: dict[str, str] = field(default_factory=dict)
    summary: dict[str, Any] = field(default_factory=dict)
    # The figures that comparisons read.
    metrics: dict[str, Any] = field(default_factory=dict)
    # When its checks were finished; None while they are not, and for results stored in format 1.
    checked: str | None = None
    # The id of the recorded example whose answers this run holds, when it is the user's checked copy of one.
    copy_of: str | None = None

    @property
    def is_finished(self) -> bool:
        """Whether its checks ran to their end, as they can on a run whose questions are not all asked."""
        return self.state == "done" or self.checked is not None


@dataclass(slots=True)
class Run:
    """A run with its results."""

    info: RunInfo
    nodes: list[Node] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    answers: list[PairAnswer] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    # One JSON report for each step that has run: "probe", "vocabulary", "literature" and "reference".
    reports: dict[str, Any] = field(default_factory=dict)
