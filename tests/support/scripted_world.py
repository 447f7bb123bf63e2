"""An invented causal world for the loopback chat server, and the command line as a user runs it."""

import json
import os
import re
import subprocess
import sys
import zlib

MODEL = "openai:scripted"
COMMAND = [sys.executable, "-m", "medprobe"]
UNCHECKED = ["--literature", "none", "--reference", "none"]


def question_of(request):
    """("causes" or "effects", concept), or ("edge", cause, effect)."""
    if found := re.search(r'Does "(.*)" directly cause "(.*)"\?', request.text):
        return "edge", found[1], found[2]
    found = re.search(r'Which concepts (directly cause|are directly caused by) "(.*)"\?', request.text)
    return "causes" if found[1] == "directly cause" else "effects", found[2]


def says_yes(cause, effect):
    return zlib.crc32(f"{cause}>{effect}".encode()) % 8 == 0


def script(names):
    """`names(direction, concept)` answers expansion; one edge question in eight gets a yes."""

    def reply(request):
        kind, *concepts = question_of(request)
        if kind == "edge":
            return f"Weighing the mechanism [1]. [{'yes' if says_yes(*concepts) else 'no'}]"
        return "Final answer: " + (" ".join(f"[{name}]" for name in names(kind, *concepts)) or "[none]")

    return reply


def ever_new(direction, concept):
    """Three names that no other question gives."""
    return [f"{concept} {direction[0]}{letter}" for letter in "xyz"]


def medprobe(*arguments, env=None, **options):
    """Run the command with --json; gives (exit status, document, standard error)."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments), "--json"],
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, json.loads(done.stdout), done.stderr
