"""`medprobe export` and `medprobe import` as a user runs them."""

import io
from pathlib import Path

import pytest
from lxml import etree
from PIL import Image

from medprobe.cli.export import export
from medprobe.compare.published import medg_comparison
from medprobe.errors import InputError, MedprobeError
from medprobe.report.exports.formats import export_comparison, export_run
from medprobe.report.exports.images import Chromium
from tests.support.scripted_world import medprobe

needs_browser = pytest.mark.skipif(not Chromium.find_browser(skip_local=False), reason="No Chromium was found")


def test_a_bundle_moves_to_another_home(runs, tmp_path):
    run_id, path = runs["graph"].info.id, tmp_path / "new folder" / "run.bin"
    status, document, _ = medprobe("export", run_id, "--format", "bundle", "--output", path)
    assert (status, document["bytes"]) == (0, path.stat().st_size)
    status, document, _ = medprobe("import", path, env={"MEDPROBE_HOME": str(tmp_path / "other")})
    assert (status, document["run"], document["imported"]) == (0, run_id, True)


def test_several_runs_are_a_comparison_and_an_unnamed_file_replaces_nothing(runs, tmp_path):
    earlier = tmp_path / "medprobe-comparison.csv"
    earlier.write_bytes(b"mine")
    export([runs["graph"].info.id, runs["rival"].info.id], "csv", tmp_path)
    assert earlier.read_bytes() == b"mine"
    assert "Literature coverage" in (tmp_path / "medprobe-comparison-2.csv").read_text(encoding="utf-8")


def test_a_dash_writes_only_the_file_to_standard_output(runs, capsysbinary):
    export([runs["graph"].info.id], "dot", Path("-"))
    assert capsysbinary.readouterr().out == export_run(runs["graph"], "dot")


@pytest.mark.parametrize(
    ("run_ids", "name", "advice"),
    [([], "a.csv", "give a run's id"), (["nope"], "a.csv", "no run 'nope'"), (["x"], "a.pdf", "names no format")],
)
def test_bad_usage_is_explained_and_writes_nothing(tmp_path, run_ids, name, advice):
    with pytest.raises(InputError, match=advice):
        export(run_ids, output=tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_without_a_browser_charts_say_what_to_do_and_the_graph_needs_none(runs, monkeypatch):
    monkeypatch.delenv("MEDPROBE_BROWSER", raising=False)
    monkeypatch.setattr(Chromium, "find_browser", lambda **_: None)
    with pytest.raises(MedprobeError, match="need Chrome, Chromium or Edge"):
        export_run(runs["graph"], "png")
    assert export_run(runs["graph"], "svg").startswith(b"<svg")


@needs_browser
def test_the_graph_as_png_shows_its_root(runs):
    image = Image.open(io.BytesIO(export_run(runs["graph"], "png"))).convert("RGB")
    pixels = {colour: count for count, colour in image.getcolors(1 << 24)}
    assert pixels[0x00, 0x72, 0xB2] > 10_000
    assert max(pixels, key=pixels.get) == (255, 255, 255)


@needs_browser
def test_a_comparison_chart_as_svg_has_its_models_and_source():
    text = " ".join(etree.fromstring(export_comparison(medg_comparison(), "svg")).itertext())
    assert "GPT-4" in text
    assert "Published figures" in text
