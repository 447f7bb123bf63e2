"""What the aids `terms` and `sources` hold for a question."""
