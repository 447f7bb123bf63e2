"""Run a command and kill it at a chosen step, where a step is an SQL statement or a change to a file.

    with Killer() as killer:
        steps = killer.run(["verify", "claims.csv"])        # to its end
        killer.run(["verify", "claims.csv"], kill_at=17)    # None

Counting steps makes a kill repeatable, and puts it where damage can be done. Each command is forked from a process that
has medprobe imported, which saves most of its time, and gets the caller's present environment.
"""

import gc
import itertools
import json
import os
import pkgutil
import signal
import sqlite3
import subprocess
import sys
import traceback
from importlib import import_module

import typer

_FILE_EVENTS = {"os.rename", "os.remove", "os.rmdir", "os.truncate"}
_LIBRARIES = ("chardet", "clevercsv", "networkx", "numpy", "openai", "scipy.sparse", "scipy.stats")


class Killer:
    def __enter__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen([sys.executable, "-m", __name__], text=True, **pipes)
        return self

    def __exit__(self, *exception):
        self._process.communicate()

    def run(self, arguments, kill_at=None, *, forked=True):
        """The number of steps taken, or None if killed. What a command that is not `forked` loads stays loaded."""
        order = [list(map(str, arguments)), kill_at, forked, dict(os.environ)]
        print(json.dumps(order), file=self._process.stdin, flush=True)
        status, steps = json.loads(self._process.stdout.readline())
        assert status in (0, -signal.SIGKILL), arguments
        return None if status else int(steps)


def _run(command, arguments, kill_at):
    steps, connect = itertools.count(), sqlite3.connect

    def step(*_):
        if next(steps) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_statement(statement):
        if not statement.lstrip().upper().startswith(("SELECT", "PRAGMA", "WITH", "--")):
            step()

    def on_event(event, details):
        if event in _FILE_EVENTS or (event == "open" and details[2] & os.O_WRONLY):
            step()

    def traced(*given, **options):
        connection = connect(*given, **options)
        connection.set_trace_callback(on_statement)
        return connection

    sqlite3.connect = traced
    sys.addaudithook(on_event)
    command(arguments, standalone_mode=False)
    return next(steps)


def _in_a_child(command, arguments, kill_at):
    """The exit status and the number of steps."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(writing, b"%d" % _run(command, arguments, kill_at))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as steps:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), steps.read()


def _serve():
    import medprobe
    from medprobe.cli.app import build_app

    for module in pkgutil.walk_packages(medprobe.__path__, "medprobe."):
        if not any(part in module.name for part in ("__main__", ".local.", ".dashboard", ".reading")):
            import_module(module.name)
    for library in _LIBRARIES:
        import_module(library)
    command, answers = typer.main.get_command(build_app()), os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # In a child, a collection would copy every page that it looks at.
    gc.disable()
    for line in sys.stdin:
        arguments, kill_at, forked, environment = json.loads(line)
        os.environ.clear()
        os.environ.update(environment)
        if not forked:
            command(arguments, standalone_mode=False)
        print(json.dumps(_in_a_child(command, arguments, kill_at) if forked else [0, 0]), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
