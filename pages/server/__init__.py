"""The web server around the pages, and who may reach it."""
