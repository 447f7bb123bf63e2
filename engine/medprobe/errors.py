"""Errors whose message is one sentence for the user: the cause, then the fix."""


class MedprobeError(Exception):
    """Something failed that the user can understand and usually mend."""

    exit_status = 1


class InputError(MedprobeError):
    """A bad argument, name or file."""

    exit_status = 2


class ModelError(MedprobeError):
    """The model cannot be asked at all, so the run halts and can be continued later."""


class StorageError(MedprobeError):
    """Stored data cannot be read or written."""


class Stopped(Exception):  # noqa: N818 - a request, not a fault
    """Raised by a progress callback to end the work at a safe point."""
