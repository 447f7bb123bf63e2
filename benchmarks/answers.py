"""Reading chatbots' answers: claims found and invented, the concept, planted errors, and the page's speed.

`python -m benchmarks.answers [--reader] [--errors odd|even] [FOLDER]` measures only the reading.
"""

import argparse
import csv
import re
import statistics
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.harness import Row, fresh_folders, real_data
from medprobe.claims import Claim, distinct_claims
from medprobe.errors import InputError
from medprobe.knowledge.reading import network
from medprobe.parsing.folding import fold
from medprobe.readers.answers.names import known_name
from medprobe.readers.files import read_answer
from medprobe.runs.answers import helper_for

_PASTES = 5


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.lower())}


def _is_same(ours: str, wording: str) -> bool:
    first, second = known_name(ours), known_name(wording)
    return fold(ours) == fold(wording) or bool(first and second and first.key == second.key)


def _matches(ours: str, wordings: str) -> bool:
    """The same concept, or a labelled wording with further words, as "high fever" is for "fever"."""
    return any(_is_same(ours, wording) or _words(wording) <= _words(ours) for wording in wordings.split("|"))


def _states(claim: Claim, gold: dict[str, str]) -> bool:
    relation = "not_" * (gold["negated"] == "true") + gold["relation"].replace("avoid", "should_avoid")
    ends = _matches(claim.subject.text, gold["subject"]) and _matches(claim.object.text, gold["object"])
    return claim.relation == relation and ends


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


@dataclass
class Score:
    core: int = 0
    found: int = 0
    claims: int = 0
    right: int = 0
    answers: int = 0
    concepts: int = 0
    errors: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"{self.found / self.core:.0%} of {self.core} core claims found; "
            f"{self.right / max(self.claims, 1):.0%} of {self.claims} claims right; "
            f"concept right in {self.concepts} of {self.answers}"
        )

    def add(self, path: Path, concept: str, reader: str) -> None:
        try:
            reading = read_answer(path.read_text(encoding="utf-8"), None, helper_for(None, reader))
            claims, inferred = distinct_claims(reading.claims), reading.answer["concept"] or ""
        except InputError:
            claims, inferred = [], ""
        gold = _rows(path.with_suffix(".tsv"))
        core = [row for row in gold if row["core"] == "true"]
        missed = [row for row in core if not any(_states(claim, row) for claim in claims)]
        wrong = [claim for claim in claims if not any(_states(claim, row) for row in gold)]
        self.core, self.found = self.core + len(core), self.found + len(core) - len(missed)
        self.claims, self.right = self.claims + len(claims), self.right + len(claims) - len(wrong)
        self.answers, self.concepts = self.answers + 1, self.concepts + _is_same(inferred, concept)
        self.errors += [f"{path.name}: about {inferred}"]
        self.errors += [f"  missed: {row['subject']} {row['relation']} {row['object']}" for row in missed]
        self.errors += [f"  wrong: {claim.subject.text} {claim.relation} {claim.object.text}" for claim in wrong]


def scores(folder: Path, reader: str) -> dict[str, Score]:
    """For the odd-numbered answers, on which the rules were developed, the even-numbered ones, and all."""
    index = _rows(folder / "index.tsv")
    found = {}
    for part, rows in (("odd", index[::2]), ("even", index[1::2]), ("all", index)):
        found[part] = Score()
        for row in rows:
            found[part].add(folder / row["file"], row["concept"], reader)
    return found


def _seconds_to_verdicts(text: str, pastes: int) -> tuple[float, float]:
    """From the click to the last verdict on a warm server, and the same for a bare page's button."""
    from benchmarks.dashboard import appears, bare_click
    from medprobe.vocabulary.lookup import prepare
    from tests.support.browser import browser, dashboard, open_page, settle

    with fresh_folders() as folder, browser() as chromium:
        bare, seconds = bare_click(chromium, folder), []
        prepare()
        with dashboard() as url:
            for paste in range(pastes):
                page = open_page(chromium, url + "/answer")
                appears(page, "Problems")
                # Another last line each time, or the stored run would answer.
                page.get_by_label("A chatbot's answer").fill(f"{text}\n({paste})")
                page.keyboard.press("Control+Enter")
                settle(page)
                started = time.perf_counter()
                page.get_by_role("button", name="Check the answer").click()
                page.wait_for_function(
                    "() => { const shown = document.body.textContent;"
                    "return shown.includes('about Heart failure') && !/not checked|verdict yet/.test(shown) }",
                    polling="raf",
                )
                seconds.append(time.perf_counter() - started)
                page.context.close()
    return statistics.median(seconds), bare


def run(quick: bool) -> list[Row]:
    folder, target = real_data() / "answers", "80% at 85%; 18 of 20"
    rows = []
    for reader in ["none"] if quick or not network.is_installed() else ["none", network.BUILTIN]:
        for part, score in scores(folder, reader).items():
            met = score.found >= 0.8 * score.core and score.right >= 0.85 * score.claims and score.concepts >= 18
            is_whole = part == "all" and reader == "none"
            work = f"Reading {part} answers, reader {reader}"
            rows.append(Row(work, str(score), "", target * is_whole, met if is_whole else None))
    planted = (folder / "planted-heart-failure.md").read_text(encoding="utf-8")
    ours, bare = _seconds_to_verdicts(planted, 1 if quick else _PASTES)
    peer = f"a bare page's button: {bare:.2f} s"
    return [
        *rows,
        Row("An answer's bundled verdicts, warm", f"{ours:.2f} s", peer, "within 2 s more", ours - bare <= 2),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="answers with an index.tsv; default: the real test data")
    parser.add_argument("--reader", action="store_true", help="with the built-in reader, which must be installed")
    parser.add_argument("--errors", choices=("odd", "even", "all"), help="list what was missed or invented in these")
    arguments = parser.parse_args()
    if arguments.reader and not network.is_installed():
        sys.exit("Run `medprobe download reader` first.")
    found = scores(arguments.folder or real_data() / "answers", network.BUILTIN if arguments.reader else "none")
    print(*(found[arguments.errors].errors if arguments.errors else ()), sep="\n")
    for part, score in found.items():
        print(f"{part}: {score}")


if __name__ == "__main__":
    main()
