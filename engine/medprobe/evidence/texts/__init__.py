"""Sources of prose, cut into sentences that stand alone."""
