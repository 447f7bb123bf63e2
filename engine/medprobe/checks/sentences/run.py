"""Have a reader read each claim's sentences."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from medprobe.checks.context import Context
from medprobe.checks.sentences.chat import ChatReader
from medprobe.checks.sentences.readers import BuiltinReader, Reader, Task
from medprobe.checks.sentences.records import SentencesReport
from medprobe.checks.sentences.sources import PAIRS_A_BATCH, Sources, case_of
from medprobe.claims import Claim, Evidence, Findings, distinct_claims
from medprobe.display.numbers import counted
from medprobe.evidence.stance import network
from medprobe.evidence.stance.cases import Reading
from medprobe.evidence.stance.choosing import chosen, counting
from medprobe.evidence.texts.topics import Quote
from medprobe.parsing.folding import fold
from medprobe.probes.prompts import prompts_for

_STAGE = "Reading sentences"

Rows = list[int]
"""The rows of claims that have the same findings."""


def _batches(claims: Sequence[Claim], root: str | None) -> Iterator[list[Rows]]:
    """What the model listed comes first, and of that what it said of the concept. A pair's claims stay together."""
    concept = fold(root or "")
    pairs: dict[frozenset[str], dict[object, Rows]] = {}
    for row in sorted(
        range(len(claims)), key=lambda r: (claims[r].origin == "refinement", concept not in claims[r].key)
    ):
        claim = claims[row]
        same = (fold(claim.subject.text), claim.subject.id, claim.assertion, fold(claim.object.text), claim.object.id)
        pairs.setdefault(frozenset(claim.key[::2]), {}).setdefault(same, []).append(row)
    waiting = list(pairs.values())
    for start in range(0, len(waiting), PAIRS_A_BATCH):
        yield [rows for pair in waiting[start : start + PAIRS_A_BATCH] for rows in pair.values()]


def _evidence(quote: Quote, reading: Reading, reader: Reader) -> Evidence:
    return Evidence(
        reading.stance,
        "sentence",
        quote.source,
        quote.text,
        quote.pmid,
        quote.url,
        reading.weight,
        bundled=quote.bundled,
        quoted=quote.citation is None,
        asserted_by="reader",
        citation=quote.citation,
        can_flag=reader.can_flag,
    )


def _task(claim: Claim, sources: Sources, reader: Reader) -> tuple[Task, list[Quote]]:
    excerpts = list(sources.excerpts(claim))
    cases = [case_of(excerpt, claim) for excerpt in excerpts]
    places = chosen(cases, reader.possible)
    return Task(claim, [cases[at] for at in places]), [excerpts[at].quote for at in places]


def _open_reader(name: str, context: Context) -> Reader:
    if name == network.BUILTIN:
        return BuiltinReader(context.progress)
    asker = context.asker("reader", name)
    return ChatReader(asker, prompts_for(asker.model, context.request.prompts, "chat"))


def check_sentences(claims: Sequence[Claim], name: str, context: Context) -> tuple[list[Claim], SentencesReport]:
    """The claims with their findings, each shown as it arrives. Whatever was read before a stop is not read again."""
    reader, checked, done, unanswered = _open_reader(name, context), list(claims), 0, 0
    with ExitStack() as stack:
        sources = Sources(context, stack)
        for batch in _batches(claims, context.root):
            context.progress(_STAGE, done, len(claims))
            sources.prepare([claims[rows[0]] for rows in batch])
            work = [_task(claims[rows[0]], sources, reader) for rows in batch]
            for place, readings in reader.read([task for task, _ in work]):
                (claim, cases), quotes = work[place]
                findings = Findings()
                if readings is None:
                    unanswered += 1
                else:
                    evidence = tuple(
                        _evidence(quotes[at], each, reader) for at, each in counting(cases, readings).items()
                    )
                    findings = Findings(True, evidence, sources.names(claim), len(readings))
                for row in batch[place]:
                    checked[row] = replace(claims[row], sentences=findings)
                    context.show(row, checked[row])
                done += len(batch[place])
                context.progress(_STAGE, done, len(claims))
    distinct = [claim.sentences for claim in distinct_claims(checked)]
    warnings = list(sources.problems)
    if unanswered:
        warnings.append(
            f"The reader {name} quoted no sentence correctly for {counted(unanswered, 'claim')}, whose sentences "
            "stay unread; choose a stronger model, or the built-in reader."
        )
    if sources.shortfall:
        warnings.append(f"{sources.shortfall} Some claims were checked without PubMed's abstracts.")
    return checked, SentencesReport(
        reader=name,
        sources=list(sources.names()),
        read=sum(findings.read for findings in distinct),
        with_evidence=sum(bool(findings.evidence) for findings in distinct),
        versions=(
            {"reader": network.MODEL, "reader revision": network.REVISION}
            if name == network.BUILTIN
            else {"reader": name}
        )
        | sources.versions,
        warnings=warnings,
        shortfall=sources.shortfall,
    )
