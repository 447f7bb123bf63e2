import os
import time

import psutil

from medprobe.files.second_core import second_core

BUILDER = """
import pathlib, time
from medprobe.files.second_core import as_second_core

def build(name):
    pathlib.Path(__file__).with_name(name).touch()
    time.sleep(600 * (name == "slow"))

as_second_core(build)
"""


def test_the_other_core_starts_from_the_far_end_and_ends_with_the_block(tmp_path, monkeypatch):
    (tmp_path / "builder.py").write_text(BUILDER, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    before = set(psutil.Process().children())
    with second_core("builder", ["only"]):
        assert set(psutil.Process().children()) <= before
    with second_core("builder", ["first", "second", "slow", "last"]):
        [child] = set(psutil.Process().children()) - before
        while not (tmp_path / "slow").exists():
            assert child.status() != psutil.STATUS_ZOMBIE
            time.sleep(0.02)
    assert not child.is_running()
    assert {path.name for path in tmp_path.iterdir()} - {"__pycache__"} == {"builder.py", "slow", "last"}
