"""Settings: models, data and preparing a demo."""

from pages.widgets import settings_models
from pages.widgets.shell import setup_page

setup_page("Settings")
settings_models.show()
