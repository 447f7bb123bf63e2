"""Ontologies, grounding and id verdicts."""
