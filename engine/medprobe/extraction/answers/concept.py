"""What a text is about: the disease that it names first, most often, and as the owner of symptoms and treatments."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from medprobe.extraction.answers.excerpts import Excerpt
from medprobe.extraction.answers.naming.names import Name, known_name
from medprobe.extraction.answers.naming.terms import Names
from medprobe.extraction.answers.outline import Block

_OWNS_BEFORE = re.compile(
    r"(?i)\b(?:(?:symptoms?|signs?|causes?|treatments?|management|complications?|factors?|effects?|medications?|drugs?"
    r"|options?|therap(?:y|ies)|overview|diagnosis|types|features|effective) (?:of|for)|about|treat(?:ing)?|manag(?:e"
    r"|ing)|what (?:is|causes)|(?:people|patients|individuals|children) with) (?:[\w-]+ )?$"
)
_OWNS_AFTER = re.compile(
    r"(?i)(?: \([^()]*\))?,? (?:is an?|is (?:\w+ly )?(?:caused|treated|managed)|symptoms|treatment|management|occurs"
    r"|refers to|also known as|are an?)\b"
)
_OWNING, _OPENING, _IN_PROSE, _IN_LIST = 3.0, 2.0, 1.0, 0.3


def _texts(blocks: Sequence[Block]) -> Iterator[tuple[Excerpt, Block]]:
    for block in blocks:
        yield from ((cell, block) for row in block.rows for cell in row)
        yield from ((sentence, block) for sentence in block.content.sentences())
        yield from _texts(block.children)


def infer_concept(blocks: Sequence[Block], names: Names) -> Name | None:
    """None for a text that only lists names. A drug is the concept of an answer that is about one."""
    scores: dict[str, float] = defaultdict(float)
    firsts: dict[str, Name] = {}
    for place, (text, block) in enumerate(_texts(blocks)):
        found = [name for name in names.sure(text) if name.span and (name.is_condition or "drug" in name.kinds)]
        first = next((name for name in found if name.is_disease), found[0] if found else None)
        for name in found:
            start, end = (bisect_left(text.places, edge) for edge in name.span or (0, 0))
            is_title = block.kind == "heading" or end - start == len(text.text.rstrip(":"))
            is_subject = not start and block.kind != "item" and not name.is_mere_symptom
            opens = not place and (is_title or is_subject)
            owns = opens or _OWNS_BEFORE.search(text.text, 0, start) or _OWNS_AFTER.match(text.text, end)
            is_listed = block.kind in ("item", "table") or (len(found) > 2 and (place or name is not first))
            score = _OWNING if owns else _IN_LIST if is_listed else _IN_PROSE
            if place < 2 and (owns or (name is first and block.kind != "item")):
                score += _OPENING / (place + 1)
            scores[name.key] += score * (1 if name.is_disease else 0.6 if name.is_condition else 0.4)
            # An answer that opens with a class of drugs is mostly about what they treat.
            scores[name.key] += 2 * _OWNING * (opens and name.is_treatment and not name.text.endswith("s"))
            firsts.setdefault(name.key, name)
    ranked = [firsts[key] for key in sorted(scores, key=lambda key: -scores[key]) if scores[key] >= _IN_PROSE]
    if len(ranked) > 1 and scores[ranked[1].key] > scores[ranked[0].key] / 2:
        ranked[0] = _shared_name(*ranked[:2]) or ranked[0]
    return replace(ranked[0], span=None) if ranked else None


def _shared_name(first: Name, second: Name) -> Name | None:
    """An answer on acute and chronic bronchitis is about bronchitis."""
    ours, theirs = first.text.lower().split(), second.text.lower().split()
    endings = (" ".join(ours[cut:]) for cut in range(len(ours)) if ours[cut:] == theirs[cut - len(ours) :])
    shared = next(filter(None, map(known_name, endings)), None)
    return (
        shared
        if shared and "disease" in shared.kinds and shared.text not in ("disease", "syndrome", "cancer", "infection")
        else None
    )
