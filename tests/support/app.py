"""The dashboard without a browser."""

import threading
from pathlib import Path

from streamlit.testing.v1 import AppTest

APP = Path(__file__).parents[2] / "app.py"


def open_app(page, state=(), **address):
    """A session on that page, with these session values and this query in its address."""
    app = AppTest.from_file(str(APP), default_timeout=300).switch_page(f"pages/{page}.py")
    for key, value in dict(state).items():
        app.session_state[key] = value
    app.query_params.update(address)
    return rerun(app)


def rerun(app):
    assert not app.run().exception, app.exception
    return app


def press(app, label):
    """Press a button, and draw the page again once the jobs that it started have ended."""
    before = set(threading.enumerate())
    next(button for button in app.button if button.label == label).click()
    rerun(app)
    jobs = [thread for thread in set(threading.enumerate()) - before if thread.name == "medprobe-job"]
    # A job may have ended after the page showed it running.
    if jobs or any(button.label == "Stop" for button in app.button):
        for job in jobs:
            job.join()
        rerun(app)


def texts(app):
    """All the page's words, without Markdown's escapes."""
    kinds = (app.subheader, app.markdown, app.caption, app.info, app.warning, app.error, app.success)
    words = [element.value for kind in kinds for element in kind] + [each.proto.body for each in app.get("html")]
    words = [each for each in words if not each.startswith(("<style>", "<script>"))]
    return " ".join(words).replace("\\", "").replace("\u2060", "")
