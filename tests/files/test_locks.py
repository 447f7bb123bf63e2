"""The one lock: waiting, refusing, and folders that cannot be written."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from medprobe.errors import Stopped, StorageError
from medprobe.files.locks import BusyError, locked


def take(*arguments, **options):
    def hold():
        with locked(*arguments, **options):
            return True

    with ThreadPoolExecutor() as pool:
        return pool.submit(hold).result()


def test_a_second_taker_is_refused_or_waits_saying_why_and_can_be_stopped(tmp_path):
    path, heard = tmp_path / "new folder" / "a.lock", []

    def stop(stage, done, total):
        heard.append(stage)
        raise Stopped

    with locked(path):
        with pytest.raises(BusyError):
            take(path, patience=0)
        with pytest.raises(Stopped):
            take(path, stop, "Waiting for the import")
    assert heard == ["Waiting for the import"]
    assert take(path, patience=0)


def test_only_an_optional_lock_is_done_without_where_it_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert take(tmp_path / "file" / "a.lock", optional=True)
    with pytest.raises(StorageError, match="MEDPROBE_HOME"):
        take(tmp_path / "file" / "a.lock")
