"""Reading chatbots' answers: the claims found and misread, the concept, and the page's speed.

`python -m benchmarks.answers [--errors] [SET...]` measures only the reading.
"""

import argparse
import statistics
import time

from benchmarks.harness import Row, fresh_folders, real_data
from medprobe.extraction.files.claims import read_answer
from tests.support.labelled_answers import Labelled, real_answers, score_of

_PASTES = 5
# The least shares of core claims found and of claims right.
_TARGETS = {"held-out": (0.6, 0.85), "clinical": (0, 0.9)}


def _sets() -> dict[str, list[Labelled]]:
    folders = {"held-out": "regression/answers", "clinical": "answers/clinical", "disease": "answers"}
    return {name: real_answers(real_data() / folder) for name, folder in folders.items()}


def _seconds_to_verdicts(text: str, pastes: int) -> tuple[float, float]:
    """From the click to the last verdict on a warm server, and the same for a bare page's button."""
    from benchmarks.dashboard import bare_page
    from medprobe.runs.indexing import build_indexes
    from tests.support.browser import browser, dashboard, open_page, settle

    with fresh_folders() as folder, browser() as chromium:
        bare, seconds = bare_page(chromium, folder)[1], []
        build_indexes()
        with dashboard() as url:
            for paste in range(pastes):
                page = open_page(chromium, url + "/answer")
                page.get_by_text("Problems (").wait_for()
                # Another last line each time, or the stored run would answer.
                page.get_by_label("A chatbot's answer").fill(f"{text}\n({paste})")
                page.keyboard.press("Control+Enter")
                settle(page)
                started = time.perf_counter()
                page.get_by_role("button", name="Check the answer").click()
                page.wait_for_function(
                    "() => { const shown = document.body.textContent;"
                    "return shown.includes('about Heart failure')"
                    " && /Problems \\(/.test(shown) && !/not checked|verdict yet/i.test(shown) }",
                    polling="raf",
                )
                seconds.append(time.perf_counter() - started)
                page.context.close()
    return statistics.median(seconds), bare


def _growth_row() -> Row:
    def seconds(rows: int) -> float:
        body = "".join(f"| aspirin {row} mg | nausea, rash | gout, fever |\n" for row in range(rows))
        started = time.perf_counter()
        read_answer(f"# Asthma\n\n| Drug | Side effects | Uses |\n|-|-|-|\n{body}")
        return time.perf_counter() - started

    short, long = seconds(60), seconds(600)
    work = "Reading a table of 600 rows"
    return Row(work, f"{long:.2f} s", f"60 rows: {short:.2f} s", "at most 15 times as long", long <= 15 * short)


def run(quick: bool) -> list[Row]:
    rows = []
    for name, answers in _sets().items():
        score, (found, right) = score_of(answers, with_verdicts=not quick), _TARGETS.get(name, (0, 0))
        target = " and ".join(f"{share:.0%} {what}" for share, what in ((found, "found"), (right, "right")) if share)
        met = score.recall >= found and score.precision >= right
        rows.append(Row(f"Reading the {name} answers", str(score), "", target, met if target else None))
        if name in _TARGETS and not quick:
            rows.append(
                Row(
                    f"Core claims of the {name} answers with a right verdict",
                    f"{score.decided / score.core:.0%}",
                    "",
                    "",
                    None,
                )
            )
    rows.append(_growth_row())
    planted = (real_data() / "answers" / "planted-heart-failure.md").read_text(encoding="utf-8")
    ours, bare = _seconds_to_verdicts(planted, 1 if quick else _PASTES)
    peer = f"a bare page's button: {bare:.2f} s"
    rows.append(Row("An answer's bundled verdicts, warm", f"{ours:.2f} s", peer, "within 2 s more", ours - bare <= 2))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help="held-out, clinical or disease; default: all")
    parser.add_argument("--errors", action="store_true", help="list what was missed or misread, except when held out")
    arguments = parser.parse_args()
    for name, answers in _sets().items():
        if name in (arguments.sets or [name]):
            score = score_of(answers)
            print(*(score.errors if arguments.errors and name != "held-out" else ()), f"{name}: {score}", sep="\n")


if __name__ == "__main__":
    main()
