"""A regular package, because some dependencies install a top-level `tests` that would otherwise win."""
