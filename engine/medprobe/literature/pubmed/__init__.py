"""Live PubMed."""
