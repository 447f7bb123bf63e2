"""Simulated abstracts."""
