"""Files of abstracts."""
