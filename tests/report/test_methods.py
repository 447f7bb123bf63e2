import pytest

import medprobe


@pytest.mark.parametrize("refine", [False, True])
def test_methods_say_that_pairs_were_asked_about_only_if_they_were(server, tmp_path, refine):
    options = {"size": "quick", "refine": refine, "literature": "none", "reference": "none"}
    runs = [medprobe.probe_graph("Asthma", model=f"openai:{name}", **options) for name in "ab"]
    for result in (runs[0], medprobe.compare_runs(runs)):
        report = result.export(tmp_path / "report.html").read_text(encoding="utf-8")
        assert ("for every ordered pair" in report) == refine
        assert ("no question is put about pairs" in report) != refine
