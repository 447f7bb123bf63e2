"""The browser that draws charts keeps its defences."""

import os

import plotly.graph_objects as go
import pytest

from medprobe.errors import MedprobeError
from medprobe.report.exports.images import image_bytes


@pytest.mark.skipif(os.name != "posix", reason="The stand-in browser is a shell script")
@pytest.mark.parametrize(("account", "sandboxed"), [(1000, True), (0, False)])
def test_web_security_stays_on_and_so_does_the_sandbox_except_for_root(tmp_path, monkeypatch, account, sandboxed):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/flags"\n', encoding="utf-8")
    browser.chmod(0o700)
    monkeypatch.setenv("MEDPROBE_BROWSER", str(browser))
    monkeypatch.setattr(os, "geteuid", lambda: account)
    with pytest.raises(MedprobeError, match="could not draw"):
        image_bytes(go.Figure(), "png")
    flags = (tmp_path / "flags").read_text("utf-8").split()
    assert ("--no-sandbox" not in flags, "--disable-web-security" in flags) == (sandboxed, False)
