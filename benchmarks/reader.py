"""The built-in reader: BioRED's chemical-disease pairs, its memory, and its speed beside plain transformers.

python -m benchmarks.reader [--half a|b]    # only BioRED, with this machine's cache, and the sentences that it misread
"""

import argparse
import gzip
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import product
from multiprocessing import get_context
from typing import Any

from benchmarks.harness import Row, fresh_folders, real_data
from medprobe.checks.sentences.readers import BuiltinReader, Task
from medprobe.checks.sentences.sources import case_of
from medprobe.checks.verdict.reasons import statement
from medprobe.claims import Claim, Evidence, Findings, Term
from medprobe.display.numbers import out_of, percent
from medprobe.evidence.stance import network
from medprobe.evidence.stance.choosing import chosen, counting
from medprobe.evidence.texts.excerpts import Excerpt, in_paper
from medprobe.evidence.weights import PLAIN_SENTENCE
from medprobe.literature.mentions import wording_of
from medprobe.literature.records import Record
from medprobe.models.local.files import fetch, installed_folder
from medprobe.progress import silent

_CAUSING, _TREATING = "Positive_Correlation", "Negative_Correlation"
_CHEMICAL, _DISEASE = "ChemicalEntity", "DiseaseOrPhenotypicFeature"
_MOST_GIGABYTES = 1.5
_SPEEDUP = 4


@dataclass(frozen=True)
class Pair:
    """A chemical and a disease of one abstract, and the sentences that name both."""

    pmid: int
    # None where the annotators saw no relation.
    label: str | None
    chemical: str
    disease: str
    excerpts: list[Excerpt]


def _pairs_of(document: str) -> Iterator[Pair]:
    title, abstract, *rows = document.split("\n")
    record = Record(title.split("|", 2)[2], abstract.split("|", 2)[2], int(title.partition("|")[0]))
    fields = [row.split("\t") for row in rows]
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for _, _, _, text, kind, ids in (row for row in fields if len(row) == 6):
        for each in ids.split(","):
            names[kind, each].append(text)
    labels = {frozenset(row[2:4]): row[1] for row in fields if len(row) == 5}
    # The annotators' mentions stand in for the vocabularies, so that only the reader is measured.
    wordings = {
        key: wording_of(Term(known[0]), "concept", lambda _, known=known: known, lambda _: False)
        for key, known in names.items()
    }
    for chemical, disease in product(*([key for key in names if key[0] == kind] for kind in (_CHEMICAL, _DISEASE))):
        if excerpts := list(in_paper(record, "BioRED", wordings[chemical], wordings[disease])):
            label = labels.get(frozenset([chemical[1], disease[1]]))
            yield Pair(record.pmid, label, names[chemical][0], names[disease][0], excerpts)


def biored_pairs() -> list[Pair]:
    text = gzip.decompress((real_data() / "gold" / "biored.pubtator.gz").read_bytes()).decode("utf-8")
    return [pair for document in text.replace("\r", "").strip().split("\n\n") for pair in _pairs_of(document.strip())]


def _judged(claim: Claim, excerpts: Sequence[Excerpt]) -> Claim:
    cases = [case_of(excerpt, claim) for excerpt in excerpts]
    reader = BuiltinReader(silent)
    cases = [cases[at] for at in chosen(cases, reader.possible)]
    [(_, readings)] = reader.read([Task(claim, cases)])
    evidence = tuple(
        Evidence(each.stance, "sentence", "BioRED", cases[at].sentence, weight=each.weight)
        for at, each in counting(cases, readings).items()
    )
    return replace(claim, sentences=Findings(True, evidence))


def _as_cause(pair: Pair) -> Claim:
    return _judged(Claim(Term(pair.chemical), "causes", Term(pair.disease)), pair.excerpts)


def _as_treatment(pair: Pair) -> Claim:
    turned = [replace(excerpt, terms=excerpt.terms[::-1]) for excerpt in pair.excerpts]
    return _judged(Claim(Term(pair.disease), "treated_by", Term(pair.chemical)), turned)


def _is_backed(claim: Claim) -> bool:
    return any(item.stance == "support" for item in claim.sentences.evidence)


def _shares(claims: Sequence[Claim]) -> tuple[float, str]:
    """The share with a supporting sentence, and in words also the share with a plain one."""
    backed, n = sum(map(_is_backed, claims)), len(claims)
    plain = sum(any(item.weight >= PLAIN_SENTENCE for item in claim.sentences.evidence) for claim in claims)
    return backed / n, f"{percent(backed / n)} ({out_of(backed, n)}); {percent(plain / n)} with a plain one"


def accuracy(pairs: Sequence[Pair]) -> list[Row]:
    causing, treating, unrelated = ([p for p in pairs if p.label == label] for label in (_CAUSING, _TREATING, None))
    mistaken, mistaken_text = _shares(list(map(_as_treatment, causing)))
    return [
        Row("Reader: BioRED's causing pairs found", _shares(list(map(_as_cause, causing)))[1], "", "", None),
        Row("Reader: those taken for treatments", mistaken_text, "", "at most 8%", mistaken <= 0.08),
        Row("Reader: treating pairs taken for causes", _shares(list(map(_as_cause, treating)))[1], "", "", None),
        Row("Reader: unrelated pairs taken for causes", _shares(list(map(_as_cause, unrelated)))[1], "", "", None),
    ]


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def _ours(questions: Sequence[tuple[str, str]]) -> dict[str, Any]:
    from medprobe.models.local.arithmetic import float_arithmetic

    network.entailment([("The model is loaded.", "It is ready.")])
    started = time.process_time()
    # Two sentences at a time, as in a check.
    scores = [score for at in range(0, len(questions), 2) for score in network.entailment(questions[at : at + 2])]
    rate = len(questions) / (time.process_time() - started)
    return {"scores": scores, "rate": rate, "memory": _peak_gigabytes(), "arithmetic": float_arithmetic("cpu")}


def _peer(questions: Sequence[tuple[str, str]]) -> dict[str, Any]:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    folder = installed_folder(network.MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()
    tokenizer = AutoTokenizer.from_pretrained(folder)

    @torch.inference_mode()
    def score(question: tuple[str, str]) -> float:
        return float(model(**tokenizer(*question, return_tensors="pt")).logits.softmax(-1)[0, 0])

    score(questions[0])
    started = time.process_time()
    scores = list(map(score, questions))
    return {"scores": scores, "rate": len(questions) / (time.process_time() - started), "memory": _peak_gigabytes()}


def _apart(work: Callable[..., dict[str, Any]], *arguments: object) -> dict[str, Any]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def cost(pairs: Sequence[Pair]) -> list[Row]:
    excerpts = (min(pair.excerpts, key=lambda excerpt: len(excerpt.quote.text)) for pair in pairs)
    questions = list(dict.fromkeys((each.quote.text, "{} causes {}.".format(*each.terms)) for each in excerpts))
    with fresh_folders():
        ours, peer = _apart(_ours, questions), _apart(_peer, questions)
    speedup, native = ours["rate"] / peer["rate"], ours["arithmetic"] == "bfloat16"
    # A score of 0 marks a sentence that is too long to read.
    gap = max(abs(one - other) for one, other in zip(ours["scores"], peer["scores"], strict=True) if one)
    return [
        Row(
            f"Reader: {len(questions)} readings in {ours['arithmetic']}",
            f"{ours['rate']:.1f} a CPU second, {speedup:.1f}×; scores within {gap:.0e} of the peer's",
            f"transformers, single float32 passes: {peer['rate']:.1f}",
            f"{_SPEEDUP}× with bfloat16",
            speedup >= _SPEEDUP if native else None,
        ),
        Row(
            "Reader: peak memory",
            f"{ours['memory']:.2f} GB",
            f"transformers: {peer['memory']:.2f} GB",
            f"{_MOST_GIGABYTES} GB",
            ours["memory"] < _MOST_GIGABYTES,
        ),
    ]


def run(quick: bool) -> list[Row]:
    if not network.is_installed():
        fetch(network.MODEL, silent)
    pairs = biored_pairs()
    rows = cost(pairs[:: 400 if quick else 30])
    with fresh_folders():
        return rows + accuracy(pairs[:: 40 if quick else 1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--half", choices=["a", "b"], help="tune on one half of the abstracts, and report the other")
    half = parser.parse_args().half
    pairs = [pair for pair in biored_pairs() if half in (None, "ab"[pair.pmid % 2])]
    for pair in pairs:
        if pair.label in (_CAUSING, _TREATING, None):
            mistake = _as_treatment(pair) if pair.label == _CAUSING else _as_cause(pair)
            for item in (item for item in mistake.sentences.evidence if item.stance == "support"):
                print(f"{statement(mistake)} ({pair.label}), weight {item.weight:g}: {item.text}")
    for row in accuracy(pairs):
        print(f"{row.work}: {row.ours}")


if __name__ == "__main__":
    main()
