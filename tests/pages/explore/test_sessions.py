import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import expect

from medprobe.models.saved import model_entry, save_model
from medprobe.runs import store
from tests.support.browser import assert_healthy, browser, choose, dashboard, open_page
from tests.support.chat_server import ChatServer
from tests.support.scripted_world import MODEL, UNCHECKED, medprobe, question_of, script

SESSIONS = 10
BROWSE = """
import sys
from streamlit.testing.v1 import AppTest
from medprobe.runs import store
app = AppTest.from_file("app.py", default_timeout=200).run()
claim = store.load_run(store.list_runs()[0].id).claims[0]
app.query_params.update(node=claim.subject.text, cause=claim.subject.text, effect=claim.object.text)
for page in ("explore", "associations", "literature", "compare", "review", "runs", "settings"):
    assert not app.switch_page(f"pages/{page}.py").run().exception, (page, app.exception)
sys.exit("torch" in sys.modules)
"""


def test_ten_sessions_and_two_commands_at_once_each_get_their_own_run():
    all_started, answer = threading.Event(), script(lambda direction, concept: [f"{direction} of {concept}"])

    def reply(request):
        if question_of(request)[0] == "edge":
            all_started.wait(500)
        return answer(request)

    with ChatServer(reply) as server, dashboard(server.env) as url, browser() as chromium, ThreadPoolExecutor() as pool:
        save_model(model_entry("openai", "scripted"))
        arguments = ["--model", MODEL, "--size", "quick", *UNCHECKED]
        commands = [pool.submit(medprobe, "graph", f"command {n}", *arguments, env=server.env) for n in range(2)]
        pages = []
        try:
            for number in range(SESSIONS):
                pages.append(page := open_page(chromium, f"{url}/?concept=topic+{number}"))
                choose(page, "Model", MODEL)
                page.get_by_role("button", name="Draw graph").click()
                # The concept's map has the same heading, but with a capital.
                expect(page.get_by_role("heading", name=re.compile(f"^topic {number}"))).to_be_visible()
                # A tab that is left on a running graph keeps polling, which would only slow the others here.
                page.get_by_role("link", name="Settings").click()
        finally:
            all_started.set()
        assert [command.result()[0] for command in commands] == [0, 0]
        for number, page in enumerate(pages):
            page.get_by_role("link", name="Explore").click()
            expect(page.get_by_role("button", name="Replay")).to_be_visible()
            expect(page.get_by_role("heading", name=re.compile("^topic"))).to_have_text(f"topic {number}")
            assert_healthy(page)
    runs = [store.load_run(info.id) for info in store.list_runs(recorded=False)]
    assert [run.info.state for run in runs] == ["done"] * (SESSIONS + 2)
    assert all(node.term.text.endswith(run.info.request.concept) for run in runs for node in run.nodes)


def test_browsing_every_page_never_imports_torch():
    done = subprocess.run([sys.executable, "-c", BROWSE], cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
