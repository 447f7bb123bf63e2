"""Runs: everything that was asked or checked."""

from pages.widgets.runs.listing import runs_sections
from pages.widgets.shared.shell import setup_page

setup_page("Runs")
runs_sections()
