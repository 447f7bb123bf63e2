"""Parts of the Literature page."""
