"""The wheel, in a new environment and run from another folder.

Building needs the package index, so this runs only when named: python run.py test tests/install/check_wheel.py
To stay cheap, the new environment borrows the other libraries from this one.
"""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_healthy, browser, dashboard, go_to, open_page
from tests.support.chat_server import ChatServer

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_dashboard_and_data_and_nothing_private(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    expected = {"medprobe/dashboard/app.py", "medprobe/dashboard/.streamlit/config.toml"}
    for folder, place in ((ROOT / "engine", ""), (ROOT / "pages", "medprobe/dashboard/pages/")):
        files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        expected |= {place + path.relative_to(folder).as_posix() for path in files}
    assert names == expected


def test_the_installed_product_works_elsewhere_and_writes_nothing_inside_itself(wheel, tmp_path):
    environment, elsewhere = tmp_path / "environment", tmp_path / "elsewhere"
    venv.create(environment)
    paths = sysconfig.get_paths("venv", {"base": str(environment)})
    scripts, packages = Path(paths["scripts"]), Path(paths["purelib"])
    subprocess.run([*PIP, "--python", environment, "install", "--no-deps", wheel], check=True)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    (elsewhere / "pages").mkdir(parents=True)
    (elsewhere / "pages" / "__init__.py").write_text("raise SystemExit('not ours')", encoding="utf-8")
    before = {path: path.stat().st_mtime_ns for path in environment.rglob("*")}

    ascii_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    with ChatServer(lambda request: "[no]" if "[yes]" in request.text else "[Ménière disease], [Fever]") as server:
        command = [scripts / "medprobe", "graph", "Asthma", "--depth", "1", "--model", "openai:scripted", "--json"]
        output = subprocess.check_output(command, cwd=elsewhere, env={**os.environ, **server.env, **ascii_locale})
    claims = json.loads(output)["claims"]
    assert {claim["subject"]["text"] for claim in claims} == {"Asthma", "Ménière disease", "Fever"}
    assert "DOID:2841" in {claim["subject"]["id"] for claim in claims}

    command = [str(scripts / "medprobe"), "dashboard", "--no-browser", "--port"]
    with dashboard(ascii_locale, command=command, cwd=elsewhere) as url, browser() as chromium:
        page = open_page(chromium, url)
        expect(page.locator("iframe").first).to_be_visible()
        for title in ("Associations", "Literature", "Compare", "Review", "Runs", "Settings"):
            assert_healthy(page)
            go_to(page, title)
        expect(page.get_by_role("button", name="Add model")).to_have_css("background-color", "rgb(0, 114, 178)")
        assert_healthy(page)
    assert {path: path.stat().st_mtime_ns for path in environment.rglob("*")} == before
