"""What a run's replies say about where they came from."""

from collections.abc import Sequence

from medprobe.models.base import Model, Reply
from medprobe.models.local.model import LocalModel


def reply_warnings(replies: Sequence[Reply]) -> list[str]:
    return list(dict.fromkeys(reply.warning for reply in replies if reply.warning))


def model_version(model: Model, replies: Sequence[Reply]) -> str | None:
    """A local model's revision and arithmetic, or the model that a server named in its replies."""
    revision = model.revision() if isinstance(model, LocalModel) else None
    arithmetic = sorted({reply.sent["arithmetic"] for reply in replies if "arithmetic" in reply.sent})
    served = sorted({reply.model for reply in replies if reply.model})
    parts = [
        f" at revision {revision}" if revision else "",
        f", multiplied in {' and '.join(arithmetic)}" if arithmetic else "",
        f", answered by {' and '.join(served)}" if served else "",
    ]
    return model.name + "".join(parts) if any(parts) else None
