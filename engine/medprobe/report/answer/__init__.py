"""A checked answer as people see it: the sentences that sum it up, and its own text with the verdicts marked."""
