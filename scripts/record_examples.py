"""Record the examples that ship with medprobe, add to them, or check them again. Each continues if interrupted.

    python scripts/record_examples.py record [STUDY.toml]   # run the study (default: examples.toml), and add its runs
    python scripts/record_examples.py add [RUN...]          # add runs of this home (default: all that asked a model)
    python scripts/record_examples.py check [--literature sample] [--reader builtin] [EXAMPLE...]
    python scripts/record_examples.py remove EXAMPLE...

The home must hold the corpus and the sources to check against. An example keeps the text of bundled evidence only.
"""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from medprobe.checks.metrics import measure
from medprobe.checks.verdict import decide
from medprobe.claims import Claim, Findings
from medprobe.cli.output import note, progress_bar
from medprobe.errors import InputError, MedprobeError
from medprobe.files.atomic import write_atomically
from medprobe.files.folders import home
from medprobe.probes.registry import probe_of
from medprobe.progress import Progress
from medprobe.records import Exchange, Run, RunInfo
from medprobe.report.run_words import model_title, run_title
from medprobe.runs import examples, pipeline, store
from medprobe.runs.bundles.format import Bundle, bundle_bytes
from medprobe.runs.encoding import to_json
from medprobe.studies.running import run_study_file

STUDY = Path(__file__).with_name("examples.toml")
# The first screen opens this one: it reads at a glance, and has errors that a bundled source can be quoted against.
FIRST = "example-smollm2-360m-lung-cancer-medium-graph"


def _shippable_findings(findings: Findings) -> Findings:
    evidence = tuple(item if item.bundled else replace(item, text="") for item in findings.evidence)
    # What is said instead means nothing without its words.
    return replace(findings, evidence=evidence, instead=tuple(item for item in findings.instead if item.bundled))


def _shippable_claim(claim: Claim) -> Claim:
    claim = replace(claim, facts=_shippable_findings(claim.facts), sentences=_shippable_findings(claim.sentences))
    return replace(claim, verdict=decide(claim))


def shippable(run: Run, example_id: str) -> Run:
    """With the same verdicts, and without the words of any source that is not bundled."""
    reports = dict(run.reports)
    if facts := reports.get("facts"):
        reports["facts"] = facts | {"missed": [x if x["bundled"] else x | {"text": ""} for x in facts["missed"]]}
    info = replace(run.info, id=example_id, recorded=True, copy_of=None)
    run = replace(run, info=info, claims=list(map(_shippable_claim, run.claims)), reports=reports)
    info.metrics = measure(run)
    return run


def _path(example_id: str) -> Path:
    return examples.FOLDER / f"{example_id}{examples.SUFFIX}"


def _write_index(infos: dict[str, RunInfo]) -> None:
    ordered = sorted(infos.values(), key=lambda info: info.id != FIRST)
    write_atomically(examples.INDEX, ("[\n" + ",\n".join(map(to_json, ordered)) + "\n]\n").encode("ascii"))
    examples.recorded_runs.cache_clear()


def _ship(run: Run, exchanges: list[Exchange], example_id: str) -> None:
    run = shippable(run, example_id)
    write_atomically(_path(example_id), bundle_bytes(Bundle(run, exchanges)))
    _write_index(examples.recorded_runs() | {example_id: run.info})


def _example_id(info: RunInfo) -> str:
    request = info.request
    name = f"{model_title(request.model)} {run_title(request)}" + (f" {request.repeat}" if request.repeat > 1 else "")
    return examples.PREFIX + re.sub(r"[^a-z0-9.]+", "-", name.lower())


def add(run_ids: Sequence[str]) -> None:
    """An example of the same model and title is replaced, and the others stay."""
    own = (info for info in reversed(store.list_runs(recorded=False)) if info.state == "done" and not info.copy_of)
    for run_id in run_ids or [info.id for info in own if probe_of(info.request).asks_model]:
        run = store.load_run(run_id)
        if run.info.state != "done":
            raise InputError(f"Run {run_id} is not finished; `medprobe runs continue {run_id}` finishes it.")
        _ship(run, store.exchanges(run_id), example_id := _example_id(run.info))
        note(f"Added {example_id}")


def _shipped(example_ids: Sequence[str]) -> list[RunInfo]:
    shipped = examples.recorded_runs()
    if unknown := [name for name in example_ids if name not in shipped]:
        raise InputError(f"There is no example {unknown[0]!r}; `medprobe runs --examples` lists them.")
    return [shipped[name] for name in example_ids or shipped]


def check(example_ids: Sequence[str], options: dict[str, str], progress: Progress) -> None:
    """Under the same ids. The home notes which are done until all are, so that the same command continues."""
    noted = home() / "examples-checked.txt"
    done = noted.read_text(encoding="utf-8").splitlines() if noted.exists() else []
    infos = [info for info in _shipped(example_ids) if probe_of(info.request).gives_claims]
    for place, info in enumerate(infos, 1):
        if (entry := f"{info.id} {to_json(options)}") in done:
            continue
        note(f"Checking {info.id} ({place} of {len(infos)})")
        run = store.load_run(info.id)
        run.info = replace(info, id=store.new_id(), recorded=False, copy_of=info.id)
        copy = store.create_run(run, None)
        try:
            run = pipeline.recheck(copy, options, progress)
        finally:
            store.delete_run(copy)
        if run.info.message:
            raise MedprobeError(run.info.message)
        _ship(run, store.exchanges(info.id), info.id)
        done.append(entry)
        write_atomically(noted, "\n".join(done).encode())
    noted.unlink(missing_ok=True)


def remove(example_ids: Sequence[str]) -> None:
    for info in _shipped(example_ids):
        _write_index({name: other for name, other in examples.recorded_runs().items() if name != info.id})
        _path(info.id).unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("record").add_argument("study", nargs="?", default=STUDY)
    commands.add_parser("add").add_argument("ids", nargs="*", metavar="RUN")
    commands.add_parser("remove").add_argument("ids", nargs="+", metavar="EXAMPLE")
    checking = commands.add_parser("check")
    checking.add_argument("ids", nargs="*", metavar="EXAMPLE")
    checking.add_argument("--literature", default="sample")
    checking.add_argument("--reader", default="builtin")
    given = parser.parse_args()
    with progress_bar() as progress:
        if given.command == "record":
            add(run_study_file(given.study, progress))
        elif given.command == "check":
            check(given.ids, {"literature": given.literature, "reader": given.reader}, progress)
        else:
            (add if given.command == "add" else remove)(given.ids)


if __name__ == "__main__":
    try:
        main()
    except MedprobeError as error:
        raise SystemExit(str(error)) from error
