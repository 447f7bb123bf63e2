import csv
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from medprobe.errors import InputError
from medprobe.files.folders import DATA
from medprobe.models.registry import BUILT_IN_MODELS
from medprobe.probes.graph.probe import paper_conditions
from medprobe.studies.file import read_study, study_from, with_choices
from medprobe.studies.lanes import lanes
from medprobe.studies.plan import plan_study
from medprobe.studies.store import id_of
from medprobe.studies.words import departures

SIMPLE = 'models = ["openai:a"]\nconcepts = ["Ménière disease", "Asthma"]\n'


def parse(text, **options):
    return study_from(tomllib.loads(text), "my.toml", **options)


def test_one_file_holds_three_local_models_at_two_sizes_with_datasets_and_abstracts(add_corpus):
    add_corpus("sample")
    models = [name for name in BUILT_IN_MODELS if "SmolLM2" in name]
    large = models[0]
    study = parse(f"""
        models = {models}
        [checks]
        literature = "sample"
        [[graphs]]
        concepts = "paper-conditions"
        size = "medium"
        [[graphs]]
        models = "{large}"
        concepts = ["Asthma", "HIV", "Dementia"]
        [[associations]]
        count = 30
        [[abstracts]]
        count = 20
    """)
    requests = [item.request for item in study.items]
    assert Counter(r.size for r in requests if r.kind == "graph") == {"medium": 60, "paper": 3}
    assert Counter(r.association for r in requests if r.association) == {"drug": 3, "symptom": 3, "gene": 3}
    assert len({r.corpus for r in requests if r.kind == "abstracts"}) == 3
    assert {item.checks.literature for item in study.items if item.request.kind != "abstracts"} == {"sample"}
    assert [r.model for r in requests] == [large] * 27 + [models[1]] * 24 + [models[2]] * 24
    assert lanes(study) == [models]


def test_models_that_share_one_memory_take_turns_and_hosted_ones_do_not():
    study = study_from({"preset": "quick", "models": ["ollama:a", "openai:a", "ollama:b", "openai:b"]})
    assert lanes(study) == [["ollama:a", "ollama:b"], ["openai:a"], ["openai:b"]]


def test_the_graph_preset_is_the_papers_design():
    with (DATA / "published" / "medg_graphs.csv").open(encoding="utf-8") as file:
        assert set(paper_conditions()) == {row["condition"] for row in csv.DictReader(file)}
    study = study_from({"preset": "medg-krp", "models": ["openai:a", "openai:b", "openai:c"]})
    assert plan_study(study).questions == 60 * (14 + 43 * 42)
    assert not any("size" in line or "conditions" in line for line in departures(study))
    assert "The reference graph is atlas; the paper's is BIOS." in departures(study)


def test_changing_a_preset_adds_to_its_departures():
    study = parse('preset = "medg-krp"\nsize = "medium"\nrefine = false\n' + SIMPLE)
    said = " ".join(departures(study))
    assert "1 of the paper's 20 conditions and 1 other" in said
    assert "size is medium" in said
    assert "every pair of concepts is skipped" in said


def test_the_association_preset_has_a_corpus_for_each_type(add_corpus):
    design = {"preset": "hamed-lee", "models": ["openai:a"]}
    with pytest.raises(InputError, match="no corpus 'disease-drug'"):
        study_from(design)
    for kind in ("drug", "symptom", "gene"):
        add_corpus(f"disease-{kind}")
    used = {item.request.association: item.checks.literature for item in study_from(design).items}
    assert used == {"drug": "disease-drug", "symptom": "disease-symptom", "gene": "disease-gene", None: "none"}
    live = study_from(with_choices(design, None, {"literature": "pubmed"}))
    assert "drug against live PubMed" in " ".join(departures(live))


def test_choices_on_the_command_line_outrank_every_table():
    design = tomllib.loads('[[graphs]]\nmodels = "openai:a"\nconcepts = "Gout"\nliterature = "pubmed"')
    [item] = study_from(with_choices(design, ["openai:b"], {"literature": "none"})).items
    assert (item.model, item.checks.literature) == ("openai:b", "none")


def test_a_name_given_twice_is_one_run_and_a_new_cap_is_the_same_study():
    study = parse('models = ["openai:a", "OpenAI:a"]\nconcepts = ["Asthma", " asthma"]\nrepeats = 2')
    assert [(item.request.concept, item.request.repeat) for item in study.items] == [("Asthma", 1), ("Asthma", 2)]
    assert id_of(parse(SIMPLE)) == id_of(parse(SIMPLE + "max_requests = 5")) != id_of(parse(SIMPLE + "repeats = 2"))


def test_a_prompt_family_counts_only_where_it_is_not_the_models_own():
    study = parse(f"""
        models = ["openai:a", "{BUILT_IN_MODELS[0]}"]
        concepts = "Gout"
        prompt_family = "chat"
        [[graphs]]
        [[graphs]]
        prompt_family = "Small"
    """)
    assert [item.request.prompt_family for item in study.items] == [None, "small", "chat", None]


def test_pubmed_requests_are_counted_for_names_pairs_and_periods():
    plan = plan_study(parse(SIMPLE + 'size = "quick"\nrefine = false\nliterature = "pubmed"'))
    # For each of two graphs: 7 names, then 6 links and PubMed's size, each in all and in 3 periods.
    assert plan.pubmed_requests == 2 * (7 + 7 * 4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "my.toml"
    path.write_bytes(SIMPLE.replace("\n", "\r\n").encode(encoding))
    assert read_study(path) == parse(SIMPLE)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "asks for nothing"),
        ('concepts = ["Asthma"]', "names no models"),
        ("models = [\u201copenai:a\u201d]", "curly quotes"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("a = " + "1" * 5000, "not valid TOML"),
        ("#" * 1_000_001, "over the limit"),
        (SIMPLE + "repeat = 2", "write 'repeats'"),
        (SIMPLE + "repeats = true", "whole number"),
        (SIMPLE + "max_requests = 0", "whole number"),
        (SIMPLE + 'refine = "no"', "'refine' in [[graphs]] of my.toml must be true or false"),
        (SIMPLE + 'prompt_family = "sk-misplaced"', "must be one of chat, small"),
        (SIMPLE + "[checks]\nliterl = true", "[checks] of my.toml has the unknown key 'literl'; write 'literal'"),
        (SIMPLE + '[[abstracts]]\ncount = 1\nliterature = "none"', "unknown key 'literature'"),
        ('models = "openai:a"\nsize = "quick"', "add a line like concepts ="),
        (SIMPLE + 'size = "huge"', "quick, medium, paper"),
        (SIMPLE + "depth = 4\nfanout = 10", "above the limit"),
        (SIMPLE + 'literature = "absent"', "no corpus 'absent'"),
        (SIMPLE + 'periods = "soon"', "not a period"),
        (SIMPLE + 'preset = "../quick"', "no preset"),
        (SIMPLE + "format = 2\nnovelty = 1", "upgrade medprobe"),
        (SIMPLE + 'api_key = "sk-misplaced"', "never go in a study file"),
        (SIMPLE + '[prices]\n"openai:a" = { input = nan, output = 1 }', "not negative"),
        (SIMPLE + '[[associations]]\ntype = "drug"', "how many"),
        (SIMPLE + '[[associations]]\ntype = "diet"\ncount = 1', "drug, symptom, gene"),
        (SIMPLE + '[[graphs]]\n[[graphs]]\nreference = "none"', "same run"),
        (SIMPLE + '[abstracts]\nmodels = ["openai:a", "openai:b"]\ncount = 1\ncorpus = "one"', "{model}"),
        ('models = "gpt-4o"\nconcepts = "Asthma"', "BACKEND:NAME"),
        (f'models = "openai:a"\nrepeats = 100\nconcepts = {[f"c{n}" for n in range(51)]}', "5,000 runs"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_is_named_before_anything_is_stored(tmp_path, home, text, said):
    path = tmp_path / "my.toml"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=re.escape(said)) as refusal:
        read_study(path)
    assert "sk-misplaced" not in str(refusal.value)
    assert not (home / "studies.sqlite").exists()


@pytest.mark.parametrize(
    "line",
    [
        'judge = "local:some/folder"',
        'prompts = "prompts.toml"',
        'address = "http://127.0.0.1:1/v1"',
        '[[graphs]]\nmodels = "local:some/folder"',
        '[[graphs]]\njudge = "openai:costly"',
    ],
)
def test_a_visitor_names_no_path_address_or_unlisted_model(line):
    assert parse(SIMPLE, allowed_models=["openai:a"]).models == ["openai:a"]
    with pytest.raises(InputError, match=r"this server's models|cannot be opened from here|unknown key"):
        parse(SIMPLE + line, allowed_models=["openai:a"])


def test_prompts_are_found_beside_the_study_file(tmp_path):
    (tmp_path / "own.toml").write_text('system = "Be brief."', encoding="utf-8")
    (tmp_path / "my.toml").write_text(SIMPLE + 'prompts = "own.toml"', encoding="utf-8")
    assert read_study(tmp_path / "my.toml").items[0].request.prompts == {"system": "Be brief."}


def test_the_documented_files_are_valid(add_corpus):
    add_corpus("starter-corpus")
    page = (Path(__file__).parents[2] / "docs" / "studies.md").read_text(encoding="utf-8")
    assert [len(parse(block).items) for block in re.findall(r"```toml\n(.*?)```", page, re.S)] == [2 * (1 + 2)]


KEYS = st.sampled_from(
    [
        *("models", "concepts", "size", "depth", "refine", "graphs", "associations", "abstracts", "checks", "prices"),
        *("preset", "count", "type", "corpus", "repeats", "literature", "periods", "judge", "reference", "disease"),
        *("format", "name", "input", "output", "departures", "openai:a"),
    ]
)
VALUES = st.recursive(
    st.sampled_from(["openai:a", "quick", "hamed-lee", "drug", "none", "{model}", 1, 2, 0, 1.5, True])
    | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=300, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_design_is_a_study_or_one_clear_refusal(changes):
    try:
        study = study_from(with_choices(tomllib.loads(SIMPLE) | changes, None, {"reference": "none"}))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert study.items
        assert set(study.models) == set(study.endpoints)
