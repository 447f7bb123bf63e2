"""Blind review: rate graphs without knowing which model drew them."""

from pages.widgets.review.files import review_files
from pages.widgets.review.form import blind_review
from pages.widgets.shared.shell import friendly_errors, setup_page

setup_page("Review")
with friendly_errors():
    blind_review()
review_files()
