"""Claims and names in users' files."""
