"""What published sources state: typed facts, and reference texts."""
