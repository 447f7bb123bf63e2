"""Local corpora: their records, their index, and counting in them."""
