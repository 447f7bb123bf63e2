"""The commands, as a user types them."""

import json

import pytest

from medprobe.cli.app import run as run_command


@pytest.fixture
def medprobe(monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr("sys.argv", ["medprobe", *map(str, arguments), "--json"])
        with pytest.raises(SystemExit) as ended:
            run_command()
        output = capsys.readouterr()
        assert ended.value.code == status, output.err
        return json.loads(output.out)

    return run


def test_import_verify_correct_and_export(medprobe, tmp_path):
    edges, claims = tmp_path / "edges.csv", tmp_path / "claims.csv"
    edges.write_text("cause,effect\nsmoking,hypertension\nhypertension,myocardial infarction\n", encoding="utf-8")
    claims.write_text("cause,effect\nsmoking,heart attack\nzzqx,hypertension\n", encoding="utf-8")
    assert medprobe("reference", "add", "mine", edges)["edges"] == 2
    assert medprobe("reference", "default", "MINE") == {"default": "mine"}

    run = medprobe("verify", claims)
    assert [claim["reference"]["path_length"] for claim in run["claims"]] == [2, None]
    assert (run["summary"]["precision"], run["summary"]["recall"]) == (0.5, 0.5)

    assert "has no concept" in medprobe("reference", "map", "zzqx", "vaping", status=2)["error"]
    medprobe("reference", "map", "zzqx", "Smoking")
    assert medprobe("check", run["run"])["summary"]["precision"] == 1.0
    mappings = {mapping["text"]: mapping for mapping in medprobe("reference", "mappings", run["run"])["mappings"]}
    assert (mappings["zzqx"]["by"], mappings["heart attack"]["concept"]["name"]) == ("user", "myocardial infarction")

    medprobe("reference", "remove", "mine")
    assert [info["name"] for info in medprobe("reference", "list")["references"]] == ["atlas", "hpo"]
