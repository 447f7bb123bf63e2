"""What is asked: causal graphs, associations, abstracts and the judge."""
