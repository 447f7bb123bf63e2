"""A whole check in one module: is a claim's subject short?"""

from dataclasses import dataclass

import plotly.graph_objects as go

from medprobe.checks.base import NOT_CHECKED, Check, Option, Report, State
from medprobe.display import style
from medprobe.display.sections import Chart, Table
from medprobe.measures import Measure, count_figure


@dataclass(frozen=True)
class Length:
    status: str = "not_checked"
    letters: int | None = None


class LengthReport(Report):
    short: int
    claims: int
    limit: int


def run(claims, context):
    limit, checked = context.options.get("most_letters"), []
    for row, claim in enumerate(claims):
        letters = len(claim.subject.text)
        checked.append(TOY.with_result(claim, Length("short" if letters <= limit else "long", letters)))
        context.show(row, checked[-1])
    short = sum(TOY.result_of(claim).status == "short" for claim in checked)
    return checked, LengthReport(short=short, claims=len(claims), limit=limit, versions={"ruler": "mark 2"})


def section(run, report):
    return [
        f"{report['short']} of {report['claims']} subjects are short.",
        Table("Lengths", [{"Subject": c.subject.text, "Letters": TOY.result_of(c).letters} for c in run.claims]),
        Chart("Short and long", go.Figure(go.Bar(y=[report["short"], report["claims"] - report["short"]]))),
    ]


TOY = Check(
    name="brevity",
    title="Brevity",
    report_type=LengthReport,
    result_type=Length,
    run=run,
    options=(Option("most_letters", int, "The longest subject that is short.", 5),),
    measures=(Measure("short_subjects", "Short subjects", "Claims with a short subject.", depends_on="Letter limit"),),
    figures=lambda run, report: {"short_subjects": count_figure(report["short"], report["claims"])},
    setup=lambda run, report: {"Letter limit": str(report["limit"])},
    settings={"Letter limit": "a higher limit passes more"},
    summary=lambda report: {"short": report and report["short"]},
    states={
        "short": State("Short subject", style.BLUE),
        "long": State("Long subject", style.ORANGE),
        "not_checked": NOT_CHECKED,
    },
    state_of=lambda claim: TOY.result_of(claim).status,
    section=section,
    method="A subject is short when it has few letters.",
)
