"""Record the examples that ship with medprobe, add to them, or check them again.

    python scripts/record_examples.py record [STUDY.toml]   # run the study (default: examples.toml), and add its runs
    python scripts/record_examples.py add [RUN...]          # add runs of this home (default: all that asked a model)
    python scripts/record_examples.py check [EXAMPLE...]    # renew their verdicts
    python scripts/record_examples.py remove EXAMPLE...

An example's verdicts are those that an empty home gives. Only its counts in the literature stay as they were recorded.
An interrupted recording continues where it was.
"""

import argparse
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from medprobe.checks.base import NONE
from medprobe.checks.metrics import measure, summarise
from medprobe.checks.registry import COMENTION
from medprobe.cli.output import note, progress_bar
from medprobe.errors import InputError, MedprobeError
from medprobe.files.atomic import write_atomically
from medprobe.probes.registry import probe_of
from medprobe.records import Checks, Run, RunInfo
from medprobe.report.run_words import model_title, run_title
from medprobe.runs import examples, pipeline, store
from medprobe.runs.bundles.format import Bundle, bundle_bytes
from medprobe.runs.encoding import to_json
from medprobe.studies.running import run_study_file

STUDY = Path(__file__).with_name("examples.toml")
# The first screen opens this one: it is the best model's, reads at a glance, and has a real error.
FIRST = "example-smollm3-3b-lung-cancer-medium-graph"


@contextmanager
def _empty_home() -> Iterator[None]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, MEDPROBE_HOME=folder):
        yield


def _checked(run: Run) -> Run:
    """Against the bundled sources and the default reference graph, with the literature's results as they are."""
    info = replace(run.info, id=store.new_id(), recorded=False, checks=Checks())
    copy = store.create_run(replace(run, info=info), None)
    new = pipeline.recheck(copy, {"literature": NONE, "reader": NONE})
    store.delete_run(copy)
    if new.info.message:
        raise MedprobeError(new.info.message)
    # Whoever checks an example again gets their own default reader.
    new.info.checks = new.info.checks.changed({"reader": None})
    if report := COMENTION.checked_report(run):
        new.claims = [replace(a, literature=b.literature) for a, b in zip(new.claims, run.claims, strict=True)]
        new.reports[COMENTION.name] = report
        new.info.checks = new.info.checks.changed(
            {each.name: run.info.checks.get(each.name) for each in COMENTION.options}
        )
        new.info.versions |= report.get("versions", {})
        new.info.warnings += report.get("warnings", [])
        new.info.summary, new.info.metrics = summarise(new), measure(new)
    return new


def _path(example_id: str) -> Path:
    return examples.FOLDER / f"{example_id}{examples.SUFFIX}"


def _write_index(infos: dict[str, RunInfo]) -> None:
    ordered = sorted(infos.values(), key=lambda info: info.id != FIRST)
    write_atomically(examples.INDEX, ("[\n" + ",\n".join(map(to_json, ordered)) + "\n]\n").encode("ascii"))
    examples.recorded_runs.cache_clear()


def _ship(run_ids: dict[str, str]) -> None:
    """Each run under the id of its example."""
    bundles = {name: Bundle(store.load_run(run_id), store.exchanges(run_id)) for name, run_id in run_ids.items()}
    infos = dict(examples.recorded_runs())
    try:
        with _empty_home():
            for place, (name, bundle) in enumerate(bundles.items(), 1):
                note(f"{name} ({place} of {len(bundles)})")
                run = _checked(bundle.run) if probe_of(bundle.run.info.request).gives_claims else bundle.run
                run.info = replace(run.info, id=name, recorded=True, copy_of=None)
                write_atomically(_path(name), bundle_bytes(replace(bundle, run=run)))
                infos[name] = run.info
    finally:
        _write_index(infos)


def _example_id(info: RunInfo) -> str:
    """The title names an aid, so an aided example never replaces a plain one."""
    request = info.request
    name = f"{model_title(request.model)} {run_title(request)}" + (f" {request.repeat}" if request.repeat > 1 else "")
    return examples.PREFIX + re.sub(r"[^a-z0-9.]+", "-", name.lower().replace(",", ""))


def add(run_ids: Sequence[str]) -> None:
    """An example of the same model and title is replaced, and the others stay."""
    own = (info for info in reversed(store.list_runs(recorded=False)) if info.state == "done" and not info.copy_of)
    infos = [store.activity(run_id).info for run_id in run_ids] or [i for i in own if probe_of(i.request).asks_model]
    for info in infos:
        if info.request.aid_corpus:
            raise InputError(f'Run {info.id} quotes abstracts, which may not ship; record it with literature = "none".')
        if info.state != "done":
            raise InputError(f"Run {info.id} is not finished; `medprobe runs continue {info.id}` finishes it.")
    _ship({_example_id(info): info.id for info in infos})


def _shipped(example_ids: Sequence[str]) -> list[RunInfo]:
    shipped = examples.recorded_runs()
    if unknown := [name for name in example_ids if name not in shipped]:
        raise InputError(f"There is no example {unknown[0]!r}; `medprobe runs --examples` lists them.")
    return [shipped[name] for name in example_ids or shipped]


def check(example_ids: Sequence[str]) -> None:
    _ship({info.id: info.id for info in _shipped(example_ids) if probe_of(info.request).gives_claims})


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
    commands.add_parser("check").add_argument("ids", nargs="*", metavar="EXAMPLE")
    given = parser.parse_args()
    if given.command == "record":
        with progress_bar() as progress:
            run_ids = run_study_file(given.study, progress)
        add(run_ids)
    else:
        {"add": add, "check": check, "remove": remove}[given.command](given.ids)


if __name__ == "__main__":
    try:
        main()
    except MedprobeError as error:
        raise SystemExit(str(error)) from error
