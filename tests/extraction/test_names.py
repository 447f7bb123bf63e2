"""The input of `medprobe ground`, and the commands themselves."""

import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from medprobe.checks.terms.run import ground_terms
from medprobe.errors import InputError
from medprobe.extraction.files.names import read_terms
from medprobe.files.spreadsheet import xlsx_bytes
from tests.support.vocabulary_files import obo

WITH_IDS = [("Asthma", "DOID:2841"), ("Diabetes, type 2", "DOID:9352")]


def read(folder, content):
    path = folder / "names"
    path.write_bytes(content.encode("utf-8", "replace") if isinstance(content, str) else content)
    return read_terms(path)


def rows(listed):
    return [(term.text, term.given_id) for term in listed.terms]


@pytest.mark.parametrize(
    "content",
    [
        'text,id\nAsthma,DOID:2841\n"Diabetes, type 2",DOID:9352\n',
        "My terms\n\nID;Text;note\r\nDOID:2841;Asthma;x\r\n;;\r\nDOID:9352;Diabetes, type 2;y\r\n",
        "| Disease | DOID |\n|---|---|\n| **Asthma** | DOID:2841 |\n| Diabetes, type 2 | DOID:9352 |\n",
        "```tsv\ntext\tid\nAsthma\tDOID:2841\nDiabetes, type 2\tDOID:9352\n```",
        "Asthma\tDOID:2841\nDiabetes, type 2\tDOID:9352",
        'DOID:2841,Asthma\nDOID:9352,"Diabetes, type 2"',
        "Here they are:\n1. Asthma (DOID:2841)\n2. Diabetes, type 2 - DOID:9352",
        "```\nid: DOID:2841 ! label: Asthma \nid: DOID:9352 ! label Diabetes, type 2\n```\nI hope this helps!",
        '[{"name": "Asthma", "id": "DOID:2841"}, {"name": "Diabetes, type 2", "id": "DOID:9352"}]',
        'Sure.\n```json\n{"DOID:2841": "Asthma", "DOID:9352": "Diabetes, type 2"}\n```',
        '{"text": "Asthma", "id": null, "given_id": "DOID:2841"}\n{"text": "Diabetes, type 2", "id": "DOID:9352"}',
        xlsx_bytes({"Terms": [{"text": text, "id": given_id} for text, given_id in WITH_IDS]}),
    ],
    ids=range(12),
)
def test_names_with_ids_in_every_layout(tmp_path, content):
    assert rows(read(tmp_path, content)) == WITH_IDS


@pytest.mark.parametrize("heading", ["", "text\n", "Name\n"])
def test_a_plain_list_keeps_every_row_and_its_commas(tmp_path, heading):
    names = ["Disease, Alzheimer", "2,4-dinitrophenol", "disease", "None", "asthma", "asthma", "H. pylori", "[14C]urea"]
    assert rows(read(tmp_path, heading + "\n".join(names) + "\n\n")) == [(name, None) for name in names]


def test_rows_that_cannot_be_read_are_listed(tmp_path):
    listed = read(tmp_path, "text,id\nAsthma,\nDiabetes, type 2,DOID:9352\n,DOID:1612\n")
    assert rows(listed) == [("Asthma", None), ("", "DOID:1612")]
    assert [skipped.line for skipped in listed.skipped] == [3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "holds no names"),
        ("id\nDOID:2841\n", "no names"),
        ("disease,drug\nAsthma,albuterol\n", "medprobe verify"),
    ],
)
def test_files_without_one_list_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


_BITS = st.sampled_from(
    ["text", "id", ",", "\t", "|", "\n", '"', "{", "}", "[", "]", ":", "DOID:1", "id: ", " ! label: ", "- "]
)


@settings(max_examples=200, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(_BITS | st.text(max_size=3), max_size=20).map("".join) | st.binary(max_size=40))
def test_any_file_gives_names_or_a_refusal(tmp_path, content):
    try:
        assert all(isinstance(term.text, str) for term in read(tmp_path, content).terms)
    except InputError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    ("name", "prefix", "count"), [("gpt-3.5-go-ids.txt", "GO:", 100), ("gpt-4-mondo-ids.txt", "MONDO:", 99)]
)
def test_real_replies_are_read_and_nearly_all_their_ids_are_wrong(real_data, name, prefix, count):
    terms = ground_terms(read_terms(real_data / "model-outputs" / name).terms)
    assert [term.given_id.startswith(prefix) for term in terms] == [True] * count
    assert sum(term.id is not None for term in terms) > 0.8 * count
    assert sum(term.id_verdict == "correct" for term in terms) < 0.1 * count


def medprobe(*arguments):
    command = [sys.executable, "-m", "medprobe", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_the_commands(tmp_path):
    names, release = tmp_path / "names.csv", tmp_path / "symp.obo"
    names.write_text("text,id\ninvented itch,SYMP:0000001\nzzqx\x1b[31m,\nprickle,\n", encoding="utf-8")
    release.write_text(obo("id: SYMP:0000001\nname: invented itch"), encoding="utf-8")
    missing = medprobe("ground", names, "--vocabulary", "symp", "--json")
    assert missing.returncode == 2
    assert "medprobe download symp" in json.loads(missing.stdout)["error"]

    assert json.loads(medprobe("vocabulary", "add", "symp", release, "--json").stdout)["terms"] == 1
    assert "2030-01-02" in medprobe("vocabulary").stdout
    assert medprobe("vocabulary", "correct", "prickle", "SYMP:0000001").returncode == 0
    document = json.loads(medprobe("ground", names, "--vocabulary", "symp", "--json").stdout)
    assert [(term["id"], term["id_verdict"], term["corrected"]) for term in document["terms"]] == [
        ("SYMP:0000001", "correct", False),
        (None, None, False),
        ("SYMP:0000001", None, True),
    ]
    shown = medprobe("ground", names, "--vocabulary", "symp").stdout
    assert "Releases: SYMP 2030-01-02." in shown
    assert "\x1b" not in shown
