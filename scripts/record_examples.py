"""Regenerate the recorded examples from scripts/examples.toml. It is slow, and continues if interrupted.

medprobe corpus add sample FILE --description "..."     # the corpus that the study file names
python scripts/record_examples.py
"""

import re
from dataclasses import replace
from pathlib import Path

from medprobe.cli.output import progress_bar
from medprobe.files.atomic import write_atomically
from medprobe.report.run_words import model_title, run_title
from medprobe.runs import examples, store
from medprobe.runs.bundles.format import Bundle, bundle_bytes
from medprobe.runs.encoding import to_json
from medprobe.studies.running import run_study_file

STUDY = Path(__file__).with_name("examples.toml")
# The first screen opens the first example, and at this size the whole graph reads at a glance.
FIRST = "example-smollm2-1.7b-asthma-medium-graph"


def package(run_ids: list[str]) -> None:
    """Replace the shipped examples with these stored runs."""
    infos = []
    for run_id in run_ids:
        run = store.load_run(run_id)
        request = run.info.request
        name = re.sub(r"[^a-z0-9.]+", "-", f"{model_title(request.model)} {run_title(request)}".lower())
        run.info = replace(run.info, id=examples.PREFIX + name, recorded=True)
        write_atomically(
            examples.FOLDER / f"{run.info.id}{examples.SUFFIX}", bundle_bytes(Bundle(run, store.exchanges(run_id)))
        )
        infos.append(run.info)
    infos.sort(key=lambda info: info.id != FIRST)
    write_atomically(examples.INDEX, ("[\n" + ",\n".join(map(to_json, infos)) + "\n]\n").encode("ascii"))
    current = {f"{info.id}{examples.SUFFIX}" for info in infos}
    for path in examples.FOLDER.glob(f"*{examples.SUFFIX}"):
        if path.name not in current:
            path.unlink()


if __name__ == "__main__":
    with progress_bar() as progress:
        package(run_study_file(STUDY, progress, recheck=True))
