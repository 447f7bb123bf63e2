"""Blind review: rate graphs without knowing which model drew them."""

from pages.widgets.review_files import review_files
from pages.widgets.review_form import blind_review
from pages.widgets.shell import friendly_errors, setup_page

setup_page("Review")
with friendly_errors():
    blind_review()
review_files()
