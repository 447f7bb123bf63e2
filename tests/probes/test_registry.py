import re
from dataclasses import replace

import pytest

from medprobe.compare.comparison import compare_stored
from medprobe.errors import InputError
from medprobe.measures import Measure, count_figure
from medprobe.models.asking import Question
from medprobe.models.base import Message, Prompt
from medprobe.models.registry import open_model
from medprobe.probes import registry
from medprobe.probes.base import Findings, Probe, ProbeReport, Workload
from medprobe.probes.study_tables import ProbeTable, whole
from medprobe.records import Checks, Request
from medprobe.report.exports.formats import export_run
from medprobe.runs import pipeline, store
from medprobe.runs.requests import fingerprint
from medprobe.studies import store as study_store
from medprobe.studies import words
from medprobe.studies.file import study_from
from medprobe.studies.pilot import run_pilot
from medprobe.studies.plan import plan_study
from medprobe.studies.results import comparable_runs
from medprobe.studies.running import run_study


class SumsReport(ProbeReport):
    right: int


class SumsTable(ProbeTable):
    heading = "sums"
    count: int = whole(10, default=4)

    def requests(self, models, place):
        return [Request("sums", model, count=self.count) for model in models]


def ask_sums(request, context):
    prompts = [Prompt((Message("user", f"{n} + {n}"),)) for n in range(request.count)]
    answers = context.asker.ask([Question(str(n), p, lambda r: int(r.text)) for n, p in enumerate(prompts)], "Adding")
    return Findings(SumsReport(right=sum(answer == 2 * int(key) for key, answer in answers.items())))


SUMS = Probe(
    kind="sums",
    noun="sum test",
    report_type=SumsReport,
    title=lambda request: f"{request.count} sums",
    methods=lambda request: "The model is asked to double numbers.",
    estimate=lambda request, prompts: Workload(request.count, bound="Exactly"),
    run=ask_sums,
    study_table=SumsTable,
    gives_claims=False,
    summary=lambda run: {"right": (SUMS.report_of(run) or {}).get("right")},
    measures=(Measure("sums", "Sums right", "The share of sums that were right."),),
    figures=lambda run: {"sums": count_figure(SUMS.report_of(run)["right"], run.info.request.count)},
    cohort=lambda info: ("datasets", ""),
)


def test_a_registered_probe_is_planned_run_summarised_reported_and_compared(server, monkeypatch):
    monkeypatch.setattr(registry, "_PROBES", dict(registry._PROBES))
    registry.register(SUMS)
    server.script = lambda request: str(2 * int(request.text[0]) if request.body["model"] == "able" else 2)
    study = study_from({"models": ["openai:able", "openai:stuck"], "sums": {}})
    assert words.plan_sentence(study, plan_study(study)).startswith("Exactly 8 questions")
    assert run_pilot(study) == {}
    assert plan_study(study).questions == 4

    [run_ids] = comparable_runs(study_store.outcomes(run_study(study))).values()
    runs = [store.load_run(run_id) for run_id in run_ids]
    assert len(server.requests) == 8
    assert [run.info.summary["right"] for run in runs] == [4, 1]
    assert [set(run.reports) for run in runs] == [{"probe"}] * 2
    comparison = compare_stored(run_ids)
    assert comparison.measures == ["sums"]
    assert [each.figures["sums"].value for each in comparison.observations] == [1, 0.25]
    assert b"asked to double numbers" in export_run(runs[0], "html")


def test_a_served_model_is_asked_the_small_prompts_in_writing(server):
    server.script = lambda request: "Yes" if "known cause" in request.text else "[Smoking]"
    request, model = Request("graph", concept="Asthma", depth=1, prompt_family="small"), open_model("openai:a")
    run = pipeline.execute(pipeline.open_run(request, Checks("none", reference="none"), model), model)
    asked = [re.search(r"Is (.*) a known cause of (.*)\?$", each.text) for each in server.requests[2:]]
    assert sorted(found.groups() for found in asked) == [("Asthma", "Smoking"), ("Smoking", "Asthma")]
    assert [(pair.answer, pair.probability) for pair in run.answers] == [("yes", None)] * 2
    assert run.info.prompt_set == "served-small"


def test_naming_the_models_own_family_asks_for_the_same_run(server):
    request, model = Request("graph", concept="Asthma"), open_model("openai:a")
    own, chat, small = (fingerprint(replace(request, prompt_family=name), model) for name in (None, "chat", "small"))
    assert own == chat != small
    with pytest.raises(InputError, match="choose chat or small"):
        pipeline.open_run(replace(request, prompt_family="large"), Checks(), model)
