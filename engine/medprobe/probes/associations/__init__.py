"""Datasets of drugs, symptoms or genes."""
