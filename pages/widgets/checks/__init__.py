"""Each check's own parts of a page."""
