import subprocess
import sys

import pytest

_FULL_DISK = """
import resource, sys
import openpyxl
from medprobe.errors import StorageError
from medprobe.files.spreadsheet import xlsx_bytes

resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
for rows in (1, 5000):
    try:
        xlsx_bytes({"A": [{"name": "asthma"}] * rows, "B": [{"name": "gout"}]})
    except StorageError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="has no limit on the size of a file")
def test_a_full_disk_gives_one_sentence():
    ended = subprocess.run([sys.executable, "-c", _FULL_DISK], capture_output=True, text=True, check=False)
    assert (ended.stdout.count("free some disk space"), ended.stderr) == (2, "")
