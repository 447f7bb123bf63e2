"""Replies, JSON in prose, and the wordings of relations."""
