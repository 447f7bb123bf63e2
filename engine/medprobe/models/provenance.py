"""What a run's replies say about where they came from."""

from collections.abc import Sequence
from itertools import combinations

from medprobe.models.base import Model, Reply
from medprobe.models.local.model import LocalModel
from medprobe.models.remote.identity import same_model

_MOST_NAMED = 10


def reply_warnings(replies: Sequence[Reply]) -> list[str]:
    warnings = list(dict.fromkeys(reply.warning for reply in replies if reply.warning))
    served = _served(replies)
    if not all(same_model(*pair) for pair in combinations(served, 2)):
        warnings.append(f"The server changed models within this run: {', '.join(served)}.")
    return warnings


def _served(replies: Sequence[Reply]) -> list[str]:
    return sorted({reply.model for reply in replies if reply.model})[:_MOST_NAMED]


def model_version(model: Model, replies: Sequence[Reply]) -> str | None:
    """A local model's revision and arithmetic, or the model that a server named in its replies."""
    revision = model.revision() if isinstance(model, LocalModel) else None
    arithmetic = sorted({reply.sent["arithmetic"] for reply in replies if "arithmetic" in reply.sent})
    served = _served(replies)
    parts = [
        f" at revision {revision}" if revision else "",
        f", multiplied in {' and '.join(arithmetic)}" if arithmetic else "",
        f", answered by {' and '.join(served)}" if served else "",
    ]
    return model.name + "".join(parts) if any(parts) else None
