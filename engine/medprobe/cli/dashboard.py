"""Opening the dashboard, in a checkout or an installation."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Annotated

import typer

from medprobe.errors import InputError
from medprobe.files.folders import PACKAGE, checkout

LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
_SHORTEST_PASSWORD = 8


def register(app: typer.Typer) -> None:
    app.command("dashboard")(dashboard)


def dashboard(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but this computer's own needs MEDPROBE_PASSWORD.")
    ] = LOOPBACK,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Open the dashboard."""
    launch(port, host, open_browser=not no_browser)


def launch(port: int | None = None, host: str = LOOPBACK, *, open_browser: bool = True) -> None:
    """Serve until interrupted."""
    _check_password(host)
    arguments = [host, str(_free_port(host, port)), "browser" if open_browser and _has_screen() else "no-browser"]
    # -P keeps a "pages" folder of the working directory from standing in for ours.
    command = [sys.executable, "-P", "-m", "pages.server", *arguments]
    paths = [str(checkout() or PACKAGE / "dashboard"), os.environ.get("PYTHONPATH", "")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
    if os.name == "posix":
        # Becoming the server means that whatever ends this process ends the server.
        os.execve(sys.executable, command, environment)
    with suppress(KeyboardInterrupt):
        raise typer.Exit(subprocess.call(command, env=environment))


def _check_password(host: str) -> None:
    from medprobe.models.remote.presets import is_loopback

    password = os.environ.get("MEDPROBE_PASSWORD", "")
    if not password and not is_loopback(host):
        raise InputError("Listening beyond this computer needs a login; set MEDPROBE_PASSWORD to the password for it.")
    if 0 < len(password) < _SHORTEST_PASSWORD:
        raise InputError(f"MEDPROBE_PASSWORD is too easy to guess; use at least {_SHORTEST_PASSWORD} characters.")


def _free_port(host: str, wanted: int | None) -> int:
    cause = None
    for port in [wanted] if wanted else _USUAL_PORTS:
        try:
            with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET):
                return port
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0]
    raise InputError(
        f"Cannot listen on {host}, port {wanted or _USUAL_PORTS[0]} ({cause}); choose another --port or --host."
    )


def _has_screen() -> bool:
    # Without one, Python would start a text browser in this terminal.
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
