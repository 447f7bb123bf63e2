"""Parts of the Associations page."""
