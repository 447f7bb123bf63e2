"""Local corpora, live PubMed, periods and evidence."""
