"""Files of reference graphs."""
