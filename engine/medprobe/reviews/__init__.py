"""Reviewers' ratings."""
