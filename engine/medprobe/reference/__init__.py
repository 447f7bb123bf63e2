"""Reference graphs, node mapping and path scores."""
