"""Models side by side, and whether their differences are real."""

from pages.widgets.compare_choice import choose_comparison
from pages.widgets.compare_sections import show_sections
from pages.widgets.shell import friendly_errors, setup_page

setup_page("Compare")
comparison = None
with friendly_errors():
    comparison = choose_comparison()
with friendly_errors():
    show_sections(comparison)
