"""Charts of the vocabulary check. Each carries its vocabularies and releases, so that a saved image does too."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from medprobe.checks.terms.measures import Basis, KindReport, VocabularyReport
from medprobe.checks.terms.words import BASIS_WORDS, ID_WORDS, KIND_WORDS, MATCH_WORDS, releases_sentence
from medprobe.display import style
from medprobe.display.numbers import share_with_counts
from medprobe.stats.intervals import share

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_RATES: dict[Literal["name", "synonym", "either", "grounded"], tuple[str, str, str]] = {
    "name": ("By name", style.SKY, "/"),
    "synonym": ("By synonym", style.ORANGE, "."),
    "either": ("Either (the paper's verified)", style.BLUE, ""),
    "grounded": ("Any match", style.GREEN, "x"),
}
_MATCH_LOOKS = {
    "name": (style.BLUE, ""),
    "synonym": (style.SKY, ""),
    "variant": (style.GREEN, "/"),
    "approximate": (style.YELLOW, "."),
    "corrected": (style.PINK, "+"),
    "ambiguous": (style.ORANGE, "x"),
    "none": (style.GREY, "\\"),
}
_ID_LOOKS = {
    "correct": (style.BLUE, ""),
    "other_term": (style.VERMILION, "/"),
    "unknown": (style.ORANGE, "x"),
    "malformed": (style.PINK, "."),
    "obsolete": (style.YELLOW, "-"),
    "undecided": (style.SKY, "+"),
    "not_checked": (style.GREY, "\\"),
}
_FOOTNOTE_WIDTH = 100


def term_accuracy(report: VocabularyReport, basis: Basis = "rows") -> "Figure | None":
    """The paper's chart: verified by name, by synonym and by either, with 95% intervals. None without terms."""
    if not (kinds := [kind for kind in report["kinds"] if kind[basis]["name"]["n"]]):
        return None
    import plotly.graph_objects as go

    bars = []
    for rate, (label, colour, pattern) in _RATES.items():
        shares = [kind[basis][rate] for kind in kinds]
        bars.append(
            go.Bar(
                name=label,
                x=[_label(kind, kind[basis]["name"]["n"]) for kind in kinds],
                y=[share["value"] for share in shares],
                marker=style.bar(colour, pattern),
                error_y=style.share_bars(shares),
                customdata=[share_with_counts(share) for share in shares],
                hovertemplate=label + ": %{customdata}<extra></extra>",
            )
        )
    axis = {"title": {"text": f"Share of {BASIS_WORDS[basis].lower()}"}, "tickformat": ".0%", "range": [0, 1.03]}
    return go.Figure(bars, _layout(report, 340, barmode="group", yaxis=axis))


def match_levels(report: VocabularyReport, basis: Basis = "rows") -> "Figure | None":
    """How each kind of term was matched. None without terms."""
    return _stacked(report, basis, "matches", MATCH_WORDS, _MATCH_LOOKS)


def id_verdicts(report: VocabularyReport, basis: Basis = "rows") -> "Figure | None":
    """What became of the ids that the model gave. None if it gave none."""
    return _stacked(report, basis, "id_verdicts", ID_WORDS, _ID_LOOKS)


def _stacked(
    report: VocabularyReport,
    basis: Basis,
    counted: Literal["matches", "id_verdicts"],
    words: Mapping[str, str],
    looks: Mapping[str, tuple[str, str]],
) -> "Figure | None":
    kinds = [kind for kind in report["kinds"] if kind[basis][counted]]
    if not kinds:
        return None
    import plotly.graph_objects as go

    counts = [kind[basis][counted] for kind in kinds]
    totals = [sum(count.values()) for count in counts]
    bars = [
        go.Bar(
            name=label,
            orientation="h",
            y=list(map(_label, kinds, totals)),
            x=[count.get(key, 0) / total for count, total in zip(counts, totals, strict=True)],
            marker=style.bar(*looks[key]),
            customdata=[share_with_counts(share(count.get(key, 0), sum(count.values()))) for count in counts],
            hovertemplate=label + ": %{customdata}<extra></extra>",
        )
        for key, label in words.items()
        if any(key in count for count in counts)
    ]
    layout = _layout(
        report,
        150 + 60 * len(kinds),
        barmode="stack",
        showlegend=True,
        legend={"traceorder": "normal"},
        xaxis={"tickformat": ".0%", "range": [0, 1]},
        yaxis={"autorange": "reversed"},
    )
    layout["annotations"][0]["text"] = f"{BASIS_WORDS[basis]}. " + layout["annotations"][0]["text"]
    return go.Figure(bars, layout)


def _label(kind: KindReport, count: int) -> str:
    labels = [title.partition(" ")[0] for title in kind["vocabularies"]]
    where = " + ".join(labels) if len(labels) < 3 else f"{len(labels)} vocabularies"
    return f"{KIND_WORDS[kind['kind']]} ({style.escape(where)})<br>n = {count:,}"


def _layout(report: VocabularyReport, height: int, **overrides: Any) -> dict[str, Any]:
    text = style.wrap(releases_sentence(report["versions"]), _FOOTNOTE_WIDTH)
    room = 16 * (text.count("<br>") + 1)
    footnote = {"text": text, "showarrow": False, "align": "right", "font": {"size": 11}}
    place = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "xanchor": "right", "yanchor": "top", "yshift": -46}
    return style.base_layout(height=height + room, annotations=[footnote | place], margin={"b": 52 + room}, **overrides)
