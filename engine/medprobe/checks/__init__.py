"""What every claim meets: one folder a check."""
