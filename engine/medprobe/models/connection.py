"""Trying a model with one short question."""

from contextlib import closing

from medprobe.errors import ModelError
from medprobe.models.base import Message, Model, Prompt
from medprobe.progress import Progress, silent

SHORT_QUESTION = Prompt((Message("user", "Reply with the single word: ready"),), max_tokens=16)


def check_connection(model: Model, progress: Progress = silent) -> str:
    """One sentence on the success, or `ModelError`. The cache is not consulted."""
    with closing(model.ask([SHORT_QUESTION], 1, progress)) as replies:
        _, reply = next(replies)
    if reply.finish not in ("stop", "length"):
        cause = reply.text if reply.finish == "error" else f"the reply was {reply.finish}"
        raise ModelError(f"{model.endpoint} gave no usable reply ({cause}); check the address and the model.")
    return " ".join([f"{model.name} answered in {reply.seconds:.1f} s.", *model.warnings])
