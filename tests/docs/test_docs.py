import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import typer

from medprobe.cli.app import build_app
from medprobe.probes.prompts import read_overrides
from tests.support.chat_server import ChatServer
from tests.support.scripted_world import COMMAND, ever_new, script

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_command_line_examples_run(tmp_path):
    (tmp_path / "claims.txt").write_text("smoking causes emphysema\n", encoding="utf-8")
    with ChatServer(script(ever_new)) as server:
        for line in block("command-line.md", "sh").splitlines():
            done = subprocess.run(
                [*COMMAND, *shlex.split(line)[1:]], cwd=tmp_path, env=os.environ | server.env, capture_output=True
            )
            assert (done.returncode, bool(done.stdout)) == (0, True), (line, done.stderr)
    assert "Asthma" in (tmp_path / "asthma.html").read_text(encoding="utf-8")


def test_the_example_prompts_file_is_accepted(tmp_path):
    (tmp_path / "prompts.toml").write_text(block("methods.md", "toml"), encoding="utf-8")
    assert set(read_overrides(tmp_path / "prompts.toml")) == {"system", "causes", "edge"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_have_the_options_shown(page):
    text, app = page.read_text(encoding="utf-8"), typer.main.get_command(build_app())
    for target, _, anchor in re.findall(r"\]\((?!http)([^)#]*)(#([^)]*))?\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    for line in re.findall(r"(?:^|`)medprobe ([a-z][^`\n]*)(?:`|$)", "\n".join(code_of(text)), re.MULTILINE):
        first, *rest = line.split()
        command = app.commands[first]
        if rest and hasattr(command, "commands"):
            command = command.commands.get(rest[0], command)
        options = command.get_params(typer.Context(command))
        known = {name for option in options for name in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", line)) <= known | {"--help"}, line


def code_of(text):
    return [*re.findall(r"```sh\n(.*?)```", text, re.DOTALL), *re.findall(r"`[^`\n]+`", text)]
