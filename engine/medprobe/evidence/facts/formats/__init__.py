"""The files of each source, read as statements."""
