import pytest

from medprobe.reference.catalogue import add_reference


@pytest.fixture
def imported(tmp_path):
    """Import {file name: content} as the graph "test"."""

    def run(files, name="test"):
        for file, content in files.items():
            (tmp_path / file).write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return add_reference(name, [tmp_path / file for file in files])

    return run
