"""How a causal graph is drawn."""
