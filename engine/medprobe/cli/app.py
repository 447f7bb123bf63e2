"""Puts the commands together, and turns every failure into one sentence and an exit status."""

import gc
import io
import json
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from medprobe import __version__
from medprobe.cli.output import printable
from medprobe.errors import MedprobeError, describe

_COMMAND_MODULES = [
    "dashboard",
    "probes",
    "exam",
    "claims",
    "atlas",
    "label",
    "runs",
    "study",
    "compare",
    "reviews",
    "export",
    "reference",
    "corpus",
    "vocabulary",
    "knowledge",
    "download",
]
_INTERRUPTED = 130


def _start(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """See what a language model really knows about medicine. With no command, opens the dashboard."""
    if version:
        print(__version__)
        raise typer.Exit
    if context.invoked_subcommand is None:
        from medprobe.cli.dashboard import launch

        launch()


def build_app() -> typer.Typer:
    # Plain help loads faster, and a traceback with its locals could show a key.
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(_start)
    for name in _COMMAND_MODULES:
        import_module(f"medprobe.cli.{name}").register(app)
    return app


def run() -> NoReturn:
    # Checks build many small records that all stay in use, so frequent collections would only scan them again.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console need not know every character
    try:
        status = build_app()(prog_name="medprobe", standalone_mode=False)
    except BrokenPipeError:
        sys.exit(1)
    except (MedprobeError, OSError) as error:
        _fail(describe(error), getattr(error, "exit_status", 1))
    except Exception as error:
        # Typer's usage errors share these two members but no public base class.
        if not hasattr(error, "format_message") or not hasattr(error, "exit_code"):
            if "--json" in sys.argv:
                print(json.dumps({"error": describe(error)}))
            raise
        _fail(f"{error.format_message().rstrip('.')}; see --help.", error.exit_code)
    if status == _INTERRUPTED:
        _fail("Interrupted; run the same command again to continue.", _INTERRUPTED)
    sys.exit(status if isinstance(status, int) else 0)


def _fail(message: str, status: int) -> NoReturn:
    if "--json" in sys.argv:
        print(json.dumps({"error": message}))
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(status)
