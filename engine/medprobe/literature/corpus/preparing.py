"""What the index keeps of each record. It is half the work of an import, so a large one hands it to a second core."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress

from medprobe.literature.mentions import Text

# Fewer records than this are done before another process has started.
_BATCH = 1000

# A row, its title and its abstract.
Plain = tuple[int, str, str]
# A row, its words in their own case, and the marks of the phrases that it holds but never means.
Prepared = tuple[int, str, str]


def unmeant_mark(field: str, words: Iterable[str]) -> str:
    return f"{field}:{'_'.join(words)}"


def _prepare(row: int, title: str, abstract: str) -> Prepared:
    text = Text.of_record(title, abstract)
    marks = [
        *(unmeant_mark("lower", phrase.split()) for phrase in text.never_meant(cased=False)),
        *(unmeant_mark("cased", phrase.split()) for phrase in text.never_meant(cased=True)),
        *(unmeant_mark("symbol", [symbol]) for symbol in text.redefined),
    ]
    return row, text.cased, " ".join(marks)


class Preparer:
    """Gives records back in the order in which they came, a batch late. If the other process fails, it is done here."""

    def __init__(self) -> None:
        self._waiting: list[Plain] = []
        self._sent: list[Plain] = []
        self._child: subprocess.Popen[bytes] | None = None

    def add(self, record: Plain) -> list[Prepared]:
        self._waiting.append(record)
        if len(self._waiting) < _BATCH:
            return []
        ready = self._receive()
        self._sent, self._waiting = self._waiting, []
        with suppress(OSError):
            self._send()
        return ready

    def rest(self) -> list[Prepared]:
        last = [_prepare(*record) for record in self._waiting]
        ready, self._sent, self._waiting = self._receive(), [], []
        return ready + last

    def _send(self) -> None:
        if self._child is None and (os.cpu_count() or 1) > 1:
            pipe, command = subprocess.PIPE, [sys.executable, "-P", "-m", __name__]
            self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        if self._child and self._child.stdin:
            self._child.stdin.write(json.dumps(self._sent).encode("ascii") + b"\n")
            self._child.stdin.flush()

    def _receive(self) -> list[Prepared]:
        if self._sent and self._child and self._child.stdout:
            with suppress(ValueError):
                return list(json.loads(self._child.stdout.readline()))
            self._child.kill()
        return [_prepare(*record) for record in self._sent]

    def close(self) -> None:
        if self._child:
            with suppress(OSError), self._child:
                self._child.kill()


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        print(json.dumps([_prepare(*record) for record in json.loads(line)]), flush=True)
