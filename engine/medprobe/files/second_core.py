"""Building cached indexes on two cores at once."""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

# Held while two processes are at work, since a third would only compete with them.
_in_use = threading.Lock()


@contextmanager
def second_core(module: str, missing: Sequence[str]) -> Iterator[None]:
    """While the block builds the `missing` indexes in order, a process runs `module` on them from the other end.

    Each index has a lock and is built by whoever gets there first, so that process may fail or be killed at no cost.
    """
    with ExitStack() as stack:
        if len(missing) > 1 and (os.cpu_count() or 1) > 1 and _in_use.acquire(blocking=False):
            stack.callback(_in_use.release)
            command = [sys.executable, "-P", "-m", module, *reversed(missing[1:])]
            with suppress(OSError):
                nowhere = subprocess.DEVNULL
                child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere)
                stack.enter_context(child)
                stack.callback(child.kill)
        yield


def as_second_core(build: Callable[[str], object]) -> None:
    """All that `module` does when it is run: build each index that it was given, for as long as its parent lives."""

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    gc.disable()
    _in_use.acquire()
    threading.Thread(target=end_with_parent, daemon=True).start()
    for name in sys.argv[1:]:
        build(name)
