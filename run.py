"""Sets up .venv when needed, then runs medprobe.

python run.py              opens the dashboard
python run.py test [...]   runs the tests; further arguments go to pytest
python run.py ...          any other arguments go to the medprobe command
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Present while packages are being written, so that finding it means that some may be half there.
UNFINISHED = VENV / "medprobe-unfinished"
OLDEST_PYTHON = (3, 11)
HEARTBEAT_SECONDS = 20


def main(arguments: list[str]) -> NoReturn:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"medprobe needs Python 3.11 or later, and this is {sys.version.split()[0]}; install a newer one.")
    testing = arguments[:1] == ["test"]
    if not is_current(testing):
        with setup_lock() as lock:
            if not is_current(testing):
                set_up(testing, lock)
    if testing:
        os.chdir(ROOT)
        become([str(PYTHON), "-m", "pytest", *arguments[1:]])
    become([str(PYTHON), "-P", "-m", "medprobe", *arguments])


def become(command: list[str]) -> NoReturn:
    if os.name == "posix":
        os.execv(command[0], command)
    sys.exit(subprocess.call(command))


def say(text: str) -> None:
    # Standard output is left to the command, whose --json must be the only thing there.
    print(f"[medprobe] {text}", file=sys.stderr, flush=True)


def stamp(testing: bool) -> Path:
    return VENV / ("medprobe-tests" if testing else "medprobe-ready")


def fingerprint() -> str:
    """Changes when what is to be installed changes, or when the folder has moved."""
    files = [ROOT / "pyproject.toml", *sorted(ROOT.glob("requirements*.txt"))]
    return hashlib.sha256(b"\0".join([os.fsencode(ROOT), *(path.read_bytes() for path in files)])).hexdigest()


def is_current(testing: bool) -> bool:
    if UNFINISHED.exists() or not PYTHON.exists() or not stamp(testing).exists():
        return False
    return stamp(testing).read_bytes() == fingerprint().encode("ascii")


@contextmanager
def setup_lock() -> Iterator[IO[bytes]]:
    """One set-up at a time. The system frees the lock however its holders end."""
    (ROOT / "cache").mkdir(exist_ok=True)
    with (ROOT / "cache" / "setup.lock").open("ab") as lock:
        if not try_lock(lock):
            say("Waiting for another set-up of this folder to finish.")
            while not try_lock(lock):
                time.sleep(0.5)
        yield lock


def try_lock(file: IO[bytes]) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def set_up(testing: bool, lock: IO[bytes]) -> None:
    say("Setting up .venv. This happens once, takes some minutes and downloads up to a few GB.")
    say("Step 1 of 4: the Python environment")
    if UNFINISHED.exists():
        say("The last set-up was interrupted, so this one starts afresh.")
    if UNFINISHED.exists() or not has_working_pip():
        create_environment(lock)

    say("Step 2 of 4: the libraries")
    pinned = ["--only-binary", ":all:", "-r", "requirements-dev.txt" if testing else "requirements.txt"]
    if install(pinned, lock):
        say("Step 3 of 4: medprobe itself")
        installed = install(["--no-deps", "-e", "."], lock)
    else:
        say("Step 3 of 4: the pinned versions cannot be had for this system, so trying the nearest that can")
        installed = install(["--prefer-binary", "-e", ".[dev]" if testing else "."], lock)
    if not installed:
        sys.exit(
            "The libraries could not be installed; check the network and the free disk space, then run this again."
        )
    for done in {False, testing}:
        stamp(done).write_bytes(fingerprint().encode("ascii"))
    if not testing:  # tests have a cache of their own
        say("Step 4 of 4: indexing the vocabularies and the facts")
        # If this fails, the first check does it, and says what is wrong.
        run([str(PYTHON), "-P", "-m", "medprobe.runs.indexing"], lock, quiet=True)
    say("Set-up is complete.")


def has_working_pip() -> bool:
    check = f"import sys, pip; sys.exit(sys.version_info < {OLDEST_PYTHON})"
    try:
        return subprocess.run([str(PYTHON), "-c", check], capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def create_environment(lock: IO[bytes]) -> None:
    # This script may itself be running on the environment that it is about to replace.
    base_python = getattr(sys, "_base_executable", sys.executable)
    VENV.mkdir(exist_ok=True)
    UNFINISHED.touch()
    for path in VENV.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path != UNFINISHED:
            path.unlink()
    if run([base_python, "-m", "venv", str(VENV)], lock) != 0:
        sys.exit("Python could not create .venv; on Debian or Ubuntu, install python3-venv and run this again.")
    UNFINISHED.unlink()


def install(arguments: list[str], lock: IO[bytes]) -> bool:
    UNFINISHED.touch()
    status = run([str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *arguments], lock)
    if status not in (0, 1):
        raise KeyboardInterrupt  # pip was killed, and undid nothing
    UNFINISHED.unlink()
    return status == 0


def run(command: list[str], lock: IO[bytes], *, quiet: bool = False) -> int:
    started = time.monotonic()
    # The child shares the lock, in case it outlives this script.
    shared = [lock.fileno()] if os.name == "posix" else []
    output = subprocess.DEVNULL if quiet else sys.stderr
    with subprocess.Popen(command, cwd=ROOT, stdout=output, pass_fds=shared) as child:
        while True:
            try:
                return child.wait(HEARTBEAT_SECONDS)
            except subprocess.TimeoutExpired:
                say(f"Still working ({time.monotonic() - started:.0f} s).")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        say("Interrupted; run the same command again to continue.")
        sys.exit(130)
    except OSError as error:
        sys.exit(
            f"Cannot set up in {ROOT} ({error.strerror}); free some disk space, or use a folder that you can write."
        )
