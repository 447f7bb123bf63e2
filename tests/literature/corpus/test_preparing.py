import os
from contextlib import closing

import pytest

from medprobe.literature.corpus import preparing

RECORDS = [(row, f"Stroke volume in group {row}", "Non-smoking men, TNF-\u03b1 and caf\u00e9.") for row in range(1, 12)]


@pytest.mark.parametrize("killed_at", [None, 3, 7])
def test_records_come_back_whole_and_in_order_even_if_the_other_process_dies(monkeypatch, killed_at):
    expected, found, done_here = [preparing._prepare(*record) for record in RECORDS], [], []
    assert "lower:stroke" in expected[0][2].split()
    monkeypatch.setattr(preparing, "_BATCH", 3)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(preparing, "_prepare", lambda row, *_: done_here.append(row) or expected[row - 1])
    with closing(preparing.Preparer()) as preparer:
        for record in RECORDS:
            found += preparer.add(record)
            if record[0] == killed_at:
                preparer._child.kill()
        found += preparer.rest()
    assert list(map(tuple, found)) == expected
    assert (done_here == [10, 11]) == (killed_at is None)
    assert preparer._child.returncode is not None
