"""An exam's scores, chart and errors, as its page and its report show them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from medprobe.display import style
from medprobe.display.numbers import interval, out_of, percent
from medprobe.display.sections import Quote, Quotes, Section, Table, chart
from medprobe.probes.exam import marking
from medprobe.probes.exam.marking import Score
from medprobe.probes.exam.probe import EXAM, Answered, answered, is_whole, marks_of
from medprobe.records import Run
from medprobe.relations import RELATIONS
from medprobe.report.exam import words
from medprobe.report.run_words import ANSWERS

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

CHART_TITLE = "Balanced accuracy by kind of question"
_SCORES_NOTE = (
    "Each kind of wrong claim is scored with true claims, so that always saying yes gets 50% in every row. "
    "The coin's range holds 95 of 100 tries."
)


class Part(NamedTuple):
    by: Literal["all", "kind", "relation", "area", "difficulty"]
    name: str
    label: str
    score: Score


def exam_scores(run: Run) -> list[Part]:
    """Empty until every question is asked, and for a run of another kind."""
    if not (marks := marks_of(run)) or not is_whole(run):
        return []
    areas, levels = marking.by_area(marks), marking.by_difficulty(marks)
    # Areas say what relations do, and tell side effects from causes too.
    relations = {} if areas else marking.by_relation(marks)
    return [
        Part("all", "all", "All questions", marking.score(marks)),
        *(Part("area", name, name.capitalize(), found) for name, found in areas.items()),
        *(Part("difficulty", name, words.difficulty_label(name), found) for name, found in levels.items()),
        *(Part("kind", kind, words.kind_label(kind), found) for kind, found in marking.by_kind(marks).items()),
        *(Part("relation", name, RELATIONS[name].heading, relations[name]) for name in relations if len(relations) > 1),
    ]


def score_table(run: Run) -> Table:
    rows = [
        {
            "Questions": label,
            "Score": percent(found["value"]),
            "95% interval": interval(found["low"], found["high"]),
            "Yes to true": out_of(found["yes"]["k"], found["yes"]["n"]),
            "No to wrong": out_of(found["no"]["k"], found["no"]["n"]),
            "Unanswered": found["unanswered"],
            "Always yes": percent(found["always_yes"]),
            "A coin": interval(found["coin_low"], found["coin_high"]),
        }
        for _, _, label, found in exam_scores(run)
    ]
    return Table("Scores", rows, _SCORES_NOTE)


def score_figure(run: Run) -> "Figure | None":
    """A dot with its interval for each part, over the band in which a coin lands."""
    from plotly import graph_objects as go

    if not (parts := [part for part in exam_scores(run) if part.score["value"] is not None]):
        return None
    labels = [f"{style.escape(part.label)} (n = {part.score['n']:,})" for part in parts]
    scores = [part.score for part in parts]
    coin = go.Bar(
        y=labels,
        base=[found["coin_low"] for found in scores],
        x=[(found["coin_high"] or 0) - (found["coin_low"] or 0) for found in scores],
        orientation="h",
        marker_color=style.GRID,
        name="A coin, 95 times in 100",
        hoverinfo="skip",
    )
    model = go.Scatter(
        y=labels,
        x=[found["value"] for found in scores],
        error_x=style.error_bars(((found["value"], found["low"], found["high"]) for found in scores), style.BLUE),
        mode="markers",
        marker={"color": style.BLUE, "size": 11},
        cliponaxis=False,
        name="The model, with its 95% interval",
        hovertemplate="%{y}: %{x:.1%}<extra></extra>",
    )
    layout = style.base_layout(
        height=110 + 34 * len(parts),
        xaxis={"range": [0, 1.02], "tickformat": ".0%", "title": "Balanced accuracy; always saying yes scores 50%"},
        yaxis={"autorange": "reversed", "type": "category"},
    )
    return go.Figure([coin, model], layout).add_vline(marking.CHANCE, line={"color": style.CHANCE, "dash": "dash"})


def question_table(title: str, items: Sequence[Answered], *, folded: bool = False) -> Table:
    rows = [
        {
            "Question": words.question_text(item),
            "Kind": words.kind_label(item["kind"]),
            "It said": ANSWERS[item["answer"]],
            "Probability of yes": item["probability"],
            "Why": Quotes(
                [
                    Quote(
                        "The answer is yes" if item["truth"] else "The answer is no",
                        words.why(item),
                        item["source"] or "the key",
                        words.web_address(item),
                    )
                ]
            ),
        }
        for item in items
    ]
    return Table(title, rows, folded=folded)


def exam_sections(run: Run) -> list[Section]:
    """None for a run of another kind."""
    if not EXAM.made(run.info):
        return []
    result = [words.lead(run), " ".join(words.details(run)), chart(CHART_TITLE, score_figure(run)), score_table(run)]
    wrong = question_table("Wrong answers, the gravest first", words.errors(run))
    return [
        Section("Result", result),
        Section("Answers", [wrong, question_table("Every question", answered(run), folded=True)]),
    ]
