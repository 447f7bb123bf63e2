"""Getting the evidence, from a loopback server that holds one invented row."""

import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import medprobe
from medprobe.evidence import catalogue
from medprobe.evidence.sources import SOURCES
from medprobe.evidence.stance import network
from medprobe.literature.records import Record
from medprobe.runs import store
from tests.literature.samples import add
from tests.support.app import open_app, press, rerun, texts

DRUGCENTRAL = "DRUG_ID\tDRUG_NAME\tINDICATION_FDB\tUMLS_CUI\tSNOMEDCT_CUI\tDOID\n1\tzorbamycin\tQuux fever\t\t\t\n"


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """The one recommended source. The reader counts as not downloaded, and fetching it fetches nothing."""
    (file := tmp_path / "drugcentral").write_text(DRUGCENTRAL, encoding="utf-8")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(network, "is_installed", lambda: network.default_reader() == network.BUILTIN)
    monkeypatch.setattr(network, "_folder", lambda progress: tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        source = replace(SOURCES["drugcentral"], address=f"http://127.0.0.1:{server.server_port}/drugcentral")
        monkeypatch.setitem(SOURCES, "drugcentral", source)
        missing = catalogue.missing_sources
        monkeypatch.setattr(catalogue, "missing_sources", lambda: [s for s in missing() if s.name == "drugcentral"])
        yield file
        server.shutdown()


def test_one_step_states_sizes_first_and_installs_the_sources_and_the_reader():
    app = open_app("settings", section="Evidence")
    assert "Downloads 1 source (about 1 MB) and a reader of sentences (0.4 GB)" in texts(app)
    assert [cell.replace("\\", "") for cell in app.table[0].value["Licence"]] == ["CC BY 4.0", "MIT"]
    assert (len(catalogue.missing_sources()), network.default_reader()) == (1, None)
    press(app, "Get the evidence")
    assert (catalogue.missing_sources(), network.default_reader()) == ([], "builtin")
    assert "The evidence is installed" in texts(app)


def test_a_source_that_fails_is_named_and_the_reader_is_installed_all_the_same(served):
    served.unlink()
    app = open_app("settings", section="Evidence")
    press(app, "Get the evidence")
    assert "DrugCentral was not installed" in texts(app)
    assert network.default_reader() == "builtin"


def test_prepare_demo_includes_it():
    assert "**Evidence** " in (page := texts(open_app("settings", section="Prepare demo")))
    assert "a reader of sentences (0.4 GB)" in page


def test_a_run_of_unknowns_offers_the_users_corpus_and_then_a_download_that_settles_it():
    add("mine", Record("Gout", "Gout brings pain.", 7, 2016))
    run_id = medprobe.verify(text="Quux fever is treated with zorbamycin", literature="none").id
    app = open_app("associations", run=run_id)
    assert "do not settle 1" in texts(app)
    press(app, "Get the evidence")
    labels = [button.label for button in app.button]
    assert labels.index("Read the corpus mine") < labels.index("Get them and check again")
    press(app, "Get them and check again")
    for job in (thread for thread in threading.enumerate() if thread.name == "medprobe-job"):
        job.join()
    assert "Sources agree with 1" in texts(rerun(app))
    assert store.load_run(run_id).claims[0].verdict.evidence[0].source == "DrugCentral"
