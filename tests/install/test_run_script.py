"""run.py with a real venv and pip, on a stand-in project that installs without a network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import os, pathlib, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    if pathlib.Path("die").exists():
        os.remove("die")
        os.kill(os.getppid(), 9)
    with zipfile.ZipFile(pathlib.Path(wheel_directory, "standin-1-py3-none-any.whl"), "w") as wheel:
        command = "import json, os, sys; print(json.dumps([os.getcwd(), *sys.argv[1:]])); exit(7)"
        wheel.writestr("medprobe/__main__.py", command)
        wheel.writestr("medprobe/runs/indexing.py", "open('indexed', 'w'); exit(1)")
        wheel.writestr("pytest.py", "import json, sys; print(json.dumps(['pytest', *sys.argv[1:]]))")
        wheel.writestr("standin-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: standin\\nVersion: 1\\n")
        wheel.writestr("standin-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("standin-1.dist-info/RECORD", "")
    return "standin-1-py3-none-any.whl"
"""


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "é project"
    folder.mkdir()
    shutil.copy(Path(__file__).parents[2] / "run.py", folder)
    files = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "requirements.txt": "", "requirements-dev.txt": ""}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def run(project, *arguments):
    command = [sys.executable, str(project / "run.py"), *arguments]
    environment = {**os.environ, "PIP_NO_INDEX": "1", "PYTHONPATH": ""}
    return subprocess.run(command, cwd=project.parent, env=environment, capture_output=True, encoding="utf-8")


def test_set_up_recovers_from_a_kill_and_then_runs_only_when_requirements_change(project):
    (project / "die").touch()
    killed = run(project, "runs")
    assert (killed.returncode, killed.stdout) == (130, "")
    half_written = project / ".venv" / "half-written"
    half_written.touch()

    recovered = run(project, "graph", "Heart failure", "--json")
    assert "Step 2 of 4" in recovered.stderr
    assert (project / "indexed").exists()
    assert not half_written.exists()
    assert json.loads(recovered.stdout) == [str(project.parent), "graph", "Heart failure", "--json"]
    assert recovered.returncode == 7
    assert run(project, "runs").stderr == ""

    (project / "requirements-dev.txt").write_text("standin==2\n", encoding="utf-8")
    unpinned = run(project, "test", "-q")
    assert "pinned versions cannot be had" in unpinned.stderr
    assert json.loads(unpinned.stdout) == ["pytest", "-q"]
    assert run(project, "test").stderr == run(project).stderr == ""
