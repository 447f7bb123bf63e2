"""Claims from users' files and pasted text."""
