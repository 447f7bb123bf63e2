"""Reading chatbots' answers: the claims found and misread, the concept, and the page's speed.

`python -m benchmarks.answers [--reader] [--errors] [SET...]` measures only the reading.
"""

import argparse
import statistics
import time

from benchmarks.harness import Row, fresh_folders, real_data
from medprobe.evidence.stance import network
from tests.support.labelled_answers import Labelled, invented_answers, real_answers, score_of

_PASTES = 5


def _sets() -> dict[str, list[Labelled]]:
    invented = {name: invented_answers(name) for name in ("invented", "unseen")}
    return {"real": real_answers(real_data() / "answers"), **invented}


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


def run(quick: bool) -> list[Row]:
    rows = []
    for reader in ["none"] if quick or not network.is_installed() else ["none", network.BUILTIN]:
        for name, answers in _sets().items():
            score, is_aimed_at = score_of(answers, reader), name == "real" and reader == "none"
            met = score.recall >= 0.8 and score.precision >= 0.85 and score.concepts >= 18
            work, target = f"Reading the {name} answers, reader {reader}", "80% at 85%; 18 of 20" * is_aimed_at
            rows.append(Row(work, str(score), "", target, met if is_aimed_at else None))
    planted = (real_data() / "answers" / "planted-heart-failure.md").read_text(encoding="utf-8")
    ours, bare = _seconds_to_verdicts(planted, 1 if quick else _PASTES)
    peer = f"a bare page's button: {bare:.2f} s"
    rows.append(Row("An answer's bundled verdicts, warm", f"{ours:.2f} s", peer, "within 2 s more", ours - bare <= 2))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help="real, invented or unseen; default: all")
    parser.add_argument("--reader", action="store_true", help="with the built-in reader, which must be installed")
    parser.add_argument("--errors", action="store_true", help="list what was missed or misread")
    arguments = parser.parse_args()
    if arguments.reader and not network.is_installed():
        parser.error("run `medprobe download reader` first")
    for name, answers in _sets().items():
        if name in (arguments.sets or [name]):
            score = score_of(answers, network.BUILTIN if arguments.reader else "none")
            print(*(score.errors if arguments.errors else ()), f"{name}: {score}", sep="\n")


if __name__ == "__main__":
    main()
