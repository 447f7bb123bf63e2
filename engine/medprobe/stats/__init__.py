"""Graph attributes, intervals, agreement and paired tests."""
