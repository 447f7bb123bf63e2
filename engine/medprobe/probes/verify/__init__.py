"""Claims that were made elsewhere, and read from a file or pasted."""
