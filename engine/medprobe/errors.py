"""Errors whose message is one sentence for the user: the cause, then the fix."""


class MedprobeError(Exception):
    """Something failed that the user can understand and usually mend."""

    exit_status = 1


class InputError(MedprobeError):
    """A bad argument, name or file."""

    exit_status = 2


class ModelError(MedprobeError):
    """The model cannot be asked at all, so the run halts and can be continued later."""


class ModelUnavailableError(ModelError):
    """A local model cannot be had here: it cannot be fetched, does not fit, or cannot be loaded."""


class StorageError(MedprobeError):
    """Stored data cannot be read or written."""


class Stopped(Exception):  # noqa: N818 - a request, not a fault
    """Raised by a progress callback to end the work at a safe point."""


def describe(error: BaseException) -> str:
    """One sentence for any failure. An unforeseen one shows its type only, since its text could hold a key."""
    if isinstance(error, MedprobeError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place = f" ({error.filename})" if error.filename else ""
        return f"{error.strerror}{place}; check the path, its permissions and the free disk space."
    if isinstance(error, MemoryError):
        return "The machine ran out of memory; close other programs and try again."
    return f"An unexpected {type(error).__name__} occurred; what was stored is intact, so try again or report it."
