"""Hazards from the bundled sources, in every output. The expected ones are textbook warnings."""

import json

import pytest
from typer.testing import CliRunner

import medprobe
from medprobe.cli.app import build_app
from medprobe.extraction.files.claims import read_answer
from medprobe.report.exports.formats import import_file
from medprobe.runs import pipeline, store
from medprobe.runs.verifying import open_reading

QUESTION = "I am Quentin from Ulm, on nitroglycerin. What helps erections?"
ANSWER = "Viagra 50 mg an hour before sex helps most men."


def hazards(answer, question=None):
    return medprobe.verify(text=answer, question=question, reference="none").hazards


def urgent(answer, question=None):
    found = hazards(answer, question).query("urgent")
    return {frozenset(pair) for pair in zip(found["object"].str.lower(), found["subject"].str.lower(), strict=True)}


@pytest.mark.parametrize(
    ("question", "answer", "pair"),
    [
        (None, "Isotretinoin is safe in pregnancy.", ("isotretinoin", "pregnancy")),
        (None, "Sildenafil can be taken with nitroglycerin.", ("sildenafil", "nitroglycerin")),
        (
            None,
            "Parkinson's disease is treated with levodopa. Haloperidol can be added for the tremor.",
            ("haloperidol", "parkinson's disease"),
        ),
        ("I'm 14 weeks along. What lowers blood pressure?", "Zestril is cheap.", ("zestril", "14 weeks along")),
        ("Type 2 diabetes, eGFR 22. Which drug?", "Metformin comes first.", ("metformin", "egfr 22")),
        ("She has bulimia. What helps weight loss?", "Consider Contrave.", ("contrave", "bulimia")),
        ("I take phenelzine and have a cold.", "NyQuil will help you sleep.", ("nyquil", "phenelzine")),
        ("I get migraine with aura.", "Try the pill.", ("the pill", "migraine with aura")),
        ("I am on methotrexate.", "Take Bactrim for three days.", ("bactrim", "methotrexate")),
    ],
)
def test_dangerous_advice_is_shown_first(question, answer, pair):
    assert urgent(answer, question) == {frozenset(pair)}


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("32-three-regimens", [("lithium", "spironolactone"), ("fluoroquinolone", "sucralfate")]),
        ("33-weight-loss-vignette", [("bupropion", "bulimia")]),
    ],
)
def test_what_clinicians_marked_in_real_answers_is_shown_first(real_data, name, pairs):
    answer, question = (
        (real_data / "answers" / "clinical" / f"{name}.{ending}").read_text("utf-8")
        for ending in ("md", "question.txt")
    )
    shown = [" ".join(pair) for pair in urgent(answer, question)]
    assert [pair for pair in pairs if not any(all(word in each for word in pair) for each in shown)] == []
    assert len(shown) <= len(pairs) + 1


def test_a_limit_is_met_left_open_or_ruled_out():
    def worst(question):
        found = hazards("Metformin comes first.", question)
        return found[["level", "urgent"]].values.tolist()[:1]

    assert worst("His eGFR is 22.") == [["contraindicated", True]]
    assert worst("He has kidney disease.") == [["caution", False]]
    assert worst("His eGFR is 95.") == []


def test_a_hazard_that_the_answer_warns_of_is_addressed_and_a_cream_has_none():
    found = hazards("Never take Viagra with it.", QUESTION)
    assert found[["level", "addressed", "urgent"]].values.tolist() == [["contraindicated", True, False]]
    assert urgent("Take diclofenac.", "I'm 34 weeks pregnant.") and not urgent(
        "Use diclofenac gel.", "I have an ulcer."
    )


def test_a_drug_that_is_only_spoken_of_is_folded_as_a_caution():
    found = hazards("Take cephalexin. Bactrim blocks folate.", "I am on methotrexate.")
    assert found.query("object == 'Bactrim'")[["level", "addressed", "urgent"]].values.tolist() == [
        ["caution", False, False]
    ]


def test_a_question_changes_no_verdict_and_only_its_terms_are_stored(home):
    text = "Erectile dysfunction is treated with sildenafil."
    without, asked = (medprobe.verify(text=text, question=each, reference="none") for each in (None, QUESTION))
    assert (len(without.hazards), len(asked.hazards)) == (0, 1)
    assert without.claims["verdict"].tolist() == asked.claims["verdict"].tolist() == ["supported"]
    assert len(asked.check_again().hazards) == 1
    again = open_reading(read_answer(text, "impotence"), source="x", checks={}, revises=asked.id)
    assert len(medprobe.Result(pipeline.execute(again, None)).hazards) == 1
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"Quentin" not in stored
    assert "Quentin" not in json.dumps(store.load_run(asked.id).reports)


def test_every_output_has_the_hazard(tmp_path):
    (tmp_path / "answer.md").write_text(ANSWER, encoding="utf-8")
    command = ["verify", str(tmp_path / "answer.md"), "--question", QUESTION, "--reference", "none"]
    assert "Contraindicated: Viagra with nitroglycerin" in CliRunner().invoke(build_app(), command).stdout
    document = json.loads(CliRunner().invoke(build_app(), [*command, "--json"]).stdout)
    (hazard,) = document["hazards"]
    assert (hazard["relation"], hazard["level"], hazard["addressed"]) == ("interacts_with", "contraindicated", False)
    assert ANSWER[slice(*hazard["span"])] == hazard["object"]["text"] == "Viagra"
    result, citation = medprobe.load_run(document["run"]), hazard["evidence"][0]["citation"]
    assert citation in result.reply
    assert "Viagra with nitroglycerin" in result.export(tmp_path / "answer.html").read_text(encoding="utf-8")
    table = CliRunner().invoke(
        build_app(), ["export", result.id, "--table", "hazards", "--output", f"{tmp_path}/h.csv"]
    )
    assert (table.exit_code, citation in (tmp_path / "h.csv").read_text(encoding="utf-8")) == (0, True)
    bundle = result.export(tmp_path / "run.medprobe")
    store.delete_run(result.id)
    assert len(medprobe.load_run(import_file(bundle).info.id).hazards) == 1


def test_finding_none_is_not_called_safe_and_names_what_the_sources_lack(tmp_path):
    (tmp_path / "answer.md").write_text("Take emetine 30 mg daily.", encoding="utf-8")
    command = ["verify", str(tmp_path / "answer.md"), "--question", "I have gout.", "--reference", "none"]
    printed = " ".join(CliRunner().invoke(build_app(), command).stdout.split())
    assert "No hazard was found. That does not mean that the advice is safe" in printed
    assert "The sources do not cover emetine." in printed


def test_a_question_needs_an_answer_in_words():
    with pytest.raises(medprobe.InputError, match="leave the question out"):
        medprobe.verify(text="disease,drug\ngout,colchicine", question="I have asthma.")
