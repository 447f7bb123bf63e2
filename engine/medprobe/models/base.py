"""The one interface behind which every model sits."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from medprobe.progress import Progress

Finish = Literal["stop", "length", "filtered", "refused", "empty", "error"]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Prompt:
    """Everything that decides a reply."""

    messages: tuple[Message, ...]
    # The opening of the reply, written for the model. Only local models take it; `Reply.text` includes it.
    start: str = ""
    # Local models stop after any of these texts, or at `max_tokens`. Remote ones get neither, since
    # reasoning models spend a limit on hidden thought.
    stop: tuple[str, ...] = ()
    max_tokens: int = 512
    temperature: float = 0.05
    # Read the probability of yes against no from the logits instead of generating. Needs `Model.reads_logits`.
    yes_or_no: bool = False
    # Tells apart deliberate askings of one prompt, such as the batches of a dataset.
    draw: int = 0


@dataclass(frozen=True, slots=True)
class Reply:
    """What came back. Only `finish == "stop"` is a whole answer; for "error", `text` holds the cause."""

    text: str
    finish: Finish = "stop"
    reasoning: str = ""
    probability: float | None = None
    # The settings really sent, after any that the server rejected were dropped.
    sent: dict[str, Any] = field(default_factory=dict)
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    # How long the request took; local prompts that were computed together share their time.
    seconds: float = 0.0
    asked_at: str = ""
    cached: bool = False
    # The model that the server says has answered.
    model: str = ""
    # A reason to doubt this reply, which keeps it out of the cache. A run that continues warns again.
    warning: str = ""
    # A failure that another attempt would only repeat, at great cost.
    final: bool = False


class Model(Protocol):
    """A model that can be asked. Building one is cheap: nothing is loaded or contacted until `ask`."""

    @property
    def name(self) -> str:
        """BACKEND:NAME, as shown to the user."""

    @property
    def endpoint(self) -> str:
        """Where the model runs, without any secret. Part of the cache key."""

    @property
    def reads_logits(self) -> bool:
        """Whether it takes `Prompt.start` and `Prompt.yes_or_no`."""

    @property
    def concurrency(self) -> int:
        """How many prompts are worth handing to `ask` at once."""

    @property
    def warnings(self) -> Sequence[str]:
        """What the user should know about the calls so far, such as a dropped parameter."""

    def ask(self, prompts: Sequence[Prompt], seed: int, progress: Progress) -> Generator[tuple[int, Reply], None, None]:
        """Yield (index of the prompt, reply) as replies arrive, in any order.

        `progress` hears why nothing is arriving (a download, a rate limit), on the calling thread. Closing the
        generator sends nothing more. After `Stopped`, from `progress` or thrown in, it first yields the replies
        that are paid for and soon at hand. Raises `ModelError` when asking further is pointless.
        """
