"""A pasted answer made ready for any reader: without markup, hard wraps or the user's turns, and as a tree."""
