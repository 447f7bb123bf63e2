import copy
import shutil

import pytest

from tests.support.chat_server import ChatServer
from tests.support.exported_runs import ask, install_sources, reply


@pytest.fixture(scope="session")
def made(tmp_path_factory, shared_cache):
    """A home with one run of each kind and a second model's graph, made once."""
    folder = tmp_path_factory.mktemp("exports")
    with pytest.MonkeyPatch.context() as patch, ChatServer(reply) as server:
        places = {"MEDPROBE_HOME": str(folder / "home"), "MEDPROBE_CACHE": str(shared_cache)}
        for name, value in (places | server.env).items():
            patch.setenv(name, value)
        install_sources(folder)
        runs = {
            "graph": ask("graph", concept="Asthma", depth=1, fanout=3),
            "rival": ask("graph", "openai:<b>rival", concept="Asthma", depth=1, fanout=3),
            "dataset": ask("associations", association="drug", count=3),
            "abstracts": ask("abstracts", corpus="made-up", count=2),
        }
    return folder / "home", runs


@pytest.fixture
def runs(made, home):
    """Those runs by name, stored in this test's home."""
    shutil.copytree(made[0], home)
    return copy.deepcopy(made[1])
