"""Reference graphs, node mapping and paths."""
