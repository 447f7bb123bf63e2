"""A comparison in sentences, the same on the page, in the terminal and in a report."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from medprobe.compare.comparison import Cohort
from medprobe.compare.measures import measure_of
from medprobe.compare.records import Comparison, Difference, Summary
from medprobe.records import SIZES
from medprobe.report import numbers
from medprobe.report.numbers import counted, listed

_MOST_NAMED = 4
LOGIT_NOTE = (
    "follows the prompt's wording when yes and no are read from a small model's logits, "
    "and is not comparable with a chat model's"
)
METHOD = (
    "Repeats are averaged for each condition. Two models are compared on the conditions that both have, by a paired "
    "t test, or on a single dataset by Fisher's exact test. A model is ahead only if p stays below 0.05 after Holm's "
    "correction over every comparison in the table. Intervals are 95% and not corrected."
)


def number(measure: str, value: float | None) -> str:
    """A value as it is usually written; a dash where it is undefined."""
    return numbers.scaled(value, measure_of(measure).scale)


def mean_text(summary: Summary) -> str:
    """The mean, marked where it is only a lower bound."""
    return ("at least " if summary.at_least else "") + number(summary.measure, summary.mean)


def interval_text(summary: Summary) -> str:
    """The 95% interval, or a dash."""
    return numbers.interval(summary.low, summary.high, partial(number, summary.measure))


def unit_of(comparison: Comparison) -> str:
    """What the models are compared on."""
    return "condition" if comparison.subject == "graphs" else "dataset"


def cohort_label(cohort: Cohort) -> str:
    """A set of like runs in a few words."""
    if cohort.subject == "datasets":
        return "Association datasets"
    return f"Graphs, {cohort.size} size" if cohort.size in SIZES else f"Graphs, {cohort.size}"


def ordered_pair(difference: Difference) -> tuple[str, str] | None:
    """The model that is ahead, or merely higher where neither way is better, then the other. None if undecided."""
    if difference.outcome not in ("a", "b"):
        return None
    a_first = (difference.outcome == "a") != (measure_of(difference.measure).better == "lower")
    return (difference.a, difference.b) if a_first else (difference.b, difference.a)


def outcome_text(difference: Difference) -> str:
    """The outcome for one pair, in a few words."""
    if pair := ordered_pair(difference):
        return f"{pair[0]} is {'ahead' if measure_of(difference.measure).better else 'higher'}"
    return {"too_few": "Too few in common to tell", "not_comparable": "Not comparable"}.get(
        difference.outcome, "Undecided"
    )


def sentence(comparison: Comparison, difference: Difference) -> str:
    """The outcome for one pair, with its figures."""
    measure, estimate = measure_of(difference.measure), difference.estimate
    topic = measure.label.lower() + (f" for {difference.group.lower()}" if difference.group else "")
    both = f"{difference.a} and {difference.b}"
    if difference.outcome == "not_comparable":
        mixed = len({difference.a, difference.b} & comparison.logit_models) == 1
        reason = f"it {LOGIT_NOTE}" if mixed else "some counts are only lower bounds"
        return f"{both} cannot be compared on {topic}: {reason}."
    shared = counted(len(difference.gaps), unit_of(comparison))
    if estimate is None or difference.outcome == "too_few":
        return f"The data do not decide between {both} on {topic}: they have {shared} in common."
    pair = ordered_pair(difference)
    # Stated for the higher model, so that the difference is never negative.
    sign = -1 if estimate.value < 0 else 1
    gap = partial(numbers.gap, scale=measure.scale)
    figures = gap(abs(estimate.value)) + (" points" if measure.scale == "share" else "")
    if estimate.low is not None and estimate.high is not None:
        low, high = sorted((sign * estimate.low, sign * estimate.high))
        figures += f" (95% interval {numbers.interval(low, high, gap)})"
    correction = f" after correcting for {comparison.tests:,} comparisons" if comparison.tests > 1 else ""
    extent = "" if difference.test == "Fisher" else f" over {shared}"
    evidence = f"{extent}; {numbers.p_value(difference.p_holm or 0.0)}{correction}"
    if pair:
        return f"{pair[0]} is {_relation(measure.key)} {pair[1]} on {topic}, by {figures}{evidence}."
    return f"The data do not decide between {both} on {topic}: they differ by {figures}{evidence}."


def outcome(comparison: Comparison, measure: str | None = None) -> str:
    """Who is ahead on a measure, by default the headline one, or that the data do not decide."""
    key = measure or comparison.measures[0]
    topic = measure_of(key).label.lower()
    differences = comparison.differences_of(key)
    if not differences:
        return f"There is no second model to compare on {topic}."
    if all(difference.outcome == "not_comparable" for difference in differences):
        return f"These models cannot be compared on {topic}."
    decided = [difference for difference in differences if ordered_pair(difference)]
    if not decided:
        models = list(dict.fromkeys(model for d in differences for model in (d.a, d.b)))
        who = listed(models) if len(models) <= _MOST_NAMED else f"the {len(models)} models"
        few = all(difference.outcome != "undecided" for difference in differences)
        why = f": they have too few {unit_of(comparison)}s in common" if few else ""
        return f"The data do not decide between {who} on {topic}{why}."
    leads = _leads(decided, name_groups=len(comparison.groups) > 1)
    if len(leads) > _MOST_NAMED or len(decided) > 2 * _MOST_NAMED + 1:
        return f"On {topic}, the data decide {len(decided)} of {len(differences)} pairs; {leads[0]}."
    others = {difference.outcome for difference in differences} - {"a", "b"}
    rest = ""
    if others:
        rest = " The rest cannot be compared." if others == {"not_comparable"} else " The data do not decide the rest."
    return f"On {topic}, {'; '.join(leads)}.{rest}"


def _leads(decided: Sequence[Difference], name_groups: bool) -> list[str]:
    behind: dict[tuple[str, str], list[str]] = defaultdict(list)
    for difference in decided:
        if pair := ordered_pair(difference):
            behind[pair[0], difference.group].append(pair[1])
    groups: dict[str, list[str]] = defaultdict(list)
    for (leader, group), others in sorted(behind.items(), key=lambda item: -len(item[1])):
        whom = listed(others) if len(others) <= _MOST_NAMED else f"{len(others)} other models"
        groups[f"{leader} is {_relation(decided[0].measure)} {whom}"].append(group.lower())
    return [f"{lead} for {listed(where)}" if name_groups else lead for lead, where in groups.items()]


def _relation(measure: str) -> str:
    return "ahead of" if measure_of(measure).better else "higher than"


def correction_hint(comparison: Comparison, measure: str) -> str | None:
    """Why a pair can be undecided although its interval leaves out zero; None when no pair is."""
    undecided = [d.estimate for d in comparison.differences_of(measure) if d.outcome == "undecided" and d.estimate]
    if not any(e.low is not None and e.high is not None and e.low * e.high > 0 for e in undecided):
        return None
    return (
        "An interval can leave out zero and still be undecided, because among many comparisons some do so by luck. "
        f"More {'conditions' if comparison.subject == 'graphs' else 'claims'} may settle it."
    )


def provenance(comparison: Comparison) -> str:
    """Where the figures come from, in a line that travels with every chart."""
    if comparison.credit:
        return f"Published figures, not measured by medprobe. Source: {comparison.credit}."
    parts = [comparison.source, counted(len(comparison.concepts), unit_of(comparison))]
    if sizes := comparison.setup.get("Size"):
        parts.append(f"size: {listed(sizes)}")
    return " · ".join(parts)


def setting_notes(comparison: Comparison, setting: str) -> list[str]:
    """The data behind a figure, with its release, if the runs name it."""
    values = comparison.setup.get(setting, [])
    if setting == "Vocabularies":
        values = list(dict.fromkeys(title for value in values for title in value.split(", ")))
    return [f"{setting}: {listed(values)}."] if values else []


def caveats(comparison: Comparison, measure: str) -> list[str]:
    """What a reader must know before quoting one measure."""
    described = measure_of(measure)
    notes = setting_notes(comparison, described.depends_on)
    summaries = comparison.summaries_of(measure)
    logit_models = [model for model in comparison.models if model in comparison.logit_models]
    if logit_models and described.follows_yes_rate:
        who = "all of these models" if len(logit_models) == len(comparison.models) > 1 else listed(logit_models)
        notes.append(f"This measure {LOGIT_NOTE}. That applies to {who}.")
    if any(summary.at_least for summary in summaries):
        notes.append("Some graphs have too many cycles to count, so their figures are lower bounds.")
    if measure in ("precision", "mapped_precision") and any(
        s.chance is not None and s.chance > 0.5 for s in comparison.summaries_of("mapped_precision")
    ):
        notes.append("Most random pairs pass this rule too, so this reference cannot judge these claims by it.")
    if described.caveat:
        notes.append(described.caveat)
    if missing := [model for model in comparison.models if model not in {summary.model for summary in summaries}]:
        notes.append(f"Not measured for {listed(missing)}.")
    return notes
