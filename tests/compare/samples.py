"""Invented runs for tests."""

import secrets

from medprobe.checks.metrics import measure
from medprobe.claims import Claim, Term
from medprobe.probes.exam.key import VERSION
from medprobe.records import SIZES, Node, Request, Run, RunInfo
from medprobe.runs.store import save_run

CONDITIONS = ["Asthma", "Gout", "Anemia", "Migraine", "Psoriasis", "Sepsis"]


def info(model, concept, figures, *, size="medium", prompt_set="chat", setup=None, state="done", **request):
    """A run's listing with the given figures: a number, (k, n), or the stored form."""

    def stored(figure):
        if isinstance(figure, tuple):
            return {"value": figure[0] / figure[1], "k": figure[0], "n": figure[1]}
        return figure if isinstance(figure, dict) else {"value": figure}

    kind = "associations" if "association" in request else "graph"
    return RunInfo(
        secrets.token_hex(5),
        Request(kind, model, concept, *SIZES[size], **request),
        state=state,
        prompt_set=prompt_set,
        metrics={"figures": {key: stored(figure) for key, figure in figures.items()}, "setup": setup or {}},
    )


def graph(model, concept, edges, *, ids=None, **request):
    """A measured graph. An edge is (cause, effect), or (cause, effect, probability) for one that refinement added."""

    def term(text):
        known = (ids or {}).get(text)
        return Term(text, known, "synonym" if known else "none", by_synonym=bool(known))

    names = dict.fromkeys([concept, *(name for edge in edges for name in edge[:2])])
    run = Run(
        info(model, concept, {}, **request),
        [Node(term(name), int(name != concept)) for name in names],
        [
            Claim(
                term(cause), "causes", term(effect), "yes", *((rest[0], "refinement") if rest else (None, "expansion"))
            )
            for cause, effect, *rest in edges
        ],
        reports={"vocabulary": {"ids_correct": {"k": 0, "n": 0}, "kinds": []}},
    )
    run.info.metrics = measure(run)
    return run


def stored_exam(model, answers, *, key=VERSION, repeat=1, concept=None, parts=()):
    """`answers` has a word for each pair of questions: "yn" is yes to the true claim, no to its twin; "-" refuses.

    `parts` has each pair's area, difficulty and kind of twin.
    """
    answered = [
        {
            "subject": f"cause {number}" if truth else f"effect {number}",
            "relation": "causes",
            "object": f"effect {number}" if truth else f"cause {number}",
            "kind": "true" if truth else "reversed",
            "cluster": str(number),
            "truth": truth,
            "answer": {"y": "yes", "n": "no", "-": "unanswered"}[letter],
            "probability": None,
            "source": "Invented",
            "fact": f"Fact {number}.",
            "url": "",
        }
        for number, pair in enumerate(answers.split())
        for truth, letter in zip((True, False), pair, strict=True)
    ]
    for number, (area, difficulty, kind) in enumerate(parts):
        answered[2 * number].update(area=area, difficulty=difficulty)
        answered[2 * number + 1].update(area=area, difficulty=difficulty, kind=kind)
    request = Request("exam", model, concept, count=len(answered), key_version=key, repeat=repeat)
    run = Run(RunInfo(secrets.token_hex(5), request, state="done", prompt_set="chat"))
    run.reports["probe"] = {"answered": answered, "complete": True}
    run.info.metrics = measure(run)
    save_run(run)
    return run.info


def stored_graph(*arguments, **options):
    run = graph(*arguments, **options)
    save_run(run)
    return run
