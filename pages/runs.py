"""Runs: everything that was asked or checked."""

from pages.widgets.runs_list import runs_sections
from pages.widgets.shell import setup_page

setup_page("Runs")
runs_sections()
