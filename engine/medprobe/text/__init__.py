"""Folding names, and reading brackets and JSON out of prose."""
