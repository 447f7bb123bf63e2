import json
import subprocess
import sys

import pytest

from medprobe.files.folders import DATA
from medprobe.models.registry import open_model
from medprobe.records import Checks, Request
from medprobe.runs.pipeline import execute, open_run
from tests.compare.samples import CONDITIONS, stored_graph
from tests.support.chat_server import ChatServer


def medprobe(*arguments, status=0):
    done = subprocess.run([sys.executable, "-m", "medprobe", *map(str, arguments)], capture_output=True, check=False)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done.stdout.decode()


def test_ratings_go_in_and_out_and_are_summed_up(tmp_path, monkeypatch):
    assert medprobe("reviews", "import", DATA / "published" / "medg_ratings.csv", "--json")["added"] == 180
    medprobe("reviews", "export", tmp_path / "all.csv")
    monkeypatch.setenv("MEDPROBE_HOME", str(tmp_path / "elsewhere"))
    assert "180 added" in medprobe("reviews", "import", tmp_path / "all.csv")
    summary = medprobe("reviews", "summary", "--json")
    assert summary["models"]["GPT-4"]["accuracy"] == pytest.approx(3.37, abs=0.005)
    assert summary["alpha"] == pytest.approx({"accuracy": 0.158, "comprehensiveness": -0.030}, abs=0.0005)
    assert "weak on accuracy (alpha 0.158) and no better than chance" in medprobe("reviews", "summary")


def test_compare_names_runs_or_takes_the_largest_like_set():
    ids = [
        stored_graph(model, concept, [(f"cause {i}", concept) for i in range(size + place % 2 * step)]).info.id
        for model, size, step in (("openai:few", 2, 0), ("openai:many", 9, 1))
        for place, concept in enumerate(CONDITIONS)
    ]
    stored_graph("openai:few", "Gout", [("a", "Gout")], size="quick")
    document = medprobe("compare", "--json")
    assert sorted(document["runs"]) == sorted(ids)
    assert document["warnings"] == ["Only like runs are compared (medium); there are also: quick."]
    said = medprobe("compare", *ids, "--measure", "edges", "--backdrop")
    assert "On edges, many is higher than few." in said
    assert "SmolLM3-3B (recorded)" in said
    assert "no run 'nothing'" in medprobe("compare", "nothing", "--json", status=2)["error"]


def test_the_figures_of_a_probed_run(monkeypatch):
    def script(request):
        if "Final answer" in request.text:
            return "[Obesity] [zzqx vvk]" if "concepts directly cause" in request.text else "[Pneumonia]"
        if '"Pneumonia" directly cause "Obesity"' in request.text:
            return "I cannot say."
        return "[yes]" if '"Obesity" directly cause' in request.text else "[no]"

    with ChatServer(script) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        model = open_model("openai:scripted")
        run = execute(
            open_run(Request("graph", concept="Asthma", depth=1), Checks("none", reference="none"), model), model
        )
    figures = run.info.metrics["figures"]
    counts = {key: (figures[key]["k"], figures[key]["n"]) for key in ("term_accuracy", "contradictions", "unanswered")}
    assert counts == {"term_accuracy": (2, 3), "contradictions": (2, 3), "unanswered": (1, 2 + 12)}
    assert figures["density"]["value"] == 5 / 12
    assert not {"coverage", "precision", "recall", "id_accuracy"} & set(figures)
