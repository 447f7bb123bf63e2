"""From a text to a term."""
