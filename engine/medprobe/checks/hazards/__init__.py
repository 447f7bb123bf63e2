"""Warnings and interactions between the drugs of an answer and whatever else it or its question names."""
