"""Typed facts: their record, the formats that they come in, and their index."""
