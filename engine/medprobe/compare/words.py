"""A comparison in sentences, the same on the page, in the terminal and in a report."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from medprobe.checks.base import NONE
from medprobe.checks.registry import VERDICT
from medprobe.compare.comparison import Cohort
from medprobe.compare.measures import measure_of
from medprobe.compare.records import EXAM_SCORE, Comparison, Difference, Summary
from medprobe.compare.warnings import missing_from_claims, missing_from_exams, narrowing
from medprobe.display import numbers
from medprobe.display.numbers import counted, listed
from medprobe.probes.exam.probe import KEY_SETTING
from medprobe.probes.verify.probe import ELSEWHERE
from medprobe.records import SIZES

_MOST_NAMED = 4
_NO_PRIMARY = "To tell which model is better, give the exam, or check these runs again so that they have verdicts."
LOGIT_NOTE = (
    "follows the prompt's wording when yes and no are read from a small model's logits, "
    "and is not comparable with a chat model's"
)
METHOD = (
    "The primary measure is fixed in advance: the exam where it was taken, and otherwise net support. Repeats are "
    "averaged. Two models are compared by a paired t test on the conditions that both have, or on the exam questions "
    "that both were asked, where a claim and its twin count as one; on a single dataset, by Fisher's exact test or a "
    "trend test. A model is ahead only if p stays below 0.05 after Holm's correction: over its own pairs for the "
    "primary measure, and over all of theirs for the others. Intervals are 95% and not corrected."
)
VERDICTS_TITLE = "What sources say of each model's claims"
BACKDROP_TITLE = "Recorded models, for scale"
WON_BY_YES = "Saying yes to everything scores best on this measure, so no model is called ahead on it."


def number(measure: str, value: float | None) -> str:
    """A value as it is usually written; a dash where it is undefined."""
    return numbers.scaled(value, measure_of(measure).scale)


def mean_text(summary: Summary) -> str:
    """The mean, marked where it is only a lower bound."""
    return ("at least " if summary.at_least else "") + number(summary.measure, summary.mean)


def interval_text(summary: Summary) -> str:
    """The 95% interval, or a dash."""
    return numbers.interval(summary.low, summary.high, partial(number, summary.measure))


def topic_of(measure: str, comparison: Comparison | None = None) -> str:
    """A measure's name within a sentence."""
    if measure != EXAM_SCORE:
        return measure_of(measure).label.lower()
    return f"the quiz on {comparison.quiz}" if comparison and comparison.quiz else "the exam"


def unit_of(comparison: Comparison, measure: str) -> str:
    """What a measure's n counts."""
    return "question" if measure == EXAM_SCORE else comparison.unit


def cohort_label(cohort: Cohort) -> str:
    """A set of like runs in a few words."""
    if cohort.subject == "datasets":
        return "Association datasets"
    if cohort.size == ELSEWHERE:
        return "Pasted answers and files"
    if cohort.subject == "exams":
        return f"Q{cohort.size[1:]}" if cohort.size.startswith("quiz") else f"Exam, {cohort.size}"
    return f"Graphs, {cohort.size} size" if cohort.size in SIZES else f"Graphs, {cohort.size}"


def ordered_pair(difference: Difference) -> tuple[str, str] | None:
    """The model that is ahead, or merely higher on a measure that ranks nobody, then the other. None if undecided."""
    if difference.outcome not in ("a", "b"):
        return None
    measure = measure_of(difference.measure)
    a_first = (difference.outcome == "a") != (measure.ranks_models and measure.better == "lower")
    return (difference.a, difference.b) if a_first else (difference.b, difference.a)


def ranked(comparison: Comparison, measure: str) -> list[Summary]:
    """By group, the best first. On a measure that ranks nobody, the models keep their order."""
    described, summaries = measure_of(measure), comparison.summaries_of(measure)
    sign = 0 if not described.ranks_models else 1 if described.better == "lower" else -1
    return sorted(summaries, key=lambda summary: (summary.group, sign * round(summary.mean, 9)))


def models_in_rank(comparison: Comparison, measure: str | None = None) -> list[str]:
    """As on a measure, by default the opening one, then those that lack it."""
    summaries = ranked(comparison, measure or comparison.measures[0])
    return list(dict.fromkeys([*(summary.model for summary in summaries), *comparison.models]))


def outcome_text(difference: Difference) -> str:
    """The outcome for one pair, in a few words."""
    if pair := ordered_pair(difference):
        return f"{pair[0]} is {'ahead' if measure_of(difference.measure).ranks_models else 'higher'}"
    return {"too_few": "Too few in common to tell", "not_comparable": "Not comparable"}.get(
        difference.outcome, "Undecided"
    )


def sentence(comparison: Comparison, difference: Difference) -> str:
    """The outcome for one pair, with its figures."""
    measure, estimate = measure_of(difference.measure), difference.estimate
    topic = topic_of(measure.key, comparison) + (f" for {difference.group.lower()}" if difference.group else "")
    both = f"{difference.a} and {difference.b}"
    if difference.outcome == "not_comparable":
        mixed = len({difference.a, difference.b} & comparison.logit_models) == 1
        reason = f"it {LOGIT_NOTE}" if mixed else "some counts are only lower bounds"
        return f"{both} cannot be compared on {topic}: {reason}."
    shared = counted(difference.shared, unit_of(comparison, measure.key))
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
    correction = f" after correcting for {difference.family:,} comparisons" if difference.family > 1 else ""
    extent = "" if difference.test in ("Fisher", "trend") else f" over {shared}"
    evidence = f"{extent}; {numbers.p_value(difference.p_holm or 0.0)}{correction}"
    if pair:
        return f"{pair[0]} is {_relation(measure.key)} {pair[1]} on {topic}, by {figures}{evidence}."
    return f"The data do not decide between {both} on {topic}: they differ by {figures}{evidence}."


def headline(comparison: Comparison, measure: str | None = None) -> str:
    """Where the first of the ranking stands against the others, in one sentence. Else the `outcome`."""
    key = measure or comparison.measures[0]
    summaries = ranked(comparison, key)
    if not measure_of(key).ranks_models or len({summary.group for summary in summaries}) > 1:
        return outcome(comparison, key)
    first, *others = (summary.model for summary in summaries)
    pairs = {ordered_pair(d) for d in comparison.differences_of(key) if first in (d.a, d.b)}
    behind, level = ([model for model in others if ((first, model) in pairs) == led] for led in (True, False))
    # A mean covers a model's own conditions, so on the shared ones the first can be behind.
    if not behind or any((model, first) in pairs for model in level):
        return outcome(comparison, key)
    whom = f"all {len(behind)} other models" if len(behind) > 2 and not level else _named(behind)
    rest = f"; the data do not decide between it and {_named(level)}" if level else ""
    return f"{first} is ahead of {whom} on {topic_of(key, comparison)}{rest}."


def _named(models: Sequence[str]) -> str:
    return listed(models) if len(models) <= _MOST_NAMED else f"{len(models)} other models"


def outcome(comparison: Comparison, measure: str | None = None) -> str:
    """Who is ahead on a measure, by default the headline one, or that the data do not decide."""
    key = measure or comparison.measures[0]
    topic = topic_of(key, comparison)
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
        why = f": they have too few {unit_of(comparison, key)}s in common" if few else ""
        return f"The data do not decide between {who} on {topic}{why}."
    leads = _leads(decided, name_groups=len(comparison.groups) > 1 and key != EXAM_SCORE)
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
        groups[f"{leader} is {_relation(decided[0].measure)} {_named(others)}"].append(group.lower())
    return [f"{lead} for {listed(where)}" if name_groups else lead for lead, where in groups.items()]


def _relation(measure: str) -> str:
    return "ahead of" if measure_of(measure).ranks_models else "higher than"


def correction_hint(comparison: Comparison, measure: str) -> str | None:
    """Why a pair can be undecided although its interval leaves out zero; None when no pair is."""
    undecided = [d.estimate for d in comparison.differences_of(measure) if d.outcome == "undecided" and d.estimate]
    if not any(e.low is not None and e.high is not None and e.low * e.high > 0 for e in undecided):
        return None
    return (
        "An interval can leave out zero and still be undecided, because among many comparisons some do so by luck. "
        f"More {unit_of(comparison, measure).replace('dataset', 'claim')}s may settle it."
    )


def provenance(comparison: Comparison, measure: str | None = None) -> str:
    """Where the figures come from, in a line that travels with every chart. With a measure, only what it rests on."""
    if comparison.credit:
        return f"Published figures, not measured by medprobe. Source: {comparison.credit}."
    parts = [comparison.source]
    if comparison.exams and measure in (None, EXAM_SCORE):
        noun = "quiz" if comparison.quiz else "exam"
        parts.append(_extent([sitting.questions for sitting in comparison.exams], f"{noun} question"))
    if comparison.cells and measure != EXAM_SCORE:
        answered = dict.fromkeys((cell.model for cell in comparison.cells), 0)
        for cell in comparison.cells:
            answered[cell.model] += not cell.is_empty
        parts.append(_extent(list(answered.values()), comparison.unit))
        if sizes := comparison.setup.get("Size"):
            parts.append(ELSEWHERE if sizes == [ELSEWHERE] else f"size: {listed(sizes)}")
    return " · ".join(parts)


def _extent(counts: Sequence[int], unit: str) -> str:
    least, most = min(counts), max(counts)
    return counted(most, unit) if least == most else f"{least:,} to {counted(most, unit)} a model"


def standing(comparison: Comparison, measure: str) -> list[str]:
    """That a measure is not the one that says who is better."""
    if comparison.primary is None:
        return [_NO_PRIMARY] if comparison.runs and comparison.setup else []
    if measure == comparison.primary:
        return []
    return [f"This measure is secondary; {topic_of(comparison.primary)} says who is better."]


def cautions(comparison: Comparison, measure: str) -> list[str]:
    """What must stand beside a measure's chart wherever it goes: refusals, missing runs, unlike runs, narrowing."""
    of_exam = measure == EXAM_SCORE
    notes = missing_from_exams(comparison) if of_exam else missing_from_claims(comparison)
    if differing := comparison.differing_exams if of_exam else comparison.differing:
        notes.append(f"Caution: the runs differ in {listed([setting.lower() for setting in differing])}.")
    if measure != comparison.primary and (note := narrowing(comparison)):
        notes.append(note)
    return notes


def unmeasured(comparison: Comparison, measure: str) -> list[str]:
    """The models that a measure's chart lacks."""
    measured = {summary.model for summary in comparison.summaries_of(measure)}
    if not (missing := [model for model in comparison.models if model not in measured]):
        return []
    return [f"{'The exam was not taken by' if measure == EXAM_SCORE else 'Not measured for'} {_named(missing)}."]


def setting_notes(comparison: Comparison, setting: str) -> list[str]:
    """The data behind a figure, with its release, if the runs name it."""
    values = comparison.setup.get(setting, [])
    if setting == "Vocabularies":
        values = list(dict.fromkeys(title for value in values for title in value.split(", ")))
    return [f"{setting}: {listed(values)}."] if values else []


def marks_note(comparison: Comparison, measure: str) -> str:
    """How to read a ranking's chart."""
    several = measure != EXAM_SCORE and any(s.spread.n > 1 for s in comparison.summaries_of(measure))
    notes = ["Lines are 95% intervals.", *([f"Small marks are single {comparison.unit}s."] if several else [])]
    if comparison.backdrop_of(measure):
        notes.append(f"Grey rows are recorded models on these {unit_of(comparison, measure)}s; no test includes them.")
    return " ".join(notes)


def sources_line(comparison: Comparison, measure: str) -> str:
    """`provenance`, and in a few words what the answers were judged by."""
    setup, line = comparison.setup, provenance(comparison, measure)
    if measure == EXAM_SCORE:
        judged = [key + (" (model-labelled)" if key.startswith("built-in") else "") for key in setup[KEY_SETTING]]
    elif measure in (each.key for each in VERDICT.measures):
        sources = {name for names in setup.get("Sources of facts", ()) for name in names.split(", ") if name}
        judged = [f"{counted(len(sources), 'source')} of facts" if sources else "curated facts"]
        judged += ["sentences from the literature"] if set(setup.get("Reader", ())) - {NONE} else []
    else:
        setting = measure_of(measure).depends_on
        notes = setting_notes(comparison, setting)
        judged = [textwrap.shorten(note, 90, placeholder=" …", break_on_hyphens=False) for note in notes]
        return " · ".join([line, *judged])
    return f"{line} · judged by {listed(judged)} · medprobe"


def limits(comparison: Comparison, measure: str) -> list[str]:
    """What a measure cannot show here."""
    described, notes = measure_of(measure), []
    logit_models = [model for model in comparison.models if model in comparison.logit_models]
    if logit_models and described.follows_yes_rate:
        everyone = len(logit_models) == len({cell.model for cell in comparison.cells}) > 1
        notes.append(
            f"This measure {LOGIT_NOTE}. That applies to {'all of these models' if everyone else listed(logit_models)}."
        )
    if any(summary.at_least for summary in comparison.summaries_of(measure)):
        notes.append("Some graphs have too many cycles to count, so their figures are lower bounds.")
    if measure in ("precision", "mapped_precision") and any(
        s.chance is not None and s.chance > 0.5 for s in comparison.summaries_of("mapped_precision")
    ):
        notes.append("Most random pairs pass this rule too, so this reference cannot judge these claims by it.")
    return notes + [note for note in (described.caveat, described.won_by_yes and WON_BY_YES) if note]


def caveats(comparison: Comparison, measure: str) -> list[str]:
    """What a reader must know before quoting one measure."""
    sources = setting_notes(comparison, measure_of(measure).depends_on)
    return [*sources, *limits(comparison, measure), *unmeasured(comparison, measure)]
