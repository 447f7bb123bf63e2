"""The causal graph around a concept."""
