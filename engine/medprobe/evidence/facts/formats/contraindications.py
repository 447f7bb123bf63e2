"""Every Cure's contraindications, which a model extracted from drug labels, checked against the label's own words."""

import re
from collections.abc import Iterator
from pathlib import Path

from medprobe.evidence.facts.formats.tables import read_columns
from medprobe.evidence.statements import End, Statement
from medprobe.evidence.weights import HINT
from medprobe.parsing.folding import tidy, without_markup
from medprobe.progress import Progress

_COLUMNS = (
    "active_ingredient",
    "contraindications",
    "disease_contraindicated",
    "final_normalized_disease_id",
    "final_normalized_disease_label",
)
# A drug that is barred in these states is often the usual treatment otherwise, as a beta blocker is in heart failure.
_STATE = r"uncontrolled|decompensated|uncompensated|advanced|unstable|end.stage|to.severe"
_ONE_FORM = re.compile(
    rf"\b(?:{_STATE}|acute|episodes|with|without|in|(?:severe|overt) .*(?:heart|cardiac))\b", re.IGNORECASE
)
# The table often drops the label's condition: "in pregnant women with psoriasis" becomes psoriasis.
_LIMITED_BEFORE = re.compile(
    rf"(?:\b(?:{_STATE}) (?:\w+ )?|\b(?:episodes?|attacks?) of (?:\w+ )?"
    r"|\b(?:except|pregnant|nursing mothers|treat(?:ing|ment (?:of|for))?"
    r"|co-?administ\w+|concomitant\w*|result from|when used in"
    r"|may be used in|without an?|intramuscular)\b[^.;:•]{0,70})$",
    re.IGNORECASE,
)
_LIMITED_AFTER = re.compile(
    r"(?: or (?!in )[\w ]{1,25}?)?(?: patients)? (?:with|who"
    r"|associated with|due to|in pregnan\w+|unless|receiving|taking)\b"
    # The label explains the condition, and does not list it: "Atherosclerosis is a chronic process".
    r"| (?:is|are) (?![^.;]{0,30}contraindicat)| \(non"
    r"|, \w+ is contraindicated (?:during|in)|(?-i: [A-Z]\w+) is contraindicated in",
    re.IGNORECASE,
)
# Labels write thyrotoxicosis for hyperthyroidism, of which MONDO makes it one kind.
_AS_LABELS_MEAN_IT = {"MONDO:0010138": "MONDO:0004425"}
_PUNCTUATION = r"\W{0,2}"
_QUOTED = 110


def _in_label(label: str, condition: str) -> tuple[str, bool] | None:
    """The words around the condition, and whether they warn of it without a limit."""
    pattern = re.compile(rf"\b{_PUNCTUATION.join(map(re.escape, condition.replace(' ', '')))}\b", re.IGNORECASE)
    quotes = []
    for found in pattern.finditer(label):
        start, end = max(0, found.start() - _QUOTED), found.end() + _QUOTED
        limited = _LIMITED_BEFORE.search(label[start : found.start()]) or _LIMITED_AFTER.match(label, found.end())
        quote = label[start:end]
        quote = f"… {quote.partition(' ')[2]}" if start else quote
        quotes.append((f"{quote.rpartition(' ')[0]} …" if end < len(label) else quote, not limited))
    return max(quotes, key=lambda quote: quote[1], default=None)


def read_contraindications(path: Path, progress: Progress) -> Iterator[Statement]:
    # The drug's id is left out: for a combination it often stands for one ingredient, whose warning this is not.
    for drug, label, condition, condition_id, general in read_columns(path, _COLUMNS, progress):
        text, plain = "A model read {subject} as a contraindication in the label of {object}.", True
        if condition and (quoted := _in_label(tidy(without_markup(label)), condition)):
            text, plain = f"The label of {{object}}, under contraindications: “{quoted[0]}”", quoted[1]
        condition_id = _AS_LABELS_MEAN_IT.get(condition_id, condition_id)
        # The id of "decompensated heart failure" is that of heart failure.
        end = End(condition, under=(general,)) if _ONE_FORM.search(condition) else End(condition, condition_id)
        yield Statement(end, "should_avoid", End(drug), text, weight=1.0 if plain else HINT)
