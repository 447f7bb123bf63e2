"""A whole run in one file."""
