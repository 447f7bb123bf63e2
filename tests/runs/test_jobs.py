"""Background tasks: progress, stopping, failure and a killed process."""

import subprocess
import sys
import threading
import time

import pytest

from medprobe.errors import InputError
from medprobe.runs.jobs import start_task, stop_task, task_status


def ended(key):
    deadline = time.monotonic() + 30
    while task_status(key).state == "running" and time.monotonic() < deadline:
        time.sleep(0.01)
    return task_status(key)


def test_a_task_shows_progress_runs_once_and_can_be_stopped_and_restarted():
    begun = threading.Event()

    def work(progress):
        progress("Reading", 3, 10)
        while True:
            progress("", 0, None)
            begun.set()
            time.sleep(0.01)

    assert task_status("import") is None
    assert start_task("import", "Import", work)
    assert begun.wait(30)
    assert not start_task("import", "Import", work)
    status = task_status("import")
    assert (status.state, status.stage, status.done, status.total) == ("running", "Reading", 3, 10)
    stop_task("import")
    assert ended("import").state == "stopped"
    assert start_task("import", "Import", lambda progress: "All there.")
    assert (ended("import").state, ended("import").message) == ("done", "All there.")


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (InputError("Bad file."), "Bad file."),
        (OSError(28, "No space left"), "No space"),
        (KeyError("secret"), "KeyError"),
    ],
)
def test_a_failure_becomes_one_sentence(error, words):
    def work(progress):
        raise error

    start_task("failing", "Import", work)
    status = ended("failing")
    assert status.state == "failed"
    assert words in status.message
    assert "secret" not in status.message


def test_a_killed_task_shows_as_interrupted_until_it_is_done_again():
    script = (
        "import time; from medprobe.runs.jobs import start_task\n"
        "start_task('download', 'Download', lambda progress: print(flush=True) or time.sleep(60)); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        while_alive = task_status("download")
        process.kill()
    assert (while_alive.state, while_alive.label) == ("running", "Download")
    assert (task_status("download").state, task_status("download").label) == ("interrupted", "Download")
    start_task("download", "Download", lambda progress: "Done.")
    assert ended("download").state == "done"
